"""Attention under the names of Paddle's fused GPU kernels, on tensors of shape [batch, length, heads, size].

With `causal`, the last query lines up with the last key. Each function but `flashmask_attention` returns the
result, and the weights or None.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._engine.ir import Operand, ops
from ...tensor._arguments import shape_of
from ...tensor._ops import C
from ...tensor._tensor import Tensor, wrap
from ._reduction import operands, require_rank

# `flash_attention` itself is not exported: in `functional`, that name is this module.
__all__ = [
    "flash_attention_v3_varlen",
    "flash_attn_qkvpacked",
    "flash_attn_varlen_qkvpacked",
    "flashmask_attention",
    "sdp_kernel",
]


def _rescaled(query: Tensor, softmax_scale: float | None) -> Tensor:
    return query if softmax_scale is None else C.scale(query, softmax_scale * shape_of(query)[-1] ** 0.5)


def flash_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    *,
    fixed_seed_offset: Tensor | None = None,
    rng_name: str = "",
    training: bool = True,
    name: str | None = None,
    softmax_scale: float | None = None,
) -> tuple[Tensor, Tensor | None]:
    """softmax(query key^T * softmax_scale) value. The scale is 1 / sqrt(size) unless given."""
    options = dropout, causal, return_softmax, not training, rng_name
    return C.flash_attn(_rescaled(query, softmax_scale), key, value, fixed_seed_offset, None, *options)[:2]


def flash_attn_unpadded(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    cu_seqlens_q: Tensor,
    cu_seqlens_k: Tensor,
    max_seqlen_q: int,
    max_seqlen_k: int,
    scale: float,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    fixed_seed_offset: Tensor | None = None,
    rng_name: str = "",
    training: bool = True,
    name: str | None = None,
) -> tuple[Tensor, None]:
    """Attend within sequences that lie end to end, as [tokens, heads, size], between `cu_seqlens_*`."""
    tensors = query, key, value, cu_seqlens_q, cu_seqlens_k, fixed_seed_offset, None
    options = scale, dropout, causal, return_softmax, not training, rng_name
    return C.flash_attn_unpadded(*tensors, max_seqlen_q, max_seqlen_k, *options)[:2]


def flash_attention_v3_varlen(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    cu_seqlens_q: Tensor,
    cu_seqlens_k: Tensor,
    max_seqlen_q: int,
    max_seqlen_k: int,
    seqused_q: Tensor | None = None,
    seqused_k: Tensor | None = None,
    softmax_scale: float | None = None,
    causal: bool = False,
    qv: Tensor | None = None,
    q_descale: Tensor | None = None,
    k_descale: Tensor | None = None,
    v_descale: Tensor | None = None,
    window_size: tuple[int, int] = (-1, -1),
    softcap: float = 0.0,
    num_splits: int = 1,
    pack_gqa: bool | None = None,
    sm_margin: int = 0,
) -> tuple[Tensor, None]:
    """As `flash_attn_unpadded`. Windows, capping, descaling, `qv` and `seqused_*` are refused."""
    unsupported = seqused_q, seqused_k, qv, q_descale, k_descale, v_descale
    if softcap or tuple(window_size) != (-1, -1) or any(item is not None for item in unsupported):
        raise NotImplementedError(
            "flash_attention_v3_varlen: window_size, softcap, qv, seqused_* and *_descale are not supported."
        )
    scale = shape_of(query)[-1] ** -0.5 if softmax_scale is None else softmax_scale
    bounds = cu_seqlens_q, cu_seqlens_k, max_seqlen_q, max_seqlen_k
    return flash_attn_unpadded(query, key, value, *bounds, scale, causal=causal)


def _unpacked(name: str, qkv: Tensor, rank: int) -> tuple[Tensor, Tensor, Tensor]:
    """Split [..., groups + 2, key heads, size] into queries (by key head), keys and values."""
    (packed,) = operands(name, qkv)
    require_rank(name, "qkv", packed, rank)
    *queries, key, value = ops.unbind(packed, rank - 3)
    return wrap(ops.flatten(ops.stack(queries, rank - 2), rank - 3, rank - 2)), wrap(key), wrap(value)


def flash_attn_qkvpacked(
    qkv: Tensor,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    *,
    fixed_seed_offset: Tensor | None = None,
    rng_name: str = "",
    training: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor | None]:
    """`flash_attention` on [batch, length, groups + 2, key heads, size]: queries, then keys, then values."""
    options = dropout, causal, return_softmax, not training, rng_name
    return C.flash_attn(*_unpacked("flash_attn_qkvpacked", qkv, 5), fixed_seed_offset, None, *options)[:2]


def flash_attn_varlen_qkvpacked(
    qkv: Tensor,
    cu_seqlens_q: Tensor,
    cu_seqlens_k: Tensor,
    max_seqlen_q: int,
    max_seqlen_k: int,
    scale: float,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    fixed_seed_offset: Tensor | None = None,
    rng_name: str = "",
    varlen_padded: bool = True,
    training: bool = True,
    name: str | None = None,
) -> tuple[Tensor, None]:
    """`flash_attn_unpadded` on [tokens, groups + 2, key heads, size]."""
    if varlen_padded:
        raise NotImplementedError(
            "flash_attn_varlen_qkvpacked needs the sequences end to end, with varlen_padded=False."
        )
    q, k, v = _unpacked("flash_attn_varlen_qkvpacked", qkv, 4)
    lengths = cu_seqlens_q, cu_seqlens_k, max_seqlen_q, max_seqlen_k
    options: Any = scale, dropout, causal, return_softmax, fixed_seed_offset, rng_name, training
    return flash_attn_unpadded(q, k, v, *lengths, *options)


def _outside_ranges(bounds: Operand, queries: int, heads: int, causal: bool) -> Operand:
    """Tell which keys each query sees, from each key's ranges of hidden queries."""
    require_rank("flashmask_attention", "startend_row_indices", bounds, 4)
    if bounds.shape[3] not in ((1, 2) if causal else (2, 4)):
        raise ValueError(
            f"flashmask_attention: startend_row_indices has {bounds.shape[3]} bounds a key, but needs 1 or 2 "
            "with causal, and 2 or 4 without."
        )
    if 1 < bounds.shape[1] < heads:
        bounds = ops.repeat_interleave(bounds, heads // bounds.shape[1], 1)
    rows = np.arange(queries, dtype=bounds.dtype)[:, None]
    passed = [ops.greater_equal(rows, ops.unsqueeze(bound, [2])) for bound in ops.unbind(bounds, 3)]
    if len(passed) == 4:
        return (~passed[0] | passed[1]) & (~passed[2] | passed[3])
    if len(passed) == 1:
        return ~passed[0]
    return ~passed[0] | passed[1] if causal else ~passed[0] & passed[1]


def flashmask_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    startend_row_indices: Tensor | None = None,
    *,
    dropout: float = 0.0,
    causal: bool = False,
    window_size: int | tuple[int, int] | None = None,
    return_softmax_lse: bool = False,
    return_seed_offset: bool = False,
    fixed_seed_offset: Tensor | None = None,
    rng_name: str = "",
    training: bool = True,
    name: str | None = None,
    softmax_scale: float | None = None,
    block_mask: Tensor | None = None,
) -> Tensor:
    """Attention in which each key is hidden from ranges of queries, given as [batch, heads, keys, bounds].

    With `causal` the bounds are (start) or (start, end). Without, they are (start of a range to the last
    query, end of one from the first) or two pairs (start, end). `window_size` instead says how many keys
    before and after itself a query sees.
    """
    if return_softmax_lse or return_seed_offset or block_mask is not None:
        raise NotImplementedError(
            "flashmask_attention supports none of return_softmax_lse, return_seed_offset and block_mask."
        )
    q, k, bounds = operands("flashmask_attention", query, key, startend_row_indices)
    require_rank("flashmask_attention", "query", q, 4)
    mask: Any = None if bounds is None else wrap(_outside_ranges(bounds, q.shape[1], q.shape[2], causal))
    if window_size is not None:
        if bounds is not None:
            raise AssertionError("flashmask_attention: give window_size or startend_row_indices, not both.")
        before, after = (window_size, window_size) if isinstance(window_size, int) else window_size
        ahead = np.arange(k.shape[1]) - np.arange(q.shape[1])[:, None]
        mask = (ahead >= -before) & (ahead <= after)
    options = dropout, causal, False, not training, rng_name
    return C.flash_attn(_rescaled(query, softmax_scale), key, value, fixed_seed_offset, mask, *options)[0]


@contextlib.contextmanager
def sdp_kernel(
    enable_math: bool = False, enable_flash: bool = True, enable_mem_efficient: bool = True
) -> Iterator[None]:
    """In Paddle this chooses among kernels for attention. yuloh has one, so the choice changes nothing."""
    yield
