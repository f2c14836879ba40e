"""Changing a tensor's shape, and the order of its axes and elements. Most results are views."""

from __future__ import annotations

import functools
from typing import Any, cast

import numpy as np

from .._engine.ir.schema import capturing
from .._engine.ir.sizes import Symbol, Undecided, known
from ..framework._dtypes import engine_dtype
from ._arguments import axis_of, integers, ndim_of, plain, shape_of, sizes, takes_out, usual_aliases
from ._declare import Function, aliases, method, public, spread_sizes
from ._ops import C, become, require_changeable
from ._placing import sent_to_selected
from ._promotion import as_tensor
from ._tables import forwarding, unary
from ._tensor import Tensor

__getattr__ = forwarding(
    __name__, "_counting", "_gathering", "_joining", "_repeating", "_slicing", "linalg", also="cast_ tolist"
)


def _reshapes_in_place(function: Function) -> Function:
    """Export the form ending in `_`, which turns its first argument itself into the view."""
    name = f"{function.__name__}_"

    @functools.wraps(function)
    def change(x: Tensor, *args: Any, **named: Any) -> Tensor:
        require_changeable(name, x)
        return become(x, function(x, *args, **named))

    change.__name__ = change.__qualname__ = name
    change.__module__ = __package__
    change.__doc__ = f"As `{function.__name__}`, but `x` itself takes the new shape, and is returned."
    public()(change)
    return function


@public()
@_reshapes_in_place
@usual_aliases
@spread_sizes(1)
def reshape(x: Tensor, shape: Any, name: str | None = None) -> Tensor:
    """Return a view of `x` with another shape. One size may be -1, to be worked out; 0 keeps that of `x`."""
    return reshaped(x, sizes(shape))


def reshaped(x: Tensor, shape: Any) -> Tensor:
    if capturing() and isinstance(shape, list) and not known(x._value.size):
        # The op cannot tell that a 0 keeps a known size, since the tensor might be empty.
        kept = [size if known(size) else 0 for size in shape_of(x)] + [0] * len(shape)
        shape = [old if type(new) is int and not new else new for new, old in zip(shape, kept, strict=False)]
    return C.reshape(x, shape)


@public()
@aliases(size="shape_or_dtype", dtype="shape_or_dtype")
@spread_sizes(1)
def view(x: Tensor, shape_or_dtype: Any, name: str | None = None) -> Tensor:
    """See the memory of `x` in another shape or as another dtype."""
    if isinstance(shape_or_dtype, list | tuple | int | np.integer | Tensor | Symbol):
        return C.view_shape(x, integers(shape_or_dtype))
    return C.view_dtype(x, engine_dtype(shape_or_dtype))


@public()
def view_as(x: Tensor, other: Tensor, name: str | None = None) -> Tensor:
    """Return a view of `x` in the shape of `other`."""
    return C.view_shape(x, shape_of(other))


@public()
@_reshapes_in_place
@aliases(input="x", start_dim="start_axis", end_dim="stop_axis")
def flatten(x: Tensor, start_axis: int = 0, stop_axis: int = -1, name: str | None = None) -> Tensor:
    """Merge the axes from `start_axis` to `stop_axis`, both included, into one."""
    return C.flatten(x, start_axis, stop_axis)


@public()
def ravel(input: Tensor) -> Tensor:
    """Merge all axes into one."""
    return C.flatten(input, 0, -1)


@public()
@aliases(input="x", dim="axis", sizes="shape")
def unflatten(x: Tensor, axis: int, shape: Any, name: str | None = None) -> Tensor:
    """Split `axis` into several, of the sizes in `shape`. One of them may be -1."""
    axis, old = axis_of("unflatten", x, axis), shape_of(x)
    new = C.unbind(shape) if isinstance(shape, Tensor) else sizes(shape)
    return C.reshape(x, [*old[:axis], *new, *old[axis + 1 :]])


def _squeezed_open(x: Tensor, listed: list[int]) -> Tensor:
    """An exported model takes a listed axis of open size to be 1, and fails when run if it is not."""
    shape, axes = shape_of(x), [axis_of("squeeze", x, axis) for axis in listed]
    if axes and known(*(shape[axis] for axis in axes)):
        return C.squeeze(x, axes)
    if not axes or capturing().taping:
        raise Undecided(
            f"squeeze: which axes of {shape} have size 1 is known only at run time. Name those to drop"
        )
    assumed = [1 if axis in axes and not known(size) else size for axis, size in enumerate(shape)]
    return C.squeeze(C.reshape(x, assumed), axes)


@public()
@_reshapes_in_place
@usual_aliases
def squeeze(x: Tensor, axis: Any = None, name: str | None = None) -> Tensor:
    """Return a view of `x` without its axes of size 1, or without those of them in `axis`."""
    if capturing() and not known(*shape_of(x)):
        return _squeezed_open(x, integers(axis))
    return C.squeeze(x, sizes(axis))


@public()
@_reshapes_in_place
@usual_aliases
def unsqueeze(x: Tensor, axis: Any, name: str | None = None) -> Tensor:
    """Return a view of `x` with an axis of size 1 put in at each of `axis`, in turn."""
    return C.unsqueeze(x, sizes(axis))


def _with_axes_added(inputs: tuple[Any, ...], added: list[list[int]]) -> Any:
    """`added` lists the new axes for a tensor of each rank that is too low."""
    if len(inputs) == 1 and isinstance(inputs[0], list | tuple) and Tensor in map(type, inputs[0]):
        inputs = tuple(inputs[0])
    tensors = [item if isinstance(item, Tensor) else sent_to_selected(as_tensor(item)) for item in inputs]
    results = [C.unsqueeze(x, added[ndim_of(x)]) if ndim_of(x) < len(added) else x for x in tensors]
    return results[0] if len(results) == 1 else results


@public()
def atleast_1d(*inputs: Any, name: str | None = None) -> Any:
    """Give each input at least one axis. Several inputs give a list."""
    return _with_axes_added(inputs, [[0]])


@public()
def atleast_2d(*inputs: Any, name: str | None = None) -> Any:
    """Give each input at least two axes: a vector becomes a row."""
    return _with_axes_added(inputs, [[0, 1], [0]])


@public()
def atleast_3d(*inputs: Any, name: str | None = None) -> Any:
    """Give each input at least three axes: [n] becomes [1, n, 1], and [m, n] becomes [m, n, 1]."""
    return _with_axes_added(inputs, [[0, 1, 2], [0, 2], [2]])


def _swapped(x: Tensor, first: int, second: int) -> Tensor:
    order = list(range(ndim_of(x)))
    first, second = axis_of("transpose", x, first), axis_of("transpose", x, second)
    if order:
        order[first], order[second] = second, first
    return C.transpose(x, order)


def _or_two_axes(function: Function) -> Function:
    @functools.wraps(function)
    def choosing(*args: Any, **named: Any) -> Tensor:
        if "dim1" in named or (len(args) > 2 and isinstance(args[1], int | np.integer)):
            return swap(*args, **named)
        return function(*args, **named)

    def swap(x: Tensor, dim0: int, dim1: int, name: str | None = None) -> Tensor:
        if isinstance(name, int):
            raise TypeError("transpose takes a list of all the axes, or two axes to swap, but got three.")
        return _swapped(x, dim0, dim1)

    return cast(Function, choosing)


@public("swapaxes", "swapdims")
@_reshapes_in_place
@aliases(input="x", axis0="dim0", axis1="dim1")
@_or_two_axes
def transpose(x: Tensor, perm: Any, name: str | None = None) -> Tensor:
    """Return a view of `x` whose axis `i` is `perm[i]`. `transpose(x, dim0, dim1)` swaps two axes."""
    order = integers(perm)
    if sorted(order) == list(range(len(order))):  # Paddle lets the last axes go unmentioned
        order += range(len(order), ndim_of(x))
    return C.transpose(x, order)


@public()
@spread_sizes(1)
def permute(input: Tensor, dims: Any) -> Tensor:
    """Return a view whose axis `i` is `dims[i]`."""
    return C.transpose(input, integers(dims))


@public()
@_reshapes_in_place
def t(input: Tensor, name: str | None = None) -> Tensor:
    """Transpose a matrix. A tensor with fewer axes stays as it is."""
    if ndim_of(input) > 2:
        raise ValueError(f"t: the tensor has shape {shape_of(input)}. Use transpose for more than 2 axes.")
    return _swapped(input, 0, -1)


@public()
def matrix_transpose(x: Tensor, name: str | None = None) -> Tensor:
    """Swap the last two axes."""
    if ndim_of(x) < 2:
        raise ValueError(f"matrix_transpose: x must have 2 or more axes, but has shape {shape_of(x)}.")
    return _swapped(x, -2, -1)


method(property(matrix_transpose), "mT")


@public()
def moveaxis(x: Tensor, source: Any, destination: Any, name: str | None = None) -> Tensor:
    """Return a view with the axes `source` at the places `destination`. The others keep their order."""
    sources, places = (
        [axis_of("moveaxis", x, axis) for axis in integers(axes)] for axes in (source, destination)
    )
    if not len(sources) == len(places) == len(set(sources)) == len(set(places)):
        raise ValueError(f"moveaxis: {source} and {destination} must list equally many axes, none twice.")
    others, moved = (
        (axis for axis in range(ndim_of(x)) if axis not in sources),
        dict(zip(places, sources, strict=True)),
    )
    return C.transpose(x, [moved[place] if place in moved else next(others) for place in range(ndim_of(x))])


@public("reverse")
@spread_sizes(1)
def flip(x: Tensor, axis: Any, name: str | None = None) -> Tensor:
    """Return a copy with the order of the elements reversed along each of `axis`."""
    return C.flip(x, integers(axis))


@public()
@aliases(input="x", dims="axis")
@takes_out
def roll(x: Tensor, shifts: Any, axis: Any = None, name: str | None = None) -> Tensor:
    """Move the elements on by `shifts` along `axis`, or in flat order. Those that drop off come in again."""
    return C.roll(x, sizes(shifts), integers(axis))


@public()
def rot90(
    x: Tensor,
    k: int = 1,
    axes: Any = [0, 1],  # noqa: B006
    name: str | None = None,
) -> Tensor:
    """Turn `x` by `k` quarter turns, from the first of two axes towards the second."""
    plane = [axis_of("rot90", x, axis) for axis in integers(axes)]
    if len(plane) != 2 or plane[0] == plane[1]:
        raise ValueError(f"rot90: axes must be two different ones, not {integers(axes)}.")
    turns = plain(k) % 4
    flipped = C.flip(x, [[], plane[1:], plane, plane[:1]][turns])
    return _swapped(flipped, *plane) if turns % 2 else flipped


as_complex = unary(
    "as_complex", "Read a last axis of size 2 as real and imaginary parts.", in_place=False, out=False
)
as_real = unary(
    "as_real", "Lay out real and imaginary parts along a new last axis.", in_place=False, out=False
)


@public()
def view_as_complex(input: Tensor) -> Tensor:
    """As `as_complex`."""
    return C.as_complex(input)


@public()
def view_as_real(input: Tensor) -> Tensor:
    """As `as_real`."""
    return C.as_real(input)
