"""Stand-ins for reducing, scanning and sorting, in the dtypes that have no tuned kernel."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...base.dtypes import FLOAT32, FLOAT64, INT64
from ...ir import TensorType, ops
from ...kernels.cpu import plain
from ...kernels.cpu.kernel import Kernel
from ...kernels.elements import NATIVE_DTYPES
from ...ops.reductions import reduced_axes
from ..planning.stand_ins import as_dtype
from ..planning.views import View
from .planner import STAND_INS, FrozenPlanner


def _launch(planner: FrozenPlanner, kernel: Kernel, x: View, axis: int, out: View, **variant: Any) -> View:
    count, inner = x.shape[axis], math.prod(x.shape[axis + 1 :])
    words: list[View | int] = [count, inner, planner.dense(x)]
    words.insert(len(words) if kernel is plain.fold_lines else 0, out)
    cycles = x.size * (40 * math.log2(count) if kernel is plain.sort_lines else 3)
    planner.launch(kernel, x.size // count, cycles, words, dtype=x.dtype, **variant)
    return out


def _fold(planner: FrozenPlanner, out: TensorType, x: View, axes: Sequence[int], kind: str) -> View:
    """Reduce in x's dtype."""
    if not x.size:
        return ops.full(out.shape, int(kind in ("multiply", "and")), x.dtype)
    kept = [axis for axis in range(x.ndim) if axis not in axes]
    lines = planner.reshape(x.permuted([*kept, *axes]), (out.size, x.size // out.size))
    result = planner.allocate(out.shape, x.dtype)
    return _launch(planner, plain.fold_lines, lines, 1, result, kind=kind, running=False)


def _reduce(
    name: str, kind: str, planner: FrozenPlanner, out: TensorType, x: View, axis: Any, **args: Any
) -> View | None:
    if not NATIVE_DTYPES.issuperset([x.dtype, out.dtype]) or (name == "mean" and out.dtype.kind != "f"):
        return None
    axes = reduced_axes(getattr(ops, name), () if args.get("reduce_all") else axis, x.ndim)
    wide = FLOAT64 if out.dtype.kind == "f" else INT64
    result = _fold(planner, out, as_dtype(x, wide if kind == "add" else out.dtype), axes, kind)
    return as_dtype(ops.divide(result, float(x.size // out.size)) if name == "mean" else result, out.dtype)


for _name, _kind in {
    "sum": "add",
    "mean": "add",
    "prod": "multiply",
    "max": "max",
    "min": "min",
    "all": "and",
    "any": "or",
}.items():
    STAND_INS.add(_name)(functools.partial(_reduce, _name, _kind))


@STAND_INS.add("cumprod")
def cumprod(
    planner: FrozenPlanner, out: TensorType, x: View, dim: int, exclusive: bool, reverse: bool
) -> View | None:
    if x.dtype not in NATIVE_DTYPES or not x.ndim:
        return None
    axis = dim % x.ndim
    x = as_dtype(ops.flip(x, [axis]) if reverse else x, out.dtype)
    if exclusive:
        ones = ops.full(x.narrowed(axis, 0, 1).shape, 1, x.dtype)
        x = ops.concat([ones, x.narrowed(axis, 0, x.shape[axis] - 1)], axis)
    result = _launch(
        planner, plain.fold_lines, x, axis, planner.allocate(*out), kind="multiply", running=True
    )
    return ops.flip(result, [axis]) if reverse else result


def _extreme(
    largest: bool, planner: FrozenPlanner, out: TensorType, x: View, axis: Any, flatten: bool, **_: Any
) -> View | None:
    if x.dtype not in NATIVE_DTYPES:
        return None
    x, axis = (planner.reshape(x, (x.size,)), 0) if flatten or not x.ndim else (x, int(axis) % x.ndim)
    if x.dtype.kind == "f":
        x = ops.where(ops.isnan(x), np.array(-math.inf if largest else math.inf, x.dtype), x)
    result = planner.allocate(out.shape, INT64)
    return as_dtype(_launch(planner, plain.find_extremes, x, axis, result, largest=largest), out.dtype)


STAND_INS.add("argmax")(functools.partial(_extreme, True))
STAND_INS.add("argmin")(functools.partial(_extreme, False))


@STAND_INS.add("topk")
def topk(
    planner: FrozenPlanner, out: tuple[TensorType, TensorType], x: View, axis: int, largest: bool, **_: Any
) -> tuple[View, View] | None:
    if x.dtype not in NATIVE_DTYPES:
        return None
    if not x.ndim:
        return x, ops.full((), 0, INT64)
    axis %= x.ndim
    order = _launch(planner, plain.sort_lines, x, axis, planner.allocate(x.shape, INT64), descending=largest)
    order = order.narrowed(axis, 0, out[0].shape[axis])
    return ops.take_along_axis(x, order, axis), order


@STAND_INS.add("argsort")
def argsort(planner: FrozenPlanner, out: Any, x: View, axis: int, descending: bool, **_: Any) -> Any:
    if x.dtype == FLOAT32 and x.ndim:
        return ops.topk(x, x.shape[axis], axis, descending)
    return topk(planner, out, x, axis, descending)


@STAND_INS.add("searchsorted")
def searchsorted(
    planner: FrozenPlanner, out: TensorType, sorted_sequence: View, values: View, right: bool, **_: Any
) -> View | None:
    """Halve every search at once, a power of two at a step."""
    count = sorted_sequence.shape[-1]
    if not count:
        return None
    rows = planner.reshape(sorted_sequence, (sorted_sequence.size // count, count))
    values = planner.reshape(values, (rows.shape[0], values.size // rows.shape[0]))
    found = ops.full(values.shape, 0, INT64)
    for bit in reversed(range(count.bit_length())):
        further = ops.minimum(ops.add(found, 1 << bit), count)
        passed = ops.take_along_axis(rows, ops.subtract(further, 1), 1)
        found = ops.where((ops.less_equal if right else ops.less_than)(passed, values), further, found)
    found = ops.where(ops.not_equal(values, values), count, found)
    return planner.reshape(as_dtype(found, out.dtype), out.shape)
