"""Attention that appends to a cache of keys and values, in place, as a decoder generates."""

from __future__ import annotations

from ....autograd import no_grad
from ....tensor._conversions import to_tensor
from ....tensor._ops import C
from ....tensor._tensor import Tensor
from ....tensor.creation import arange, zeros
from ..._refusing import refuse
from ._attention import attend, rotated
from ._dense import plus


def split_heads(qkv: Tensor, key_heads: int, size: int) -> list[Tensor]:
    """Cut the last axis into queries, keys and values, each [..., heads, size]."""
    heads = qkv.unflatten(-1, [-1, size])
    return heads.split([heads.shape[-2] - 2 * key_heads, key_heads, key_heads], -2)


def rotated_in_parts(x: Tensor, table: Tensor, parts: int, by_halves: bool) -> Tensor:
    """Rotate each of `parts` runs of the last axis by `table`, which stacks the cosines and the sines."""
    x, cos, sin = (item.unflatten(-1, [parts, -1]) for item in (x, table[0], table[1]))
    return rotated(x, cos, sin, by_halves).flatten(-2)


def decode_step(
    q: Tensor, k: Tensor, v: Tensor, cache: Tensor, places: Tensor, mask: Tensor | None
) -> Tensor:
    """Store one token's [batch, heads, size] at `places` in the cache, and attend to all up to there."""
    places = places.astype("int64").flatten()
    if not 0 <= int(places.min()) <= (last := int(places.max())) < cache.shape[3]:
        raise ValueError(
            f"The cache holds {cache.shape[3]} tokens, but is to be written at {places.tolist()}."
        )
    with no_grad():
        for row, place in enumerate(places.tolist()):
            cache[:, row, :, place] = C.stack([k[row], v[row]], 0)
    keys, values = cache[:, : len(places), :, : last + 1].unbind()
    visible = arange(last + 1) <= places.reshape([-1, 1, 1, 1])
    return attend(q.unsqueeze(2), keys, values, mask, visible).flatten(1)


def masked_multihead_attention(
    x: Tensor,
    cache_kv: Tensor | None = None,
    bias: Tensor | None = None,
    src_mask: Tensor | None = None,
    cum_offsets: Tensor | None = None,
    sequence_lengths: Tensor | None = None,
    rotary_tensor: Tensor | None = None,
    beam_cache_offset: Tensor | None = None,
    qkv_out_scale: Tensor | None = None,
    out_shift: Tensor | None = None,
    out_smooth: Tensor | None = None,
    seq_len: int = 1,
    rotary_emb_dims: int = 0,
    use_neox_rotary_style: bool = False,
    compute_dtype: str = "default",
    out_scale: float = -1,
    quant_round_type: int = 1,
    quant_max_bound: float = 127.0,
    quant_min_bound: float = -127.0,
) -> tuple[Tensor, Tensor]:
    """Attend from one new token a row, whose query, key and value are in `x`. Return that and the cache.

    `cache_kv` is [2, batch, heads, capacity, size]. A token goes to `sequence_lengths`, or else to the last
    position that `src_mask` covers. Here `use_neox_rotary_style` pairs the two halves.
    """
    refuse(
        "masked_multihead_attention",
        cum_offsets=cum_offsets,
        beam_cache_offset=beam_cache_offset,
        qkv_out_scale=qkv_out_scale,
        out_shift=out_shift,
        out_smooth=out_smooth,
        out_scale=out_scale > 0,
    )
    if sequence_lengths is None and src_mask is not None:
        sequence_lengths = to_tensor([src_mask.shape[-1] - 1] * x.shape[0])
    if cache_kv is None or sequence_lengths is None:
        raise ValueError("masked_multihead_attention needs cache_kv, and sequence_lengths or src_mask.")
    q, k, v = split_heads(
        plus(x, None if bias is None else bias.flatten()), cache_kv.shape[2], cache_kv.shape[4]
    )
    if rotary_tensor is not None and rotary_emb_dims:
        table = rotary_tensor.reshape([2, -1, 1, q.shape[-1]])
        if table.shape[1] != x.shape[0]:
            raise ValueError(
                f"rotary_tensor has shape {rotary_tensor.shape}, but must hold one position a row."
            )
        q, k = (rotated_in_parts(part, table, rotary_emb_dims, use_neox_rotary_style) for part in (q, k))
    return decode_step(q, k, v, cache_kv, sequence_lengths, src_mask), cache_kv


def blha_get_max_len(
    seq_lens_encoder: Tensor, seq_lens_decoder: Tensor, batch_size: Tensor
) -> tuple[Tensor, Tensor]:
    """Return the greatest of each of the two lengths, among as many rows as `batch_size` has."""
    encoder, decoder = (
        lengths[: batch_size.shape[0]].max().reshape([1]) for lengths in (seq_lens_encoder, seq_lens_decoder)
    )
    return encoder, decoder


def _sequences(qkv: Tensor, cache: Tensor, block_tables: Tensor, *lengths: Tensor) -> list[tuple[int, ...]]:
    """Return each sequence's row, first token, count, start and prompt length. Nothing is written yet."""
    found, tables, size = list[tuple[int, ...]](), block_tables.tolist(), cache.shape[2]
    rows = zip(*(numbers.flatten().tolist() for numbers in lengths), strict=False)
    for row, (count, first, prompt, before) in enumerate(rows):
        if not count:
            continue
        if not 0 <= first < first + count <= qkv.shape[0]:
            raise ValueError(f"Row {row} has {count} tokens from token {first}, but qkv has {qkv.shape[0]}.")
        if (start := 0 if prompt else before) < 0:
            raise ValueError(f"seq_lens_decoder holds {start}, but must not be negative.")
        blocks = tables[row][: -(-(start + count) // size)]
        if len(blocks) * size < start + count or not 0 <= min(blocks) <= max(blocks) < cache.shape[0]:
            raise ValueError(
                f"block_tables gives the blocks {blocks}, which cannot hold {start + count} tokens. "
                f"The cache has {cache.shape[0]} blocks of {size}."
            )
        found.append((row, first, count, start, prompt))
    return found


def _appended(cache: Tensor, blocks: Tensor, new: Tensor, start: int) -> Tensor:
    """Store [tokens, heads, size] in a sequence's blocks, and return it all as [1, heads, length, size]."""
    size, stop = cache.shape[2], start + new.shape[0]
    blocks = blocks[: -(-stop // size)]
    with no_grad():
        places = arange(start, stop)
        cache[blocks[places // size], :, places % size] = new
    return cache[blocks].transpose([1, 0, 2, 3]).flatten(1, 2)[None, :, :stop]


def block_multihead_attention(
    qkv: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    seq_lens_encoder: Tensor,
    seq_lens_decoder: Tensor,
    seq_lens_this_time: Tensor,
    padding_offsets: Tensor,
    cum_offsets: Tensor,
    cu_seqlens_q: Tensor,
    cu_seqlens_k: Tensor,
    block_tables: Tensor,
    pre_key_cache: Tensor | None = None,
    pre_value_cache: Tensor | None = None,
    cache_k_quant_scales: Tensor | None = None,
    cache_v_quant_scales: Tensor | None = None,
    cache_k_dequant_scales: Tensor | None = None,
    cache_v_dequant_scales: Tensor | None = None,
    qkv_out_scale: Tensor | None = None,
    qkv_bias: Tensor | None = None,
    out_shift: Tensor | None = None,
    out_smooth: Tensor | None = None,
    max_enc_len_this_time: Tensor | None = None,
    max_dec_len_this_time: Tensor | None = None,
    rope_emb: Tensor | None = None,
    mask: Tensor | None = None,
    tgt_mask: Tensor | None = None,
    max_seq_len: int = -1,
    block_size: int = 64,
    use_neox_style: bool = False,
    use_dynamic_cachekv_quant: bool = False,
    quant_round_type: int = 1,
    quant_max_bound: float = 127.0,
    quant_min_bound: float = -127.0,
    out_scale: float = -1,
    compute_dtype: str = "default",
    rope_theta: float = 10000.0,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Attend over sequences whose new tokens lie end to end in `qkv`. Return that, `qkv` and the caches.

    The caches are [blocks, heads, block_size, size], and `block_tables` has each row's blocks. A prompt
    (`seq_lens_encoder` is positive) is causal without a `mask`. Others follow `seq_lens_decoder` tokens.
    """
    refuse(
        "block_multihead_attention",
        pre_key_cache=pre_key_cache,
        pre_value_cache=pre_value_cache,
        cache_k_quant_scales=cache_k_quant_scales,
        cache_v_quant_scales=cache_v_quant_scales,
        cache_k_dequant_scales=cache_k_dequant_scales,
        cache_v_dequant_scales=cache_v_dequant_scales,
        qkv_out_scale=qkv_out_scale,
        out_shift=out_shift,
        out_smooth=out_smooth,
        out_scale=out_scale > 0,
        use_dynamic_cachekv_quant=use_dynamic_cachekv_quant,
        rope_theta=rope_emb is None and rope_theta != 10000,
    )
    if block_size != key_cache.shape[2]:
        raise ValueError(
            f"block_size is {block_size}, but the cache's blocks hold {key_cache.shape[2]} tokens."
        )
    parts = split_heads(plus(qkv, qkv_bias), key_cache.shape[1], key_cache.shape[3])
    out = zeros([qkv.shape[0], parts[0].shape[1] * parts[0].shape[2]], qkv.dtype)
    lengths = seq_lens_this_time, cu_seqlens_q, seq_lens_encoder, seq_lens_decoder
    for row, first, count, start, prompt in _sequences(qkv, key_cache, block_tables, *lengths):
        q, k, v = (part[first : first + count] for part in parts)
        if rope_emb is not None:
            cos, sin = rope_emb[:, row if rope_emb.shape[1] > 1 else 0, start : start + count].unbind()
            q, k = (rotated(part, cos, sin, use_neox_style) for part in (q, k))
        k = _appended(key_cache, block_tables[row], k, start)
        v = _appended(value_cache, block_tables[row], v, start)
        added = mask if prompt else tgt_mask
        causal = arange(start + count) <= arange(start, start + count).reshape([1, 1, -1, 1])
        hiding = (None, causal) if added is None else (added[row : row + 1], None)
        out[first : first + count] = (
            attend(q.transpose([1, 0, 2])[None], k, v, *hiding)[0].transpose([1, 0, 2]).flatten(1)
        )
    return out, qkv, key_cache, value_cache
