"""Running totals, and differences and integrals between neighbours."""

from __future__ import annotations

from typing import Any

from .._engine.base import dtypes
from ._arguments import axis_of, converted, dtype_of, ndim_of, plain, shape_of, takes_out, usual_aliases
from ._arithmetic import multiply
from ._declare import aliases, in_place_form, public
from ._ops import C, become, store
from ._promotion import alike, floating
from ._tensor import Tensor


def _along(x: Tensor, axis: Any) -> tuple[Tensor, Any]:
    return (C.flatten(x, 0, -1), 0) if axis is None else (x, axis)


def _flatten_unless_axis(x: Tensor, axis: Any = None, *_: Any, dim: Any = None, **__: Any) -> None:
    if axis is None and dim is None and ndim_of(x) != 1:
        become(x, C.flatten(x, 0, -1))


@public()
@usual_aliases
@takes_out
def cumsum(x: Tensor, axis: Any = None, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return running sums along `axis`, or over the flattened `x`. Integers give int64 by default."""
    if dtype is None and dtype_of(x) not in dtypes.INEXACT:
        dtype = dtypes.INT64
    return C.cumsum(*_along(converted(x, dtype), axis))


@public()
@aliases(input="x")
def cumprod(
    x: Tensor,
    dim: int | None = None,
    *,
    dtype: Any = None,
    out: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """Return running products along `dim`, or over the flattened `x`."""
    return store(out, C.cumprod(*_along(converted(x, dtype), plain(dim))))


@takes_out
def _cumprod(x: Tensor, dim: int | None = None, dtype: Any = None, name: str | None = None) -> Tensor:
    return cumprod(x, dim, dtype=dtype)


public()(in_place_form(cumsum, prepare=_flatten_unless_axis))
public()(in_place_form(_cumprod, "cumprod", _flatten_unless_axis))  # it takes dtype by position too


@public()
def logcumsumexp(x: Tensor, axis: int | None = None, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return `log(cumsum(exp(x), axis))`, without overflow."""
    return C.logcumsumexp(*_along(floating(converted(x, dtype)), axis))


@public()
def cummax(
    x: Tensor, axis: int | None = None, dtype: Any = "int64", name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Return running maxima along `axis`, or over the flattened `x`, and their indices in `dtype`."""
    return C.cummax(*_along(x, axis), dtype)


@public()
def cummin(
    x: Tensor, axis: int | None = None, dtype: Any = "int64", name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Return running minima along `axis`, or over the flattened `x`, and their indices in `dtype`."""
    return C.cummin(*_along(x, axis), dtype)


def _neighbours(x: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """Return all but the first slice along `axis`, and all but the last."""
    length = shape_of(x)[axis]
    return C.slice(x, [axis], [1], [length]), C.slice(x, [axis], [0], [-1])


def _existing_axis(name: str, x: Tensor, axis: int) -> int:
    if not ndim_of(x):
        raise ValueError(f"{name}: the tensor must have at least one axis.")
    return axis_of(name, x, axis)


@public()
@usual_aliases
@takes_out
def diff(
    x: Tensor,
    n: int = 1,
    axis: int = -1,
    prepend: Tensor | None = None,
    append: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """Subtract each slice along `axis` from the next, `n` times. `prepend` and `append` join first."""
    if n < 1:
        raise ValueError(f"diff: n is {n}, but must be at least 1.")
    axis = _existing_axis("diff", x, axis)
    if prepend is not None or append is not None:
        x = C.concat(alike(*(part for part in (prepend, x, append) if part is not None)), axis)
    for _ in range(n):
        x = (C.logical_xor if dtype_of(x) == dtypes.BOOL else C.subtract)(*_neighbours(x, axis))
    return x


def _trapezoids(name: str, y: Tensor, x: Tensor | None, dx: Any, axis: int) -> Tensor:
    if x is not None and dx is not None:
        raise ValueError(f"{name}: give x or dx, not both.")
    axis = _existing_axis(name, y, axis)
    if x is not None and ndim_of(x) == 1:
        dx = C.reshape(diff(x), [-1] + [1] * (ndim_of(y) - 1 - axis))
    elif x is not None:
        dx = diff(x, axis=axis - ndim_of(y))
    return multiply(C.scale(C.add(*_neighbours(floating(y), axis)), 0.5), 1 if dx is None else dx)


@public()
def trapezoid(
    y: Tensor, x: Tensor | None = None, dx: Any = None, axis: int = -1, name: str | None = None
) -> Tensor:
    """Integrate samples taken at the points `x`, or `dx` apart, by the trapezoid rule."""
    return C.sum(_trapezoids("trapezoid", y, x, dx, axis), axis)


@public()
def cumulative_trapezoid(
    y: Tensor, x: Tensor | None = None, dx: Any = None, axis: int = -1, name: str | None = None
) -> Tensor:
    """As `trapezoid`, with the integral up to each sample after the first."""
    return C.cumsum(_trapezoids("cumulative_trapezoid", y, x, dx, axis), axis)
