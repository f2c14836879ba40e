"""The forms of the ops that gather and scatter. In Paddle 2 these take no negative indices."""

from __future__ import annotations

from typing import Any

from ....base import dtypes
from ....ir import TensorType, Value
from ....ir.sizes import differ, known
from .forms import Spelling, constant, form, literal, require
from .movement import from_the_front

_NEVER_NEGATIVE = frozenset({"argmax", "argmin", "argsort", "nonzero", "topk"})


def _counted_forwards(s: Spelling, index: Value, x: Value, axis: int, count: int = 1) -> Value:
    """Add the sizes of `count` axes of `x` to the indices that are negative. One out of range stays so."""
    if index.producer and index.producer.op.name in _NEVER_NEGATIVE:
        return index
    if index.data is not None and index.name is None and not (index.data < 0).any():
        return index
    if known(*(sizes := x.shape[axis : axis + count])):
        size = literal(sizes if index.ndim else sizes[0], index.dtype)
    else:
        shape = s.make(TensorType((x.ndim,), dtypes.INT32), "shape", {"Input": x})
        bounds = {"axes": [0], "starts": [axis], "ends": [axis + count], "infer_flags": [1]}
        like = TensorType((count,) if index.ndim else (), dtypes.INT32)
        size = s.cast(
            s.make(like, "slice", {"Input": shape}, decrease_axis=[0][index.ndim :], **bounds), index.dtype
        )
    flags = TensorType(index.shape, dtypes.BOOL)
    is_negative = s.make(flags, "less_than", {"X": index, "Y": literal(0, index.dtype)}, axis=-1)
    moved = s.make(index.type, "elementwise_add", {"X": index, "Y": size}, axis=-1)
    fits = s.make(flags, "greater_equal", {"X": moved, "Y": literal(0, index.dtype)}, axis=-1)
    moves = s.make(flags, "logical_and", {"X": is_negative, "Y": fits})
    shift = s.make(index.type, "elementwise_mul", {"X": s.cast(moves, index.dtype), "Y": size}, axis=-1)
    return s.make(index.type, "elementwise_add", {"X": index, "Y": shift}, axis=-1)


@form("gather", "index_select")
def gather(s: Spelling, x: Value, index: Value, axis: Any) -> None:
    axis = from_the_front(x, constant("axis", axis))
    inputs = {"X": x, "Index": _counted_forwards(s, index, x, axis)}
    if s.node.op.name == "index_select" and s.version == 2:
        return s.emit("index_select", inputs, dim=axis)
    s.emit("gather", inputs, axis=axis)


@form("gather_nd", "scatter_nd_add")
def by_coordinates(s: Spelling, x: Value, index: Value, updates: Value | None = None) -> None:
    index = _counted_forwards(s, index, x, 0, int(index.shape[-1]))
    s.emit(s.node.op.name, {"X": x, "Index": index, "Updates": updates})


@form("scatter")
def scatter(s: Spelling, x: Value, index: Value, updates: Value, overwrite: bool) -> None:
    require(not index.ndim or not differ(index.shape[0], updates.shape[0]), "with spare rows")
    inputs = {"X": x, "Ids": _counted_forwards(s, index, x, 0), "Updates": updates}
    s.emit("scatter", inputs, overwrite=bool(overwrite))


@form("index_add")
def index_add(s: Spelling, x: Value, index: Value, add_value: Value, axis: int) -> None:
    axis = from_the_front(x, axis)
    inputs = {"X": x, "Index": _counted_forwards(s, index, x, axis), "AddValue": add_value}
    s.emit("index_add", inputs, axis=axis)


@form("take_along_axis")
def take_along_axis(s: Spelling, arr: Value, indices: Value, axis: int) -> None:
    axis = from_the_front(arr, axis)
    inputs = {"Input": arr, "Index": _counted_forwards(s, indices, arr, axis)}
    s.emit("take_along_axis", inputs, "Result", Axis=axis)


@form("put_along_axis")
def put_along_axis(
    s: Spelling, arr: Value, indices: Value, values: Value, axis: int, reduce: str, include_self: bool
) -> None:
    require(reduce != "mean" or arr.dtype in dtypes.FLOATS, "with a mean of integers")
    axis = from_the_front(arr, axis)
    inputs = {"Input": arr, "Index": _counted_forwards(s, indices, arr, axis), "Value": values}
    s.emit("put_along_axis", inputs, "Result", Axis=axis, Reduce=reduce, Include_self=bool(include_self))
