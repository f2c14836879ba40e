"""Lowers the ops that read an index tensor. A bad index raises the reference's error after the launches."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ...base.dtypes import INT64, Array
from ...ir import TensorType, ops
from ...kernels.gpu import indexing
from ...kernels.gpu.kernel import LANES, divisors
from ...ops.indices import check_range
from ..planning.views import View
from .checks import check_outside
from .planner import LOWERINGS, GpuPlanner


def checked(
    planner: GpuPlanner,
    op_name: str,
    index: View,
    size: int,
    from_end: bool,
    padding: int | None = None,
    what: str = "index",
) -> View:
    """Return `index` dense, and see to it that it is checked."""

    def check(values: Array) -> None:
        check_range(
            op_name,
            values if padding is None else values[values != padding],
            size,
            from_end=from_end,
            what=what,
        )

    dense = planner.dense(index)
    if index.data is not None:
        check(index.data)
    else:
        check_outside(planner, dense, -size if from_end else 0, size, padding, check)
    return dense


def take(planner: GpuPlanner, out: TensorType, x: View, index: View, axis: int, padding: int | None) -> View:
    x, result = planner.dense(x), planner.allocate(*out)
    # Elements are moved as unsigned integers, two to an element if it is wider than any.
    dtype = np.dtype(f"u{min(x.dtype.itemsize, 8)}")
    length = math.prod(x.shape[axis + 1 :]) * x.dtype.itemsize // dtype.itemsize
    lanes = 1 if length % LANES or x.offset % LANES else LANES
    items = math.prod(x.shape[:axis]) * index.size * length // lanes
    planner.launch_items(
        indexing.gather,
        items,
        [items, x.shape[axis], *divisors(index.size, length // lanes), x, index, result],
        dtype=dtype,
        index_dtype=index.dtype,
        padding=padding,
        lanes=lanes,
    )
    return result


@LOWERINGS.add("gather")
def gather(planner: GpuPlanner, out: TensorType, x: View, index: View, axis: Any) -> View:
    axis = int(axis) % x.ndim
    return take(planner, out, x, checked(planner, "gather", index, x.shape[axis], True), axis, None)


@LOWERINGS.add("embedding")
def embedding(
    planner: GpuPlanner, out: TensorType, x: View, weight: View, padding_idx: int, **_: Any
) -> View:
    padding = None if padding_idx == -1 else padding_idx
    ids = checked(planner, "embedding", x, weight.shape[0], False, padding)
    return take(planner, out, weight, ids, 0, padding)


@LOWERINGS.add("wrap_index")
def wrap_index(
    planner: GpuPlanner, out: TensorType, index: View, size: int, op_name: str, from_end: bool, what: str
) -> View | None:
    if size >= 2**31:
        return None
    wide = ops.cast(checked(planner, op_name, index, size, from_end, what=what), INT64)
    return ops.where(wide < 0, wide + size, wide)
