"""Attention without a cache, and rotary position embeddings."""

from __future__ import annotations

from ....nn.functional import scaled_dot_product_attention
from ....tensor._ops import C
from ....tensor._tensor import Tensor
from ....tensor.creation import arange
from ..._refusing import refuse


def fused_rotary_position_embedding(
    q: Tensor,
    k: Tensor | None = None,
    v: Tensor | None = None,
    sin: Tensor | None = None,
    cos: Tensor | None = None,
    position_ids: Tensor | None = None,
    use_neox_rotary_style: bool = True,
    time_major: bool = False,
    rotary_emb_base: float = 10000.0,
) -> tuple[Tensor | None, ...]:
    """Rotate pairs of features in each of `q`, `k` and `v`, which are [batch, length, heads, size].

    `use_neox_rotary_style` pairs neighbours, and otherwise the two halves are paired.
    """
    return C.fused_rotary_position_embedding(
        q, k, v, sin, cos, position_ids, use_neox_rotary_style, time_major, rotary_emb_base
    )


def rotated(x: Tensor, cos: Tensor, sin: Tensor, by_halves: bool) -> Tensor:
    """Rotate the last axis. The tables broadcast, and have an entry for each feature or for each pair."""
    if cos.shape[-1] != x.shape[-1]:
        cos, sin = (C.concat([t, t], -1) if by_halves else t.repeat_interleave(2, -1) for t in (cos, sin))
    if by_halves:
        first, second = x.chunk(2, -1)
        turned = C.concat([-second, first], -1)
    else:
        turned = C.stack([-x[..., 1::2], x[..., ::2]], -1).flatten(-2)
    return (x.astype(cos.dtype) * cos + turned.astype(sin.dtype) * sin).astype(x.dtype)


def fused_partial_rope(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """Rotate the last `cos.shape[-1]` features of `x`. Their even ones come first in the result."""
    start = x.shape[-1] - cos.shape[-1]
    regrouped = C.concat([x[..., start::2], x[..., start + 1 :: 2]], -1)
    return C.concat([x[..., :start], rotated(regrouped, cos, sin, True)], -1)


def fused_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scaling_factor: float | None = None,
    training: bool = True,
    name: str | None = None,
) -> Tensor:
    """Attend over tensors [batch, length, heads, size]. `attn_mask` is added to the scaled scores."""
    return scaled_dot_product_attention(
        query, key, value, attn_mask, dropout_p, is_causal, training, scale=scaling_factor
    )


def cudnn_flash_attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    bias: Tensor | None = None,
    cu_seqlen_q: Tensor | None = None,
    cu_seqlen_k: Tensor | None = None,
    scaling_factor: float = 1.0,
    dropout_prob: float = 0.0,
    training: bool = True,
    mask_type: str | None = None,
    bias_type: str | None = None,
    name: str | None = None,
) -> Tensor:
    """As `fused_dot_product_attention`, with a `mask_type` of "causal" or none, and a "post_scale_bias"."""
    refuse(
        "cudnn_flash_attention",
        cu_seqlen_q=cu_seqlen_q,
        cu_seqlen_k=cu_seqlen_k,
        mask_type=mask_type not in (None, "none", "causal"),
        bias_type=bias_type not in (None, "none" if bias is None else "post_scale_bias"),
    )
    return fused_dot_product_attention(
        q, k, v, bias, dropout_prob, mask_type == "causal", scaling_factor, training
    )


def attend(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    mask: Tensor | None = None,
    visible: Tensor | None = None,
    scale: float | None = None,
) -> Tensor:
    """Attend over tensors [batch, heads, length, size]. `mask` is added, and may be larger than needed."""
    if mask is not None:
        mask = mask[..., : q.shape[2], : k.shape[2]]
    if visible is not None:
        mask = visible if mask is None else mask + C.log(visible.astype(mask.dtype))
    q, k, v = (part.transpose([0, 2, 1, 3]) for part in (q, k, v))
    return scaled_dot_product_attention(q, k, v, mask, scale=scale).transpose([0, 2, 1, 3])


def variable_length_memory_efficient_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    seq_lens: Tensor,
    kv_seq_lens: Tensor,
    mask: Tensor | None = None,
    scale: float | None = None,
    causal: bool = False,
    pre_cache_length: int = 0,
) -> Tensor:
    """Attend over padded tensors [batch, heads, length, size]. The rows of padding come out as zeros.

    A sequence has `pre_cache_length` more keys than `kv_seq_lens` says, and every query sees those.
    """
    queries, keys = arange(query.shape[2]).unsqueeze(-1), arange(key.shape[2]) - pre_cache_length
    name = "variable_length_memory_efficient_attention"
    seq_lens, kv_seq_lens = (
        C.wrap_index(lengths.astype("int64"), longest + 1, name, False, "length").reshape([-1, 1, 1, 1])
        for lengths, longest in ((seq_lens, query.shape[2]), (kv_seq_lens, key.shape[2]))
    )
    visible = (keys < kv_seq_lens) & (keys <= queries) if causal else keys < kv_seq_lens
    return attend(query, key, value, mask, visible, scale).masked_fill(queries >= seq_lens, 0.0)
