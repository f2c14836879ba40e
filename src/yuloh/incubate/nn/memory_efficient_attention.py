"""Attention with the masks of `attn_bias`."""

from __future__ import annotations

from ...nn.functional import scaled_dot_product_attention
from ...tensor._tensor import Tensor
from .attn_bias import AttentionBias, LowerTriangularMask


def memory_efficient_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_bias: Tensor | AttentionBias | None = None,
    p: float = 0.0,
    scale: float | None = None,
    training: bool = True,
) -> Tensor:
    """Attend over tensors [batch, length, heads, size], with dropout `p` on the weights."""
    causal = type(attn_bias) is LowerTriangularMask
    if isinstance(attn_bias, AttentionBias):
        attn_bias = (
            None if causal else attn_bias.materialize([1, 1, query.shape[1], key.shape[1]], query.dtype)
        )
    return scaled_dot_product_attention(query, key, value, attn_bias, p, causal, training, scale=scale)
