"""Joining tensors along an axis, and taking them apart."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from ..ir.sizes import total
from .declare import Array, IntArray, Op, Scalar, Tensor, TensorType, composite, op, ops
from .rules import differ, known, normalize_axis, repeats, unknown
from .sampling import Make, Sample, Samples


def common_sizes(op: Op, types: Sequence[TensorType], free_axis: int | None = None) -> list[int]:
    """Check that tensors agree in dtype, rank and every size but that of `free_axis`."""
    if not types:
        raise ValueError(f"{op.name}: there are no tensors to join.")
    sizes = list(types[0].shape)
    for position, type in enumerate(types):
        pairs = [pair for axis, pair in enumerate(zip(sizes, type.shape, strict=False)) if axis != free_axis]
        if type.dtype != types[0].dtype or type.ndim != len(sizes) or any(differ(*pair) for pair in pairs):
            exception = "" if free_axis is None else f", except on axis {free_axis}"
            raise ValueError(
                f"{op.name}: tensor {position} is {type}, but tensor 0 is {types[0]}. They must have the "
                f"same dtype and shape{exception}."
            )
        sizes = [new if known(new) else old for old, new in zip(sizes, type.shape, strict=True)]
    return sizes


def concat_type(op: Op, x: Sequence[TensorType], axis: int) -> TensorType:
    if not x or not x[0].ndim:
        raise ValueError(f"{op.name}: there must be at least one tensor, with at least one axis.")
    if not known(axis):
        return TensorType(tuple(unknown() for _ in x[0].shape), x[0].dtype)
    axis = normalize_axis(op, int(axis), x[0].ndim)
    sizes = common_sizes(op, x, axis)
    sizes[axis] = sum(type.shape[axis] for type in x)
    return TensorType(tuple(sizes), x[0].dtype)


@op(infer=concat_type)
def concat(x: list[Array], axis: Scalar = 0) -> Array:
    return np.concatenate(x, int(axis))


@concat.gradient("x")
def concat_grad(out_grad: Tensor, x_type: list[TensorType], axis: int) -> list[Tensor]:
    return ops.split(out_grad, [type.shape[int(axis)] for type in x_type], axis)


@concat.samples
def concat_samples(make: Make) -> Samples:
    yield Sample("rows", [make([2, 3]), make([1, 3])])
    yield Sample("last_axis", [make([2, 1, 2]), make([2, 1, 3]), make([2, 1, 1])], -1)
    yield Sample("one", [make.integers([3], 0, 9)])
    yield Sample("with_empty", [make([2, 0]), make([2, 3])], 1)
    yield Sample("mismatch", [make([2, 3]), make([2, 4])]).raises(ValueError, "except on axis 0")
    yield Sample("dtypes", [make([2]), make.bools([2])]).raises(ValueError, "tensor 1 is bool")
    yield Sample("zero_dim", [make([]), make([])]).raises(ValueError, "at least one axis")


def stack_type(op: Op, x: Sequence[TensorType], axis: int) -> TensorType:
    sizes = common_sizes(op, x)
    sizes.insert(normalize_axis(op, axis, len(sizes) + 1), len(x))
    return TensorType(tuple(sizes), x[0].dtype)


@composite(infer=stack_type)
def stack(x: list[Tensor], axis: int = 0) -> Tensor:
    return ops.concat([ops.unsqueeze(item, axis) for item in x], axis)


@stack.samples
def stack_samples(make: Make) -> Samples:
    yield Sample("first_axis", [make([2, 3]), make([2, 3])])
    yield Sample("last_axis", [make([2]), make([2]), make([2])], -1)
    yield Sample("zero_dim", [make([]), make([])])
    yield Sample("empty", [make([0, 2]), make([0, 2])], 1)
    yield Sample("mismatch", [make([2]), make([3])]).raises(ValueError, "stack: tensor 1")


def _split_axis(op: Op, x: TensorType, axis: int) -> int:
    if not x.ndim:
        raise ValueError(f"{op.name}: a 0-D tensor has no axis to split.")
    return normalize_axis(op, int(axis), x.ndim)


def _section_sizes(size: int, sections: tuple[int, ...]) -> list[int]:
    """One section may be -1, and takes what is left."""
    given = [section for section in sections if not known(section) or section != -1]
    rest = size - total(given)
    sizes = [rest if known(section) and section == -1 else section for section in sections]
    if (
        len(sections) - len(given) > 1
        or min(filter(known, sizes), default=0) < 0
        or differ(total(sizes), size)
    ):
        raise ValueError(
            f"split: sections {list(sections)} must add up to the axis's size, {size}. One of them may be -1."
        )
    return sizes


def _split_type(op: Op, x: TensorType, sections: tuple[int, ...], axis: int) -> list[TensorType]:
    if not known(axis):
        return [TensorType(tuple(unknown() for _ in x.shape), x.dtype) for _ in sections]
    axis = _split_axis(op, x, axis)
    sizes = _section_sizes(x.shape[axis], sections)
    return [TensorType((*x.shape[:axis], size, *x.shape[axis + 1 :]), x.dtype) for size in sizes]


@op(infer=_split_type, outputs=["out*"])
def split(x: Array, sections: IntArray, axis: Scalar = 0) -> list[Array]:
    ends = list(itertools.accumulate(_section_sizes(x.shape[int(axis)], sections)))
    return np.split(x, ends[:-1], int(axis)) if ends else []


@split.gradient("x")
def split_grad(out_grad: list[Tensor], axis: int) -> Tensor:
    return ops.concat(out_grad, axis)


@split.samples
def split_samples(make: Make) -> Samples:
    yield Sample("sections", make([2, 5]), [2, 3], 1)
    yield Sample("inferred", make([6, 2]), [1, -1, 2], -2)
    yield Sample("empty_part", make([3]), [3, 0], 0)
    yield Sample("wrong_total", make([5]), [2, 2], 0).raises(ValueError, "must add up .* 5")
    yield Sample("nothing_left", make([5]), [6, -1], 0).raises(ValueError, "must add up")


@composite(outputs=["out*"])
def split_with_num(x: Tensor, num: int, axis: Scalar = 0) -> list[Tensor]:
    size = x.shape[_split_axis(split_with_num, x.tensor_type, axis)] if known(axis) else unknown()
    if num < 1 or differ(size % num, 0):
        raise ValueError(f"split_with_num: axis {axis} of shape {list(x.shape)} has no {num} equal parts.")
    return ops.split(x, [size // num] * len(repeats(split_with_num, num)), axis)


@split_with_num.samples
def split_with_num_samples(make: Make) -> Samples:
    yield Sample("thirds", make([2, 6]), 3, 1)
    yield Sample("empty", make([0, 4]), 2, 1)
    yield Sample("uneven", make([5]), 2, 0).raises(ValueError, "no 2 equal parts")


def _slice_types(op: Op, x: TensorType, axis: int, num: int = 0) -> list[TensorType]:
    axis = _split_axis(op, x, axis)
    if num and differ(num, x.shape[axis]):
        raise ValueError(f"{op.name}: num is {num}, but axis {axis} has size {x.shape[axis]}.")
    each = TensorType((*x.shape[:axis], *x.shape[axis + 1 :]), x.dtype)
    return [each] * len(repeats(op, num or x.shape[axis]))


@composite(infer=lambda op, input, axis: _slice_types(op, input, axis), outputs=["out*"])
def unbind(input: Tensor, axis: int = 0) -> list[Tensor]:
    count = len(_slice_types(unbind, input.tensor_type, axis))
    return [ops.index_select_strided(input, index, axis % input.ndim) for index in range(count)]


@unbind.samples
def unbind_samples(make: Make) -> Samples:
    yield Sample("rows", make([2, 3]))
    yield Sample("last_axis", make([2, 1, 3]), -1)
    yield Sample("vector", make([2]))
    yield Sample("zero_dim", make([])).raises(ValueError, "no axis to split")


@composite(infer=_slice_types, outputs=["out*"])
def unstack(x: Tensor, axis: int = 0, num: int = 0) -> list[Tensor]:
    """Unlike `unbind`, this copies. `num`, unless 0, states the axis's size."""
    sections, axis = [1] * len(_slice_types(unstack, x.tensor_type, axis, num)), axis % x.ndim
    return [ops.squeeze(part, axis) for part in ops.split(x, sections, axis)]


@unstack.samples
def unstack_samples(make: Make) -> Samples:
    yield Sample("rows", make([2, 3]), 0, 2)
    yield Sample("last_axis", make([2, 1, 3]), -1, 3)
    yield Sample("wrong_num", make([2, 3]), 0, 3).raises(ValueError, "num is 3")
