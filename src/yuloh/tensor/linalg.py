"""Products of vectors and matrices."""

from __future__ import annotations

import math
from typing import Any

from .._engine.base import dtypes
from .._engine.ir.sizes import differ, known, same
from ._arguments import axis_of, dtype_of, integers, ndim_of, plain, shape_of, takes_out, usual_aliases
from ._arithmetic import broadcast_shapes
from ._declare import aliases, public
from ._ops import C
from ._promotion import alike, alike_all
from ._tables import forwarding
from ._tensor import Tensor

__getattr__ = forwarding(
    __name__,
    "_counting",
    "_factors",
    "_matrices",
    "_norms",
    "manipulation",
    "stat",
    also="det fp8_fp8_half_gemm_fused matrix_exp matrix_norm matrix_rank svd svdvals triangular_solve "
    "vector_norm",
)


@public()
@usual_aliases
@takes_out
def matmul(
    x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False, name: str | None = None
) -> Tensor:
    """Return the matrix product over the last two axes. Earlier axes broadcast; either may be a vector."""
    return C.matmul(*alike(x, y), transpose_x, transpose_y)


@public()
def mm(input: Tensor, mat2: Tensor, name: str | None = None) -> Tensor:
    """Return `input @ mat2`."""
    return C.matmul(*alike(input, mat2))


@public()
@aliases(input="x", mat2="y")
@takes_out
def bmm(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Multiply two equally long batches of matrices."""
    return C.bmm(*alike(x, y))


@public()
def mv(x: Tensor, vec: Tensor, name: str | None = None) -> Tensor:
    """Multiply a matrix by a vector."""
    return C.mv(*alike(x, vec))


@public()
@aliases(input="x", tensor="y")
@takes_out
def dot(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Return the dot product of two vectors, or of each pair of rows of two matrices."""
    return C.dot(*alike(x, y))


@public(method=False)
def vecdot(x: Tensor, y: Tensor, axis: int = -1, name: str | None = None) -> Tensor:
    """Return the sum of `conj(x) * y` along `axis`."""
    x, y = alike(x, y)
    return C.sum(C.multiply(C.conj(x) if dtype_of(x) in dtypes.COMPLEXES else x, y), axis)


@public(in_place=True)
def addmm(
    input: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0, name: str | None = None
) -> Tensor:
    """Return `beta * input + alpha * x @ y`, for matrices."""
    return C.addmm(*alike(input, x, y), beta, alpha)


@public(in_place=True)
def baddbmm(
    input: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0, name: str | None = None
) -> Tensor:
    """Return `beta * input + alpha * x @ y`, for batches of matrices."""
    return C.baddbmm(*alike(input, x, y), beta, alpha)


@public()
def multi_dot(x: Any, name: str | None = None) -> Tensor:
    """Multiply a chain of matrices, whose ends may be vectors."""
    return C.multi_dot(alike_all("multi_dot", x))


def _is_one_element(x: Tensor) -> bool:
    return not [size for size in shape_of(x) if differ(size, 1)] and x._value.size == 1


@public()
def inner(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Sum the products over the last axis of each. If either has one element, they are just multiplied."""
    x, y = alike(x, y)
    if _is_one_element(x) or _is_one_element(y):
        return C.multiply(x, y)
    if differ(shape_of(x)[-1], shape_of(y)[-1]):
        raise ValueError(f"inner: the shapes {shape_of(x)} and {shape_of(y)} must end in the same size.")
    return tensordot(x, y, [[-1], [-1]])


@public()
@aliases(input="x", vec2="y")
@takes_out
def outer(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Return the matrix of products of each element of `x` with each of `y`."""
    x, y = (C.flatten(operand, 0, -1) for operand in alike(x, y))
    return C.multiply(C.unsqueeze(x, 1), y)


public("ger", method=False)(outer)


@public()
def kron(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Return the Kronecker product: a block `element * y` for each element of `x`."""
    return C.kron(*alike(x, y))


@public()
@aliases(dim="axis")
def cross(x: Tensor, y: Tensor, axis: int | None = 9, name: str | None = None) -> Tensor:
    """Return the cross product along `axis`. The default means the first axis of size 3."""
    return C.cross(*alike(x, y), 9 if axis is None else axis)


@public()
@aliases(input="x")
def trace(x: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1, name: str | None = None) -> Tensor:
    """Return the sum of `diagonal(x, offset, axis1, axis2)`."""
    return C.trace(x, offset, axis1, axis2)


def _contracted_axes(x: Tensor, y: Tensor, axes: Any) -> tuple[list[int], list[int]]:
    if isinstance(axes, Tensor):
        axes = axes._value.data.tolist()
    if isinstance(axes := plain(axes), int):
        if not 0 <= axes <= min(ndim_of(x), ndim_of(y)):
            raise ValueError(
                f"tensordot: shapes {shape_of(x)} and {shape_of(y)} do not both have {axes} axes."
            )
        return list(range(ndim_of(x) - axes, ndim_of(x))), list(range(axes))
    is_nested = bool(axes) and isinstance(axes[0], list | tuple)
    first, second = map(integers, [*axes, []][:2] if is_nested else (axes, axes))
    return (
        [axis_of("tensordot", x, axis) for axis in first + second[len(first) :]],
        [axis_of("tensordot", y, axis) for axis in second + first[len(second) :]],
    )


def _as_matrix(x: Tensor, summed: list[int]) -> tuple[Tensor, list[int]]:
    """Return `x` with the axes `summed` as its columns, and the sizes that make up its rows."""
    shape = shape_of(x)
    free = [axis for axis in range(len(shape)) if axis not in summed]
    rows = [shape[axis] for axis in free]
    return C.flatten(C.unsqueeze(C.transpose(x, free + summed), [0, -1]), len(free) + 1, -1), rows


def _stretched(x: Tensor, axis: int, size: int) -> Tensor:
    return C.expand(x, [size if index == axis else -1 for index in range(ndim_of(x))])


@public()
def tensordot(x: Tensor, y: Tensor, axes: Any = 2, name: str | None = None) -> Tensor:
    """Sum products over the last `axes` axes of `x` and the first of `y`, or over listed axes.

    One list serves both tensors. Of two lists, the shorter is completed from the longer. Size 1 broadcasts.
    """
    x, y = alike(x, y)
    x_axes, y_axes = _contracted_axes(x, y, axes)
    for x_axis, y_axis in zip(x_axes, y_axes, strict=True):
        x_size, y_size = shape_of(x)[x_axis], shape_of(y)[y_axis]
        if not known(x_size, y_size) and not same(x_size, y_size):
            (size,) = broadcast_shapes([x_size], [y_size])
            x, y = _stretched(x, x_axis, size), _stretched(y, y_axis, size)
        elif same(x_size, y_size):
            continue
        elif x_size == 1:
            y = C.sum(y, y_axis, dtype_of(y), True)
        elif y_size == 1:
            x = C.sum(x, x_axis, dtype_of(x), True)
        else:
            raise ValueError(
                f"tensordot: axis {x_axis} of x has size {x_size}, but axis {y_axis} of y has {y_size}."
            )
    (x, x_rows), (y, y_rows) = _as_matrix(x, x_axes), _as_matrix(y, y_axes)
    product = C.matmul(C.flatten(x, 0, -2), C.flatten(y, 0, -2), False, True)
    shape = x_rows + y_rows
    return C.zeros(shape, dtype_of(product)) if same(math.prod(shape), 0) else C.reshape(product, shape)
