"""Running totals, products and extremes along an axis."""

from __future__ import annotations

import numpy as np

from ..base.dtypes import FLOATS, INT64, NUMBERS, REALS
from ..eager import is_recording
from .casts import widened
from .declare import Array, DType, Op, Scalar, Tensor, TensorType, op, ops
from .elementwise import conjugate
from .rules import known, normalize_axis
from .sampling import Make, Sample, Samples
from .sorting import checked_index_dtype, scattered

_TRACE = 1e-18  # too little to change a gradient, yet far from float32's underflow


def _scan_type(op: Op, x: TensorType, axis: Scalar, flatten: bool) -> TensorType:
    out = TensorType((x.size,), x.dtype) if flatten else x
    if known(axis):
        normalize_axis(op, axis, out.ndim)
    return out


def _scan(function: np.ufunc, x: Array, axis: int, exclusive: bool, reverse: bool) -> Array:
    """An exclusive scan leaves each element out of its own result."""
    direction = -1 if reverse else 1
    rows = np.moveaxis(np.atleast_1d(x), axis, 0)[::direction]
    running = function.accumulate(rows, 0, x.dtype)
    if exclusive:
        running = np.concatenate([np.full_like(running[:1], function.identity), running[:-1]])
    return np.moveaxis(running[::direction], 0, axis).reshape(x.shape)


@op(infer=_scan_type, dtypes=NUMBERS)
def cumsum(
    x: Array, axis: Scalar = -1, flatten: bool = False, exclusive: bool = False, reverse: bool = False
) -> Array:
    return _scan(np.add, x.ravel() if flatten else x, int(axis), exclusive, reverse)


@cumsum.gradient("x")
def cumsum_grad(
    out_grad: Tensor, x_type: TensorType, axis: Scalar, flatten: bool, exclusive: bool, reverse: bool
) -> Tensor:
    grad = cumsum(out_grad, axis, False, exclusive, not reverse)
    return ops.reshape(grad, x_type.shape) if flatten else grad


def _scan_samples(make: Make) -> Samples:
    yield Sample("last", make([2, 4]), -1)
    yield Sample("reverse", make([3, 2, 2]), 0, reverse=True)
    yield Sample("zero_dim", make([]), 0)
    yield Sample("empty", make([2, 0]), 1)
    yield Sample("bad_axis", make([2]), 1).raises(ValueError, "out of range")


@cumsum.samples
def cumsum_samples(make: Make) -> Samples:
    yield from _scan_samples(make)
    yield Sample("flatten", make([2, 3]), flatten=True)
    yield Sample("exclusive", make([2, 3]), 1, exclusive=True)
    yield Sample("exclusive_reverse", make([3, 2]), 0, exclusive=True, reverse=True)
    yield Sample("int32", make.integers([4], -5, 5, "int32"))


def _cumprod_type(op: Op, x: TensorType, dim: int) -> TensorType:
    return _scan_type(op, x, dim, False)


@op(infer=_cumprod_type, dtypes=NUMBERS)
def cumprod(x: Array, dim: int, exclusive: bool = False, reverse: bool = False) -> Array:
    return _scan(np.multiply, x, dim, exclusive, reverse)


@cumprod.gradient("x")
def cumprod_grad(
    out_grad: Tensor, x: Tensor, out: Tensor, dim: int, exclusive: bool, reverse: bool
) -> Tensor:
    """Dividing by x fails at a zero. Only the first zero has a gradient: that of a 1 in its place."""
    if is_recording() and x.ndim:
        return _cumprod_grad_by_products(out_grad, conjugate(x), dim % x.ndim, exclusive, reverse)

    def later_sum(products: Tensor) -> Tensor:
        return cumsum(out_grad * conjugate(products), dim, False, exclusive, not reverse)

    zeros = ops.cast(ops.equal(x, 0), x.dtype)
    first_zero = zeros * ops.cast(ops.equal(cumsum(zeros, dim, False, False, reverse), 1), x.dtype)
    at_first_zero = first_zero * later_sum(cumprod(x + first_zero, dim, exclusive, reverse))
    return later_sum(out) / conjugate(x + zeros) + at_first_zero


def _cumprod_grad_by_products(grad: Tensor, x: Tensor, axis: int, exclusive: bool, reverse: bool) -> Tensor:
    """The same with no division and no mask, so that its own derivatives are right at zeros too.

    Each element's later sum is its own gradient, plus the next factor times the next sum. Every round
    doubles the reach of those sums.
    """
    size = x.shape[axis]

    def ahead(values: Tensor, steps: int) -> Tensor:
        part = ops.slice(values, [axis], *(([0], [size - steps]) if reverse else ([steps], [size])))
        filling = ops.full_like(ops.slice(values, [axis], [0], [steps]), 0)
        return ops.concat([filling, part] if reverse else [part, filling], axis)

    if size == 0:
        return grad
    sums, factors, reach = ahead(grad, 1) if exclusive else grad, ahead(x, 1), 1
    while reach < size:
        sums, factors, reach = sums + factors * ahead(sums, reach), factors * ahead(factors, reach), 2 * reach
    return cumprod(x, axis, True, reverse) * sums


@cumprod.samples
def cumprod_samples(make: Make) -> Samples:
    yield from _scan_samples(make)
    zeros = make.values([[2, 0, 3, 0, 5], [1.5, 2, -1, 0, 3]])
    yield Sample("zeros", zeros, 1)
    yield Sample("zeros_exclusive_reverse", zeros, 1, True, True)
    yield Sample("int32", make.integers([4], 1, 5, "int32"), 0)


@op(infer=_scan_type, dtypes=FLOATS)
def logcumsumexp(
    x: Array, axis: int = -1, flatten: bool = False, exclusive: bool = False, reverse: bool = False
) -> Array:
    return _scan(np.logaddexp, x.ravel() if flatten else x, axis, exclusive, reverse)


@logcumsumexp.gradient("x")
def logcumsumexp_grad(
    out_grad: Tensor, x: Tensor, out: Tensor, axis: int, flatten: bool, exclusive: bool, reverse: bool
) -> Tensor:
    """Sum out_grad * exp(x - out) over later positions as logarithms, one sign at a time."""
    flat = ops.reshape(x, [-1]) if flatten else x

    def positive_part(grad: Tensor) -> Tensor:
        terms = ops.log(grad) - widened(out)
        return ops.exp(widened(flat) + logcumsumexp(terms, axis, False, exclusive, not reverse))

    rises = ops.relu(out_grad := widened(out_grad))
    # The logarithm of 0 has no derivative, so for a second one both parts get a trace more.
    trace = _TRACE if is_recording() else 0.0
    grad = positive_part(rises + trace) - positive_part(rises - out_grad + trace)
    return ops.reshape(grad, x.shape) if flatten else grad


@logcumsumexp.samples
def logcumsumexp_samples(make: Make) -> Samples:
    yield from _scan_samples(make)
    yield Sample("flatten", make([2, 3]), flatten=True)
    yield Sample("large", make([4], 990, 1000, "float64"))
    yield (
        Sample("exclusive", make.values([0, 0, 5]), exclusive=True)
        .expecting(make.values([-np.inf, 0, np.log(2)]), "Paddle starts from the lowest finite number")
        .without_gradient("the first result is infinite")
    )


def _running_extreme_type(op: Op, x: TensorType, axis: int, dtype: DType) -> tuple[TensorType, TensorType]:
    return _scan_type(op, x, axis, False), TensorType(x.shape, checked_index_dtype(op, dtype))


def _running_extreme(function: np.ufunc, x: Array, axis: int) -> tuple[Array, Array]:
    """The latest of equal elements wins, and NaN beats every number."""
    rows = np.moveaxis(np.atleast_1d(x), axis, -1)
    values = function.accumulate(rows, -1)
    takes_over = (rows == values) | np.isnan(rows)
    indices = np.maximum.accumulate(takes_over * np.arange(rows.shape[-1]), -1)
    return np.moveaxis(values, -1, axis).reshape(x.shape), np.moveaxis(indices, -1, axis).reshape(x.shape)


@op(infer=_running_extreme_type, outputs=["out", "indices"], dtypes=REALS)
def cummax(x: Array, axis: int = -1, dtype: DType = INT64) -> tuple[Array, Array]:
    return _running_extreme(np.maximum, x, axis)


@op(infer=_running_extreme_type, outputs=["out", "indices"], dtypes=REALS)
def cummin(x: Array, axis: int = -1, dtype: DType = INT64) -> tuple[Array, Array]:
    return _running_extreme(np.minimum, x, axis)


cummax.gradient("x")(scattered)
cummin.gradient("x")(scattered)


@cummax.samples
@cummin.samples
def running_extreme_samples(make: Make) -> Samples:
    yield Sample("last", make([2, 6]))
    yield Sample("first", make([5, 2]), 0, "int32")
    yield Sample("ties", make.integers([2, 8], 0, 3))
    yield Sample("nan", make.values([1, 1, np.nan, 2, np.nan])).without_gradient("NaN")
    yield Sample("zero_dim", make([])).without_gradient("Paddle crashes")
    yield Sample("float_indices", make([2]), 0, "float32").raises(TypeError, "int32 or int64")
