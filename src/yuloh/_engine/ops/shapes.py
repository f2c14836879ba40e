"""Ops that give the same elements another shape or order of axes, and ops that read a shape."""

from __future__ import annotations

import math

import numpy as np

from ..base.dtypes import INT32, INT64
from ..ir.sizes import is_data, same
from .declare import Array, IntArray, Op, Tensor, TensorType, composite, op, ops
from .rules import known, normalize_axes, normalize_axis, unknown
from .sampling import Make, Sample, Samples

Shape = tuple[int, ...]


def _reshaped(old: Shape, shape: Shape) -> Shape:
    """Resolve the -1 and the zeros of `shape`. A zero copies the old size, unless the tensor is empty."""

    def refuse(reason: str) -> ValueError:
        return ValueError(f"reshape: x of shape {list(old)} cannot take the shape {list(shape)}: {reason}.")

    fixed = [size for size in shape if known(size)]
    if fixed.count(-1) > 1 or min(fixed, default=0) < -1:
        raise refuse("at most one size may be -1, and no other may be negative")
    new = [unknown() if is_data(size) and not any(size is own for own in old) else size for size in shape]
    if not any(known(size) and size == 0 for size in old):
        for axis in [axis for axis, size in enumerate(shape) if known(size) and size == 0]:
            if axis < len(old):
                new[axis] = old[axis] if known(*old) or not known(old[axis]) else unknown()
            elif known(*old):
                raise refuse(f"a 0 copies a size, and x has no axis {axis}")
    if not known(*old, *new):
        return tuple(_remaining_size(old, new) if known(size) and size == -1 else size for size in new)
    if -1 in new:
        # With a zero on both sides any size would fit. Paddle then matches the sizes that are not zero.
        total = math.prod(filter(None, old) if 0 in new else old)
        new[new.index(-1)] = total // -math.prod(filter(None, new))
    if math.prod(new) != math.prod(old):
        raise refuse(f"it has {math.prod(old)} elements")
    return tuple(new)


def _remaining_size(old: Shape, new: list[int]) -> int:
    """Return what -1 stands for. It is a number if the symbolic sizes on the two sides cancel."""
    rest = -math.prod(new)
    return unknown() if same(rest, 0) else math.prod(old) // rest


def _reshape_type(x: TensorType, shape: Shape) -> TensorType:
    return TensorType(_reshaped(x.shape, shape), x.dtype)


def _restore_shape(out_grad: Tensor, x_type: TensorType) -> Tensor:
    return ops.reshape(out_grad, x_type.shape)


@op(infer=_reshape_type, view_of="x")
def reshape(x: Array, shape: IntArray) -> Array:
    return x.reshape(_reshaped(x.shape, shape))


reshape.gradient("x")(_restore_shape)


@reshape.samples
def reshape_samples(make: Make) -> Samples:
    yield Sample("plain", make([2, 6]), [3, 4])
    yield Sample("inferred_and_copied", make([2, 3, 4]), [0, -1, 2])
    yield Sample("to_zero_dim", make([1, 1]), [])
    yield Sample("from_zero_dim", make([]), [-1, 1])
    yield Sample("empty_keeps_zero", make([3, 0]), [0, 5])
    yield Sample("empty_inferred", make([0, 6]), [-1, 2])
    yield Sample("empty_inferred_beside_zero", make([2, 0, 4]), [-1, 0, 2])
    yield Sample("wrong_count", make([2, 3]), [4, -1]).raises(ValueError, "it has 6 elements")
    yield Sample("two_inferred", make([2, 3]), [-1, -1]).raises(ValueError, "at most one")
    yield Sample("nothing_to_copy", make([6]), [6, 0]).raises(ValueError, "no axis 1")


def _squeezed(shape: Shape, axis: Shape) -> Shape:
    axes = normalize_axes(squeeze, axis, len(shape)) if axis else range(len(shape))
    # A symbolic size on a listed axis leaves the rank undecided, since Paddle keeps it unless it is 1.
    return tuple(size for index, size in enumerate(shape) if index not in axes or size != 1)


@op(infer=lambda x, axis: TensorType(_squeezed(x.shape, axis), x.dtype), view_of="x")
def squeeze(x: Array, axis: IntArray = ()) -> Array:
    return x.reshape(_squeezed(x.shape, axis))


squeeze.gradient("x")(_restore_shape)


@squeeze.samples
def squeeze_samples(make: Make) -> Samples:
    yield Sample("all", make([1, 3, 1]))
    yield Sample("some", make([1, 3, 1, 1]), [0, -1])
    yield Sample("not_one", make([1, 3]), [1])
    yield Sample("zero_dim", make([]), [0])
    yield Sample("to_zero_dim", make([1]), [0])
    yield Sample("empty", make([0, 1]), [1])
    yield Sample("bad_axis", make([1, 3]), [2]).raises(ValueError, "axis 2 is out of range")


def _unsqueezed(shape: Shape, axis: Shape) -> Shape:
    """Each axis counts in the shape that the ones before it have made."""
    if not known(*axis):
        return tuple(unknown() for _ in (*shape, *axis))
    sizes = list(shape)
    for position in axis:
        sizes.insert(normalize_axis(unsqueeze, position, len(sizes) + 1), 1)
    return tuple(sizes)


@op(infer=lambda x, axis: TensorType(_unsqueezed(x.shape, axis), x.dtype), view_of="x")
def unsqueeze(x: Array, axis: IntArray = ()) -> Array:
    return x.reshape(_unsqueezed(x.shape, axis))


unsqueeze.gradient("x")(_restore_shape)


@unsqueeze.samples
def unsqueeze_samples(make: Make) -> Samples:
    yield Sample("one", make([2, 3]), [1])
    yield Sample("in_turn", make([2, 3]), [2, 0])
    yield Sample("negative", make([2, 3]), [-1, -3])
    yield Sample("zero_dim", make([]), [0])
    yield Sample("empty", make([2, 0]), [0])
    yield Sample("bad_axis", make([2, 3]), [3, 0]).raises(ValueError, "axis 3 is out of range")


def _flattened(shape: Shape, start_axis: int, stop_axis: int) -> Shape:
    start, stop = normalize_axes(flatten, (start_axis, stop_axis), len(shape))
    if start > stop:
        raise ValueError(f"flatten: start_axis {start_axis} comes after stop_axis {stop_axis}.")
    return (*shape[:start], math.prod(shape[start : stop + 1]), *shape[stop + 1 :])


def _flatten_type(x: TensorType, start_axis: int, stop_axis: int) -> TensorType:
    return TensorType(_flattened(x.shape, start_axis, stop_axis), x.dtype)


@op(infer=_flatten_type, view_of="x")
def flatten(x: Array, start_axis: int = 1, stop_axis: int = 1) -> Array:
    return x.reshape(_flattened(x.shape, start_axis, stop_axis))


flatten.gradient("x")(_restore_shape)


@flatten.samples
def flatten_samples(make: Make) -> Samples:
    yield Sample("middle", make([2, 3, 2, 2]), 1, 2)
    yield Sample("all", make([2, 3]), 0, -1)
    yield Sample("zero_dim", make([]), 0, -1)
    yield Sample("empty", make([2, 0, 3]), 1, 2)
    yield Sample("backwards", make([2, 3]), 1, 0).raises(ValueError, "comes after")


def _transpose_type(op: Op, x: TensorType, perm: Shape) -> TensorType:
    axes = normalize_axes(op, perm, x.ndim)
    if sorted(axes) != list(range(x.ndim)):
        raise ValueError(f"transpose: perm {list(perm)} must name each axis of shape {list(x.shape)} once.")
    return TensorType(tuple(x.shape[axis] for axis in axes), x.dtype)


@op(infer=_transpose_type, view_of="x")
def transpose(x: Array, perm: tuple[int, ...]) -> Array:
    return x.transpose(perm)


@transpose.gradient("x")
def transpose_grad(out_grad: Tensor, perm: tuple[int, ...]) -> Tensor:
    return ops.transpose(out_grad, sorted(range(len(perm)), key=lambda axis: perm[axis] % len(perm)))


@transpose.samples
def transpose_samples(make: Make) -> Samples:
    yield Sample("rotate", make([2, 3, 4]), [1, 2, 0])
    yield Sample("negative", make([2, 3, 2]), [-1, 0, 1])
    yield Sample("zero_dim", make([]), [])
    yield Sample("empty", make([0, 3]), [1, 0])
    yield Sample("repeated", make([2, 3]), [0, 0]).raises(ValueError, "each axis")


def _size_samples(make: Make) -> Samples:
    yield Sample("matrix", make([2, 3]))
    yield Sample("zero_dim", make([]))
    yield Sample("empty", make([2, 0]))


@op(infer=lambda input: TensorType((input.ndim,), INT32))
def shape_(input: Array) -> Array:
    return np.array(input.shape, INT32)


@op(infer=lambda input: TensorType((input.ndim,), INT64))
def shape64(input: Array) -> Array:
    return np.array(input.shape, INT64)


@op(infer=lambda: TensorType((), INT64))
def numel(x: Array) -> Array:
    return np.array(x.size, INT64)


@composite()
def is_empty(x: Tensor) -> Tensor:
    return ops.equal(ops.numel(x), 0)


is_empty.samples(_size_samples)
shape_.samples(_size_samples)
shape64.samples(_size_samples)
numel.samples(_size_samples)
