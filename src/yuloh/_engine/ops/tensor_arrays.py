"""Tensor arrays: the lists of tensors that exported loops fill. Every op gives a new list."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..base import limits
from ..base.dtypes import INT32, INT64
from ..ir import ArrayType, Undecided
from .declare import Array, DType, IntArray, Op, Scalar, TensorArray, TensorType, op
from .joining import concat_type, stack_type
from .sampling import Make, Sample, Samples


def _array_type() -> ArrayType:
    return ArrayType()


def _elements(op: Op, array: ArrayType | TensorType) -> Sequence[TensorType]:
    if not isinstance(array, ArrayType):
        raise TypeError(f"{op.name} takes a tensor array, but got the tensor {array}.")
    if array.elements is None:
        raise Undecided("what a tensor array holds is known only at run time")
    return array.elements


def _check_position(op: Op, position: int, length: int, *, from_end: bool = False) -> int:
    low = -length if from_end else 0
    if not low <= position < length:
        raise ValueError(f"{op.name}: index {position} is out of range for an array of {length} tensors.")
    return int(position)


@op(infer=_array_type)
def create_array(dtype: DType | None = None) -> TensorArray:
    """The tensors that are written later bring their own dtype."""
    return []


@create_array.samples
def create_array_samples(make: Make) -> Samples:
    yield Sample("empty", "int64")


@op(infer=_array_type)
def create_array_like(input: TensorArray, value: float = 0.0) -> TensorArray:
    return [np.full_like(item, value) for item in input]


@create_array_like.samples
def create_array_like_samples(make: Make) -> Samples:
    yield Sample("two", [make([2]), make([1, 3])], 1.5)


@op(infer=lambda: TensorType((1,), INT64))
def array_length(x: TensorArray) -> Array:
    return np.array([len(x)])


@array_length.samples
def array_length_samples(make: Make) -> Samples:
    yield Sample("two", [make([2]), make([3, 1])])
    yield Sample("empty", [])


def _array_read_type(op: Op, array: ArrayType, i: int) -> TensorType:
    elements = _elements(op, array)
    return elements[_check_position(op, i, len(elements))]


@op(infer=_array_read_type, data_dependent=True)
def array_read(array: TensorArray, i: Scalar) -> Array:
    return array[int(i)].copy()


@array_read.samples
def array_read_samples(make: Make) -> Samples:
    yield Sample("second", [make([2]), make([3, 1])], 1)
    yield Sample("too_big", [make([2])], 1).raises(ValueError, "index 1 .* 1 tensors")


@op(infer=_array_type)
def array_write(array: TensorArray, x: Array, i: Scalar) -> TensorArray:
    """Writing past the end fills the gap with empty tensors."""
    if i < 0:
        raise ValueError(f"array_write: index {i} is negative.")
    limits.check_memory(8 * int(i), f"array_write: an array that reaches index {i}")
    out = array + [np.empty(0, x.dtype)] * (int(i) + 1 - len(array))
    out[int(i)] = x.copy()  # the array outlives the buffer that a plan lends to x
    return out


@array_write.samples
def array_write_samples(make: Make) -> Samples:
    yield Sample("append", [make([2])], make([3]), 1)
    yield Sample("replace", [make([2]), make([2])], make([1, 2]), 0)
    yield Sample("negative", [make([2])], make([2]), -1).raises(ValueError, "-1 is negative")


def _popped_types(op: Op, input: ArrayType, index: int) -> tuple[ArrayType, TensorType]:
    elements = _elements(op, input)
    return ArrayType(), elements[_check_position(op, index, len(elements), from_end=True)]


@op(infer=_popped_types, outputs=["array_out", "out"], data_dependent=True)
def array_pop(input: TensorArray, index: int = -1) -> tuple[TensorArray, Array]:
    rest = list(input)
    return rest, rest.pop(index).copy()


@array_pop.samples
def array_pop_samples(make: Make) -> Samples:
    yield Sample("last", [make([2]), make([3])])
    yield Sample("first", [make([2]), make([3]), make([1])], 0)
    yield Sample("empty", []).raises(ValueError, "an array of 0 tensors")


def _only(op: Op, name: str, bounds: tuple[int, ...]) -> int:
    if len(bounds) != 1:
        raise ValueError(f"{op.name}: {name} must be one number, but is {list(bounds)}.")
    return bounds[0]


@op(infer=_array_type)
def slice_array(input: TensorArray, starts: IntArray, ends: IntArray) -> TensorArray:
    return input[_only(slice_array, "starts", starts) : _only(slice_array, "ends", ends)]


@slice_array.samples
def slice_array_samples(make: Make) -> Samples:
    yield Sample("tail", [make([1]), make([2]), make([3])], [1], [2**31 - 1])
    yield Sample("negative", [make([1]), make([2]), make([3])], [-3], [-1])
    yield Sample("two_axes", [make([1])], [0, 0], [1, 1]).raises(ValueError, "must be one number")


def _element_type(op: Op, input: ArrayType, starts: tuple[int, ...]) -> TensorType:
    elements = _elements(op, input)
    return elements[_check_position(op, _only(op, "starts", starts), len(elements), from_end=True)]


@op(infer=_element_type, data_dependent=True)
def slice_array_dense(input: TensorArray, starts: IntArray) -> Array:
    return input[starts[0]].copy()


@slice_array_dense.samples
def slice_array_dense_samples(make: Make) -> Samples:
    yield Sample("last", [make([1]), make([2])], [-1])
    yield Sample("too_big", [make([1])], [1]).raises(ValueError, "index 1 is out of range")


@op(infer=_array_type)
def assign_array(x: TensorArray) -> TensorArray:
    return list(x)


@assign_array.samples
def assign_array_samples(make: Make) -> Samples:
    yield Sample("two", [make([1]), make([2])])


def _array_to_tensor_type(op: Op, x: ArrayType, axis: int, use_stack: bool) -> tuple[TensorType, ...]:
    elements = _elements(op, x)
    joined = (stack_type if use_stack else concat_type)(op, elements, axis)
    return joined, TensorType((len(elements),), INT32)


@op(infer=_array_to_tensor_type, outputs=["out", "out_index"], data_dependent=True)
def array_to_tensor(x: TensorArray, axis: int = 0, use_stack: bool = False) -> tuple[Array, Array]:
    """`out_index` is each tensor's own size on `axis`, even when stacking, or 1 if it has no such axis."""
    sizes = [item.shape[axis] if -item.ndim <= axis < item.ndim else 1 for item in x]
    return np.stack(x, axis) if use_stack else np.concatenate(x, axis), np.array(sizes)


@array_to_tensor.samples
def array_to_tensor_samples(make: Make) -> Samples:
    yield Sample("concat", [make([2, 3]), make([2, 3])], 1)
    yield Sample("uneven", [make.values([1]), make.values([2, 3])]).expecting(
        (make.values([1, 2, 3]), make.values([1, 2], "int32")), "Paddle 3 joins only tensors of one shape"
    )
    yield Sample("stack", [make([2, 3]), make([2, 3])], 1, True)
    yield Sample("empty", []).raises(ValueError, "at least one tensor")
