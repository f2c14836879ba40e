"""Functions of a sparse tensor and another tensor."""

from __future__ import annotations

from numbers import Number
from typing import Any

import numpy as np

from ..tensor._arguments import shape_of
from ..tensor._declare import FUNCTIONS
from ..tensor._sparse import SparseTensor, flattened, grouped, summed_into
from ..tensor._tensor import Tensor
from ._checks import require_sparse
from ._products import masked_matmul, matmul, mv

__all__ = [
    "add",
    "divide",
    "is_same_shape",
    "mask_as",
    "masked_matmul",
    "matmul",
    "multiply",
    "mv",
    "subtract",
]


def _combined(caller: str, x: Tensor, y: Tensor) -> SparseTensor:
    """Apply a dense function wherever either tensor stores a value. For a division, that is everywhere."""
    x, y = require_sparse(caller, x), require_sparse(caller, y, "y")
    if x._sizes != y._sizes:
        raise ValueError(f"sparse.{caller}: the shapes {list(x.shape)} and {list(y.shape)} must be the same.")
    if len(x._coordinates) != len(y._coordinates):
        x, y = x._spread(), y._spread()
    both, sizes = np.hstack([x._coordinates, y._coordinates]), x._sparse_sizes
    if caller == "divide":
        distinct, groups = np.indices(sizes).reshape(len(sizes), -1), flattened(both, sizes)
    else:
        distinct, groups = grouped(both, sizes)
    left = summed_into(distinct.shape[1], groups[: x.nnz()], x._entries)
    right = summed_into(distinct.shape[1], groups[x.nnz() :], y._entries)
    made = SparseTensor(distinct, FUNCTIONS[caller](left, right), x._sizes, x._is_csr, x._index_dtype)
    made._is_coalesced = True
    return made


def add(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Return the sum of two sparse tensors. A dense vector `y` is a bias, added to stored values alone."""
    if isinstance(y, SparseTensor) or not isinstance(y, Tensor):
        return _combined("add", x, y)
    x = require_sparse("add", x)
    if shape_of(y) != shape_of(x._entries)[-1:]:
        raise ValueError(
            f"sparse.add: a dense y is a bias for values of shape {shape_of(x._entries)}, but has shape "
            f"{shape_of(y)}. To add whole tensors, use x.to_dense() + y."
        )
    return x._holding(x._entries + y)


def subtract(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Return the difference of two sparse tensors."""
    return _combined("subtract", x, y)


def multiply(x: Tensor, y: Any, name: str | None = None) -> Tensor:
    """Return the elementwise product of a sparse tensor and another, or a number."""
    x = require_sparse("multiply", x)
    return x._holding(x._entries * y) if isinstance(y, Number) else _combined("multiply", x, y)


def divide(x: Tensor, y: Any, name: str | None = None) -> Tensor:
    """Divide a sparse tensor by a number, or by another. Then all elements are stored, as 0 / 0 is NaN."""
    x = require_sparse("divide", x)
    return x._holding(x._entries / y) if isinstance(y, Number) else _combined("divide", x, y)


def is_same_shape(x: Tensor, y: Tensor) -> bool:
    """Return whether two tensors, dense or sparse, have one shape."""
    return list(x.shape) == list(y.shape)


def mask_as(x: Tensor, mask: Tensor, name: str | None = None) -> Tensor:
    """Return a sparse tensor with the elements of `x` wherever `mask` stores a value."""
    mask = require_sparse("mask_as", mask, "mask")
    return mask._holding(mask._sampled(x))
