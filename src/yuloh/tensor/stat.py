"""Spreads, medians and quantiles. `axis=None` means every axis."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from .._engine.base import dtypes
from .._engine.ir.sizes import same, shapes_differ
from .._engine.ops.elementwise import real_part
from ._arguments import (
    axes_of,
    converted,
    dtype_of,
    integers,
    ndim_of,
    plain,
    shape_of,
    takes_out,
    usual_aliases,
)
from ._declare import Function, public
from ._ops import C
from ._promotion import constant, floating
from ._tables import forwarding
from ._tensor import Tensor

__getattr__ = forwarding(__name__, "_reductions", also="numel")


@public()
@usual_aliases
@takes_out
def var(
    x: Tensor,
    axis: Any = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    correction: float = 1,
) -> Tensor:
    """Return the variance along `axis`. Its divisor is the count less `correction`, or less `unbiased`."""
    if unbiased is not None and correction != 1:
        raise ValueError("var: give unbiased or correction, not both.")
    correction = correction if unbiased is None else int(unbiased)
    return converted(C.var(floating(x), integers(axis), keepdim, bool(correction), correction), dtype_of(x))


@public()
def std(
    x: Tensor, axis: Any = None, unbiased: bool = True, keepdim: bool = False, name: str | None = None
) -> Tensor:
    """Return the standard deviation along `axis`. With `unbiased`, its divisor is one less than the count."""
    return C.std(floating(x), integers(axis), keepdim, unbiased, int(unbiased))


def _middle(name: str, x: Tensor, axis: Any, keepdim: bool, mode: str) -> Any:
    if isinstance(axis, list | tuple) and not axis:
        raise ValueError(f"{name}: axis is empty. Pass None for every axis.")
    values, indices = getattr(C, name)(x, integers(axis), keepdim, mode)
    return (values, indices) if mode == "min" and isinstance(plain(axis), int) else values


def _lower_when_called_with_dim(function: Function) -> Function:
    @functools.wraps(function)
    def defaulting(*args: Any, **named: Any) -> Any:
        if len(args) < 4 and not named.keys().isdisjoint(("input", "dim")):
            named.setdefault("mode", "min")
        return function(*args, **named)

    return cast(Function, defaulting)


@public()
@_lower_when_called_with_dim
@usual_aliases
@takes_out
def median(
    x: Tensor, axis: int | None = None, keepdim: bool = False, mode: str = "avg", name: str | None = None
) -> Any:
    """Return the median along `axis`. Of two middle elements, mode "avg" takes the mean and "min" the lower.

    With "min" and an axis, the indices are returned too. The keywords `input` and `dim` imply "min".
    """
    if mode == "avg" and dtype_of(x) != dtypes.FLOAT64:
        x = converted(x, dtypes.FLOAT32)
    return _middle("median", x, axis, keepdim, mode)


@public()
def nanmedian(
    x: Tensor, axis: Any = None, keepdim: bool = False, mode: str = "avg", name: str | None = None
) -> Any:
    """As `median`, passing over NaN. The result keeps the dtype of `x`."""
    return _middle("nanmedian", x, axis, keepdim, mode)


def _blend(at: Callable[[Tensor], Tensor], rank: Tensor, weight: Any) -> Tensor:
    below = at(C.floor(rank))
    above = at(C.ceil(rank))
    # A whole rank needs no blending, which for an infinity would give NaN.
    blended = C.lerp(below, above, converted(weight, dtype_of(below)))
    return C.where(C.equal(C.floor(rank), rank), below, blended)


# From a function that reads sorted elements at whole ranks, and the fractional ranks that are wanted.
_INTERPOLATIONS: dict[str, Callable[[Callable[[Tensor], Tensor], Tensor], Tensor]] = {
    "linear": lambda at, rank: _blend(at, rank, C.subtract(rank, C.floor(rank))),
    "midpoint": lambda at, rank: _blend(at, rank, C.full_like(rank, 0.5)),
    "lower": lambda at, rank: at(C.floor(rank)),
    "higher": lambda at, rank: at(C.ceil(rank)),
    "nearest": lambda at, rank: at(C.round(rank)),
}


def _quantiles(name: str, x: Tensor, q: Any, axis: Any, keepdim: bool, interpolation: str) -> Tensor:
    fractions = np.array(q._value.data if isinstance(q, Tensor) else q, np.float64).ravel()
    if not fractions.size or not np.all((fractions >= 0) & (fractions <= 1)):
        raise ValueError(f"{name}: q must hold numbers from 0 to 1, but is {fractions.tolist()}.")
    if interpolation not in _INTERPOLATIONS:
        raise ValueError(
            f"{name}: interpolation is {interpolation!r}, not one of {', '.join(_INTERPOLATIONS)}."
        )
    shape, axes = shape_of(x), axes_of(name, x, axis)
    kept = [index for index in range(len(shape)) if index not in axes]
    if same(length := math.prod(shape[index] for index in axes), 0):
        raise ValueError(f"{name}: x of shape {shape} has no elements along the axes {axes}.")
    columns = C.argsort(C.reshape(C.transpose(floating(x), axes + kept), [length, -1]), 0)[0]
    numbers = C.sum(C.logical_not(C.isnan(columns)), 0, dtypes.FLOAT64, True)
    ranks = C.multiply(constant(fractions[:, None]), C.maximum(C.subtract(numbers, 1), 0))
    if name == "quantile":  # NaN is sorted last
        ranks = C.masked_fill(ranks, C.less_than(numbers, length), length - 1)
    result = _INTERPOLATIONS[interpolation](
        lambda rank: C.take_along_axis(columns, C.cast(rank, dtypes.INT64), 0), ranks
    )
    wanted = [1 if index in axes else size for index, size in enumerate(shape) if keepdim or index in kept]
    return C.reshape(result, [fractions.size, *wanted] if fractions.size > 1 else wanted)


@public()
@usual_aliases
@takes_out
def quantile(
    x: Tensor,
    q: Any,
    axis: Any = None,
    keepdim: bool = False,
    interpolation: str = "linear",
    name: str | None = None,
) -> Tensor:
    """Return the value below which the fraction `q` of the elements lie. Several `q` add a first axis."""
    return _quantiles("quantile", x, q, axis, keepdim, interpolation)


@public()
def nanquantile(
    x: Tensor, q: Any, axis: Any = None, keepdim: bool = False, interpolation: str = "linear"
) -> Tensor:
    """As `quantile`, passing over NaN."""
    return _quantiles("nanquantile", x, q, axis, keepdim, interpolation)


@public()
def cov(
    x: Tensor,
    rowvar: bool = True,
    ddof: bool = True,
    fweights: Tensor | None = None,
    aweights: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """Return the covariances between the rows of `x`, or without `rowvar` between its columns.

    `ddof` makes the estimate unbiased. Observations are repeated by `fweights` and weighted by `aweights`.
    """
    if ndim_of(x) not in (1, 2):
        raise ValueError(f"cov: x must have 1 or 2 dimensions, but has shape {shape_of(x)}.")
    x = floating(x)
    x = C.unsqueeze(x, 0) if ndim_of(x) == 1 else x if rowvar else C.transpose(x, [1, 0])
    repeats, importance = (
        _weights(name, given, x) for name, given in (("fweights", fweights), ("aweights", aweights))
    )
    if fweights is not None and plain(C.any(C.not_equal(repeats, C.round(repeats)))):
        raise ValueError("cov: fweights must be whole numbers.")
    weights = C.multiply(repeats, importance)
    total = C.sum(weights)
    centred = C.subtract(x, C.divide(C.sum(C.multiply(x, weights), 1, None, True), total))
    freedom = C.subtract(total, C.divide(C.sum(C.multiply(weights, importance)), total)) if ddof else total
    products = C.matmul(C.multiply(centred, weights), C.conj(centred), False, True)
    return C.squeeze(C.divide(products, C.maximum(freedom, 0)))


def _weights(name: str, given: Tensor | None, x: Tensor) -> Tensor:
    count, dtype = shape_of(x)[1], real_part(dtype_of(x))
    if given is None:
        return C.ones([count], dtype)
    if shapes_differ(shape_of(given), [count]) or plain(C.any(C.less_than(given, 0))):
        raise ValueError(f"cov: {name} must hold {count} numbers, one per observation, and none negative.")
    return converted(given, dtype)


@public()
def corrcoef(x: Tensor, rowvar: bool = True, name: str | None = None) -> Tensor:
    """Return Pearson's correlations between the rows of `x`, or without `rowvar` between its columns."""
    covariances = cov(x, rowvar)
    if not ndim_of(covariances):
        return C.divide(covariances, covariances)
    spreads = C.sqrt(C.diagonal(covariances))
    result = C.divide(covariances, C.multiply(C.unsqueeze(spreads, 1), spreads))
    return result if dtype_of(result) in dtypes.COMPLEXES else C.clip(result, -1, 1)
