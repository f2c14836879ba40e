"""Attention with PyTorch's arguments and parameters."""

from __future__ import annotations

import math
from typing import Any

from ..._engine.base import dtypes
from ...nn import Layer, initializer
from ...nn.functional import dropout
from ...tensor._arguments import converted, dtype_of, ndim_of, shape_of
from ...tensor._ops import C
from ...tensor._tensor import Tensor
from ._layers import Linear
from .functional import linear


def _additive(mask: Tensor, dtype: dtypes.DType) -> Tensor:
    if dtype_of(mask) != dtypes.BOOL:
        return converted(mask, dtype)
    return C.masked_fill(C.full(shape_of(mask), 0, dtype), mask, -math.inf)


class MultiheadAttention(Layer):
    """Attention with several heads, on [length, batch, size], or [batch, length, size] with `batch_first`.

    `add_bias_kv` appends a learned key and value to every sequence, and `add_zero_attn` a zero one.
    """

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if num_heads <= 0 or embed_dim % num_heads:
            raise AssertionError(
                f"MultiheadAttention: {num_heads} heads do not divide embed_dim, {embed_dim}."
            )
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.kdim, self.vdim = kdim or embed_dim, vdim or embed_dim
        self.dropout, self.batch_first, self.add_zero_attn = dropout, batch_first, add_zero_attn
        self._is_joint = self.kdim == self.vdim == embed_dim

        def made(wanted: bool, shape: list[int], rule: Any) -> Any:
            return self.create_parameter(shape, None, dtype, False, rule, device) if wanted else None

        uniform, zero = initializer.XavierUniform(), initializer.Constant(0.0)
        self.in_proj_weight = made(self._is_joint, [3 * embed_dim, embed_dim], uniform)
        self.in_proj_bias = made(self._is_joint and bias, [3 * embed_dim], zero)
        for letter, size in zip("qkv", (embed_dim, self.kdim, self.vdim), strict=True):
            setattr(self, f"{letter}_proj_weight", made(not self._is_joint, [embed_dim, size], uniform))
        for letter in "qkv":
            setattr(self, f"{letter}_proj_bias", made(not self._is_joint and bias, [embed_dim], zero))
        self.bias_k = made(add_bias_kv, [1, 1, embed_dim], initializer.XavierNormal())
        self.bias_v = made(add_bias_kv, [1, 1, embed_dim], initializer.XavierNormal())
        self.out_proj = Linear(embed_dim, embed_dim, bias, device, dtype)

    def _projections(self) -> list[tuple[Tensor, Any]]:
        if not self._is_joint:
            return [
                (getattr(self, f"{part}_proj_weight"), getattr(self, f"{part}_proj_bias")) for part in "qkv"
            ]
        biases = [None] * 3 if self.in_proj_bias is None else C.split_with_num(self.in_proj_bias, 3, 0)
        return list(zip(C.split_with_num(self.in_proj_weight, 3, 0), biases, strict=True))

    def _extended(self, x: Tensor, learned: Tensor | None) -> Tensor:
        shape = [shape_of(x)[0], 1, self.embed_dim]
        rows = [] if learned is None else [C.expand(converted(learned, dtype_of(x)), shape)]
        rows += [C.full(shape, 0, dtype_of(x))] if self.add_zero_attn else []
        return C.concat([x, *rows], 1) if rows else x

    def _heads(self, x: Tensor) -> Tensor:
        return C.transpose(C.reshape(x, [0, 0, self.num_heads, self.head_dim]), [0, 2, 1, 3])

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        """Return the result, and the weights if needed. A boolean mask is True where keys are hidden.

        `is_causal` hides later keys, unless there is an `attn_mask`, which is then taken to do that.
        """
        is_batched, parts = ndim_of(query) == 3, [query, key, value]
        if not is_batched:
            parts = [C.unsqueeze(part, 0) for part in parts]
        elif not self.batch_first:
            parts = [C.transpose(part, [1, 0, 2]) for part in parts]
        query, key, value = (linear(x, *pair) for x, pair in zip(parts, self._projections(), strict=True))
        (batch, rows, _), columns = shape_of(query), shape_of(key)[1]
        key, value = self._extended(key, self.bias_k), self._extended(value, self.bias_v)
        scores = C.scale(C.matmul(self._heads(query), self._heads(key), False, True), self.head_dim**-0.5)
        if attn_mask is None and is_causal:
            attn_mask = C.triu(C.full([rows, columns], -math.inf, dtype_of(scores)), 1)
        masks = [] if key_padding_mask is None else [C.reshape(key_padding_mask, [batch, 1, 1, columns])]
        if attn_mask is not None:
            masks.append(
                C.reshape(attn_mask, [batch, -1, rows, columns]) if ndim_of(attn_mask) == 3 else attn_mask
            )
        added = (self.bias_k is not None) + bool(self.add_zero_attn)
        for mask in masks:
            mask = _additive(mask, dtype_of(scores))
            scores = C.add(scores, C.pad(mask, [0] * (2 * ndim_of(mask) - 1) + [added]) if added else mask)
        weights = dropout(C.softmax(scores, -1), self.dropout, training=self.training)
        result = self.out_proj(
            C.flatten(C.transpose(C.matmul(weights, self._heads(value)), [0, 2, 1, 3]), 2, 3)
        )
        if not is_batched:
            result, weights = C.squeeze(result, [0]), C.squeeze(weights, [0])
        elif not self.batch_first:
            result = C.transpose(result, [1, 0, 2])
        if not need_weights:
            return result, None
        return result, C.mean(weights, [-3]) if average_attn_weights else weights
