"""Softmax over masked attention scores."""

from __future__ import annotations

from ..tensor._ops import C
from ..tensor._tensor import Tensor


def softmax_mask_fuse(x: Tensor, mask: Tensor, name: str | None = None) -> Tensor:
    """Return the softmax of `x + mask` along the last axis."""
    return C.fused_softmax_mask(x, mask)


def softmax_mask_fuse_upper_triangle(x: Tensor) -> Tensor:
    """Return the softmax of scores [batch, heads, queries, keys], where query i sees the keys up to i."""
    return C.fused_softmax_mask_upper_triangle(x)
