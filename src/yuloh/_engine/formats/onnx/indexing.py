"""Gathers and scatters."""

from __future__ import annotations

from typing import Any

from ...base.dtypes import BOOL, FLOATS, INT32, INT64
from ...ir import TensorType, Value, known, ops, unknown
from .nodes import (
    END,
    any_sizes,
    as_dtype,
    as_size,
    builder,
    counting,
    emit,
    fixed,
    integers,
    listed,
    number,
    require_opset,
    take,
)
from .table import maps

_REDUCTIONS = {"add": "add", "mean": "add", "mul": "mul", "multiply": "mul", "amax": "max", "amin": "min"}


@maps("gather", widens=False)
def gather(x: Value, index: Value, axis: Any) -> Value:
    return take(x, ops.flatten(index, 0, 1) if index.ndim == 2 else index, int(fixed("axis", axis)) % x.ndim)


@maps("embedding", widens=False)
def embedding(x: Value, weight: Value, padding_idx: int) -> Value:
    if padding_idx == -1:
        return take(weight, x, 0)
    is_padding = ops.equal(x, padding_idx)
    rows = take(weight, ops.where(is_padding, 0, x), 0)
    return ops.where(ops.unsqueeze(is_padding, -1), number(0, weight.dtype), rows)


@maps("gather_nd")
def gather_nd(x: Value, index: Value, out: TensorType) -> Value | None:
    return emit("GatherND", x, as_dtype(index, INT64), out=out) if index.shape[-1] else None


@maps("take_along_axis")
def take_along_axis(arr: Value, indices: Value, axis: int, out: TensorType) -> Value:
    return emit("GatherElements", arr, indices, axis=axis % arr.ndim, out=out)


@maps("index_sample")
def index_sample(x: Value, index: Value) -> Value:
    return ops.take_along_axis(x, index, 1)


@maps("multiplex")
def multiplex(inputs: list[Value], index: Value) -> Value:
    rows = index.shape[0]
    return take(ops.concat(inputs, 0), as_dtype(ops.flatten(index, 0, 1), INT64) * rows + counting(rows), 0)


@maps("nonzero")
def nonzero(condition: Value) -> Value:
    found = emit("NonZero", as_dtype(condition, BOOL), out=TensorType((condition.ndim, unknown()), INT64))
    return ops.transpose(found, (1, 0))


@maps("searchsorted")
def searchsorted(sorted_sequence: Value, values: Value, right: bool) -> Value:
    """Count the entries that come before each value, which takes memory for every pair."""
    entries = ops.unsqueeze(sorted_sequence, -2) if sorted_sequence.ndim > 1 else sorted_sequence
    values = ops.unsqueeze(values, -1)
    return ops.sum(~(entries > values if right else entries >= values), [-1])


@maps("repeat_interleave_with_tensor_index")
def repeat_each(x: Value, repeats: Value, axis: int) -> Value:
    repeats = as_dtype(repeats, INT64)
    places = ops.searchsorted(ops.cumsum(repeats), counting(as_size(ops.sum(repeats))), False, True)
    return take(x, places, axis % x.ndim)


def _scatter(x: Value, indices: Value, values: Value, axis: int, reduction: str | None = None) -> Value:
    """Every scatter is ScatterElements, since ScatterND may race on an index that repeats."""
    if reduction:
        require_opset(18 if reduction in ("max", "min") else 16, "ScatterElements")
    dtype = x.dtype if x.dtype.itemsize >= 4 or not reduction else "float32" if x.dtype in FLOATS else INT32
    x, values = ops.cast(x, dtype), ops.cast(values, dtype)
    return emit("ScatterElements", x, indices, values, axis=axis, reduction=reduction)


@maps("put_along_axis")
def put_along_axis(
    arr: Value, indices: Value, values: Value, axis: int, reduce: str, include_self: bool
) -> Any:
    axis %= arr.ndim
    if not known(*values.shape, *indices.shape) or values.shape != indices.shape:
        values = ops.slice(values, tuple(range(arr.ndim)), [0] * arr.ndim, indices.shape)
    if reduce == "assign":
        return _scatter(arr, indices, values, axis)
    reduction = _REDUCTIONS[reduce]
    if not include_self:
        first = values if reduction in ("max", "min") else ops.full_like(values, int(reduction == "mul"))
        arr = _scatter(arr, indices, first, axis)
    total = _scatter(arr, indices, values, axis, reduction)
    if reduce != "mean":
        return total
    counts = _scatter(ops.full_like(total, int(include_self)), indices, ops.full_like(values, 1), axis, "add")
    return (ops.divide if arr.dtype in FLOATS else ops.floor_divide)(total, ops.maximum(counts, 1))


def _spread(index: Value, values: Value, axis: int) -> Value:
    return ops.expand(ops.reshape(index, (index.size, *[1] * (values.ndim - axis - 1))), values.shape)


@maps("index_add")
def index_add(x: Value, index: Value, add_value: Value, axis: int) -> Value:
    return _scatter(x, _spread(index, add_value, axis % x.ndim), add_value, axis % x.ndim, "add")


@maps("scatter")
def scatter(x: Value, index: Value, updates: Value, overwrite: bool) -> Value:
    rows = ops.slice(updates, [0], [0], [index.shape[0]]) if index.ndim else ops.unsqueeze(updates, 0)
    return ops.put_along_axis(x, _spread(index, rows, 0), rows, 0, "assign" if overwrite else "add", False)


@maps("set_value_with_tensor")
def set_value(x: Value, values: Value, axes: Any, decrease_axes: Any, none_axes: Any, **bounds: Any) -> Value:
    """Slice the elements' positions as x would be sliced, and scatter to those."""
    dropped = {axis % x.ndim for axis in decrease_axes}
    starts, ends = listed(bounds["starts"]), list(listed(bounds["ends"]))
    for at, axis in enumerate(axes):
        if axis % x.ndim in dropped:  # -1 to 0 stands for the last element
            start, end = number(starts[at]), number(ends[at])
            ends[at] = ops.where(ops.equal(start, -1) & ops.equal(end, 0), END, end)
    places = ops.strided_slice(ops.reshape(counting(x.size), x.shape), axes, starts, ends, bounds["steps"])
    parts = [[] if axis in dropped else [size] for axis, size in enumerate(places.shape)]
    for place in sorted(none_axes):
        parts.insert(place, [1])
    sizes = [size for part in parts for size in part]
    sizes = [1] * (values.ndim - len(sizes)) + sizes
    values = emit("Expand", values, integers(sizes), out=TensorType(tuple(sizes), values.dtype))
    flat = [ops.flatten(item, 0, -1) for item in (x, places, values)]
    return ops.reshape(_scatter(flat[0], flat[1], flat[2], 0), x.shape)


@maps("unpool", "unpool3d")
def unpool(x: Value, indices: Value, out: TensorType) -> Value:
    sizes = out.shape[2:]
    cells = TensorType(sizes, x.dtype).size
    planes = ops.full((*x.shape[:2], cells), 0, x.dtype)
    filled = _scatter(planes, ops.flatten(indices, 2, -1), ops.flatten(x, 2, -1), 2)
    return ops.reshape(filled, (*x.shape[:2], *sizes))


@maps("gather_tree")
def gather_tree(ids: Value, parents: Value) -> Value:
    def step_back(step: Value, beams: Value, found: Value) -> list[Any]:
        step.type, beams.type, found.type = (any_sizes(item.ndim, item.dtype) for item in first)
        row, sources = (ops.take_along_axis(take(table, step, 0), beams, 1) for table in (ids, parents))
        return [step > 0, step - 1, as_dtype(sources, INT64), ops.concat([ops.unsqueeze(row, 0), found], 0)]

    beams = ops.expand(counting(ids.shape[2]), ids.shape[1:])
    first = [number(ids.shape[0] - 1), beams, ops.slice(ids, [0], [0], [0])]
    found = builder().loop(first[0] >= 0, first, step_back)[2]
    found.type = ids.type
    return found


@maps("bincount")
def bincount(x: Value, weights: Any, minlength: Any, out: TensorType) -> Value:
    length = ops.max(ops.concat([as_dtype(x, INT64) + 1, integers([minlength])], 0))
    amounts = ops.full_like(x, 1, out.dtype) if weights is None else weights
    return _scatter(ops.full((length,), 0, out.dtype), x, amounts, 0, "add")
