"""Stand-ins for the ops that write by index. Places are sorted, so repeats act in order with no atomics."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ....base.dtypes import BOOL, FLOAT64, INT64, Array
from ....ir import TensorType, ops
from ....kernels.gpu import plain
from ....kernels.gpu.kernel import divisors
from ...planning.stand_ins import as_dtype
from ...planning.views import View, dense_strides
from ..accumulating import sorted_keys
from ..checks import check_flagged
from ..indexing import checked
from ..planner import GpuPlanner
from .planner import STAND_INS, in_words, positions_along

_KINDS = {"assign": "assign", "add": "sum", "mean": "sum", "mul": "product", "multiply": "product"}
_KINDS |= {"amax": "max", "amin": "min"}


def _put(
    planner: GpuPlanner, x: View, rows: int, index: View, values: View, kind: str, keeps_own: bool
) -> tuple[View, View]:
    """Combine values into x, seen as `rows` rows. Return that, and where each row's values start."""
    keys, starts = sorted_keys(planner, planner.dense(index), rows)
    views = [planner.dense(in_words(as_dtype(view, x.dtype))) for view in (x, values)]
    result = planner.allocate(x.shape, views[0].dtype)
    words = [x.size, int(keeps_own), *divisors(x.size // rows)]
    planner.launch_items(
        plain.put_rows, x.size, [*words, *views, keys, starts, result], dtype=result.dtype, kind=kind
    )
    return as_dtype(result, x.dtype), starts


@STAND_INS.add("scatter")
def scatter(
    planner: GpuPlanner, out: TensorType, x: View, index: View, updates: View, overwrite: bool
) -> View:
    index = checked(planner, "scatter", index, x.shape[0], True)
    return _put(planner, x, x.shape[0], index, updates, "assign" if overwrite else "sum", False)[0]


@STAND_INS.add("index_add")
def index_add(planner: GpuPlanner, out: TensorType, x: View, index: View, add_value: View, axis: int) -> View:
    index, x = checked(planner, "index_add", index, x.shape[axis], True), x.moved(axis, 0)
    return _put(planner, x, x.shape[0], index, add_value.moved(axis, 0), "sum", True)[0].moved(0, axis)


@STAND_INS.add("put_along_axis")
def put_along_axis(
    planner: GpuPlanner,
    out: TensorType,
    arr: View,
    indices: View,
    values: View,
    axis: int,
    reduce: str,
    include_self: bool,
) -> View:
    strides = dense_strides(arr.shape)
    places = ops.wrap_index(indices, arr.shape[axis], "put_along_axis") * strides[axis]
    for other, size in enumerate(indices.shape):
        if other != axis % arr.ndim and size > 1:
            places = places + positions_along(planner, indices, other) * strides[other]
    values = values.restrided(indices.shape, values.strides)
    result, starts = _put(planner, arr, arr.size, places, values, _KINDS[reduce], include_self)
    if reduce != "mean":
        return result
    counts = ops.maximum(
        starts.narrowed(0, 1, arr.size) - starts.narrowed(0, 0, arr.size) + int(include_self), 1
    )
    counts = planner.reshape(counts, arr.shape)
    if arr.dtype.kind == "f":
        return ops.divide(result, ops.cast(counts, arr.dtype))
    return as_dtype(ops.floor_divide(as_dtype(result, INT64), ops.cast(counts, INT64)), arr.dtype)


@STAND_INS.add("unpool", "unpool3d")
def unpool(planner: GpuPlanner, out: TensorType, x: View, indices: View, **_: Any) -> View:
    def check(outside: Array) -> None:
        if outside.size:
            raise ValueError(
                f"unpool: index {outside[0]} is outside an output of size {list(out.shape[2:])}."
            )

    planes, cells = math.prod(x.shape[:2]), math.prod(out.shape[2:])
    indices = planner.reshape(as_dtype(indices, INT64), (planes, x.size // planes))
    check_flagged(planner, indices, (indices < 0) | (indices >= cells), check)
    places = ops.add(indices, positions_along(planner, indices, 0) * cells)
    return _put(planner, ops.full(out.shape, 0, x.dtype), out.size, places, x, "assign", False)[0]


@STAND_INS.add("histogram")
def histogram(
    planner: GpuPlanner,
    out: TensorType,
    input: View,
    weight: View | None,
    bins: int,
    min: float,
    max: float,
    density: bool,
) -> View | None:
    x = planner.reshape(input if input.dtype.kind == "f" else ops.cast(input, FLOAT64), (input.size,))
    if min == max:
        low, high = as_dtype(ops.min(x), FLOAT64), as_dtype(ops.max(x), FLOAT64)
        ends = ops.stack([low, high])
        check_flagged(planner, ends, ~ops.isfinite(ends), lambda bad: ops.histogram.function(bad, None))
    elif math.isfinite(min) and math.isfinite(max):
        bounds = (min, max) if input.dtype.kind == "f" else (int(min), int(max))
        low, high = (planner.constant(np.array(bound, FLOAT64)) for bound in bounds)
    else:
        return None
    margin = ops.cast(ops.equal(low, high), FLOAT64)
    low, high = low - margin, high + margin
    first, last, length = (as_dtype(bound, x.dtype) for bound in (low, high, high - low))
    is_inside = (x >= first) & (x <= last)
    slots = ops.cast(ops.where(is_inside, (x - first) * bins / length, 0), INT64)
    weights = ops.full((), 1, BOOL) if weight is None else planner.reshape(weight, x.shape)
    weights = ops.where(is_inside, as_dtype(weights, FLOAT64), 0)
    totals = ops.index_add(ops.full((bins,), 0, FLOAT64), ops.minimum(slots, bins - 1), weights)
    return as_dtype(totals / ops.sum(totals) * (bins / (high - low)) if density else totals, out.dtype)
