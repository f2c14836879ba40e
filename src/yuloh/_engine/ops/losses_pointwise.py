"""Losses that compare each element of a prediction with the label in the same place.

Where Paddle gives the labels no gradient, neither do these: mutual distillation trains differently with one.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ..base.dtypes import FLOATS
from ..ir.sizes import larger
from .casts import cast_like, widened
from .declare import Array, Op, Tensor, TensorType, composite, op, ops
from .losses import PARTLY_CONSTANT
from .rules import differ, require_choice, same_as
from .sampling import Make, Sample, Samples


def _paired_type(op: Op, **args: Any) -> TensorType:
    x, label = (args[name] for name in op.inputs[:2])
    if x.ndim != label.ndim or any(map(differ, x.shape, label.shape)):
        raise ValueError(
            f"{op.name}: the prediction has shape {list(x.shape)} and the label {list(label.shape)}, but "
            "they must be equal."
        )
    return x


@op(infer=same_as("x"), dtypes=FLOATS)
def check_bounds(x: Array, low: float, high: float, what: str) -> Array:
    """Return x, or raise if an element is outside [low, high] or is NaN. `what` names x in the message."""
    if (outside := np.extract(~((x >= low) & (x <= high)), x)).size:
        raise ValueError(f"{what} holds {outside[0]:g}, but must be in [{low:g}, {high:g}].")
    return x


@check_bounds.gradient("x")
def check_bounds_grad(out_grad: Tensor) -> Tensor:
    return out_grad


@check_bounds.samples
def check_bounds_samples(make: Make) -> Samples:
    x = make.values([0.25, 1.5])
    yield Sample("inside", x, 0, 2, "x").expecting(x, "not an op of Paddle's")
    yield Sample("outside", x, 0, 1, "loss: x").raises(ValueError, r"loss: x holds 1.5, .*\[0, 1\]")


@composite(infer=_paired_type, dtypes=FLOATS)
def bce_loss(input: Tensor, label: Tensor) -> Tensor:
    """Each logarithm is raised to -100 if it is below that."""
    x = check_bounds(widened(input), 0, 1, "bce_loss: input")
    y = cast_like(label, x)
    losses = (y - 1) * ops.maximum(ops.log1p(-x), -100.0) - y * ops.maximum(ops.log(x), -100.0)
    return cast_like(losses, input)


@bce_loss.gradient("input")
def bce_loss_grad(out_grad: Tensor, input: Tensor, label: Tensor) -> Tensor:
    x = widened(input)
    return out_grad * (x - cast_like(label, x)) / ops.maximum(x * (1 - x), 1e-12)


@bce_loss.samples
def bce_loss_samples(make: Make) -> Samples:
    yield Sample("plain", make([2, 3], 0.1, 0.9), make([2, 3], 0, 1)).without_gradient(PARTLY_CONSTANT)
    yield Sample("ends", make.values([0, 1, 1]), make.values([1, 0, 1])).without_gradient("at the bounds")
    yield Sample("outside", make.values([2]), make.values([1])).raises(ValueError, "input holds 2")
    yield Sample("shapes", make([2, 1], 0, 1), make([2])).raises(ValueError, "must be equal")


def _counted_only(values: Tensor, label: Tensor, normalize: bool, ignore_index: int) -> Tensor:
    counted = ops.not_equal(label, float(ignore_index))
    values = ops.where(counted, values, 0.0)
    return values / ops.maximum(ops.sum(ops.cast(counted, values.dtype)), 1.0) if normalize else values


@composite(infer=_paired_type, dtypes=FLOATS)
def sigmoid_cross_entropy_with_logits(
    x: Tensor, label: Tensor, pos_weight: Tensor | None, normalize: bool = False, ignore_index: int = -100
) -> Tensor:
    """(1 - label) * x - pos_weight * log(sigmoid(x)). `normalize` divides by the labels counted."""
    logit = widened(x)
    y, shared = cast_like(label, logit), ops.log1p(ops.exp(-ops.abs(logit)))
    losses = ops.relu(logit) - logit * y + shared
    if pos_weight is not None:
        losses = losses + (cast_like(pos_weight, y) - 1) * (ops.relu(-logit) + shared)
    return cast_like(_counted_only(losses, y, normalize, ignore_index), x)


@sigmoid_cross_entropy_with_logits.gradient("x")
def sigmoid_cross_entropy_with_logits_grad(
    out_grad: Tensor, x: Tensor, label: Tensor, pos_weight: Tensor | None, normalize: bool, ignore_index: int
) -> Tensor:
    chance = ops.sigmoid(widened(x))
    y = cast_like(label, chance)
    slope = chance - y if pos_weight is None else 1 - y - cast_like(pos_weight, y) * (1 - chance)
    return _counted_only(out_grad * slope, y, normalize, ignore_index)


@sigmoid_cross_entropy_with_logits.samples
def sigmoid_cross_entropy_with_logits_samples(make: Make) -> Samples:
    labels = make.values([[0, 1, 0.3], [-1, 1, -1]])
    for sample in (
        Sample("plain", make([2, 3], -30, 30), make([2, 3], 0, 1), None),
        Sample("ignored", make([2, 3]), labels, None, True, -1),
        Sample("weighted", make([2, 3]), make([2, 3], 0, 1), make([2, 3], 0.5, 3)),
    ):
        yield sample.without_gradient(PARTLY_CONSTANT)


def _kldiv_type(op: Op, x: TensorType, label: TensorType, reduction: str) -> TensorType:
    require_choice(op, "reduction", reduction, "mean", "batchmean", "sum", "none")
    _paired_type(op, x=x, label=label)
    return x if reduction == "none" else TensorType((), x.dtype)


def _divided(values: Tensor, x: Tensor | TensorType, reduction: str) -> Tensor:
    if reduction == "mean":
        return values / x.size
    return values / larger(x.shape[0], 1) if reduction == "batchmean" and x.ndim else values


@composite(infer=_kldiv_type, dtypes=FLOATS)
def kldiv_loss(x: Tensor, label: Tensor, reduction: str = "mean", log_target: bool = False) -> Tensor:
    logs = widened(x)
    y = cast_like(label, logs)
    losses = ops.exp(y) * (y - logs) if log_target else ops.where(y <= 0, 0.0, y * (ops.log(y) - logs))
    return cast_like(losses if reduction == "none" else _divided(ops.sum(losses), x, reduction), x)


@kldiv_loss.gradient("x")
def kldiv_loss_grad(out_grad: Tensor, label: Tensor, reduction: str, log_target: bool) -> Tensor:
    grad = _divided(widened(out_grad), label, reduction)
    y = cast_like(label, grad)
    return -grad * (ops.exp(y) if log_target else ops.relu(y))


@kldiv_loss.samples
def kldiv_loss_samples(make: Make) -> Samples:
    for reduction in ("mean", "batchmean", "sum", "none"):
        yield Sample(reduction, make([2, 3]), make([2, 3], -0.3, 1), reduction).without_gradient(
            PARTLY_CONSTANT
        )
    yield Sample("log_target", make([2, 3]), make([2, 3]), "none", True).without_gradient(PARTLY_CONSTANT)
    yield Sample("reduction", make([2]), make([2]), "max").raises(ValueError, "reduction is 'max'")


@composite(
    infer=lambda op, **args: (_paired_type(op, **args), None), dtypes=FLOATS, outputs=["out", "residual"]
)
def huber_loss(input: Tensor, label: Tensor, delta: float) -> tuple[Tensor, None]:
    distance = ops.abs(widened(input) - widened(cast_like(label, input)))
    losses = ops.where(distance <= delta, 0.5 * distance * distance, delta * (distance - 0.5 * delta))
    return cast_like(losses, input), None


@huber_loss.gradient("input", "label")
def huber_loss_grad(out_grad: Tensor, input: Tensor, label: Tensor, delta: float) -> tuple[Tensor, Tensor]:
    grad = out_grad * ops.clip(input - cast_like(label, input), -delta, delta)
    return grad, -grad


@huber_loss.samples
def huber_loss_samples(make: Make) -> Samples:
    yield Sample("plain", make([3, 4]), make([3, 4]), 1.5)
    yield Sample("shapes", make([3, 4]), make([4]), 1.0).raises(ValueError, "must be equal")


@composite(infer=_paired_type, dtypes=FLOATS)
def log_loss(input: Tensor, label: Tensor, epsilon: float) -> Tensor:
    y = cast_like(label, input)
    return (y - 1) * ops.log(1 - input + epsilon) - y * ops.log(input + epsilon)


@log_loss.gradient("input")
def log_loss_grad(out_grad: Tensor, input: Tensor, label: Tensor, epsilon: float) -> Tensor:
    y = cast_like(label, input)
    return out_grad * ((1 - y) / (1 - input + epsilon) - y / (input + epsilon))


@log_loss.samples
def log_loss_samples(make: Make) -> Samples:
    yield Sample("column", make([4, 1], 0, 1), make([4, 1], 0, 1), 1e-2).without_gradient(PARTLY_CONSTANT)


@composite(infer=_paired_type, dtypes=FLOATS, outputs=["loss"])
def hinge_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """The labels are 0 or 1."""
    return ops.relu(1 - logits * (2 * cast_like(labels, logits) - 1))


@hinge_loss.gradient("logits")
def hinge_loss_grad(loss_grad: Tensor, loss: Tensor, labels: Tensor) -> Tensor:
    return ops.where(loss > 0, loss_grad * (1 - 2 * cast_like(labels, loss)), 0.0)


@hinge_loss.samples
def hinge_loss_samples(make: Make) -> Samples:
    yield Sample("column", make([6, 1]), make.integers([6, 1], 0, 2, np.float32)).without_gradient(
        PARTLY_CONSTANT
    )


@composite(dtypes=FLOATS)
def identity_loss(x: Tensor, reduction: int = 1) -> Tensor:
    """`reduction` is 0 for the sum, 1 for the mean and 2 for none."""
    require_choice(identity_loss, "reduction", reduction, 0, 1, 2)
    return (ops.sum, ops.mean, ops.assign)[reduction](x)


@identity_loss.samples
def identity_loss_samples(make: Make) -> Samples:
    for reduction in range(3):
        yield Sample(str(reduction), make([2, 3]), reduction)
