"""Attention whose pattern is given as a compressed sparse matrix."""

from __future__ import annotations

import numpy as np

from ..._engine.ops.indices import check_range
from ...tensor._ops import from_numpy
from ...tensor._tensor import Tensor
from .sdpa import scaled_dot_product_attention

__all__ = ["sparse_attention"]


def sparse_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    sparse_csr_offset: Tensor,
    sparse_csr_columns: Tensor,
    key_padding_mask: Tensor | None = None,
    attn_mask: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """Attend over tensors [batch, heads, length, size], where a query sees its row of a CSR matrix.

    `key_padding_mask` is [batch, length] and `attn_mask` is [length, length]. Both hide where they are 0.
    It costs as much as dense attention.
    """
    offsets, columns = sparse_csr_offset.numpy(), sparse_csr_columns.numpy()
    pattern = np.zeros((*query.shape[:3], key.shape[2]), bool)
    check_range("sparse_attention", offsets, columns.shape[-1] + 1, from_end=False, what="offset")
    for head in np.ndindex(*pattern.shape[:2]):
        seen = columns[head][offsets[head][0] : offsets[head][-1]]
        check_range("sparse_attention", seen, key.shape[2], from_end=False, what="column")
        rows = np.repeat(np.arange(pattern.shape[2]), np.diff(offsets[head]))
        pattern[head][rows, seen] = True
    visible = from_numpy(pattern)
    if key_padding_mask is not None:
        visible = visible & key_padding_mask.astype("bool").unsqueeze([1, 2])
    if attn_mask is not None:
        visible = visible & attn_mask.astype("bool")
    q, k, v = (part.transpose([0, 2, 1, 3]) for part in (query, key, value))
    return scaled_dot_product_attention(q, k, v, visible).transpose([0, 2, 1, 3])
