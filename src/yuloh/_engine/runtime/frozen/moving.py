"""Stand-ins for the ops that pick, place or rearrange elements."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from ...base.dtypes import BOOL, FLOAT32, INT64
from ...ir import TensorType, ops
from ...kernels.cpu import plain
from ...kernels.elements import NATIVE_DTYPES
from ...ops.windows import pool_cells
from ..cpu.indexing import gather_by_kernel
from ..planning import movement
from ..planning.stand_ins import as_dtype
from ..planning.views import View
from .planner import STAND_INS, FrozenPlanner

_PUT_KINDS = {"assign": "assign", "add": "add", "mul": "multiply", "multiply": "multiply"}
_PUT_KINDS |= {"amax": "max", "amin": "min"}


@STAND_INS.add("gather")
def gather(planner: FrozenPlanner, out: TensorType, x: View, index: View, axis: int) -> View | None:
    return gather_by_kernel(planner, out, x, index, axis) if out.dtype.itemsize <= 8 and x.size else None


@STAND_INS.add("embedding")
def embedding(
    planner: FrozenPlanner, out: TensorType, x: View, weight: View, padding_idx: int, **_: Any
) -> View:
    ids = planner.reshape(x, (x.size,))
    is_used = None if padding_idx == -1 else ops.not_equal(ids, padding_idx)
    ids = ids if is_used is None else ops.where(is_used, ids, 0)
    rows = ops.gather(weight, ops.wrap_index(ids, weight.shape[0], "embedding", False))
    rows = rows if is_used is None else ops.where(ops.unsqueeze(is_used, 1), rows, 0)
    return planner.reshape(rows, out.shape)


def _put(planner: FrozenPlanner, out: View, axis: int, index: View, values: View, kind: str) -> View:
    """Combine rows into `out`, which is dense and nothing else reads yet. `index` has been checked."""
    outer, columns = math.prod(out.shape[:axis]), math.prod(out.shape[axis + 1 :])
    words: list[View | int] = [planner.dense(index), out.shape[axis], index.size, columns]
    words += [planner.dense(as_dtype(values, out.dtype)), out]
    planner.launch(plain.put_rows, outer, 2 * values.size, words, dtype=out.dtype, kind=kind)
    return out


def _can_combine(x: View, kind: str) -> bool:
    return x.dtype in NATIVE_DTYPES and (kind == "assign" or x.dtype.kind != "b")


@STAND_INS.add("index_add")
def index_add(
    planner: FrozenPlanner, out: TensorType, x: View, index: View, add_value: View, axis: int
) -> View | None:
    if not _can_combine(x, "add"):
        return None
    index = ops.wrap_index(index, x.shape[axis], "index_add")
    return _put(planner, planner.copied(x), axis % x.ndim, index, add_value, "add")


@STAND_INS.add("scatter")
def scatter(
    planner: FrozenPlanner, out: TensorType, x: View, index: View, updates: View, overwrite: bool
) -> View | None:
    if not _can_combine(x, kind := "assign" if overwrite else "add"):
        return None
    index, result = ops.wrap_index(index, x.shape[0], "scatter"), planner.copied(x)
    if not overwrite:
        _put(planner, result, 0, index, ops.full(updates.shape, 0, x.dtype), "assign")
    return _put(planner, result, 0, index, updates, kind)


@STAND_INS.add("index_put")
def index_put(
    planner: FrozenPlanner, out: TensorType, x: View, indices: list[View], value: View, accumulate: bool
) -> View | None:
    """One value for all that a mask selects needs no count of those places."""
    mask = indices[0]
    if len(indices) != 1 or mask.dtype != BOOL or not mask.ndim or mask.shape != x.shape[: mask.ndim]:
        return None
    row = x.shape[mask.ndim :]
    spare = max(value.ndim - len(row), 0)
    if spare > 1 or value.shape[:spare] not in ((), (1,)) or value.dtype != x.dtype:
        return None
    value = ops.expand(planner.reshape(value, value.shape[spare:]), row) if row else ops.reshape(value, ())
    mask = planner.reshape(mask, (*mask.shape, *[1] * len(row)))
    return ops.where(mask, ops.add(x, value) if accumulate else value, x)


@STAND_INS.add("put_along_axis")
def put_along_axis(
    planner: FrozenPlanner,
    out: TensorType,
    arr: View,
    indices: View,
    values: View,
    axis: int,
    reduce: str,
    include_self: bool,
) -> View | None:
    if (kind := _PUT_KINDS.get(reduce)) is None or not _can_combine(arr, kind):
        return None
    result = planner.copied(arr)
    places = ops.multiply(ops.wrap_index(indices, arr.shape[axis], "put_along_axis"), result.strides[axis])
    for other, grid in enumerate(np.indices(indices.shape, INT64, sparse=True)):
        if other != axis % arr.ndim:
            places = ops.add(places, grid * result.strides[other])
    values, flat = values.restrided(indices.shape, values.strides), planner.reshape(result, (arr.size,))
    if not include_self and kind != "assign":
        identity = {"add": 0, "multiply": 1}.get(kind)
        first = values if identity is None else ops.full(values.shape, identity, arr.dtype)
        _put(planner, flat, 0, places, first, "assign")
    _put(planner, flat, 0, places, values, kind)
    return result


@STAND_INS.add("unfold")
def unfold(planner: FrozenPlanner, out: TensorType, x: View, **window: Any) -> View:
    """The reference kernel says where each element of a channel goes. Padding reads a 0 put in front."""
    batch, channels, height, width = x.shape
    numbered = np.arange(1.0, height * width + 1).reshape(1, 1, height, width)
    places = ops.unfold.function(numbered, **window).astype(INT64).ravel()
    planes = movement.padded(planner, planner.reshape(x, (batch * channels, height * width)), (0, 1), (0, 0))
    return planner.reshape(ops.gather(planes, places, 1), out.shape)


@STAND_INS.add("max_pool2d_with_index", "max_pool3d_with_index")
def max_pool_with_index(
    planner: FrozenPlanner, out: tuple[TensorType, TensorType], **args: Any
) -> tuple[View, View] | None:
    """Gather each window, a short one repeating its last element, and search them."""
    x, axes = args["x"], pool_cells(**args)
    if any((cells.stop <= cells.start).any() for cells in axes):
        return None
    taps = [
        [np.minimum(cells.start + tap, cells.stop - 1) for tap in range((cells.stop - cells.start).max())]
        for cells in axes
    ]
    places = np.array(
        [np.ravel_multi_index(np.ix_(*tap), x.shape[2:]).ravel() for tap in itertools.product(*taps)]
    )
    planes = planner.reshape(x, (math.prod(x.shape[:2]), math.prod(x.shape[2:])))
    windows = planner.reshape(ops.gather(planes, places.ravel(), 1), (planes.shape[0], *places.shape))
    is_nan = ops.cast(ops.isnan(windows), FLOAT32)  # NaN wins here, but argmax passes over it
    winners = ops.where(
        ops.greater_than(ops.max(is_nan, 1), 0), ops.argmax(is_nan, 1), ops.argmax(windows, 1)
    )
    chosen = ops.take_along_axis(places, winners, 0)
    results = ops.take_along_axis(planes, chosen, 1), as_dtype(chosen, out[1].dtype)
    return planner.reshape(results[0], out[0].shape), planner.reshape(results[1], out[1].shape)
