"""Variances and medians over a set of axes. An empty set means every axis."""

from __future__ import annotations

import math

import numpy as np

from ..base.dtypes import FLOAT64, FLOATS, INT64, REALS
from ..ir.sizes import known, larger
from .casts import converted, widened
from .declare import Array, IntArray, Op, Tensor, TensorType, composite, op, ops
from .reductions import axis_samples, reduced_axes, reduced_type, restore_axes, root, shares
from .rules import require_choice
from .sampling import Make, Sample, Samples
from .sorting import stable_order


@composite(infer=reduced_type, dtypes=FLOATS)
def variance(x: Tensor, axis: tuple[int, ...] = (), keepdim: bool = False) -> Tensor:
    wide = widened(x)
    deviation = wide - ops.mean(wide, axis, True)
    return converted(ops.mean(deviation * deviation, axis, keepdim), x.dtype)


@variance.samples
def variance_samples(make: Make) -> Samples:
    for sample in axis_samples(make):
        yield sample.without_gradient("Paddle has none; var tests ours")


@composite(infer=reduced_type, dtypes=FLOATS)
def var(
    x: Tensor, axis: tuple[int, ...] = (), keepdim: bool = False, unbiased: bool = True, correction: float = 1
) -> Tensor:
    """As in Paddle, the divisor comes from `correction` alone, which callers derive from `unbiased`."""
    count = math.prod(x.shape[index] for index in reduced_axes(var, axis, x.ndim))
    if known(count):
        factor = count / (count - correction) if count > correction else math.inf
    else:
        factor = larger(count, 1) / larger(count - correction, 0)
    return converted(ops.scale(variance(widened(x), axis, keepdim), factor), x.dtype)


@composite(infer=reduced_type, dtypes=FLOATS)
def std(
    x: Tensor, axis: tuple[int, ...] = (), keepdim: bool = False, unbiased: bool = True, correction: float = 1
) -> Tensor:
    return converted(root(var(widened(x), axis, keepdim, unbiased, correction)), x.dtype)


@var.samples
@std.samples
def spread_samples(make: Make) -> Samples:
    yield Sample("every_axis", make([2, 3]))
    yield Sample("apart_kept", make([2, 3, 4]), [0, -1], True)
    yield Sample("biased", make([2, 3]), [1], False, False, 0)
    yield Sample("correction", make([2, 5]), [1], False, True, 1.5)
    yield Sample("too_few", make([2, 1]), [1]).without_gradient("no degree of freedom is left")


def _median_type(
    op: Op, x: TensorType, axis: IntArray, keepdim: bool, mode: str
) -> tuple[TensorType, TensorType]:
    require_choice(op, "mode", mode, "avg", "min")
    out = reduced_type(op, x, axis, keepdim)
    return out, TensorType((*out.shape, 2) if mode == "avg" else out.shape, INT64)


def _median(
    op: Op, x: Array, axis: IntArray, keepdim: bool, mode: str, *, skip_nan: bool
) -> tuple[Array, Array]:
    """Return the median, and the positions of the two middle elements (with mode "min", of the lower)."""
    axes = reduced_axes(op, axis, x.ndim)
    shape = reduced_type(op, TensorType(x.shape, x.dtype), axis, keepdim).shape
    length = math.prod(x.shape[index] for index in axes)
    rows = np.moveaxis(x, axes, range(-len(axes), 0)).reshape(*shape, length)
    if length:
        numbers = np.sum(~np.isnan(rows), -1, keepdims=True)
        ranks = np.concatenate([np.maximum(numbers - 1, 0) // 2, numbers // 2], -1)
        ranks = ranks if skip_nan else np.where(numbers < length, numbers, ranks)
        indices = np.take_along_axis(stable_order(rows, -1, False), ranks, -1)
        middle = np.take_along_axis(rows, indices, -1)
        indices = np.where(numbers == 0, -1, indices) if skip_nan else indices
    else:
        middle, indices = np.full((*shape, 2), np.nan), np.zeros((*shape, 2), INT64)
    return (middle[..., 0], indices[..., 0]) if mode == "min" else (np.mean(middle, -1, FLOAT64), indices)


@op(infer=_median_type, outputs=["out", "medians"], dtypes=REALS)
def median(x: Array, axis: IntArray = (), keepdim: bool = True, mode: str = "avg") -> tuple[Array, Array]:
    return _median(median, x, axis, keepdim, mode, skip_nan=False)


@op(infer=_median_type, outputs=["out", "medians"], dtypes=REALS)
def nanmedian(x: Array, axis: IntArray = (), keepdim: bool = True, mode: str = "avg") -> tuple[Array, Array]:
    return _median(nanmedian, x, axis, keepdim, mode, skip_nan=True)


@median.gradient("x")
@nanmedian.gradient("x")
def median_grad(out_grad: Tensor, x: Tensor, out: Tensor, axis: IntArray, keepdim: bool) -> Tensor:
    """The nearest value on each side of the median gets half, shared among the elements that have it."""
    if not x.size:
        return ops.zeros_like(x)
    axes = reduced_axes(median, axis, x.ndim)
    out, far = restore_axes(out, axes, keepdim), ops.full_like(x, math.inf)
    below = ops.max(ops.where(x <= out, x, -far), axes, True)
    above = ops.min(ops.where(x >= out, x, far), axes, True)
    return restore_axes(out_grad, axes, keepdim) * (shares(x, below, axes) + shares(x, above, axes)) / 2


def _median_samples(make: Make) -> Samples:
    yield Sample("even", make([2, 4]), [1], False)
    yield Sample("odd", make([5, 2]), [0])
    yield Sample("lower", make([2, 4]), [-1], False, "min")
    yield Sample("every_axis", make([2, 3]))
    yield Sample("apart", make([2, 3, 2]), [0, 2], False)
    yield Sample("integers", make.values([4, 1, 3, 2], "int64"), [], False)
    yield Sample("zero_dim", make([]), [], False)
    yield Sample("of_nothing", make([0, 2]), [0], False).without_gradient("the result is NaN")
    yield Sample("bad_mode", make([2]), mode="max").raises(ValueError, "mode is 'max'")


@median.samples
def median_samples(make: Make) -> Samples:
    yield from _median_samples(make)
    yield Sample("nan", make.values([1, np.nan, 2, np.nan]), [], False, "min").without_gradient("NaN")


@nanmedian.samples
def nanmedian_samples(make: Make) -> Samples:
    yield from _median_samples(make)
    yield Sample("some_nan", make.values([[1, np.nan, 2, 3], [np.nan, 4, np.nan, 1]]), [1], False)
    yield Sample("all_nan", make.values([[np.nan, np.nan], [2, 1]]), [1], False).without_gradient("NaN")
