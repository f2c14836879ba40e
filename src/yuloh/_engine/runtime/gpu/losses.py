"""Lowers softmax with cross-entropy, and the checks of losses. Those raise the reference's error later."""

from __future__ import annotations

from typing import Any

from ...base.dtypes import BOOL, FLOAT32, FLOAT64, INT64, Array
from ...ir import TensorType, ops
from ...kernels.elements import NATIVE_DTYPES
from ...kernels.gpu import losses
from ...kernels.gpu.kernel import Kernel
from ..planning.stand_ins import as_dtype
from ..planning.views import View
from .checks import check_flagged, check_outside
from .planner import LOWERINGS, GpuPlanner
from .reductions import launch_rows, reduce, row_lanes


@LOWERINGS.add("check_bounds")
def check_bounds(planner: GpuPlanner, out: TensorType, x: View, low: float, high: float, what: str) -> Any:
    if x.dtype not in (FLOAT32, FLOAT64):
        return None
    is_outside = ops.logical_not(ops.logical_and(ops.greater_equal(x, low), ops.less_equal(x, high)))
    check_flagged(planner, x, is_outside, lambda values: ops.check_bounds.function(values, low, high, what))
    return x


def _checked(planner: GpuPlanner, label: View, classes: int, ignore_index: int | None, op_name: str) -> View:
    """Return integer labels dense, and see to it that they are checked."""
    label = planner.dense(label)

    def check(bad: Array) -> None:
        ops.check_labels.function(bad, classes, ignore_index, op_name)

    check_outside(planner, label, 0, classes, ignore_index, check)
    return label


@LOWERINGS.add("check_labels")
def check_labels(
    planner: GpuPlanner,
    out: tuple[TensorType, ...],
    label: View,
    classes: int,
    ignore_index: int | None,
    op_name: str,
) -> Any:
    if label.dtype not in NATIVE_DTYPES or classes >= 2**31:
        return None
    if label.dtype.kind == "f":
        is_fraction = ops.not_equal(label, ops.floor(label))
        check_flagged(
            planner, label, is_fraction, lambda bad: ops.check_labels.function(bad, classes, None, op_name)
        )
    ids = _checked(planner, as_dtype(label, INT64), int(classes), ignore_index, op_name)
    if ignore_index is None:
        return ids, ops.full(label.shape, True, BOOL)
    counted = ops.not_equal(ids, ignore_index)
    return ops.where(counted, ids, 0), counted


def _launch(planner: GpuPlanner, kernel: Kernel, views: list[View], label: View, ignore_index: int) -> None:
    """The first of the `views` is the dense logits."""
    classes = views[0].shape[1]
    label = _checked(planner, label, classes, ignore_index, "cross_entropy")
    variant = {"label_dtype": label.dtype, "ignored": ignore_index, "lanes": row_lanes(views[:1], classes)}
    launch_rows(planner, kernel, [*views, label], classes, **variant)


@LOWERINGS.add("mean_cross_entropy")
def mean_cross_entropy(
    planner: GpuPlanner, out: TensorType, input: View, label: View, ignore_index: int
) -> Any:
    if out.dtype != FLOAT32:
        return None
    pairs = planner.allocate((label.size, 2), FLOAT32)
    _launch(planner, losses.cross_entropy, [planner.dense(input), pairs], label, ignore_index)
    totals = reduce(planner, pairs, [0], "sum")
    count = float(label.size) if ignore_index < 0 else ops.maximum(totals.restrided((), (), 1), 1.0)
    return ops.divide(totals.restrided((), ()), count)


@LOWERINGS.add("mean_cross_entropy_grad")
def mean_cross_entropy_grad(
    planner: GpuPlanner, out: TensorType, input: View, label: View, out_grad: View, ignore_index: int
) -> View | None:
    from ...ops.losses import count_of  # only training needs this family

    if not out.dtype == out_grad.dtype == FLOAT32:
        return None
    wide = as_dtype(label, INT64)
    scale = ops.divide(out_grad, count_of(ops.not_equal(wide, ignore_index), FLOAT32, ignore_index))
    result = planner.allocate(*out)
    _launch(planner, losses.cross_entropy_grad, [planner.dense(input), result, scale], label, ignore_index)
    return result
