"""Tensor functions with PyTorch's arguments and results."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._engine.ir.sizes import below, shapes_differ
from ..device._generator import generator
from ..tensor import _counting, stat
from ..tensor._arguments import axis_of, deliver, integers, ndim_of, plain, shape_of
from ..tensor._arithmetic import maximum, minimum
from ..tensor._ops import C
from ..tensor._promotion import alike
from ..tensor._tensor import Tensor


class Selection(NamedTuple):
    """Elements picked along an axis, and where they were."""

    values: Tensor
    indices: Tensor


class Determinant(NamedTuple):
    """A determinant, as `sign * exp(logabsdet)`."""

    sign: Tensor
    logabsdet: Tensor


def _given(result: Any, out: Any) -> Any:
    return result if out is None else deliver(result, out)


def _extreme(
    caller: str, input: Tensor, /, dim: Any = None, keepdim: bool = False, *, other: Tensor | None = None
) -> Any:
    if isinstance(dim, Tensor) and other is None:
        dim, other = None, dim
    if (dim is None and keepdim) or (dim is not None and other is not None):
        raise TypeError(f"compat.{caller} takes a dim and perhaps keepdim, or another tensor, or neither.")
    if other is not None:
        return (maximum if caller == "max" else minimum)(input, other)
    if dim is None:
        return (C.amax if caller == "max" else C.amin)(input, [])
    axis = axis_of(f"compat.{caller}", input, dim)
    if not ndim_of(input):
        return Selection(C.assign(input), C.argmax(input, 0))
    indices = (C.argmax if caller == "max" else C.argmin)(input, axis, True)
    found = C.take_along_axis(input, indices, axis), indices
    return Selection(*(part if keepdim else C.squeeze(part, [axis]) for part in found))


def max(input: Tensor, *args: Any, out: Any = None, **kwargs: Any) -> Any:
    """Return the largest element, `values` and `indices` along `dim`, or the larger of it and `other`."""
    return _given(_extreme("max", input, *args, **kwargs), out)


def min(input: Tensor, *args: Any, out: Any = None, **kwargs: Any) -> Any:
    """Return the least element, `values` and `indices` along `dim`, or the lesser of it and `other`."""
    return _given(_extreme("min", input, *args, **kwargs), out)


def median(input: Tensor, dim: int | None = None, keepdim: bool = False, *, out: Any = None) -> Any:
    """Return the median, the lower of two middle elements. Along `dim`, return `values` and `indices`."""
    result = stat.median(input, dim, keepdim, "min")
    return _given(result if dim is None else Selection(*result), out)


def nanmedian(input: Tensor, dim: int | None = None, keepdim: bool = False, *, out: Any = None) -> Any:
    """As `median`, passing over NaN."""
    result = stat.nanmedian(input, dim, keepdim, "min")
    return _given(result if dim is None else Selection(*result), out)


def sort(
    input: Tensor, dim: int = -1, descending: bool = False, stable: bool = False, out: Any = None
) -> Selection:
    """Return the `values` sorted along `dim`, and their `indices`."""
    return _given(Selection(*C.argsort(input, dim, descending, stable)), out)


def slogdet(x: Tensor, out: Any = None) -> Determinant:
    """Return the `sign` of the determinant, and `logabsdet`, the logarithm of its magnitude."""
    return _given(Determinant(*C.slogdet_v2(x)), out)


def split(tensor: Tensor, split_size_or_sections: Any, dim: int = 0) -> tuple[Tensor, ...]:
    """Cut along `dim` into pieces of the listed sizes, or of one size, with what is left as the last."""
    axis = axis_of("compat.split", tensor, dim)
    if isinstance(split_size_or_sections, list | tuple):
        sizes = integers(split_size_or_sections)
        if any(below(size, 0) for size in sizes):
            raise ValueError(f"compat.split: sizes cannot be negative, but are {sizes}.")
    elif (size := plain(split_size_or_sections)) <= 0:
        raise AssertionError(f"compat.split: the size must be positive, not {size}.")
    else:
        count, rest = divmod(int(shape_of(tensor)[axis]), size)
        sizes = [size] * count + [rest] * (rest > 0 or not count)
    return tuple(C.split(tensor, sizes, axis))


def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """Return the distinct elements or slices in order, and on request the inverse and the counts."""
    return _counting.unique(input, False, return_inverse, return_counts, dim, sorted=sorted)


def equal(input: Tensor, other: Tensor) -> bool:
    """Return whether two tensors have the same shape and the same numbers."""
    return not shapes_differ(shape_of(input), shape_of(other)) and plain(C.equal_all(*alike(input, other)))


def seed() -> int:
    """Start the random numbers again from an unpredictable seed, and return it."""
    return generator.seed()
