"""Attention as one function."""

from __future__ import annotations

from typing import Any

from ..._engine.base import dtypes
from ..._engine.ir import ops
from ..._engine.ir.sizes import known, shapes_differ
from ...tensor._arguments import plain
from ...tensor._tensor import Tensor, wrap
from ._reduction import operands, require_rank

__all__ = ["scaled_dot_product_attention"]


def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    training: bool = True,
    backend: Any = None,
    scale: float | None = None,
    enable_gqa: bool = True,
    name: str | None = None,
) -> Tensor:
    """softmax(query key^T * scale + attn_mask) value, on tensors of shape [batch, length, heads, size].

    The batch axis may be left out. The mask broadcasts to [batch, heads, queries, keys], and a bool one hides
    where it is False. With `is_causal`, query i sees keys up to i. With `enable_gqa`, heads may share keys.
    """
    name = "scaled_dot_product_attention"
    *parts, mask = operands(name, query, key, value, attn_mask)
    require_rank(name, "query", parts[0], 3, 4)
    is_batched = parts[0].ndim == 4
    q, k, v = parts if is_batched else (ops.unsqueeze(part, [0]) for part in parts)
    if not enable_gqa and shapes_differ(q.shape[2:3], k.shape[2:3]):
        raise AssertionError(
            f"{name}: {q.shape[2]} query heads differ from the keys', so enable_gqa is needed."
        )
    if mask is not None and mask.dtype != dtypes.BOOL and mask.dtype not in dtypes.FLOATS:
        raise TypeError(f"{name}: attn_mask is {mask.dtype.name}, but must hold bools or floats.")
    if not known(scale := plain(scale)):
        q, scale = q * scale, 1.0
    out = ops.memory_efficient_attention(
        -q if scale is not None and scale < 0 else q,  # the op takes a negative scale for the default
        k,
        v,
        mask,
        causal=is_causal,
        dropout_p=dropout_p,
        scale=-1.0 if scale is None else abs(scale),
        is_test=not training,
    )[0]
    return wrap(out if is_batched else ops.squeeze(out, [0]))
