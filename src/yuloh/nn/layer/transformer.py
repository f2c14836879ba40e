"""Multi-head attention, and the encoders and decoders that are built of it."""

from __future__ import annotations

import collections
import copy
from collections.abc import Sequence
from typing import Any

from ..._engine.base import dtypes
from ...framework._dtypes import get_default_dtype
from ...tensor._arguments import converted, dtype_of, shape_of
from ...tensor._ops import C
from ...tensor._tensor import Tensor
from ...tensor.manipulation import reshaped
from .. import functional
from .._parameters import ParamAttr
from .common import Dropout, Linear
from .container import LayerList
from .layers import Layer
from .norm import LayerNorm

__all__ = [
    "MultiHeadAttention",
    "Transformer",
    "TransformerDecoder",
    "TransformerDecoderLayer",
    "TransformerEncoder",
    "TransformerEncoderLayer",
]


def _convert_attention_mask(attn_mask: Any, dtype: Any) -> Any:
    """Return a mask as terms to add to the scores. In a bool or integer mask, 0 hides a position."""
    if attn_mask is None or dtype_of(attn_mask) in dtypes.FLOATS:
        return None if attn_mask is None else converted(attn_mask, dtype)
    return converted(C.scale(C.cast(attn_mask, "float32"), 1e9, -1.0, False), dtype)


def _convert_param_attr_to_list(param_attr: Any, n: int) -> list[Any]:
    """Return one ParamAttr, or False, for each of `n` sublayers. A shared name gets their numbers."""
    if isinstance(param_attr, list | tuple):
        if len(param_attr) != n:
            raise AssertionError(f"{n} parameter attributes are needed, but {len(param_attr)} are given.")
        return ParamAttr._to_attr(param_attr)
    attrs = [copy.deepcopy(ParamAttr._to_attr(param_attr)) for _ in range(n)]
    for number, attr in enumerate(attrs):
        if attr and attr.name:
            attr.name += f"_{number}"
    return attrs


def _require_positive(**sizes: int) -> None:
    for name, size in sizes.items():
        if size <= 0:
            raise AssertionError(f"{name} is {size}, but must be greater than 0.")


class MultiHeadAttention(Layer):
    """softmax(q k^T / sqrt(head_dim) + mask) v in each head, on inputs of shape [batch, length, features]."""

    Cache = collections.namedtuple("Cache", ["k", "v"])
    StaticCache = collections.namedtuple("StaticCache", ["k", "v"])

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        kdim: int | None = None,
        vdim: int | None = None,
        need_weights: bool = False,
        weight_attr: Any = None,
        bias_attr: Any = None,
    ) -> None:
        super().__init__()
        _require_positive(embed_dim=embed_dim, num_heads=num_heads)
        if embed_dim % num_heads:
            raise AssertionError(f"embed_dim is {embed_dim}, which {num_heads} heads cannot share equally.")
        self.embed_dim = embed_dim
        self.kdim = embed_dim if kdim is None else kdim
        self.vdim = embed_dim if vdim is None else vdim
        self.num_heads = num_heads
        self.dropout = dropout
        self.need_weights = need_weights
        self.head_dim = embed_dim // num_heads
        self.q_proj = Linear(embed_dim, embed_dim, weight_attr, bias_attr)
        self.k_proj = Linear(self.kdim, embed_dim, weight_attr, bias_attr)
        self.v_proj = Linear(self.vdim, embed_dim, weight_attr, bias_attr)
        self.out_proj = Linear(embed_dim, embed_dim, weight_attr, bias_attr)

    def _split_heads(self, x: Tensor) -> Tensor:
        return C.transpose(reshaped(x, [0, 0, self.num_heads, self.head_dim]), [0, 2, 1, 3])

    def _prepare_qkv(self, query: Tensor, key: Tensor, value: Tensor, cache: Any = None) -> tuple[Any, ...]:
        q = self._split_heads(self.q_proj(query))
        k, v = cache if isinstance(cache, self.StaticCache) else self.compute_kv(key, value)
        if isinstance(cache, self.Cache):
            k, v = cache = self.Cache(C.concat([cache.k, k], 2), C.concat([cache.v, v], 2))
        return (q, k, v) if cache is None else (q, k, v, cache)

    def compute_kv(self, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor]:
        """Project keys and values, to the shape [batch, heads, length, head_dim]."""
        return self._split_heads(self.k_proj(key)), self._split_heads(self.v_proj(value))

    def gen_cache(self, key: Tensor, value: Any = None, type: Any = Cache) -> Any:
        """Return a StaticCache of the projected arguments, or a Cache, which each call lengthens.

        A Cache starts with `key` and `value` as they are or, without `value`, empty.
        """
        if type == MultiHeadAttention.StaticCache:
            return self.StaticCache(*self.compute_kv(key, value))
        if value is not None:
            return self.Cache(key, value)
        shape = [shape_of(key)[0], self.num_heads, 0, self.head_dim]
        return self.Cache(C.full(shape, 0, dtype_of(key)), C.full(shape, 0, dtype_of(key)))

    def forward(
        self,
        query: Tensor,
        key: Tensor | None = None,
        value: Tensor | None = None,
        attn_mask: Tensor | None = None,
        cache: Any = None,
    ) -> Any:
        """Return the result, then the weights if `need_weights`, then the cache if one is given."""
        key, value = query if key is None else key, query if value is None else value
        q, k, v, *caches = self._prepare_qkv(query, key, value, cache)
        scores = C.matmul(C.scale(q, self.head_dim**-0.5), k, False, True)
        if attn_mask is not None:
            scores = C.add(scores, _convert_attention_mask(attn_mask, dtype_of(scores)))
        weights = C.softmax(scores, -1)
        if self.dropout:
            weights = functional.dropout(weights, self.dropout, training=self.training)
        joined = reshaped(
            C.transpose(C.matmul(weights, v), [0, 2, 1, 3]), [0, 0, self.num_heads * self.head_dim]
        )
        out = self.out_proj(joined)
        extras = [weights, *caches] if self.need_weights else caches
        return (out, *extras) if extras else out


def _arguments(scope: dict[str, Any]) -> dict[str, Any]:
    """Return a constructor's arguments from its `locals()`, for making more layers like it."""
    return {name: value for name, value in scope.items() if name not in ("self", "__class__")}


def _attend(layer: Any, x: Tensor, memory: Any, mask: Any, cache: Any, parts: Sequence[Any]) -> Any:
    """Apply the attention, dropout and norm in `parts` to x, with a residual. Return the cache too."""
    attention, dropout, norm = parts
    query = norm(x) if layer.normalize_before else x
    source = query if memory is None else memory
    if cache is None:
        out = attention(query, source, source, mask)
    else:
        out, cache = attention(query, source, source, mask, cache)
    x = C.add(x, dropout(out))
    return x if layer.normalize_before else norm(x), cache


def _feed_forward(layer: Any, x: Tensor, dropout: Any, norm: Any) -> Tensor:
    hidden = layer.activation(layer.linear1(norm(x) if layer.normalize_before else x))
    x = C.add(x, dropout(layer.linear2(layer.dropout(hidden))))
    return x if layer.normalize_before else norm(x)


class TransformerEncoderLayer(Layer):
    """Self-attention, then a two-layer network, each with a residual and a norm before or after."""

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int,
        dropout: float = 0.1,
        activation: str = "relu",
        attn_dropout: float | None = None,
        act_dropout: float | None = None,
        normalize_before: bool = False,
        weight_attr: Any = None,
        bias_attr: Any = None,
        layer_norm_eps: float = 1e-5,
    ) -> None:
        super().__init__()
        self._config = _arguments(locals())
        _require_positive(d_model=d_model, nhead=nhead, dim_feedforward=dim_feedforward)
        self.normalize_before = normalize_before
        weights, biases = (_convert_param_attr_to_list(attr, 2) for attr in (weight_attr, bias_attr))
        rate = dropout if attn_dropout is None else attn_dropout
        self.self_attn = MultiHeadAttention(d_model, nhead, rate, weight_attr=weights[0], bias_attr=biases[0])
        self.linear1 = Linear(d_model, dim_feedforward, weights[1], biases[1])
        self.dropout = Dropout(dropout if act_dropout is None else act_dropout)
        self.linear2 = Linear(dim_feedforward, d_model, weights[1], biases[1])
        self.norm1 = LayerNorm(d_model, layer_norm_eps)
        self.norm2 = LayerNorm(d_model, layer_norm_eps)
        self.dropout1 = Dropout(dropout)
        self.dropout2 = Dropout(dropout)
        self.activation = getattr(functional, activation)

    def forward(self, src: Tensor, src_mask: Tensor | None = None, cache: Any = None) -> Any:
        mask = _convert_attention_mask(src_mask, dtype_of(src))
        x, cache = _attend(self, src, None, mask, cache, (self.self_attn, self.dropout1, self.norm1))
        x = _feed_forward(self, x, self.dropout2, self.norm2)
        return x if cache is None else (x, cache)

    def gen_cache(self, src: Tensor) -> Any:
        """Return an empty cache for a batch like `src`."""
        return self.self_attn.gen_cache(src, type=self.self_attn.Cache)


def _repeated(layer: Any, count: int) -> LayerList:
    """Return `layer` and more of its class, each with parameters of its own."""
    return LayerList([type(layer)(**layer._config) if index else layer for index in range(count)])


def _run_stack(stack: Any, x: Tensor, cache: Any, *args: Any, **masks: Any) -> Any:
    masks = {name: _convert_attention_mask(mask, dtype_of(x)) for name, mask in masks.items()}
    caches = []
    for index, layer in enumerate(stack.layers):
        if cache is None:
            x = layer(x, *args, **masks)
        else:
            x, new = layer(x, *args, **masks, cache=cache[index])
            caches.append(new)
    if stack.norm is not None:
        x = stack.norm(x)
    return x if cache is None else (x, caches)


class TransformerEncoder(Layer):
    """`num_layers` layers like `encoder_layer`, then `norm`."""

    def __init__(self, encoder_layer: Layer, num_layers: int, norm: Layer | None = None) -> None:
        super().__init__()
        self.layers = _repeated(encoder_layer, num_layers)
        self.num_layers = num_layers
        self.norm = norm

    def forward(self, src: Tensor, src_mask: Tensor | None = None, cache: Any = None) -> Any:
        return _run_stack(self, src, cache, src_mask=src_mask)

    def gen_cache(self, src: Tensor) -> list[Any]:
        """Return each layer's cache."""
        return [layer.gen_cache(src) for layer in self.layers]


class TransformerDecoderLayer(Layer):
    """Self-attention, attention to the encoder's result, then a two-layer network."""

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int,
        dropout: float = 0.1,
        activation: str = "relu",
        attn_dropout: float | None = None,
        act_dropout: float | None = None,
        normalize_before: bool = False,
        weight_attr: Any = None,
        bias_attr: Any = None,
        layer_norm_eps: float = 1e-5,
    ) -> None:
        super().__init__()
        self._config = _arguments(locals())
        _require_positive(d_model=d_model, nhead=nhead, dim_feedforward=dim_feedforward)
        self.normalize_before = normalize_before
        weights, biases = (_convert_param_attr_to_list(attr, 3) for attr in (weight_attr, bias_attr))
        rate = dropout if attn_dropout is None else attn_dropout
        self.self_attn = MultiHeadAttention(d_model, nhead, rate, weight_attr=weights[0], bias_attr=biases[0])
        self.cross_attn = MultiHeadAttention(
            d_model, nhead, rate, weight_attr=weights[1], bias_attr=biases[1]
        )
        self.linear1 = Linear(d_model, dim_feedforward, weights[2], biases[2])
        self.dropout = Dropout(dropout if act_dropout is None else act_dropout)
        self.linear2 = Linear(dim_feedforward, d_model, weights[2], biases[2])
        self.norm1 = LayerNorm(d_model, layer_norm_eps)
        self.norm2 = LayerNorm(d_model, layer_norm_eps)
        self.norm3 = LayerNorm(d_model, layer_norm_eps)
        self.dropout1 = Dropout(dropout)
        self.dropout2 = Dropout(dropout)
        self.dropout3 = Dropout(dropout)
        self.activation = getattr(functional, activation)

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        cache: Any = None,
    ) -> Any:
        tgt_mask, memory_mask = (
            _convert_attention_mask(mask, dtype_of(tgt)) for mask in (tgt_mask, memory_mask)
        )
        growing, static = (None, None) if cache is None else cache
        x, growing = _attend(self, tgt, None, tgt_mask, growing, (self.self_attn, self.dropout1, self.norm1))
        x, static = _attend(
            self, x, memory, memory_mask, static, (self.cross_attn, self.dropout2, self.norm2)
        )
        x = _feed_forward(self, x, self.dropout3, self.norm3)
        return x if cache is None else (x, (growing, static))

    def gen_cache(self, memory: Tensor) -> tuple[Any, Any]:
        """Return an empty cache for self-attention, and one of the projected `memory`."""
        return (
            self.self_attn.gen_cache(memory, type=self.self_attn.Cache),
            self.cross_attn.gen_cache(memory, memory, type=self.cross_attn.StaticCache),
        )


class TransformerDecoder(Layer):
    """`num_layers` layers like `decoder_layer`, then `norm`."""

    def __init__(self, decoder_layer: Layer, num_layers: int, norm: Layer | None = None) -> None:
        super().__init__()
        self.layers = _repeated(decoder_layer, num_layers)
        self.num_layers = num_layers
        self.norm = norm

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        cache: Any = None,
    ) -> Any:
        return _run_stack(self, tgt, cache, memory, tgt_mask=tgt_mask, memory_mask=memory_mask)

    def gen_cache(self, memory: Tensor, do_zip: bool = False) -> list[Any]:
        """Return each layer's pair of caches or, with `do_zip`, all the first ones and all the second."""
        caches = [layer.gen_cache(memory) for layer in self.layers]
        return list(zip(*caches, strict=True)) if do_zip else caches


def _share_out(name: str, attrs: Any) -> tuple[Any, Any]:
    """Return the encoder's and decoder's attrs, from those of attention, cross-attention and the rest."""
    if not isinstance(attrs, list | tuple):
        return attrs, attrs
    if not 1 <= len(attrs) <= 3:
        raise ValueError(f"Transformer: {name} has {len(attrs)} entries, but must have 1, 2 or 3.")
    return [attrs[0], attrs[-1]], [attrs[0], attrs[len(attrs) == 3], attrs[-1]]


class Transformer(Layer):
    """An encoder and a decoder, each ending in a norm."""

    def __init__(
        self,
        d_model: int = 512,
        nhead: int = 8,
        num_encoder_layers: int = 6,
        num_decoder_layers: int = 6,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str = "relu",
        attn_dropout: float | None = None,
        act_dropout: float | None = None,
        normalize_before: bool = False,
        weight_attr: Any = None,
        bias_attr: Any = None,
        custom_encoder: Layer | None = None,
        custom_decoder: Layer | None = None,
    ) -> None:
        super().__init__()
        _require_positive(d_model=d_model, nhead=nhead, dim_feedforward=dim_feedforward)
        weights, biases = _share_out("weight_attr", weight_attr), _share_out("bias_attr", bias_attr)
        shared = (
            d_model,
            nhead,
            dim_feedforward,
            dropout,
            activation,
            attn_dropout,
            act_dropout,
            normalize_before,
        )
        if custom_encoder is None:
            layer: Layer = TransformerEncoderLayer(*shared, weights[0], biases[0])
            custom_encoder = TransformerEncoder(layer, num_encoder_layers, LayerNorm(d_model))
        if custom_decoder is None:
            layer = TransformerDecoderLayer(*shared, weights[1], biases[1])
            custom_decoder = TransformerDecoder(layer, num_decoder_layers, LayerNorm(d_model))
        self.encoder = custom_encoder
        self.decoder = custom_decoder
        self.d_model = d_model
        self.nhead = nhead

    def forward(
        self,
        src: Tensor,
        tgt: Tensor,
        src_mask: Tensor | None = None,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
    ) -> Tensor:
        memory = self.encoder(src, src_mask=_convert_attention_mask(src_mask, dtype_of(src)))
        tgt_mask, memory_mask = (
            _convert_attention_mask(mask, dtype_of(tgt)) for mask in (tgt_mask, memory_mask)
        )
        return self.decoder(tgt, memory, tgt_mask=tgt_mask, memory_mask=memory_mask)

    def generate_square_subsequent_mask(self, length: Any) -> Tensor:
        """Return a [length, length] mask that is -inf above the diagonal, so that no position sees ahead."""
        return C.triu(C.full([length, length], float("-inf"), get_default_dtype()), 1)
