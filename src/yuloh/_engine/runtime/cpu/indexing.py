"""Lowers the ops that read or add to whole rows by index."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ...base.dtypes import FLOAT32, INT64
from ...ir import TensorType, ops
from ...kernels.cpu import indexing
from ..planning.views import View
from .planner import LOWERINGS, CpuPlanner

_FEW = 1024  # elements; for fewer, the reference kernel is quicker than checking the indices apart
_MOST_COPIED = 16  # elements of a strided input, for each that is gathered


def _checked(planner: CpuPlanner, index: View, size: int, op_name: str, *, from_end: bool = True) -> View:
    """Return the indices as dense int64, counted from the front. A host step raises on a bad one."""
    return planner.dense(ops.wrap_index(index, size, op_name, from_end))


@LOWERINGS.add("wrap_index")
def wrap_index(
    planner: CpuPlanner, out: TensorType, index: View, size: int, op_name: str, from_end: bool, what: str
) -> View | None:
    """A kernel looks through many indices, so that the host step has only one from each block to check."""
    if index.size < indexing.CHECK_BLOCK or size < 1:
        return None
    result, strays = wrap_by_kernel(planner, index, int(size), from_end)
    ops.wrap_index(strays, size, op_name, from_end, what)
    return result


def wrap_by_kernel(planner: CpuPlanner, index: View, size: int, from_end: bool) -> tuple[View, View]:
    """Return the indices counted from the front, and for each block of them a bad one or else 0."""
    result = planner.allocate(index.shape, INT64)
    strays = planner.allocate((-(-index.size // indexing.CHECK_BLOCK),), INT64)
    words: list[View | int] = [
        result,
        strays,
        index.size,
        -size if from_end else 0,
        size,
        planner.dense(index),
    ]
    planner.launch(indexing.wrap_indices, strays.size, 2 * index.size, words, dtype=index.dtype)
    return result, strays


def _take(planner: CpuPlanner, out: TensorType, x: View, index: View, axis: int, blank: int = -1) -> View:
    columns, result = math.prod(x.shape[axis + 1 :]), planner.allocate(*out)
    words: list[View | int] = [planner.dense(x), index, result, x.shape[axis], index.size, columns, blank]
    planner.launch(indexing.take_rows, out.size // columns, out.size / 2, words)
    return result


@LOWERINGS.add("embedding")
def embedding(
    planner: CpuPlanner, out: TensorType, x: View, weight: View, padding_idx: int, **_: Any
) -> View | None:
    if (
        out.dtype != FLOAT32
        or out.size < _FEW
        or not -1 <= padding_idx < weight.shape[0]
        or not weight.is_dense()
    ):
        return None
    return _take(
        planner,
        out,
        weight,
        _checked(planner, x, weight.shape[0], "embedding", from_end=False),
        0,
        padding_idx,
    )


@LOWERINGS.add("gather")
def gather(planner: CpuPlanner, out: TensorType, x: View, index: View, axis: int) -> View | None:
    # Known indices are checked while planning, and then even a small gather saves a host step.
    if (out.size < _FEW and index.data is None) or out.dtype.itemsize > 8:
        return None
    if not x.is_dense() and x.size > _MOST_COPIED * out.size:
        return None
    return gather_by_kernel(planner, out, x, index, axis)


def gather_by_kernel(planner: CpuPlanner, out: TensorType, x: View, index: View, axis: int) -> View:
    axis = int(axis) % x.ndim
    index, columns = _checked(planner, index, x.shape[axis], "gather"), math.prod(x.shape[axis + 1 :])
    if out.dtype == FLOAT32 and columns >= planner.target.lanes:
        return _take(planner, out, x, index, axis)
    result, items = planner.allocate(*out), math.prod(x.shape[:axis]) * -(-index.size // indexing.PICK_BLOCK)
    words: list[View | int] = [index, x.shape[axis], index.size, columns, planner.dense(x), result]
    planner.launch(
        indexing.take_elements, items, 2 * out.size, words, dtype=np.dtype(f"i{out.dtype.itemsize}")
    )
    return result


@LOWERINGS.add("index_add")
def index_add(
    planner: CpuPlanner, out: TensorType, x: View, index: View, add_value: View, axis: int
) -> View | None:
    if not x.dtype == add_value.dtype == FLOAT32 or add_value.size < _FEW:
        return None
    axis %= x.ndim
    index, result = _checked(planner, index, x.shape[axis], "index_add"), planner.allocate(*out)
    planner.copy(x, result)
    outer, columns = math.prod(x.shape[:axis]), math.prod(x.shape[axis + 1 :])
    words: list[View | int] = [planner.dense(add_value), index, result, x.shape[axis], index.size, columns]
    planner.launch(indexing.add_rows, outer * -(-columns // indexing.COLUMN_BLOCK), add_value.size / 2, words)
    return result
