"""Sums, extremes and the like, over whole axes. `axis=None` means all of them."""

from __future__ import annotations

from typing import Any

from .._engine.ir.sizes import same
from ._arguments import converted, dtype_of, integers, shape_of, sizes, takes_out, usual_aliases
from ._declare import other_form, public
from ._ops import C, store
from ._promotion import floating
from ._tensor import Tensor


def _sum_keeping(
    x: Tensor, axis: Any, keepdim: bool, dtype: Any = None, *, out: Tensor | None = None
) -> Tensor:
    return store(out, C.sum(x, sizes(axis), dtype, keepdim))


@public()
@other_form(_sum_keeping, lambda args, _: len(args) > 2 and type(args[2]) is bool)
@usual_aliases
@takes_out
def sum(
    x: Tensor, axis: Any = None, dtype: Any = None, keepdim: bool = False, name: str | None = None
) -> Tensor:
    """Add up the elements along `axis`, in `dtype`. `keepdim` may come before `dtype`."""
    return C.sum(x, sizes(axis), dtype, keepdim)


@public()
@usual_aliases
@takes_out
def mean(
    x: Tensor, axis: Any = None, keepdim: bool = False, name: str | None = None, *, dtype: Any = None
) -> Tensor:
    """Return the average along `axis`, in `dtype`."""
    return C.mean(converted(x, dtype), sizes(axis), keepdim)


@public()
def max(x: Tensor, axis: Any = None, keepdim: bool = False, name: str | None = None) -> Tensor:
    """Return the largest element along `axis`. Each of several equal ones gets the whole gradient."""
    return C.max(x, sizes(axis), keepdim)


@public()
def min(x: Tensor, axis: Any = None, keepdim: bool = False, name: str | None = None) -> Tensor:
    """Return the smallest element along `axis`. Each of several equal ones gets the whole gradient."""
    return C.min(x, sizes(axis), keepdim)


@public()
@usual_aliases
@takes_out
def all(x: Tensor, axis: Any = None, keepdim: bool = False, name: str | None = None) -> Tensor:
    """Return whether every element along `axis` is nonzero."""
    return C.all(x, integers(axis), keepdim)


@public()
@usual_aliases
@takes_out
def any(x: Tensor, axis: Any = None, keepdim: bool = False, name: str | None = None) -> Tensor:
    """Return whether some element along `axis` is nonzero."""
    return C.any(x, integers(axis), keepdim)


@public()
@usual_aliases
@takes_out
def amax(x: Tensor, axis: Any = None, keepdim: bool = False, name: str | None = None) -> Tensor:
    """As `max`, but equal elements share the gradient."""
    return C.amax(x, integers(axis), keepdim)


@public()
@usual_aliases
@takes_out
def amin(x: Tensor, axis: Any = None, keepdim: bool = False, name: str | None = None) -> Tensor:
    """As `min`, but equal elements share the gradient."""
    return C.amin(x, integers(axis), keepdim)


@public()
@usual_aliases
def prod(
    x: Tensor,
    axis: Any = None,
    keepdim: bool = False,
    dtype: Any = None,
    out: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """Multiply the elements along `axis` together, in `dtype`."""
    return store(out, C.prod(converted(x, dtype), sizes(axis), keepdim))


@public()
@usual_aliases
@takes_out
def logsumexp(x: Tensor, axis: Any = None, keepdim: bool = False, name: str | None = None) -> Tensor:
    """Return `log(sum(exp(x)))` along `axis`, without overflow."""
    return C.logsumexp(floating(x), integers(axis), keepdim)


@public()
def nansum(
    x: Tensor, axis: Any = None, dtype: Any = None, keepdim: bool = False, name: str | None = None
) -> Tensor:
    """As `sum`, passing over NaN."""
    return sum(C.where(C.isnan(x), C.zeros_like(x), x), axis, dtype, keepdim)


@public()
def nanmean(x: Tensor, axis: Any = None, keepdim: bool = False, name: str | None = None) -> Tensor:
    """As `mean`, passing over NaN."""
    x = floating(x)
    count = sum(C.logical_not(C.isnan(x)), axis, keepdim=keepdim)
    return C.divide(nansum(x, axis, keepdim=keepdim), converted(count, dtype_of(x)))


@public()
def count_nonzero(x: Tensor, axis: Any = None, keepdim: bool = False, name: str | None = None) -> Tensor:
    """Count the elements along `axis` that are not zero."""
    return sum(converted(x, "bool"), axis, keepdim=keepdim)


@public()
def reduce_as(x: Tensor, target: Tensor, name: str | None = None) -> Tensor:
    """Undo a broadcast: sum `x` down to the shape of `target`."""
    shape, wanted = shape_of(x), shape_of(target)
    padded = [1] * (len(shape) - len(wanted)) + wanted
    axes = [axis for axis, size in enumerate(shape) if same(padded[axis], 1) or size != padded[axis]]
    if len(padded) != len(shape) or [axis for axis in axes if padded[axis] != 1]:
        raise ValueError(
            f"reduce_as: the shape of target, {wanted}, does not broadcast to that of x, {shape}."
        )
    # The added axis gives `sum` something to reduce when the shapes agree.
    total = C.sum(C.unsqueeze(x, -1), [*axes, len(shape)], None, True)
    return C.squeeze(total, [*range(len(shape) - len(wanted)), len(shape)])
