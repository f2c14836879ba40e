"""Turning ids into vectors."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._engine import eager
from ..._engine.eager.device_array import on_host
from ..._engine.ir.sizes import same
from ...tensor._arguments import dtype_of, plain, shape_of
from ...tensor._declare import aliases
from ...tensor._ops import C
from ...tensor._tensor import Tensor

__all__ = ["embedding", "embedding_renorm_", "one_hot"]


@aliases(input="x")
def one_hot(x: Tensor, num_classes: Any = -1, name: str | None = None) -> Tensor:
    """Add a last axis, in float32, that is 1 at each id. By default it ends at the largest id."""
    count = plain(num_classes)
    return C.one_hot(x, plain(C.max(x)) + 1 if same(count, -1) else count)


def embedding_renorm_(x: Tensor, weight: Tensor, max_norm: float, norm_type: float = 2.0) -> Tensor:
    """Shrink, in place, the rows of `weight` that `x` names and whose norm exceeds `max_norm`."""
    table = on_host(weight._value.data)
    ids = np.unique(C.wrap_index(x, table.shape[0], "embedding", False)._value.data)
    norms = np.linalg.norm(table[ids].astype(np.float64), norm_type, axis=1)
    is_long = norms > max_norm
    if is_long.any():
        table = table.copy()
        table[ids[is_long]] *= (max_norm / (norms[is_long, None] + 1e-7)).astype(table.dtype)
        eager.overwrite(weight._value, table)
    return weight


@aliases(input="x")
def embedding(
    x: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    sparse: bool = False,
    scale_grad_by_freq: bool = False,
    name: str | None = None,
) -> Tensor:
    """Return the rows of `weight` that the ids `x` name. `padding_idx` gives zeros, and gets no gradient.

    `max_norm` first calls `embedding_renorm_`. `scale_grad_by_freq` divides a row's gradient by how often the
    row was used. The gradient is dense even with `sparse`.
    """
    rows = shape_of(weight)[0]
    if padding_idx is not None and not -rows <= padding_idx < rows:
        raise ValueError(f"embedding: padding_idx {padding_idx} is out of range for {rows} rows.")
    if max_norm:
        embedding_renorm_(x, weight, max_norm, norm_type)
    if sparse:
        vars(weight)["_has_sparse_gradient"] = True  # for the lazy mode of Adam
    out = C.embedding(x, weight, -1 if padding_idx is None else padding_idx % rows, sparse)
    if not scale_grad_by_freq:
        return out
    uses = C.embedding(x, C.unsqueeze(C.bincount(C.reshape(x, [-1]), None, 0), [1]))
    fixed = C.share_data(out)
    return C.add(fixed, C.divide(C.subtract(out, fixed), C.cast(uses, dtype_of(out))))
