"""What the ops on batches of matrices share."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ..base.dtypes import COMPLEXES, FLOAT32, FLOAT64
from ..ir.sizes import larger, same, smaller
from .declare import Array, DType, Op, Tensor, TensorType, ops
from .elementwise import conjugate
from .rules import differ
from .sampling import Make

WIDE_FLOATS = frozenset({FLOAT32, FLOAT64})
WIDE = WIDE_FLOATS | COMPLEXES


def square_type(op: Op, x: TensorType) -> TensorType:
    if x.ndim < 2 or differ(x.shape[-1], x.shape[-2]):
        raise ValueError(f"{op.name}: x must hold square matrices, but has shape {list(x.shape)}.")
    return x


def matrix_sizes(op: Op, x: TensorType) -> tuple[tuple[int, ...], int, int, int]:
    """Return the batch's shape, the numbers of rows and of columns, and the lesser of those."""
    if x.ndim < 2:
        raise ValueError(f"{op.name}: x must hold matrices, but has shape {list(x.shape)}.")
    rows, columns = x.shape[-2:]
    return x.shape[:-2], rows, columns, smaller(rows, columns)


def real_dtype(dtype: DType) -> DType:
    return np.finfo(dtype).dtype


@contextmanager
def reporting(message: str) -> Iterator[None]:
    """Turn LAPACK's failure into a ValueError."""
    try:
        yield
    except np.linalg.LinAlgError:
        raise ValueError(message) from None


def transposed(x: Tensor) -> Tensor:
    return ops.transpose(x, [*range(x.ndim - 2), x.ndim - 1, x.ndim - 2])


def adjoint(x: Tensor) -> Tensor:
    return transposed(conjugate(x))


def cut(x: Tensor, axis: int, start: int, end: int) -> Tensor:
    return ops.slice(x, [x.ndim + axis], [start], [end])


def resized(x: Tensor, axis: int, size: int) -> Tensor:
    """Return `x` with an axis cut short, or filled up with zeros."""
    axis %= x.ndim
    if not same(missing := larger(size - x.shape[axis], 0), 0):
        x = ops.concat([x, ops.full((*x.shape[:axis], missing, *x.shape[axis + 1 :]), 0, x.dtype)], axis)
    return x if same(x.shape[axis], size) else ops.slice(x, [axis], [0], [size])


def reciprocal_or_zero(x: Tensor) -> Tensor:
    is_zero = ops.equal(x, 0)
    return ops.where(is_zero, 0, 1 / ops.where(is_zero, 1, x))


def positive_definite(make: Make, *batch: int) -> Array:
    x = make.integers([*batch, 3, 3], -3, 4)
    return (x @ x.swapaxes(-1, -2) + 2 * np.eye(3)).astype(np.float32)


def complex_matrices(make: Make, *shape: int) -> Array:
    return make(shape, dtype="float64") + 1j * make(shape, dtype="float64")
