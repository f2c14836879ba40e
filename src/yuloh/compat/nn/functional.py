"""The functions of `nn.functional` whose PyTorch forms differ from Paddle's."""

from __future__ import annotations

from typing import Any

from ...nn import functional as _own
from ...tensor._arguments import integers, ndim_of, shape_of
from ...tensor._ops import C
from ...tensor._tensor import Tensor
from ...tensor.math import softmax

__all__ = ["linear", "pad", "scaled_dot_product_attention", "softmax", "unfold"]


def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Return `input @ weight.T + bias`, for a weight of shape [outputs, inputs]."""
    product = C.matmul(input, weight, False, ndim_of(weight) > 1)
    return product if bias is None else C.add(product, bias)


def pad(input: Tensor, pad: Any, mode: str = "constant", value: float | None = 0.0) -> Tensor:
    """Add a border. `pad` holds a width before and a width after each axis, starting from the last."""
    widths, ndim = integers(pad), ndim_of(input)
    if len(widths) % 2 or len(widths) > 2 * ndim:
        raise ValueError(f"pad: {widths} is not a pair of widths for some axes of shape {shape_of(input)}.")
    if mode == "constant":
        widths += [0] * (2 * ndim - len(widths))
        return _own.pad(input, widths, mode, value or 0.0, pad_from_left_axis=False)
    if not widths or len(widths) > 6 or ndim - len(widths) // 2 not in (1, 2):
        raise ValueError(
            f"pad: the mode {mode!r} pads up to three axes after one or two others, but got {widths} for "
            f"shape {shape_of(input)}."
        )
    added = list(range(5 - ndim))
    return C.squeeze(C.pad3d(C.unsqueeze(input, added), widths + [0] * (6 - len(widths)), mode), added)


def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    """Attend, on [batch,] heads, length, size. A boolean mask is True where that is allowed."""
    if is_causal and attn_mask is not None:
        raise RuntimeError("scaled_dot_product_attention: give attn_mask or is_causal, but not both.")
    swap = [*range(ndim_of(query) - 3), -2, -3, -1]
    query, key, value = (C.transpose(part, swap) for part in (query, key, value))
    result = _own.scaled_dot_product_attention(
        query, key, value, attn_mask, dropout_p, is_causal, scale=scale, enable_gqa=enable_gqa
    )
    return C.transpose(result, swap)


def unfold(input: Tensor, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1) -> Tensor:
    """Return the windows of images as columns: [batch, channels * window size, windows]."""
    return _own.unfold(input, kernel_size, stride, padding, dilation)
