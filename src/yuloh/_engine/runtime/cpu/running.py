"""Lowers running sums."""

from __future__ import annotations

import math

from ...base.dtypes import FLOAT32, FLOAT64, INT32, INT64
from ...ir import TensorType
from ...kernels.cpu import running
from ..planning.views import View
from .planner import LOWERINGS, CpuPlanner


@LOWERINGS.add("cumsum")
def cumsum(
    planner: CpuPlanner, out: TensorType, x: View, axis: int, flatten: bool, exclusive: bool, reverse: bool
) -> View | None:
    if not x.shape or x.dtype != out.dtype or x.dtype not in (FLOAT32, FLOAT64, INT32, INT64):
        return None
    x, axis = (planner.reshape(x, out.shape), 0) if flatten else (x, int(axis) % x.ndim)
    order, count = x.axis_order(), x.shape[axis]
    columns = math.prod(x.shape[faster] for faster in order[order.index(axis) + 1 :])
    result, lanes = (
        planner.allocate(*out, order),
        planner.target.lanes if columns >= planner.target.lanes else 1,
    )
    planner.launch(
        running.running_sum,
        x.size // (count * columns) * -(-columns // running.COLUMN_BLOCK),
        3 * x.size / lanes,
        [count, columns, *((count - 1, -1) if reverse else (0, 1)), planner.dense(x, order), result],
        dtype=x.dtype,
        lanes=lanes,
        exclusive=exclusive,
    )
    return result
