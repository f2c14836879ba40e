"""Layer and RMS normalisation, with a bias and a residual added first."""

from __future__ import annotations

from ....nn import functional as F
from ....tensor._ops import C
from ....tensor._tensor import Tensor


def _moments(x: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    rows = x.detach().flatten(axis).astype("float32")
    return rows.mean(-1), rows.var(-1, unbiased=False)


def fused_rms_norm(
    x: Tensor,
    norm_weight: Tensor,
    norm_bias: Tensor | None,
    epsilon: float,
    begin_norm_axis: int = 1,
    bias: Tensor | None = None,
    residual: Tensor | None = None,
    quant_scale: float = -1,
    quant_round_type: int = 0,
    quant_max_bound: float = 0,
    quant_min_bound: float = 0,
) -> tuple[Tensor, Tensor]:
    """Return the RMS norm of `x + bias + residual`, and that sum. A positive `quant_scale` gives int8."""
    quantising = quant_scale, quant_round_type, quant_max_bound, quant_min_bound
    return C.fused_rms_norm_quant(
        x, bias, residual, norm_weight, norm_bias, epsilon, begin_norm_axis, *quantising
    )[:2]


def fused_layer_norm(
    x: Tensor,
    norm_weight: Tensor | None,
    norm_bias: Tensor | None,
    epsilon: float,
    residual_alpha: float = 1.0,
    begin_norm_axis: int = 1,
    bias: Tensor | None = None,
    residual: Tensor | None = None,
    quant_scale: float = -1,
    quant_round_type: int = 0,
    quant_max_bound: float = 0,
    quant_min_bound: float = 0,
) -> tuple[Tensor, ...]:
    """Return the layer norm of `x + bias + residual_alpha * residual`, that sum, and two statistics.

    Those are each row's mean and inverse standard deviation.
    Without `norm_weight` and `norm_bias`, nothing is normalised. A positive `quant_scale` gives int8.
    """
    quantising = quant_scale, quant_round_type, quant_max_bound, quant_min_bound
    out, total, _, _ = C.fused_bias_residual_layernorm(
        x, bias, residual, norm_weight, norm_bias, epsilon, residual_alpha, begin_norm_axis, *quantising
    )
    mean, variance = _moments(total, begin_norm_axis)
    return out, total, mean.flatten(), C.rsqrt(variance + epsilon).flatten()


def fused_rms_norm_ext(
    x: Tensor, scale: Tensor, epsilon: float = 1e-05, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Return the RMS norm along the last axis, in the dtype of `scale`, and each row's inverse RMS."""
    return C.fused_rms_norm_ext(x, scale, epsilon)


def fast_rms_norm(x: Tensor, scale: Tensor, epsilon: float = 1e-05) -> tuple[Tensor, Tensor]:
    """The same as `fused_rms_norm_ext`."""
    return C.fast_rms_norm(x, scale, epsilon)


def fast_ln(x: Tensor, scale: Tensor, bias: Tensor, epsilon: float = 1e-05) -> tuple[Tensor, Tensor, Tensor]:
    """Return the layer norm along the last axis, and each row's mean and inverse standard deviation."""
    mean, variance = _moments(x, -1)
    out = F.layer_norm(x, x.shape[-1:], scale, bias, epsilon)
    return out.astype(scale.dtype), mean, C.rsqrt(variance + epsilon)
