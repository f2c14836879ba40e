"""Diagonals and triangles of matrices."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import as_strided

from .declare import Array, Op, Tensor, TensorType, composite, op, ops
from .padding import padded
from .repeating import copy_of
from .rules import differ, known, normalize_axes, require_rank, unknown
from .sampling import Make, Sample, Samples


def _matrices_type(op: Op, x: TensorType) -> TensorType:
    if x.ndim < 2:
        raise ValueError(f"{op.name}: x must have at least 2 dimensions, but has shape {list(x.shape)}.")
    return x


def _rows_and_columns(rows: int, columns: int, offset: int) -> tuple[Array | Tensor, Array | Tensor]:
    """Return two arrays that broadcast to a matrix, and are equal on its diagonal `offset`."""
    if not known(rows, columns):
        first, second = (ops.arange(0, size, 1, np.int64) for size in (rows, columns))
        return ops.unsqueeze(first + offset, 1), second
    return np.arange(offset, rows + offset, dtype=np.int64)[:, np.newaxis], np.arange(columns, dtype=np.int64)


@composite(infer=_matrices_type)
def tril(x: Tensor, diagonal: int = 0) -> Tensor:
    is_kept = ops.greater_equal(*_rows_and_columns(x.shape[-2], x.shape[-1], diagonal))
    return ops.where(is_kept, x, np.zeros((), x.dtype))


@composite(infer=_matrices_type)
def triu(x: Tensor, diagonal: int = 0) -> Tensor:
    is_kept = ops.less_equal(*_rows_and_columns(x.shape[-2], x.shape[-1], diagonal))
    return ops.where(is_kept, x, np.zeros((), x.dtype))


@tril.samples
@triu.samples
def triangle_samples(make: Make) -> Samples:
    yield Sample("square", make([3, 3]))
    yield Sample("above", make([2, 2, 4]), 1)
    yield Sample("below", make([4, 3]), -1)
    yield Sample("bool", make.bools([3, 3]))
    yield Sample("infinite", np.full((2, 2), -np.inf, np.float32)).without_gradient("not finite")
    yield Sample("vector", make([3])).raises(ValueError, "at least 2 dimensions")


def _matrix_axes(op: Op, first: int, second: int, ndim: int) -> tuple[int, ...]:
    axes = normalize_axes(op, (first, second), ndim)
    if axes[0] == axes[1]:
        raise ValueError(f"{op.name}: {first} and {second} are the same one of {ndim} axes, but must differ.")
    return axes


def _embedded(
    x: Tensor, rows: int, columns: int, offset: int, axes: tuple[int, ...], fill: float = 0
) -> Tensor:
    """Lay x's last axis on a diagonal of matrices, whose rows and columns become the result's `axes`."""
    # On or above the main diagonal an element's place in x is its row, and below it, its column.
    length, new_axis = (rows, -1) if offset >= 0 else (columns, -2)
    longer = padded(x, [0] * (2 * x.ndim - 1) + [length - x.shape[-1]], 0.0)
    is_on = ops.equal(*_rows_and_columns(rows, columns, offset))
    matrices = ops.where(is_on, ops.unsqueeze(longer, new_axis), np.asarray(fill).astype(x.dtype))
    order = [axis for axis in range(x.ndim + 1) if axis not in axes] + list(axes)
    return ops.transpose(matrices, np.argsort(order).tolist())


def _diagonal_type(op: Op, x: TensorType, offset: int, axis1: int, axis2: int) -> TensorType:
    axes = _matrix_axes(op, axis1, axis2, x.ndim)
    lengths = x.shape[axis1] + min(offset, 0), x.shape[axis2] - max(offset, 0)
    others = (size for axis, size in enumerate(x.shape) if axis not in axes)
    return TensorType((*others, max(min(lengths), 0) if known(*lengths) else unknown()), x.dtype)


@op(infer=_diagonal_type, view_of="x")
def diagonal(x: Array, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    # NumPy's own diagonal is read-only, so build the same view from the corner where it starts.
    view = x.diagonal(offset, axis1, axis2)
    corner = np.moveaxis(x, (axis1, axis2), (-2, -1))[..., max(-offset, 0) :, max(offset, 0) :]
    return as_strided(corner, view.shape, view.strides)


@diagonal.gradient("x")
def diagonal_grad(out_grad: Tensor, x_type: TensorType, offset: int, axis1: int, axis2: int) -> Tensor:
    axes = _matrix_axes(diagonal, axis1, axis2, x_type.ndim)
    return _embedded(out_grad, x_type.shape[axis1], x_type.shape[axis2], offset, axes)


@diagonal.samples
def diagonal_samples(make: Make) -> Samples:
    yield Sample("main", make([3, 4]))
    yield Sample("above", make([3, 2, 4]), 2, 0, -1)
    yield Sample("below", make([2, 4, 3]), -1, 2, 1)
    yield Sample("outside", make([2, 2]), 5)
    yield Sample("same_axis", make([2, 2]), 0, 1, -1).raises(ValueError, "must differ")


def _diag_embed_type(op: Op, input: TensorType, offset: int, dim1: int, dim2: int) -> TensorType:
    sizes = list(input.shape[:-1])
    for axis in sorted(_matrix_axes(op, dim1, dim2, input.ndim + 1)):
        sizes.insert(axis, input.shape[-1] + abs(offset))
    return TensorType(tuple(sizes), input.dtype)


@composite(infer=_diag_embed_type)
def diag_embed(input: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    size = input.shape[-1] + abs(offset)
    return _embedded(input, size, size, offset, _matrix_axes(diag_embed, dim1, dim2, input.ndim + 1))


@diag_embed.samples
def diag_embed_samples(make: Make) -> Samples:
    # Paddle's op has no gradient. Ours is made of the same ops as those of diag and diagonal.
    yield Sample("vector", make.integers([3], 1, 9))
    yield Sample("above", make.integers([2, 2], 1, 9), 1, 2, 0)
    yield Sample("below", make.integers([2, 1, 2], 1, 9), -2, 1, -1)
    yield Sample("zero_dim", make([])).raises(ValueError, "out of range")


def _diag_type(op: Op, x: TensorType, offset: int) -> TensorType:
    require_rank(op, "x", x, 0, 1, 2)
    if x.ndim == 2:
        return _diagonal_type(op, x, offset, 0, 1)
    return TensorType((x.size + abs(offset),) * 2, x.dtype)


@composite(infer=_diag_type)
def diag(x: Tensor, offset: int = 0, padding_value: float = 0.0) -> Tensor:
    """Take a matrix's diagonal, or lay a vector on one."""
    if x.ndim == 2:
        return copy_of(ops.diagonal(x, offset))
    size = x.size + abs(offset)
    return _embedded(ops.flatten(x, 0, -1), size, size, offset, (0, 1), padding_value)


@diag.samples
def diag_samples(make: Make) -> Samples:
    yield Sample("vector", make([3]))
    yield Sample("padded", make([2]), -1, 7.0)
    yield Sample("zero_dim", make([]), 1)
    yield Sample("matrix", make([3, 4]), 1)
    yield Sample("three_axes", make([1, 1, 1])).raises(ValueError, "0 or 1 or 2 dimensions")


def _fill_diagonal_type(op: Op, x: TensorType) -> TensorType:
    if x.ndim > 2 and any(differ(size, x.shape[0]) for size in x.shape):
        raise ValueError(
            f"fill_diagonal: with over 2 axes, all sizes must be equal, but x has shape {list(x.shape)}."
        )
    return _matrices_type(op, x)


@composite(infer=_fill_diagonal_type)
def fill_diagonal(x: Tensor, value: float = 0.0, offset: int = 0, wrap: bool = False) -> Tensor:
    """`offset` moves it along the last axis. In a tall matrix `wrap` restarts it after a blank row."""
    columns = x.shape[-1]
    steps = np.arange(x.shape[0] if wrap else min(x.shape[0], columns))
    places = steps % (columns + 1)
    is_inside = (places < columns) & (places + offset >= 0) & (places + offset < columns)
    is_on = np.zeros(x.shape, bool)
    is_on[(*[steps[is_inside]] * (x.ndim - 1), places[is_inside] + offset)] = True
    return ops.where(is_on, np.asarray(value).astype(x.dtype), x)


@fill_diagonal.samples
def fill_diagonal_samples(make: Make) -> Samples:
    yield Sample("wide", make([2, 4]), 1.5, 2)
    yield Sample("tall", make([5, 3]), 1.5, -1)
    yield Sample("wrapped", make([7, 3]), 1.5, 1, True)
    yield Sample("cube", make([3, 3, 3]), 1.5, 0, True)
    yield Sample("not_a_cube", make([2, 2, 3])).raises(ValueError, "must be equal")
