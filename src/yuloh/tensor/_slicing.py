"""Regular parts of a tensor: views of them, and copies in which they are replaced."""

from __future__ import annotations

from typing import Any

from .._engine.base import dtypes
from .._engine.ir.sizes import below, known, larger, shapes_differ, smaller
from ._arguments import axis_of, dtype_of, integers, ndim_of, plain, shape_of, sizes, takes_out
from ._declare import aliases, method, public
from ._indexing import positions_in
from ._ops import C, in_place
from ._promotion import constant, in_dtype
from ._tensor import Tensor


@public()
def slice(input: Tensor, axes: Any, starts: Any, ends: Any) -> Tensor:
    """Return the view `start:end` along each of `axes`."""
    return C.slice(input, integers(axes), sizes(starts), sizes(ends))


@public()
def strided_slice(
    x: Tensor, axes: Any, starts: Any, ends: Any, strides: Any, name: str | None = None
) -> Tensor:
    """Return the view `start:end:stride` along each of `axes`."""
    return C.strided_slice(x, integers(axes), sizes(starts), sizes(ends), sizes(strides))


@public()
def narrow(input: Tensor, dim: int, start: Any, length: int) -> Tensor:
    """Return a view of `length` slices along `dim`, from `start` on."""
    dim, start, length = axis_of("narrow", input, dim), plain(start), plain(length)
    size = shape_of(input)[dim] if ndim_of(input) else -1
    first = start + size * smaller(larger(-start, 0), 1)
    if below(first, 0) or below(length, 0) or below(size, first + length):
        raise ValueError(f"narrow: {length} slices from {start} do not fit axis {dim} of {shape_of(input)}.")
    part = C.slice(input, [dim], [first], [first + length])
    # A slice would be cut short without a word, whereas this fails when the graph runs.
    return (
        part
        if known(first, length, size)
        else C.reshape(part, [*shape_of(input)[:dim], length, *shape_of(input)[dim + 1 :]])
    )


@public(method=False)
def crop(x: Tensor, shape: Any = None, offsets: Any = None, name: str | None = None) -> Tensor:
    """Return the block of `shape` that starts at `offsets`. A size of -1 reaches to the end."""
    shape = shape_of(x) if shape is None else sizes(shape)
    return C.crop(x, shape, [0] * ndim_of(x) if offsets is None else sizes(offsets))


@public()
@aliases(input="x", dim1="axis1", dim2="axis2")
@takes_out
def diagonal(x: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1, name: str | None = None) -> Tensor:
    """Replace two axes by a last one that holds their diagonal. A positive `offset` is above the main one."""
    return C.diagonal(x, offset, axis1, axis2)


@public()
def as_strided(x: Tensor, shape: Any, stride: Any, offset: int = 0, name: str | None = None) -> Tensor:
    """Return a view of the memory of `x`. `stride` counts elements, and `offset` bytes."""
    return C.as_strided(x, integers(shape), integers(stride), offset)


@public()
@aliases(dimension="axis")
def unfold(x: Tensor, axis: int, size: int, step: int, name: str | None = None) -> Tensor:
    """Return a view of the windows of `size` that start every `step` along `axis`, on a new last axis."""
    return C.tensor_unfold(x, axis, size, step)


@public()
def slice_scatter(
    x: Tensor, value: Tensor, axes: Any, starts: Any, ends: Any, strides: Any, name: str | None = None
) -> Tensor:
    """Return a copy of `x` in which `value` replaces that `strided_slice`."""
    bounds = (sizes(starts), sizes(ends), sizes(strides))
    return C.set_value_with_tensor(x, in_dtype(value, dtype_of(x)), *bounds, integers(axes))


@public()
def select_scatter(x: Tensor, values: Tensor, axis: int, index: int, name: str | None = None) -> Tensor:
    """Return a copy of `x` in which `values` replace the slice at `index` along `axis`."""
    shape, axis = shape_of(x), axis_of("select_scatter", x, axis)
    if not shape or shapes_differ(shape_of(values), shape[:axis] + shape[axis + 1 :]):
        raise RuntimeError(
            f"select_scatter: values of shape {shape_of(values)} are no slice of {shape} along axis {axis}."
        )
    positions = constant(plain(index), dtypes.INT64)
    start = plain(C.wrap_index(positions, shape[axis], "select_scatter"))
    return slice_scatter(x, C.unsqueeze(values, axis), [axis], [start], [start + 1], [1])


@public()
def diagonal_scatter(
    x: Tensor, y: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1, name: str | None = None
) -> Tensor:
    """Return a copy of `x` in which `y` replaces that `diagonal`."""
    wanted = shape_of(C.diagonal(x, offset, axis1, axis2))
    y = in_dtype(y, dtype_of(x))
    if shapes_differ(shape_of(y), wanted) and shapes_differ(shape_of(y), [1, *wanted]):
        raise ValueError(f"diagonal_scatter: the diagonal has shape {wanted}, but y has {shape_of(y)}.")
    positions = C.diagonal(positions_in(x), offset, axis1, axis2)
    flat = C.scatter(*(C.flatten(item, 0, -1) for item in (x, positions, y)))
    return C.reshape(flat, shape_of(x))


@public(in_place=True)
def fill_diagonal_tensor(
    x: Tensor, y: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1, name: str | None = None
) -> Tensor:
    """As `diagonal_scatter`."""
    return diagonal_scatter(x, y, offset, dim1, dim2)


@method
def fill_diagonal_(
    x: Tensor, value: Any, offset: int = 0, wrap: bool = False, name: str | None = None
) -> Tensor:
    """Set a diagonal to `value`, and return `x`. With `wrap`, it starts over further down a tall matrix."""
    return in_place("fill_diagonal_", C.fill_diagonal, x, plain(value), offset, wrap)
