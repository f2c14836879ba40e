"""Puts the items of a growing list into tensors, and takes them out again. `Rows` describes the layout."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..._engine import capture
from ..._engine.base.dtypes import BOOL, INT64, DType
from ..._engine.capture.control import filler
from ..._engine.ir import TensorType, ops
from ..._engine.ir.schema import capturing
from ...tensor._tensor import Tensor, wrap
from .values import ItemShape, Rows, measured_axes


def row_of(tensor: Any, at: Any) -> Any:
    return ops.slice(tensor, [0], [at], [at + 1], [1], [0])


def packed(items: Sequence[Any], shape: ItemShape, dtype: DType) -> list[Any]:
    """Return tensors that take `items`, which are engine tensors and runs, through a branch or loop.

    Each starts with a spare row, since Paddle's branches and loops fail on a tensor with no elements.
    """
    runs = [item if type(item) is Rows else Rows(Tensor, ops.unsqueeze(item, [0])) for item in items]
    parts = [[spare] for spare in _spare_rows(shape, dtype)]
    for position, run in enumerate(runs):
        if not run.packed or not _is_laid_out(run, shape, dtype):
            parts = [[*pieces, new] for pieces, new in zip(parts, _relaid(run, shape, dtype), strict=True)]
        else:
            pairs = zip(parts, run.packed, strict=True)
            parts = [[_spliced(pieces, new) if position else new] for pieces, new in pairs]
    return [ops.concat(pieces, 0) if len(pieces) > 1 else pieces[0] for pieces in parts]


def _spliced(pieces: list[Any], last: Any) -> Any:
    """Concatenate, less the spare row of `last`. Slicing it off may leave nothing, which oneDNN refuses."""
    joined = ops.concat([*pieces, last], 0)
    places = ops.arange(_number(0), _number(joined.shape[0] - 1), _number(1), INT64)
    is_past = ops.greater_equal(places, _number(sum(piece.shape[0] for piece in pieces)))
    return ops.gather(joined, places + ops.cast(is_past, INT64), 0)


def unpacked(kind: type, shape: ItemShape, tensors: Iterator[Any]) -> Rows:
    """Undo `packed`."""
    own = [next(tensors) for _ in range(2 if measured_axes(shape) else 1)]
    rows = Rows(kind, _without_first(own[0]), _without_first(own[1]) if own[1:] else None, shape)
    rows.packed = own
    return rows


def _spare_rows(shape: ItemShape, dtype: DType) -> list[Any]:
    depth, tracer = measured_axes(shape), capturing()
    elements = tracer.tensor_of(filler(tracer, TensorType((1, *shape[depth:]), dtype)))
    return [elements, ops.full([1, depth], 0, INT64)] if depth else [elements]


def _without_first(tensor: Any, axis: int = 0) -> Any:
    return wrap(tensor)[(*[slice(None)] * axis, slice(1, None))]._value


def _is_laid_out(rows: Rows, shape: ItemShape, dtype: DType) -> bool:
    is_alike = rows.elements.dtype == dtype and len(rows.shape) == len(shape)
    return is_alike and measured_axes(rows.shape) == measured_axes(shape)


def _relaid(rows: Rows, shape: ItemShape, dtype: DType) -> list[Any]:
    """Return a run's tensors for a `shape` that covers its own."""
    elements = rows.elements if rows.elements.dtype == dtype else ops.cast(rows.elements, dtype)
    if len(rows.shape) < len(shape):  # 0-D tensors among vectors of one
        elements = ops.unsqueeze(elements, [1])
    tables = [] if rows.sizes is None else [rows.sizes]
    if more := measured_axes(shape) - measured_axes(rows.shape):
        tables = [ops.concat([*tables, *_columns(rows.count, elements.shape[1 : 1 + more])], 1)]
        elements = ops.flatten(elements, 0, more)
    return [elements, *tables]


def _columns(count: Any, sizes: Sequence[Any]) -> list[Any]:
    return [ops.full([count, 1], 1, INT64) * _number(size) for size in sizes]


def _number(size: Any) -> Any:
    return capturing().size_as_tensor(size)


def _entry(vector: Any, at: Any) -> Any:
    return capturing().size_of(row_of(vector, at))


def _filled(shape: ItemShape, sizes: Any) -> list[Any]:
    return [_entry(sizes, axis) if size is None else size for axis, size in enumerate(shape)]


def _bounds(rows: Rows) -> tuple[Any, Any]:
    """Return where each item starts and ends among the elements."""
    columns = [ops.slice(rows.sizes, [1], [at], [at + 1], [1], [1]) for at in range(rows.sizes.shape[1])]
    lengths = math.prod(columns[1:], start=columns[0])
    ends = ops.cumsum(lengths, 0)
    return ends - lengths, ends


def _span(tensor: Any, starts: Any, ends: Any, at: Any, axis: int = 0) -> Any:
    return ops.slice(tensor, [axis], [_entry(starts, at)], [_entry(ends, at)], [1], [])


def item(rows: Rows, at: Any) -> Any:
    if rows.sizes is None:
        return row_of(rows.elements, at)
    span = _span(rows.elements, *_bounds(rows), at)
    return (
        span if rows.sizes.shape[1] == 1 else ops.reshape(span, _filled(rows.shape, row_of(rows.sizes, at)))
    )


def _folded(count: Any, start: Any, step: Callable[[Any, Any], Any]) -> Any:
    """Trace a loop that calls `step` with its last result and each position below `count`."""
    zero, limit = _number(0), _number(count)

    def body(at: Any, so_far: Any) -> tuple[Any, list[Any]]:
        following = at + 1
        return ops.less_than(following, limit), [following, step(so_far, capturing().size_of(at))]

    return capture.loop(capturing(), ops.less_than(zero, limit), [zero, start], body)[1]


def _appended(count: Any, spare: Any, part: Callable[[Any], Any], axis: int = 0) -> Any:
    """Concatenate the parts at each position below `count`. `spare` is like them, with size 1 on `axis`."""
    joined = _folded(count, spare, lambda so_far, at: ops.concat([so_far, part(at)], axis))
    return _without_first(joined, axis)


def sliced(rows: Rows, index: slice) -> Rows:
    if rows.sizes is None:
        return Rows(rows.kind, wrap(rows.elements)[index]._value)
    sizes, starts, ends = (wrap(tensor)[index]._value for tensor in (rows.sizes, *_bounds(rows)))
    spare = _spare_rows(rows.shape, rows.elements.dtype)[0]
    elements = _appended(sizes.shape[0], spare, lambda at: _span(rows.elements, starts, ends, at))
    return Rows(rows.kind, elements, sizes, rows.shape)


def split(tensor: Any, sections: Any, axis: int) -> Rows:
    """Cut a tensor into parts whose sizes are the elements of a vector. One of them may be -1."""
    size, is_rest = _number(tensor.shape[axis]), ops.equal(sections, _number(-1))
    lengths = ops.maximum(sections, _number(0))
    lengths = lengths + ops.cast(is_rest, INT64) * ops.maximum(size - ops.sum(lengths, [0]), _number(0))
    total = ops.sum(lengths, [0])
    ops.check_condition(
        ops.equal(total, size), None, "'the sections of split add up to the size of its axis'"
    )
    before, after = tensor.shape[:axis], tensor.shape[axis + 1 :]
    tensor = ops.reshape(tensor, [*before, capturing().size_of(total), *after])  # ONNX has no other check
    sizes = ops.concat([*_columns(sections.shape[0], before), ops.unsqueeze(lengths, [1])], 1)
    shape, ends = (*before, None, *after), ops.cumsum(lengths, 0)
    if axis == 0:
        return Rows(Tensor, tensor, sizes, shape)

    def part(at: Any) -> Any:
        return ops.flatten(_span(tensor, ends - lengths, ends, at, axis), 0, axis)

    return Rows(Tensor, _appended(sizes.shape[0], _spare_rows(shape, tensor.dtype)[0], part), sizes, shape)


def _joint_shape(rows: Rows, joined: int | None, need: str) -> list[Any]:
    """Return the sizes that the graph checks all items to share, and on the axis `joined` their total."""
    _, sizes = packed([rows], rows.shape, rows.elements.dtype)  # a maximum needs the spare row, of zeros
    largest, totals = ops.max(sizes, [0]), ops.sum(sizes, [0])
    shape = _filled(rows.shape, largest)
    for axis, size in enumerate(rows.shape):
        if axis == joined:
            shape[axis] = _entry(totals, axis) if size is None else size * rows.count
        elif size is None:
            ops.check_condition(
                ops.equal(row_of(totals, axis), _number(shape[axis] * rows.count)), None, need
            )
    return shape


def stacked(rows: Rows) -> Any:
    if rows.sizes is None:
        return rows.elements
    shape = _joint_shape(rows, None, "'the tensors to stack have one shape'")
    return ops.reshape(rows.elements, [rows.count, *shape])


def concatenated(rows: Rows, axis: int) -> Any:
    """`axis` is one that the items have, counted from the first."""
    if rows.sizes is None:
        return ops.flatten(moved(rows.elements, axis), axis, axis + 1)
    if axis == 0 and rows.sizes.shape[1] == 1:
        return rows.elements
    shape = _joint_shape(rows, axis, f"'the tensors to concatenate differ only on axis {axis}'")
    if axis == 0:
        return ops.reshape(rows.elements, shape)
    spare = ops.full([*shape[:axis], 1, *shape[axis + 1 :]], 0, rows.elements.dtype)
    return _appended(rows.count, spare, lambda at: item(rows, at), axis)


def moved(tensor: Any, axis: int) -> Any:
    """Move the first axis to `axis`."""
    order = [*range(1, tensor.ndim)]
    order.insert(axis, 0)
    return ops.transpose(tensor, order) if axis else tensor


def summed(rows: Rows) -> Any:
    if rows.sizes is None:
        return ops.sum(rows.elements, [0])
    # One at a time, since the items may broadcast.
    dtype = INT64 if rows.elements.dtype == BOOL else rows.elements.dtype
    start = ops.full([1 if size is None else size for size in rows.shape], 0, dtype)
    return _folded(rows.count, start, lambda so_far, at: so_far + ops.cast(item(rows, at), dtype))
