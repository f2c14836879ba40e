"""Matrix products in which a factor or the result is sparse. Leading axes are a batch."""

from __future__ import annotations

import math

import numpy as np

from .._engine.base.dtypes import Array
from ..tensor._arguments import dtype_of, ndim_of, shape_of
from ..tensor._matrices import svd
from ..tensor._ops import C
from ..tensor._sparse import SparseTensor, elements_at, flattened, rows_of, shaped, summed_into
from ..tensor._tensor import Tensor
from ..tensor.manipulation import matrix_transpose
from ._checks import require_sparse
from ._layout import transpose


def _product_shape(caller: str, x: Tensor, y: Tensor) -> list[int]:
    left, right = list(x.shape), list(y.shape)
    if len(left) < 2 or len(left) != len(right) or left[:-2] != right[:-2] or left[-1] != right[-2]:
        raise ValueError(
            f"sparse.{caller}: needs shapes [..., m, k] and [..., k, n] with the same leading sizes, but got "
            f"{left} and {right}."
        )
    return [*left[:-1], right[-1]]


def _by_column(x: SparseTensor) -> Array:
    """Return the coordinates without the row."""
    return np.delete(x._coordinates, -2, 0)


def matmul(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Return the product of sparse matrices `x` and matrices `y`. It is sparse if `y` is."""
    x = require_sparse("matmul", x)._spread()
    shape = _product_shape("matmul", x, y)
    if isinstance(y, SparseTensor):
        return _sparse_product(x, y._spread(), shape)
    terms = C.unsqueeze(x._entries, [1]) * elements_at(y, _by_column(x))
    return shaped(
        summed_into(math.prod(shape[:-1]), flattened(x._coordinates[:-1], shape[:-1]), terms), shape
    )


def _sparse_product(x: SparseTensor, y: SparseTensor, shape: list[int]) -> SparseTensor:
    """Pair each element of `x` with those in the row of `y` that its column names."""
    rows, wanted = flattened(y._coordinates[:-1], y._sizes[:-1]), flattened(_by_column(x), y._sizes[:-1])
    order = np.argsort(rows, kind="stable")
    starts, ends = (np.searchsorted(rows[order], wanted, side) for side in ("left", "right"))
    counts = ends - starts
    left = np.repeat(np.arange(x.nnz()), counts)
    right = order[np.arange(len(left)) + (starts - (np.cumsum(counts) - counts))[left]]
    coordinates = np.vstack([x._coordinates[:-1, left], y._coordinates[-1, right]])
    return x._rebuilt(coordinates, rows_of(x._entries, left) * rows_of(y._entries, right), shape)._merged()


def mv(x: Tensor, vec: Tensor, name: str | None = None) -> Tensor:
    """Return the product of a sparse matrix and a dense vector."""
    if x.ndim != 2 or ndim_of(vec) != 1:
        raise ValueError(
            f"sparse.mv: needs a matrix and a vector, but got {list(x.shape)} and {shape_of(vec)}."
        )
    return C.squeeze(matmul(x, C.unsqueeze(vec, [1])), [1])


def masked_matmul(x: Tensor, y: Tensor, mask: Tensor, name: str | None = None) -> Tensor:
    """Return the product of dense matrices, computed only where the sparse `mask` stores a value."""
    mask = require_sparse("masked_matmul", mask, "mask")._spread()
    if (shape := _product_shape("masked_matmul", x, y)) != list(mask.shape):
        raise ValueError(
            f"sparse.masked_matmul: the product has shape {shape}, but mask has {list(mask.shape)}."
        )
    terms = elements_at(x, mask._coordinates[:-1]) * elements_at(matrix_transpose(y), _by_column(mask))
    return mask._holding(C.sum(terms, [1], dtype_of(terms)))


def pca_lowrank(
    x: Tensor, q: int | None = None, center: bool = True, niter: int = 2, name: str | None = None
) -> tuple[Tensor, Tensor, Tensor]:
    """Return `U`, `S` and `V` for about the first `q` principal components of a sparse matrix.

    They come from `niter` rounds of subspace iteration from a random start. `center` takes each column's mean
    off first, without making the matrix dense.
    """
    x = require_sparse("pca_lowrank", x)
    if x.ndim != 2:
        raise ValueError(f"sparse.pca_lowrank: x must be a matrix, but has shape {list(x.shape)}.")
    q = min(6, *x._sizes) if q is None else q
    if not 0 < q <= min(x._sizes) or niter < 0:
        raise ValueError(
            f"sparse.pca_lowrank: needs q from 1 to {min(x._sizes)} and niter >= 0, not {q} and {niter}."
        )
    columns, flipped = x._sizes[1], transpose(x, [1, 0])

    def centred(part: Tensor) -> Tensor:
        return part - C.mean(part, [0], True) if center else part

    basis = svd(centred(matmul(x, C.gaussian([columns, q], 0.0, 1.0, 0, x.dtype))))[0]
    for _ in range(niter):
        basis = svd(centred(matmul(x, svd(matmul(flipped, centred(basis)))[0])))[0]
    right, values, left = svd(matmul(flipped, centred(basis)))
    return C.matmul(basis, left, False, True), values, right
