"""Stand-ins for the reductions and dtypes that have no tuned kernel."""

from __future__ import annotations

import functools
import math
from typing import Any

from ....base.dtypes import BOOL, FLOAT64, INT32, INT64
from ....ir import TensorType, ops
from ....ops.reductions import reduced_axes
from ...planning.stand_ins import as_dtype
from ...planning.views import View
from ..planner import GpuPlanner
from ..reductions import reduce
from .planner import STAND_INS, conformed, in_words, positions_along


def _position(
    kind: str, planner: GpuPlanner, out: TensorType, x: View, axis: Any, flatten: bool, **_: Any
) -> View:
    x, axis = (planner.reshape(x, (x.size,)), 0) if flatten or not x.ndim else (x, int(axis) % x.ndim)
    x = in_words(x)
    if x.dtype.kind == "f":
        x = ops.where(ops.isnan(x), -math.inf if kind == "max" else math.inf, x)
    is_extreme = ops.equal(x, reduce(planner, x, [axis], kind))
    first = reduce(
        planner, ops.where(is_extreme, positions_along(planner, x, axis), x.shape[axis]), [axis], "min"
    )
    return planner.reshape(as_dtype(first, out.dtype), out.shape)


def _extreme(kind: str, planner: GpuPlanner, out: TensorType, x: View, axis: Any, **_: Any) -> View:
    """Also `any` and `all`, which are the largest and least of the truth values."""
    result = reduce(planner, in_words(as_dtype(x, out.dtype)), reduced_axes(ops.max, axis, x.ndim), kind)
    return planner.reshape(as_dtype(result, out.dtype), out.shape)


for _kind, _name in {"max": "any", "min": "all"}.items():
    STAND_INS.add(_kind, _name)(functools.partial(_extreme, _kind))
    STAND_INS.add(f"arg{_kind}")(functools.partial(_position, _kind))


@STAND_INS.add("sum")
def sum_(planner: GpuPlanner, out: TensorType, x: View, axis: Any, keepdim: bool, **_: Any) -> View:
    return as_dtype(ops.sum(as_dtype(x, out.dtype), axis, INT64, keepdim), out.dtype)


@STAND_INS.add("mean")
def mean(planner: GpuPlanner, out: TensorType, x: View, axis: Any, keepdim: bool) -> View:
    if x.dtype == BOOL:
        return ops.any(x, axis, keepdim)
    total = as_dtype(ops.sum(x, axis, None, keepdim), INT64)
    return as_dtype(ops.divide(total, x.size // out.size), out.dtype)


@STAND_INS.add("accuracy")
def accuracy(planner: GpuPlanner, out: tuple[TensorType, ...], indices: View, label: View, **_: Any) -> Any:
    correct = ops.sum(ops.any(ops.equal(indices, label), [1]), (), INT32)
    results = ops.cast(correct, FLOAT64) / label.shape[0], correct, ops.full((), label.shape[0], INT32)
    return conformed(planner, results, out)
