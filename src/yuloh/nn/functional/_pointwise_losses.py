"""Losses that compare each element of a prediction with the label in the same place."""

from __future__ import annotations

import math

from ..._engine.base import dtypes
from ..._engine.ir import Operand, ops
from ..._engine.ir.sizes import shapes_differ
from ..._engine.ops.casts import cast_like
from ...tensor._ops import C
from ...tensor._tensor import Tensor, wrap
from ._reduction import operands, reduced, require_same_shape


def _weighted(losses: Operand, weight: Operand | None) -> Operand:
    return losses if weight is None else losses * weight


def _reduced_errors(name: str, errors: Operand, reduction: str) -> Tensor:
    """The mean of integers is not rounded."""
    is_rounded = reduction == "mean" and errors.dtype not in dtypes.INEXACT
    return reduced(name, ops.cast(errors, dtypes.FLOAT32) if is_rounded else errors, reduction)


def l1_loss(input: Tensor, label: Tensor, reduction: str = "mean", name: str | None = None) -> Tensor:
    """|input - label|."""
    x, y = operands("l1_loss", input, label)
    return _reduced_errors("l1_loss", ops.abs(x - y), reduction)


def mse_loss(input: Tensor, label: Tensor, reduction: str = "mean", name: str | None = None) -> Tensor:
    """(input - label) ** 2."""
    x, y = operands("mse_loss", input, label)
    return _reduced_errors("mse_loss", ops.square(x - y), reduction)


def square_error_cost(input: Tensor, label: Tensor) -> Tensor:
    """(input - label) ** 2, for each element."""
    return mse_loss(input, label, "none")


def smooth_l1_loss(
    input: Tensor,
    label: Tensor,
    reduction: str = "mean",
    delta: float = 1.0,
    is_huber: bool = True,
    name: str | None = None,
) -> Tensor:
    """error ** 2 / 2 up to an error of `delta`, and linear beyond. Without `is_huber`, over `delta`."""
    x, y = operands("smooth_l1_loss", input, label)
    if is_huber:
        losses = ops.huber_loss(x, y, delta)[0]
    else:
        losses = ops.huber_loss(x, y, delta)[0] / delta if delta else ops.abs(x - y)
    return reduced("smooth_l1_loss", losses, reduction)


def log_loss(input: Tensor, label: Tensor, epsilon: float = 1e-4, name: str | None = None) -> Tensor:
    """-label * log(input + epsilon) - (1 - label) * log(1 - input + epsilon), for each element."""
    return C.log_loss(input, label, epsilon)


def binary_cross_entropy(
    input: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """-weight * (label * log(input) + (1 - label) * log(1 - input)), where input is in [0, 1]."""
    x, y, weights = operands("binary_cross_entropy", input, label, weight)
    return reduced("binary_cross_entropy", _weighted(ops.bce_loss(x, y), weights), reduction)


def binary_cross_entropy_with_logits(
    logit: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """`binary_cross_entropy` of sigmoid(logit), its positive term times `pos_weight`. -100 is ignored."""
    x, y, weights, positive = operands("binary_cross_entropy_with_logits", logit, label, weight, pos_weight)
    log_weight = None if positive is None else (positive - 1) * y + 1
    losses = ops.sigmoid_cross_entropy_with_logits(x, y, log_weight)
    return reduced("binary_cross_entropy_with_logits", _weighted(losses, weights), reduction)


def sigmoid_focal_loss(
    logit: Tensor,
    label: Tensor,
    normalizer: Tensor | None = None,
    alpha: float = 0.25,
    gamma: float = 2.0,
    reduction: str = "sum",
    name: str | None = None,
) -> Tensor:
    """Binary cross-entropy times (chance of error) ** gamma, and `alpha` if positive or else 1 - alpha."""
    x, y, divisor = operands("sigmoid_focal_loss", logit, label, normalizer)
    if divisor is not None and divisor.ndim > 1:
        raise ValueError(
            f"sigmoid_focal_loss: normalizer has shape {list(divisor.shape)}, but must be one number."
        )
    chance, y = ops.sigmoid(x), cast_like(y, x)
    error = chance * (1 - y) + (1 - chance) * y
    losses = ops.sigmoid_cross_entropy_with_logits(x, y, None) * (alpha * y + (1 - alpha) * (1 - y))
    losses = losses * ops.pow(error, gamma) if gamma else losses
    return reduced("sigmoid_focal_loss", losses if divisor is None else losses / divisor, reduction)


def kl_div(
    input: Tensor, label: Tensor, reduction: str = "mean", log_target: bool = False, name: str | None = None
) -> Tensor:
    """label * (log(label) - input). The reduction may also be 'batchmean': the sum over the first size."""
    x, y = operands("kl_div", input, label)
    return wrap(ops.kldiv_loss(cast_like(x, y) if y.dtype == dtypes.FLOAT64 else x, y, reduction, log_target))


def soft_margin_loss(
    input: Tensor, label: Tensor, reduction: str = "mean", name: str | None = None
) -> Tensor:
    """log(1 + exp(-label * input)), for labels of 1 and -1."""
    x, y = operands("soft_margin_loss", input, label)
    require_same_shape("soft_margin_loss", input=x, label=y)
    return reduced("soft_margin_loss", -ops.logsigmoid(x * cast_like(y, x)), reduction)


def multi_label_soft_margin_loss(
    input: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """The mean over the last axis of the weighted binary cross-entropy of sigmoid(input)."""
    x, y, weights = operands("multi_label_soft_margin_loss", input, label, weight)
    require_same_shape("multi_label_soft_margin_loss", input=x, label=y)
    y = cast_like(y, x)
    losses = _weighted((y - 1) * ops.logsigmoid(-x) - y * ops.logsigmoid(x), weights)
    return reduced("multi_label_soft_margin_loss", ops.mean(losses, [-1]), reduction)


def hinge_embedding_loss(
    input: Tensor, label: Tensor, margin: float = 1.0, reduction: str = "mean", name: str | None = None
) -> Tensor:
    """`input` where the label is 1, max(0, margin - input) where it is -1, and 0 elsewhere."""
    x, y = operands("hinge_embedding_loss", input, label)
    losses = ops.where(ops.equal(y, 1), x, ops.where(ops.equal(y, -1), ops.relu(margin - x), 0.0))
    return reduced("hinge_embedding_loss", losses, reduction)


def margin_ranking_loss(
    input: Tensor,
    other: Tensor,
    label: Tensor,
    margin: float = 0.0,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """max(0, margin - label * (input - other))."""
    x, rival, y = operands("margin_ranking_loss", input, other, label)
    return reduced("margin_ranking_loss", ops.relu((rival - x) * y + margin), reduction)


def poisson_nll_loss(
    input: Tensor,
    label: Tensor,
    log_input: bool = True,
    full: bool = False,
    epsilon: float = 1e-8,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """rate - label * log(rate), where `input` is the rate or its log. `full` adds about log(label!)."""
    if epsilon <= 0:
        raise ValueError(f"poisson_nll_loss: epsilon is {epsilon}, but must be positive.")
    x, y = operands("poisson_nll_loss", input, label)
    require_same_shape("poisson_nll_loss", input=x, label=y)
    losses = ops.exp(x) - y * x if log_input else x - y * ops.log(x + epsilon)
    if full:
        count = ops.maximum(cast_like(y, x), 1.0)
        stirling = count * ops.log(count) - count + 0.5 * ops.log(2 * math.pi * count)
        losses = losses + ops.where(y > 1, stirling, 0.0)
    return reduced("poisson_nll_loss", losses, reduction)


def gaussian_nll_loss(
    input: Tensor,
    label: Tensor,
    variance: Tensor,
    full: bool = False,
    epsilon: float = 1e-6,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """(log(variance) + (input - label) ** 2 / variance) / 2, with the variance at least `epsilon`.

    One variance may serve the whole last axis. `full` adds the constant log(2 pi) / 2.
    """
    x, y, spread = operands("gaussian_nll_loss", input, label, variance)
    if all(shapes_differ(spread.shape, shape) for shape in (x.shape, x.shape[:-1], (*x.shape[:-1], 1))):
        raise ValueError(
            f"gaussian_nll_loss: variance of shape {list(spread.shape)} does not suit input of shape "
            f"{list(x.shape)}. Only its last axis may be missing, or 1."
        )
    spread = ops.check_bounds(spread, 0, math.inf, "gaussian_nll_loss: variance")
    spread = ops.maximum(ops.unsqueeze(spread, [-1]) if spread.ndim < x.ndim else spread, epsilon)
    losses = 0.5 * (ops.log(spread) + ops.square(x - y) / spread)
    return reduced("gaussian_nll_loss", losses + 0.5 * math.log(2 * math.pi) if full else losses, reduction)
