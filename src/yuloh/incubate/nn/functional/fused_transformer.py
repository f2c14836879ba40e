"""Whole blocks of a transformer, on tensors [batch, length, features]."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ....autograd import no_grad
from ....nn import functional as F
from ....tensor._ops import C
from ....tensor._tensor import Tensor
from ..._refusing import refuse
from ._attention import attend
from ._decoding import decode_step, rotated_in_parts, split_heads
from ._dense import activate, fused_linear, plus

Tensors = Sequence[Any] | None


def _norm(
    x: Tensor, scale: Tensor | None, bias: Tensor | None, epsilon: float, kind: str = "layernorm"
) -> Tensor:
    if kind == "rmsnorm":
        return plus(C.rms_norm(x, scale, (), epsilon)[0], bias).astype(x.dtype)
    return F.layer_norm(x, x.shape[-1:], scale, bias, epsilon)


def _dropout(x: Tensor, rate: float, training: bool, mode: str) -> Tensor:
    return F.dropout(x, rate, training=training, mode=mode)


def _projected(x: Tensor, weight: Tensor, bias: Tensor | None, features_last: bool) -> Tensor:
    matrix = weight.flatten(0, -2) if features_last else weight.flatten(1)
    return fused_linear(x, matrix, None if bias is None else bias.flatten(), features_last)


def fused_bias_dropout_residual_layer_norm(
    x: Tensor,
    residual: Tensor,
    bias: Tensor | None = None,
    ln_scale: Tensor | None = None,
    ln_bias: Tensor | None = None,
    dropout_rate: float = 0.5,
    ln_epsilon: float = 1e-05,
    training: bool = True,
    mode: str = "upscale_in_train",
    name: str | None = None,
) -> Tensor:
    """Return `layer_norm(residual + dropout(x + bias))`."""
    return _norm(
        residual + _dropout(plus(x, bias), dropout_rate, training, mode), ln_scale, ln_bias, ln_epsilon
    )


def fused_feedforward(
    x: Tensor,
    linear1_weight: Tensor,
    linear2_weight: Tensor,
    linear1_bias: Tensor | None = None,
    linear2_bias: Tensor | None = None,
    ln1_scale: Tensor | None = None,
    ln1_bias: Tensor | None = None,
    ln2_scale: Tensor | None = None,
    ln2_bias: Tensor | None = None,
    dropout1_rate: float = 0.5,
    dropout2_rate: float = 0.5,
    activation: str = "relu",
    ln1_epsilon: float = 1e-05,
    ln2_epsilon: float = 1e-05,
    pre_layer_norm: bool = False,
    training: bool = True,
    mode: str = "upscale_in_train",
    ring_id: int = -1,
    add_residual: bool = True,
    name: str | None = None,
) -> Tensor:
    """Two linear layers and a residual. The first norm comes before them, or else the second one after."""
    refuse("fused_feedforward", ring_id=ring_id != -1)
    out = _norm(x, ln1_scale, ln1_bias, ln1_epsilon) if pre_layer_norm else x
    out = activate("fused_feedforward", F.linear(out, linear1_weight, linear1_bias), activation)
    out = F.linear(_dropout(out, dropout1_rate, training, mode), linear2_weight, linear2_bias)
    out = plus(_dropout(out, dropout2_rate, training, mode), x if add_residual else None)
    return out if pre_layer_norm else _norm(out, ln2_scale, ln2_bias, ln2_epsilon)


def fused_multi_head_attention(
    x: Tensor,
    qkv_weight: Tensor,
    linear_weight: Tensor,
    pre_layer_norm: bool = False,
    pre_ln_scale: Tensor | None = None,
    pre_ln_bias: Tensor | None = None,
    ln_scale: Tensor | None = None,
    ln_bias: Tensor | None = None,
    pre_ln_epsilon: float = 1e-05,
    qkv_bias: Tensor | None = None,
    linear_bias: Tensor | None = None,
    cache_kv: Tensor | None = None,
    attn_mask: Tensor | None = None,
    dropout_rate: float = 0.5,
    attn_dropout_rate: float = 0.5,
    ln_epsilon: float = 1e-05,
    training: bool = True,
    mode: str = "upscale_in_train",
    ring_id: int = -1,
    add_residual: bool = True,
    num_heads: int = -1,
    transpose_qkv_wb: bool = False,
    name: str | None = None,
) -> Any:
    """Self-attention with a residual and a layer norm. With `cache_kv`, the longer cache is returned too.

    `qkv_weight` is [3, heads, size, features], or with `transpose_qkv_wb` [features, 3 * features].
    """
    refuse("fused_multi_head_attention", ring_id=ring_id != -1)
    if transpose_qkv_wb and num_heads <= 0:
        raise ValueError(
            f"fused_multi_head_attention: transpose_qkv_wb needs num_heads, which is {num_heads}."
        )
    heads = num_heads if transpose_qkv_wb else qkv_weight.shape[1]
    out = _norm(x, pre_ln_scale, pre_ln_bias, pre_ln_epsilon) if pre_layer_norm else x
    qkv = _projected(out, qkv_weight, qkv_bias, not transpose_qkv_wb)
    qkv = qkv.unflatten(-1, [3, heads, qkv.shape[-1] // (3 * heads)]).transpose([2, 0, 3, 1, 4])
    q, kv = qkv[0], qkv[1:] if cache_kv is None else C.concat([cache_kv, qkv[1:]], 3)
    weights = F.softmax(plus(C.matmul(q * q.shape[-1] ** -0.5, kv[0], False, True), attn_mask))
    out = (
        C.matmul(_dropout(weights, attn_dropout_rate, training, mode), kv[1])
        .transpose([0, 2, 1, 3])
        .flatten(2)
    )
    out = _dropout(F.linear(out, linear_weight, linear_bias), dropout_rate, training, mode)
    out = plus(out, x if add_residual else None)
    out = out if pre_layer_norm else _norm(out, ln_scale, ln_bias, ln_epsilon)
    return out if cache_kv is None else (out, kv)


def _cached_attention(
    q: Tensor, k: Tensor, v: Tensor, cache: Tensor | None, step: Tensor | None, mask: Any
) -> Tensor:
    """Attend over tensors [batch, heads, length, size], and return [batch, length, features]."""
    if step is not None:
        if cache is None or q.shape[2] != 1:
            raise ValueError("fused_multi_transformer: time_step needs cache_kvs, and one token a row.")
        return decode_step(
            q[:, :, 0], k[:, :, 0], v[:, :, 0], cache, step.expand([q.shape[0]]), mask
        ).unsqueeze(1)
    if cache is not None:
        with no_grad():
            cache[:, :, :, : k.shape[2]] = C.stack([k, v], 0)
    return attend(q, k, v, mask).transpose([0, 2, 1, 3]).flatten(2)


def fused_multi_transformer(
    x: Tensor,
    ln_scales: Tensors,
    ln_biases: Tensors,
    qkv_weights: Sequence[Tensor],
    qkv_biases: Tensors,
    linear_weights: Tensors,
    linear_biases: Tensors,
    ffn_ln_scales: Tensors,
    ffn_ln_biases: Tensors,
    ffn1_weights: Tensors,
    ffn1_biases: Tensors,
    ffn2_weights: Tensors,
    ffn2_biases: Tensors,
    pre_layer_norm: bool = True,
    epsilon: float = 1e-05,
    residual_alpha: float = 1.0,
    cache_kvs: Tensors = None,
    beam_offset: Tensor | None = None,
    pre_caches: Tensors = None,
    seq_lens: Tensor | None = None,
    rotary_embs: Tensor | None = None,
    time_step: Tensor | None = None,
    attn_mask: Tensor | None = None,
    dropout_rate: float = 0.0,
    rotary_emb_dims: int = 0,
    activation: str = "gelu",
    training: bool = False,
    mode: str = "upscale_in_train",
    trans_qkvw: bool = True,
    ring_id: int = -1,
    norm_type: str = "layernorm",
    use_neox_rotary_style: bool = False,
    gqa_group_size: int = -1,
    name: str | None = None,
) -> Any:
    """Run a stack of transformer layers, whose parameters come as lists. With `cache_kvs`, return those too.

    A cache is [2, batch, heads, capacity, size], and is filled in place: from its start, or at `time_step`.
    A positive `gqa_group_size` is the number of heads that keys and values have.
    """
    function = "fused_multi_transformer"
    refuse(function, beam_offset=beam_offset, pre_caches=pre_caches, seq_lens=seq_lens, ring_id=ring_id != -1)
    refuse(function, dropout_rate=bool(dropout_rate) and (training or mode != "upscale_in_train"))
    if norm_type not in ("layernorm", "rmsnorm"):
        raise ValueError(f"{function}: norm_type is {norm_type!r}, but must be layernorm or rmsnorm.")

    def at(tensors: Tensors) -> Any:
        return tensors[layer] if tensors else None

    def attention(x: Tensor) -> Tensor:
        weight = qkv_weights[layer]
        heads, size = weight.shape[-3:-1] if trans_qkvw else weight.shape[-2:]
        qkv = _projected(x, weight, at(qkv_biases), trans_qkvw)
        parts = split_heads(qkv, gqa_group_size if gqa_group_size > 0 else heads, size)
        q, k, v = (part.transpose([0, 2, 1, 3]) for part in parts)
        if rotary_embs is not None and rotary_emb_dims:
            q, k = (
                rotated_in_parts(part, rotary_embs, rotary_emb_dims, use_neox_rotary_style) for part in (q, k)
            )
        out = _cached_attention(q, k, v, at(cache_kvs), time_step, attn_mask)
        return F.linear(out, at(linear_weights), at(linear_biases))

    def feed_forward(x: Tensor) -> Tensor:
        hidden = activate(function, F.linear(x, at(ffn1_weights), at(ffn1_biases)), activation)
        return F.linear(hidden, at(ffn2_weights), at(ffn2_biases))

    for layer in range(len(qkv_weights)):  # noqa: B007  (the functions above read it)
        for block, scales, biases in (
            (attention, ln_scales, ln_biases),
            (feed_forward, ffn_ln_scales, ffn_ln_biases),
        ):
            norm = at(scales), at(biases), epsilon, norm_type
            x = (
                residual_alpha * x + block(_norm(x, *norm))
                if pre_layer_norm
                else _norm(residual_alpha * x + block(x), *norm)
            )
    return x if cache_kvs is None else (x, cache_kvs)
