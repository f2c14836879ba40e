"""Attention between chosen pairs of positions."""

from __future__ import annotations

import math

import numpy as np

from ....tensor._arguments import ndim_of, shape_of
from ....tensor._extracting import to_numpy
from ....tensor._ops import C
from ....tensor._sparse import rows_of
from ....tensor._tensor import Tensor
from ....tensor.manipulation import matrix_transpose
from ..._checks import require_sparse
from ..._products import masked_matmul, matmul
from .activation import softmax


def attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    sparse_mask: Tensor,
    key_padding_mask: Tensor | None = None,
    attn_mask: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """Return scaled dot-product attention, over only the pairs that `sparse_mask` stores.

    The inputs are `[batch, heads, length, size]`, and `sparse_mask` is `[batch * heads, length, length]`.
    A 0 in `key_padding_mask`, `[batch, length]`, or in `attn_mask`, `[length, length]`, leaves a pair out.
    """
    mask = require_sparse("attention", sparse_mask, "sparse_mask")._spread()
    if any(ndim_of(one) != 4 for one in (query, key, value)) or mask.ndim != 3:
        raise ValueError("sparse.attention: query, key and value must be 4-D, and sparse_mask 3-D.")
    batch, heads, rows, size = shape_of(query)
    matrices, queries, keys = mask._coordinates
    is_kept = np.ones(mask.nnz(), bool)
    for extra, index, count in ((key_padding_mask, matrices // heads, batch), (attn_mask, queries, rows)):
        if extra is not None:
            if shape_of(extra) != (wanted := [count, mask._sizes[2]]):
                raise ValueError(
                    f"sparse.attention: a mask has shape {shape_of(extra)}, but must have {wanted}."
                )
            is_kept &= to_numpy(C.cast(extra, "bool"))[index, keys]
    mask = mask._rebuilt(
        mask._coordinates[:, is_kept], rows_of(mask._entries, np.flatnonzero(is_kept)), mask._sizes
    )
    query, key, value = (C.flatten(one, 0, 1) for one in (query, key, value))
    weights = softmax(masked_matmul(query / math.sqrt(size), matrix_transpose(key), mask))
    return C.reshape(matmul(weights, value), [batch, heads, rows, -1])
