"""Stand-ins for softmax, layer norm and cross-entropy in float64."""

from __future__ import annotations

import functools
from typing import Any

from ....ir import TensorType, ops
from ...planning.stand_ins import as_dtype
from ...planning.views import View
from ..planner import GpuPlanner
from .planner import STAND_INS, conformed, counted_to


def _softmax(logarithm: bool, planner: GpuPlanner, out: TensorType, x: View, axis: int) -> View:
    axes = [axis] if x.ndim else []
    shifted = x - ops.max(x, axes, True)
    total = ops.sum(powers := ops.exp(shifted), axes, keepdim=True)
    return shifted - ops.log(total) if logarithm else powers / total


STAND_INS.add("softmax")(functools.partial(_softmax, False))
STAND_INS.add("log_softmax")(functools.partial(_softmax, True))


@STAND_INS.add("layer_norm")
def layer_norm(
    planner: GpuPlanner,
    out: tuple[TensorType, ...],
    x: View,
    scale: View | None,
    bias: View | None,
    epsilon: float,
    **_: Any,
) -> tuple[View, ...]:
    rows = planner.reshape(x, (out[1].size, x.size // out[1].size))
    centred = rows - (mean := ops.mean(rows, [1], True))
    variance = ops.mean(centred * centred, [1], True)
    result = centred / ops.sqrt(variance + epsilon)
    if scale is not None:
        result = result * as_dtype(planner.reshape(scale, (scale.size,)), x.dtype)
    if bias is not None:
        result = result + as_dtype(planner.reshape(bias, (bias.size,)), x.dtype)
    return conformed(planner, (result, mean, variance), out)


def _labelled(planner: GpuPlanner, input: View, label: View, ignore_index: int) -> tuple[Any, Any, Any]:
    """Return where each row's label is, which rows count, and what their sum is divided by."""
    ids, counted = ops.check_labels(ops.unsqueeze(label, [1]), input.shape[1], ignore_index, "cross_entropy")
    count = label.size if ignore_index < 0 else ops.maximum(ops.sum(counted, (), input.dtype), 1)
    return ops.equal(ids, counted_to(planner, input.shape[1])) & counted, counted, count


@STAND_INS.add("mean_cross_entropy")
def mean_cross_entropy(
    planner: GpuPlanner, out: TensorType, input: View, label: View, ignore_index: int
) -> View:
    is_label, _, count = _labelled(planner, input, label, ignore_index)
    return (0 - ops.sum(ops.where(is_label, ops.log_softmax(input, 1), 0))) / count


@STAND_INS.add("mean_cross_entropy_grad")
def mean_cross_entropy_grad(
    planner: GpuPlanner, out: TensorType, input: View, label: View, out_grad: View, ignore_index: int
) -> View:
    is_label, counted, count = _labelled(planner, input, label, ignore_index)
    slopes = ops.softmax(input, 1) - ops.cast(is_label, input.dtype)
    return ops.where(counted, slopes * (as_dtype(out_grad, input.dtype) / count), 0)
