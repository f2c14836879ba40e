"""Reductions over a set of axes. An empty set means every axis."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..base import dtypes
from ..base.dtypes import BOOL, FLOAT64, FLOATS, INT32, INT64, NUMBERS, REALS
from ..eager import is_recording
from ..ir.sizes import larger
from .casts import converted, widened
from .declare import Array, DType, IntArray, Op, Tensor, TensorType, composite, op, ops
from .elementwise import conjugate
from .rules import known, normalize_axes, unknown
from .sampling import Make, Sample, Samples


def reduced_axes(op: Op, axis: IntArray, ndim: int) -> tuple[int, ...]:
    """Return the axes that a reduction removes, in order and counted from the front."""
    axes = normalize_axes(op, axis, ndim)
    if len(set(axes)) != len(axes):
        raise ValueError(f"{op.name}: the axes {list(axis)} name one axis twice.")
    return tuple(sorted(axes)) if axes and ndim else tuple(range(ndim))


def reduced_type(op: Op, x: TensorType, axis: IntArray, keepdim: bool) -> TensorType:
    if not known(*axis):
        rank = x.ndim if keepdim else max(x.ndim - len(axis), 0)
        return TensorType(tuple(unknown() for _ in range(rank)), x.dtype)
    axes = reduced_axes(op, axis, x.ndim)
    sizes = (
        1 if index in axes else size for index, size in enumerate(x.shape) if keepdim or index not in axes
    )
    return TensorType(tuple(sizes), x.dtype)


def restore_axes(reduced: Tensor, axes: tuple[int, ...], keepdim: bool) -> Tensor:
    """Make a reduction's result broadcast against its input."""
    return reduced if keepdim or not axes else ops.unsqueeze(reduced, axes)


def _spread(reduced: Tensor, shape: tuple[int, ...], axes: tuple[int, ...], keepdim: bool) -> Tensor:
    return ops.expand(restore_axes(reduced, axes, keepdim), shape) if shape else reduced


def axis_samples(make: Make, dtype: str = "float32") -> Samples:
    """The choices of axes that every reduction is tested on."""
    yield Sample("every_axis", make([2, 3], dtype=dtype), axis=[], keepdim=False)
    yield Sample("every_axis_kept", make([2, 3], dtype=dtype), axis=[], keepdim=True)
    yield Sample("last", make([3, 19], dtype=dtype), axis=[-1], keepdim=False)
    yield Sample("middle_kept", make([2, 3, 4], dtype=dtype), axis=[1], keepdim=True)
    yield Sample("apart", make([2, 3, 4], dtype=dtype), axis=[2, 0], keepdim=False)
    yield Sample("zero_dim", make([], dtype=dtype), axis=[0], keepdim=True)
    yield Sample("empty_result", make([0, 3], dtype=dtype), axis=[1], keepdim=False)
    yield Sample("bad_axis", make([2], dtype=dtype), axis=[1], keepdim=False).raises(
        ValueError, "out of range"
    )
    yield Sample("twice", make([2], dtype=dtype), axis=[0, -1], keepdim=False).raises(ValueError, "twice")


def _sum_dtype(x_dtype: DType, dtype: DType | None) -> DType:
    """Paddle widens bool and int32, but not the smaller integers."""
    return dtype if dtype is not None else INT64 if x_dtype in (BOOL, INT32) else x_dtype


def _accumulator(dtype: DType) -> DType:
    """NumPy adds one by one along all axes but the last, which in float32 loses digits over long runs."""
    return FLOAT64 if dtype in FLOATS else dtype


def _sum_type(op: Op, x: TensorType, axis: IntArray, dtype: DType | None, keepdim: bool) -> TensorType:
    return TensorType(reduced_type(op, x, axis, keepdim).shape, _sum_dtype(x.dtype, dtype))


@op(infer=_sum_type)
def sum_(x: Array, axis: IntArray = (), dtype: DType | None = None, keepdim: bool = False) -> Array:
    axes = reduced_axes(sum_, axis, x.ndim)
    return np.sum(x, axes, _accumulator(_sum_dtype(x.dtype, dtype)), keepdims=keepdim)


@sum_.gradient("x")
def sum_grad(out_grad: Tensor, x_type: TensorType, axis: IntArray, keepdim: bool) -> Tensor:
    return _spread(out_grad, x_type.shape, reduced_axes(sum_, axis, x_type.ndim), keepdim)


@sum_.samples
def sum_samples(make: Make) -> Samples:
    yield from axis_samples(make)
    yield Sample("of_nothing", make([0, 3]), [0])
    yield Sample("bool", make.bools([2, 5]), [1])
    yield Sample("int32", make.values([2**30] * 3, "int32"))
    yield Sample("int8", make.values([100, 100], "int8"))
    yield Sample("to_float64", make([4]), dtype="float64")
    yield Sample("to_int32", make.values([1.5, 2.5]), dtype="int32").without_gradient("the result is integer")
    yield Sample("complex", make.values([1 + 2j, 3j], "complex64"))


@op(infer=reduced_type, dtypes=NUMBERS | {BOOL})
def mean(x: Array, axis: IntArray = (), keepdim: bool = False) -> Array:
    axes = reduced_axes(mean, axis, x.ndim)
    add: Any = np.add  # its stubs want `keepdims` to be a literal
    total = add.reduce(x, axes, _accumulator(_sum_dtype(x.dtype, None)), keepdims=keepdim)
    count = math.prod(x.shape[index] for index in axes)
    return np.sign(total) * (np.abs(total) // count) if x.dtype in dtypes.INTEGERS else total / count


@mean.gradient("x")
def mean_grad(out_grad: Tensor, x_type: TensorType, axis: IntArray, keepdim: bool) -> Tensor:
    axes = reduced_axes(mean, axis, x_type.ndim)
    count = math.prod(x_type.shape[index] for index in axes)
    return _spread(ops.scale(out_grad, 1 / larger(count, 1)), x_type.shape, axes, keepdim)


@mean.samples
def mean_samples(make: Make) -> Samples:
    yield from axis_samples(make)
    yield Sample("of_nothing", make([0, 3]), [0]).without_gradient("the result is NaN")
    yield Sample("float64", make([2, 3], dtype="float64"), [0])
    yield Sample("integers", make.values([[1, 2], [-1, -2]], "int64"), [1])
    yield Sample("bool", make.values([[True, False], [False, False]], "bool"), [1])


@composite(dtypes=NUMBERS)
def mean_all(x: Tensor) -> Tensor:
    return mean(x)


@mean_all.samples
def mean_all_samples(make: Make) -> Samples:
    yield Sample("matrix", make([2, 3]))
    yield Sample("zero_dim", make([]))


def extreme_type(op: Op, x: TensorType, axis: IntArray, keepdim: bool) -> TensorType:
    sizes = [x.shape[index] for index in reduced_axes(op, axis, x.ndim)] if known(*axis) else []
    if any(known(size) and size == 0 for size in sizes):
        raise ValueError(f"{op.name}: there is nothing to choose from on an empty axis of {list(x.shape)}.")
    return reduced_type(op, x, axis, keepdim)


@op(infer=extreme_type, dtypes=REALS)
def max_(x: Array, axis: IntArray = (), keepdim: bool = False) -> Array:
    return np.max(x, reduced_axes(max_, axis, x.ndim), keepdims=keepdim)


@op(infer=extreme_type, dtypes=REALS)
def min_(x: Array, axis: IntArray = (), keepdim: bool = False) -> Array:
    return np.min(x, reduced_axes(min_, axis, x.ndim), keepdims=keepdim)


def shares(x: Tensor, chosen: Tensor, axes: tuple[int, ...]) -> Tensor:
    """Divide 1 evenly among the elements along `axes` that equal `chosen`."""
    matches = ops.cast(ops.equal(x, chosen), x.dtype)
    return matches / ops.maximum(sum_(matches, axes, keepdim=True), 1)


@max_.gradient("x")
@min_.gradient("x")
def extreme_grad(out_grad: Tensor, x: Tensor, out: Tensor, axis: IntArray, keepdim: bool) -> Tensor:
    axes = reduced_axes(max_, axis, x.ndim)
    return shares(x, restore_axes(out, axes, keepdim), axes) * restore_axes(out_grad, axes, keepdim)


@composite(infer=extreme_type, dtypes=REALS)
def amax(x: Tensor, axis: tuple[int, ...] = (), keepdim: bool = False) -> Tensor:
    return max_(x, axis, keepdim)


@composite(infer=extreme_type, dtypes=REALS)
def amin(x: Tensor, axis: tuple[int, ...] = (), keepdim: bool = False) -> Tensor:
    return min_(x, axis, keepdim)


@amax.samples
@amin.samples
@max_.samples
@min_.samples
def extreme_samples(make: Make) -> Samples:
    yield from axis_samples(make)
    yield Sample("integers", make.integers([2, 4], -9, 9, "int32"), [1])
    yield Sample("ties", make.values([1, 2, 2, 1]))
    yield Sample("nan", make.values([[1, np.nan, 2], [np.inf, -np.inf, 0]]), [1]).without_gradient("NaN")
    yield Sample("of_nothing", make([0, 3]), [0]).raises(ValueError, "empty axis")


def _reduce_all_type(op: Op, x: TensorType, axis: IntArray, keepdim: bool, reduce_all: bool) -> TensorType:
    return reduced_type(op, x, () if reduce_all else axis, keepdim)


@op(infer=_reduce_all_type, dtypes=NUMBERS)
def prod(x: Array, axis: IntArray = (), keepdim: bool = False, reduce_all: bool = False) -> Array:
    return np.prod(x, reduced_axes(prod, () if reduce_all else axis, x.ndim), x.dtype, keepdims=keepdim)


def products_of_others(x: Tensor) -> Tensor:
    """Return for each element the product of the rest of its row, with every derivative right at zeros."""
    return ops.cumprod(x, -1, True) * ops.cumprod(x, -1, True, True)


@prod.gradient("x")
def prod_grad(out_grad: Tensor, x: Tensor, axis: IntArray, keepdim: bool, reduce_all: bool) -> Tensor:
    """The product of the other elements. Dividing the result by x would give NaN at a zero."""
    axes = reduced_axes(prod, () if reduce_all else axis, x.ndim)
    if is_recording() and axes:  # the masks below would hide the zeros from a second derivative
        order = [*(other for other in range(x.ndim) if other not in axes), *axes]
        moved = ops.transpose(x, order)
        others = ops.reshape(products_of_others(ops.flatten(moved, x.ndim - len(axes), -1)), moved.shape)
        others = ops.transpose(others, np.argsort(order).tolist())
        return restore_axes(out_grad, axes, keepdim) * conjugate(others)
    is_zero = ops.equal(x, 0)
    zeros = ops.cast(is_zero, x.dtype)
    nonzero = x + zeros
    no_other_zero = ops.cast(ops.equal(ops.sum(zeros, axes, keepdim=True), zeros), x.dtype)
    others = no_other_zero * ops.prod(nonzero, axes, True) / nonzero
    return restore_axes(out_grad, axes, keepdim) * conjugate(others)


@prod.samples
def prod_samples(make: Make) -> Samples:
    yield from axis_samples(make)
    yield Sample("reduce_all", make([2, 3]), [0], reduce_all=True)
    yield Sample("of_nothing", make([0, 3]), [0])
    yield Sample("integers", make.integers([2, 3], -4, 5, "int32"), [1])
    yield Sample("zeros", make.values([[2, 0, 3], [0, 5, 0]]), [1]).expecting(
        make.values([0, 0]), "Paddle's gradient is NaN at a zero"
    )


def _truth_type(op: Op, x: TensorType, axis: tuple[int, ...], keepdim: bool) -> TensorType:
    return TensorType(reduced_type(op, x, axis, keepdim).shape, BOOL)


@op(infer=_truth_type)
def all_(x: Array, axis: tuple[int, ...] = (), keepdim: bool = False) -> Array:
    return np.asarray(np.all(x, reduced_axes(all_, axis, x.ndim), keepdims=keepdim))


@op(infer=_truth_type)
def any_(x: Array, axis: tuple[int, ...] = (), keepdim: bool = False) -> Array:
    return np.asarray(np.any(x, reduced_axes(any_, axis, x.ndim), keepdims=keepdim))


@all_.samples
@any_.samples
def truth_samples(make: Make) -> Samples:
    yield from axis_samples(make, "int32")
    yield Sample("bool", make.bools([8, 2]), [1])
    yield Sample("floats", make.values([[np.nan, 0.5], [0, 1], [0, -0.0]]), [1])
    yield Sample("of_nothing", make.bools([0, 2]), [0])


@composite(infer=_reduce_all_type, dtypes=FLOATS)
def logsumexp(
    x: Tensor, axis: tuple[int, ...] = (), keepdim: bool = False, reduce_all: bool = False
) -> Tensor:
    axes = reduced_axes(logsumexp, () if reduce_all else axis, x.ndim)
    if known(x.size) and x.size == 0:
        return ops.log(sum_(x, axes, keepdim=keepdim))
    wide = widened(x)
    largest = max_(wide, axes, True)
    shift = ops.where(ops.isfinite(largest), largest, ops.zeros_like(largest))
    out = shift + ops.log(sum_(ops.exp(wide - shift), axes, keepdim=True))
    return converted(out if keepdim or not axes else ops.squeeze(out, axes), x.dtype)


@logsumexp.samples
def logsumexp_samples(make: Make) -> Samples:
    yield from axis_samples(make)
    yield Sample("reduce_all", make.values([[0, 0], [0, 0]]), [0], reduce_all=True).expecting(
        make.values(np.log(4)), "Paddle ignores reduce_all when it is given axes"
    )
    yield Sample("large", make([4], 990, 1000, "float64"))
    yield Sample("of_nothing", make([0, 2]), [0]).without_gradient("the result is infinite")
    yield (
        Sample("infinite", make.values([[-np.inf, -np.inf], [np.inf, 1]]), [1])
        .expecting(make.values([-np.inf, np.inf]), "Paddle gives NaN")
        .without_gradient("the result is infinite")
    )


def root(x: Tensor) -> Tensor:
    """The square root, with a gradient of 0 at 0."""
    is_zero = ops.cast(ops.equal(x, 0), x.dtype)
    return ops.sqrt(x + is_zero) * (1 - is_zero)
