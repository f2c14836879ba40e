"""Lowers softmax with cross-entropy, and its gradient."""

from __future__ import annotations

from typing import Any

from ...base.dtypes import FLOAT32
from ...ir import TensorType, ops
from ...kernels.cpu import losses
from ..planning.views import View
from .planner import LOWERINGS, CpuPlanner


def _checked(planner: CpuPlanner, input: View, label: View, ignore_index: int) -> list[View]:
    return [*map(planner.dense, ops.check_labels(label, input.shape[1], ignore_index, "cross_entropy"))]


@LOWERINGS.add("mean_cross_entropy")
def mean_cross_entropy(
    planner: CpuPlanner, out: TensorType, input: View, label: View, ignore_index: int
) -> Any:
    if out.dtype != FLOAT32:
        return None
    (rows, classes), (ids, counted) = input.shape, _checked(planner, input, label, ignore_index)
    each = planner.allocate((rows,), FLOAT32)
    planner.launch(
        losses.cross_entropy, rows, 2 * input.size, [planner.dense(input), ids, each, classes, counted]
    )
    return ops.sum(each) / _count(counted, ignore_index)


@LOWERINGS.add("mean_cross_entropy_grad")
def mean_cross_entropy_grad(
    planner: CpuPlanner, out: TensorType, input: View, label: View, out_grad: View, ignore_index: int
) -> View | None:
    if not out.dtype == out_grad.dtype == FLOAT32:
        return None
    (rows, classes), (ids, counted) = input.shape, _checked(planner, input, label, ignore_index)
    scale: Any = out_grad / _count(counted, ignore_index)
    result = planner.allocate(*out)
    planner.launch(
        losses.cross_entropy_grad,
        rows,
        4 * input.size,
        [planner.dense(input), ids, scale, result, classes, counted],
    )
    return result


def _count(counted: View, ignore_index: int) -> Any:
    from ...ops.losses import count_of  # only training needs this family

    return count_of(counted, FLOAT32, ignore_index)
