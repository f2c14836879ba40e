"""The eighteen transforms: six kinds, each over one axis, two, or any number."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .._engine.base import dtypes
from .._engine.ir.sizes import below, known, larger, same
from ..framework._dtypes import default_dtype
from ..tensor._arguments import axis_of, converted, dtype_of, integers, ndim_of, shape_of, takes_out
from ..tensor._declare import aliases
from ..tensor._ops import C
from ..tensor._tensor import Tensor

Transform = Callable[..., Tensor]


class Kind(NamedTuple):
    name: str
    forward: bool
    real_side: str  # "input" or "output", where the other side is half of a Hermitian spectrum; or "neither"


def _resized(x: Tensor, axis: int, size: int) -> Tensor:
    shape = shape_of(x)
    if not same(missing := larger(size - shape[axis], 0), 0):
        x = C.concat([x, C.full([*shape[:axis], missing, *shape[axis + 1 :]], 0, dtype_of(x))], axis)
    return x if same(shape_of(x)[axis], size) else C.slice(x, [axis], [0], [size])


def _points(caller: str, given: Any) -> list[int]:
    sizes = integers(given)
    if any(below(size, 1) for size in sizes):
        raise ValueError(f"{caller}: the numbers of points must be positive, not {sizes}.")
    return sizes


def _transform(kind: Kind, caller: str, x: Tensor, s: Any, axes: Any, norm: str) -> Tensor:
    if norm not in ("backward", "ortho", "forward"):
        raise ValueError(f"{caller}: norm must be 'backward', 'ortho' or 'forward', not {norm!r}.")
    sizes = None if s is None else _points(caller, s)
    if axes is None:
        axes = range(-(ndim_of(x) if sizes is None else len(sizes)), 0)
    axes = [axis_of(caller, x, axis) for axis in integers(axes)]
    if (
        not axes
        or not ndim_of(x)
        or len(set(axes)) < len(axes)
        or len(axes if sizes is None else sizes) != len(axes)
    ):
        raise ValueError(
            f"{caller}: needs distinct axes of shape {shape_of(x)}, and no sizes or one for each, but "
            f"got axes {axes} and sizes {sizes}."
        )
    if dtype_of(x) not in dtypes.INEXACT:
        x = converted(x, default_dtype())
    last = 0
    if sizes and kind.real_side == "output":
        last, sizes[-1] = sizes[-1], sizes[-1] // 2 + 1
    for axis, size in zip(axes, sizes or (), strict=False):
        x = _resized(x, axis, size)
    if kind.real_side == "output":
        x = converted(x, dtypes.promote(dtype_of(x), dtypes.COMPLEX64))
        if not known(last):
            return _hermitian_of_any_length(x, axes, norm, kind.forward, last)
        return C.fft_c2r(x, axes, norm, kind.forward, last)
    if dtype_of(x) not in dtypes.COMPLEXES:
        return C.fft_r2c(x, axes, norm, kind.forward, kind.real_side == "input")
    if kind.real_side == "input":
        raise TypeError(f"{caller}: x must be real, but is {dtype_of(x)}.")
    return C.fft_c2c(x, axes, norm, kind.forward)


def _hermitian_of_any_length(x: Tensor, axes: list[int], norm: str, forward: bool, size: int) -> Tensor:
    """`fft_c2r` needs a constant length. A mirrored frequency only doubles the real part of its twin."""
    twins = C.slice(x, axes[-1:], [1], [(size + 1) // 2])
    twins = _resized(
        C.concat([C.zeros_like(C.slice(x, axes[-1:], [0], [1])), twins], axes[-1]), axes[-1], size
    )
    return C.real(C.fft_c2c(C.add(_resized(x, axes[-1], size), twins), axes, norm, forward))


def transforms(name: str, forward: bool, real_side: str, summary: str) -> list[Transform]:
    """Return the functions of one kind over one axis, over two, and over any number."""
    kind = Kind(name, forward, real_side)

    def over_one(
        x: Tensor, n: int | None = None, axis: int = -1, norm: str = "backward", name: str | None = None
    ) -> Tensor:
        return _transform(kind, kind.name, x, None if n is None else [n], [axis], norm)

    def over_two(
        x: Tensor,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = (-2, -1),
        norm: str = "backward",
        name: str | None = None,
    ) -> Tensor:
        if ndim_of(x) < 2 or any(given is not None and len(integers(given)) != 2 for given in (s, axes)):
            raise ValueError(
                f"{kind.name}2: needs two axes of shape {shape_of(x)}; s is {s} and axes {axes}."
            )
        return _transform(kind, f"{kind.name}2", x, s, axes, norm)

    def over_any(
        x: Tensor,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: str = "backward",
        name: str | None = None,
    ) -> Tensor:
        return _transform(kind, f"{kind.name}n", x, s, axes, norm)

    forms: list[tuple[Any, str, str, str, str]] = [
        (over_one, "", "one axis", "n", "axis"),
        (over_two, "2", "two axes", "s", "axes"),
        (over_any, "n", "several axes, by default all", "s", "axes"),
    ]
    for function, suffix, extent, size, _ in forms:
        function.__name__ = function.__qualname__ = kind.name + suffix
        function.__module__ = __package__
        function.__doc__ = (
            f"Return {summary}, over {extent}.\n\n`x` is cut short or filled up with zeros to suit a "
            f"signal of `{size}` points. `norm` names the direction that divides by the number of points; "
            "with 'ortho', both divide by its square root."
        )
    return [aliases(input="x", dim=axes)(takes_out(function)) for function, *_, axes in forms]
