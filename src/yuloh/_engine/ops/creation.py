"""Tensors made from a shape and numbers."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..base.dtypes import FLOAT32, INT64
from .declare import Array, DType, IntArray, Op, Scalar, Tensor, TensorType, composite, op, ops
from .rules import checked_shape, normalize_axis, require_one_element
from .sampling import Make, Sample, Samples


def _as_element(value: Any, dtype: DType) -> Array:
    """Convert as C does: a fraction is cut off, and an integer that does not fit wraps around."""
    return np.asarray(value).astype(dtype)


def _full_type(op: Op, shape: IntArray, dtype: DType) -> TensorType:
    return TensorType(checked_shape(op, shape), dtype)


@op(infer=_full_type)
def full(shape: IntArray, value: Scalar, dtype: DType = FLOAT32) -> Array:
    return np.full(shape, _as_element(value, dtype))


@full.samples
def full_samples(make: Make) -> Samples:
    yield Sample("matrix", [2, 3], 1.5)
    yield Sample("zero_dim", [], -np.inf, "float64")
    yield Sample("empty", [0, 3], 1, "int32")
    yield Sample("fraction_is_cut", [2], -2.7, "int32")
    yield Sample("large_integer", [1], 2**60 + 1, "int64")
    yield Sample("wraps", [2], -1, "uint8")
    yield Sample("bool", [2], 2.0, "bool")
    yield Sample("float16", [2], 0.1, "float16")
    yield Sample("complex", [2], 1 + 2j, "complex64")
    yield Sample("negative_size", [2, -1], 0.0).raises(ValueError, "negative size")


def _full_like_type(x: TensorType, dtype: DType | None) -> TensorType:
    return TensorType(x.shape, x.dtype if dtype is None else dtype)


@op(infer=_full_like_type)
def full_like(x: Array, value: Scalar, dtype: DType | None = None) -> Array:
    return np.full(x.shape, _as_element(value, x.dtype if dtype is None else dtype))


full_like.no_gradient()


@full_like.samples
def full_like_samples(make: Make) -> Samples:
    yield Sample("matrix", make([2, 3]), 1.5)
    yield Sample("other_dtype", make([2]), 3, "int64")
    yield Sample("bool", make.bools([2]), 1)
    yield Sample("zero_dim", make.integers([], 0, 5), 7)
    yield Sample("empty", make([0, 2]), 1.0)


def _full_int_array_type(value: tuple[int, ...], dtype: DType) -> TensorType:
    return TensorType((len(value),), dtype)


@op(infer=_full_int_array_type)
def full_int_array(value: tuple[int, ...], dtype: DType = FLOAT32) -> Array:
    return np.array(value, INT64)


@full_int_array.samples
def full_int_array_samples(make: Make) -> Samples:
    yield Sample("int64", [3, -1, 2**40], "int64")
    yield Sample("int32", [0], "int32")
    yield Sample("empty", [], "int64")


def _full_with_tensor_type(op: Op, value: TensorType, shape: IntArray, dtype: DType) -> TensorType:
    require_one_element(op, value=value)
    return _full_type(op, shape, dtype)


@op(infer=_full_with_tensor_type)
def full_with_tensor(value: Array, shape: IntArray, dtype: DType = FLOAT32) -> Array:
    return np.full(shape, value.reshape(()))


@full_with_tensor.gradient("value")
def full_with_tensor_grad(out_grad: Tensor, value_type: TensorType) -> Tensor:
    return ops.reshape(ops.sum(out_grad), value_type.shape)


@full_with_tensor.samples
def full_with_tensor_samples(make: Make) -> Samples:
    yield Sample("matrix", make.values([1.5], "float64"), [2, 3], "float64").expecting(
        np.full([2, 3], 1.5), "Paddle fails when the value needs a gradient"
    )
    yield Sample("other_dtype", make.values(2.7), [2], "int64").without_gradient("the result is integer")
    yield Sample("empty", make.integers([1], 0, 5), [0, 2], "int64")
    yield Sample("many_values", make([2]), [2]).raises(ValueError, "value must hold one number")


def _assign_value_type(op: Op, shape: tuple[int, ...], dtype: DType, values: tuple[Any, ...]) -> TensorType:
    if math.prod(checked_shape(op, shape)) != len(values):
        raise ValueError(f"assign_value: {len(values)} values do not fill the shape {list(shape)}.")
    return TensorType(shape, dtype)


@op(infer=_assign_value_type)
def assign_value(shape: tuple[int, ...], dtype: DType, values: tuple[Any, ...]) -> Array:
    return np.array(values).reshape(shape)


@assign_value.samples
def assign_value_samples(make: Make) -> Samples:
    yield Sample("matrix", [2, 2], "float32", [0.1, 2.0, -3.0, 4.0])
    yield Sample("int64", [2], "int64", [2**40, -1])
    yield Sample("large", [1], "int64", [2**60 + 1]).expecting(
        make.values([2**60 + 1], "int64"), "Paddle rounds it to a float64"
    )
    yield Sample("zero_dim", [], "bool", [True])
    yield Sample("too_few", [3], "float32", [1.0]).raises(ValueError, "1 values do not fill")


@composite()
def zeros(shape: IntArray, dtype: DType = FLOAT32) -> Tensor:
    return full(shape, 0, dtype)


@composite()
def ones(shape: IntArray, dtype: DType = FLOAT32) -> Tensor:
    return full(shape, 1, dtype)


@zeros.samples
@ones.samples
def filled_samples(make: Make) -> Samples:
    yield Sample("matrix", [2, 3])
    yield Sample("zero_dim", [], "bool")
    yield Sample("empty", [0, 2], "int32")


@composite()
def zeros_like(x: Tensor, dtype: DType | None = None) -> Tensor:
    return full_like(x, 0, dtype)


@composite()
def ones_like(x: Tensor, dtype: DType | None = None) -> Tensor:
    return full_like(x, 1, dtype)


@zeros_like.samples
@ones_like.samples
def filled_like_samples(make: Make) -> Samples:
    yield Sample("matrix", make([2, 3])).without_gradient("the result is a constant")
    yield Sample("other_dtype", make.bools([]), "float64")


@composite()
def empty(shape: IntArray, dtype: DType = FLOAT32) -> Tensor:
    """Zeros, so that a program that reads before it writes still repeats."""
    return full(shape, 0, dtype)


@empty.samples
def empty_samples(make: Make) -> Samples:
    yield Sample("matrix", [2, 3], "int32").without_values("Paddle leaves the memory as it was")


@composite()
def empty_like(x: Tensor, dtype: DType | None = None) -> Tensor:
    return full_like(x, 0, dtype)


@empty_like.samples
def empty_like_samples(make: Make) -> Samples:
    yield Sample("matrix", make.bools([2, 3])).without_values("Paddle leaves the memory as it was")


def batch_shape(op: Op, input: Tensor, shape: tuple[int, ...], input_axis: int, output_axis: int) -> IntArray:
    """Return `shape` with one of its sizes taken from `input`."""
    if not input.ndim or not shape:
        raise ValueError(f"{op.name}: input and shape both need an axis to hold the batch size.")
    sizes = list(shape)
    sizes[normalize_axis(op, output_axis, len(shape))] = input.shape[
        normalize_axis(op, input_axis, input.ndim)
    ]
    return tuple(sizes)


@composite()
def full_batch_size_like(
    input: Tensor,
    shape: tuple[int, ...],
    dtype: DType,
    value: Scalar,
    input_dim_idx: int,
    output_dim_idx: int,
) -> Tensor:
    return full(batch_shape(full_batch_size_like, input, shape, input_dim_idx, output_dim_idx), value, dtype)


@full_batch_size_like.samples
def full_batch_size_like_samples(make: Make) -> Samples:
    yield Sample("leading", make.bools([3, 2]), [-1, 4], "float32", 1.5, 0, 0)
    yield Sample("other_axes", make([3, 2]), [1, 4, -1], "int64", 7, 1, 2)
    yield Sample("zero_dim", make([]), [-1], "float32", 0, 0, 0).raises(ValueError, "need an axis")
