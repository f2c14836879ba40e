"""Ops that look at a tensor's memory in another way."""

from __future__ import annotations

import numpy as np
from numpy.lib import stride_tricks

from ..ir.sizes import same
from .declare import Array, DType, Op, Tensor, TensorType, composite, op, ops
from .rules import differ, known, normalize_axis, same_as
from .sampling import Make, Sample, Samples


@op(infer=same_as("x"), view_of="x")
def share_data(x: Array) -> Array:
    """As in Paddle, no gradient flows back through this."""
    return x.view()


share_data.no_gradient()


@share_data.samples
def share_data_samples(make: Make) -> Samples:
    yield Sample("matrix", make([2, 3]))
    yield Sample("zero_dim", make([]))


@composite()
def view_shape(input: Tensor, dims: tuple[int, ...] = ()) -> Tensor:
    """Unlike in `reshape`, a 0 is a size."""
    if any(same(size, 0) for size in dims) and differ(input.size, 0):
        raise ValueError(
            f"view_shape: input of shape {list(input.shape)} cannot take the shape {list(dims)}."
        )
    return ops.reshape(input, dims)


@view_shape.samples
def view_shape_samples(make: Make) -> Samples:
    yield Sample("inferred", make([6]), [-1, 2])
    yield Sample("zero", make([2, 3]), [0, 3]).raises(ValueError, "cannot take the shape")


def _view_dtype_type(input: TensorType, dtype: DType) -> TensorType:
    if dtype.itemsize == input.dtype.itemsize:
        return TensorType(input.shape, dtype)
    if not input.ndim or differ(input.shape[-1] * input.dtype.itemsize % dtype.itemsize, 0):
        raise ValueError(f"view_dtype: {input} has no last axis that holds a whole number of {dtype.name}.")
    return TensorType((*input.shape[:-1], input.shape[-1] * input.dtype.itemsize // dtype.itemsize), dtype)


@op(infer=_view_dtype_type, view_of="input")
def view_dtype(input: Array, dtype: DType) -> Array:
    is_viewable = dtype.itemsize == input.itemsize or input.strides[-1] == input.itemsize
    return (input if is_viewable else input.copy()).view(dtype)


view_dtype.no_gradient()


@view_dtype.samples
def view_dtype_samples(make: Make) -> Samples:
    yield Sample("same_width", make([]), "int32")
    yield Sample("wider", make([2, 4]), "int64")
    yield Sample("narrower", make([2]), "uint8")
    yield Sample("uneven", make([3]), "int64").raises(ValueError, "whole number of int64")


def _sum_into_sources(out_grad: Tensor, sources: Tensor, type: TensorType) -> Tensor:
    """The gradient of a view that may repeat elements. `sources` gives each one's flat index in the input."""
    zeros = ops.full([type.size], 0, out_grad.dtype)
    return ops.reshape(
        ops.index_add(zeros, ops.flatten(sources, 0, -1), ops.flatten(out_grad, 0, -1)), type.shape
    )


def _as_strided_type(
    input: TensorType, dims: tuple[int, ...], stride: tuple[int, ...], offset: int
) -> TensorType:
    first, misaligned = divmod(offset, input.dtype.itemsize)
    if len(dims) != len(stride) or min(offset, *dims, *stride, 0) < 0 or misaligned:
        raise ValueError(
            f"as_strided: dims {list(dims)} need one stride each, the offset must be the bytes of whole "
            f"elements, and none may be negative, but stride is {list(stride)} and offset is {offset}."
        )
    last = first + sum((size - 1) * step for size, step in zip(dims, stride, strict=True))
    if all(dims) and known(input.size) and last >= input.size:
        raise ValueError(f"as_strided: the view reaches element {last}, but input has {input.size}.")
    return TensorType(dims, input.dtype)


@op(infer=_as_strided_type, view_of="input")
def as_strided(
    input: Array, dims: tuple[int, ...] = (), stride: tuple[int, ...] = (), offset: int = 0
) -> Array:
    """`stride` counts elements and `offset` bytes, both over the input in row-major order."""
    flat = input.reshape(-1)[offset // input.itemsize :]
    return stride_tricks.as_strided(flat, dims, [step * flat.strides[0] for step in stride])


@as_strided.gradient("input")
def as_strided_grad(
    out_grad: Tensor, input_type: TensorType, dims: tuple[int, ...], stride: tuple[int, ...], offset: int
) -> Tensor:
    flat = np.arange(offset // input_type.dtype.itemsize, input_type.size)
    return _sum_into_sources(out_grad, ops.as_strided(flat, dims, stride), input_type)


@as_strided.samples
def as_strided_samples(make: Make) -> Samples:
    yield Sample("transposed", make([2, 3]), [3, 2], [1, 3])
    yield Sample("offset", make([7]), [2, 2], [1, 2], 8)
    yield Sample("overlapping", make.values([1, 2, 3]), [2, 2], [1, 1]).expecting(
        make.values([[1, 2], [2, 3]]), "Paddle's gradient counts a repeated element once"
    )
    yield Sample("outside", make([6]), [4, 4], [1, 2]).raises(ValueError, "reaches element 9")


def _tensor_unfold_type(op: Op, input: TensorType, axis: int, size: int, step: int) -> TensorType:
    axis = normalize_axis(op, axis, input.ndim)
    if not input.ndim or step < 1 or size < 0 or (known(input.shape[axis]) and size > input.shape[axis]):
        raise ValueError(
            f"tensor_unfold: axis {axis} of shape {list(input.shape)} has no windows of size {size} "
            f"at step {step}."
        )
    count = (input.shape[axis] - size) // step + 1
    return TensorType((*input.shape[:axis], count, *input.shape[axis + 1 :], size), input.dtype)


@op(infer=_tensor_unfold_type, view_of="input")
def tensor_unfold(input: Array, axis: int, size: int, step: int) -> Array:
    windows = stride_tricks.sliding_window_view(input, size, axis, writeable=True)
    return windows[(slice(None),) * (axis % input.ndim) + (slice(None, None, step),)]


@tensor_unfold.gradient("input")
def tensor_unfold_grad(out_grad: Tensor, input_type: TensorType, axis: int, size: int, step: int) -> Tensor:
    flat = np.arange(input_type.size, dtype=np.int64).reshape(input_type.shape)
    return _sum_into_sources(out_grad, ops.tensor_unfold(flat, axis, size, step), input_type)


@tensor_unfold.samples
def tensor_unfold_samples(make: Make) -> Samples:
    yield Sample("apart", make([5, 2]), 0, 2, 2)
    yield Sample("last_axis", make([2, 7]), -1, 2, 3)
    yield Sample("overlapping", make.values([1, 2, 3]), 0, 2, 1).expecting(
        make.values([[1, 2], [2, 3]]), "Paddle's gradient counts a repeated element once"
    )
    yield Sample("too_long", make([3]), 0, 4, 1).raises(ValueError, "no windows of size 4")
