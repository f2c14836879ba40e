"""A planned tensor is a strided view of a buffer. Its layout in memory is whatever its strides say."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

from ...base.dtypes import Array, DType
from ...ir import Operand, TensorType

Sizes = tuple[int, ...]

# A network has few distinct layouts, and its weights' never change.
_remembered = functools.lru_cache(maxsize=1024)
_new_tuple = tuple.__new__  # a NamedTuple's own constructor is a Python function


class Buffer:
    """Memory that a plan uses. Unless it is a constant, an input or an output, it lies in the arena."""

    __slots__ = ("constant", "first_use", "last_use", "size", "slot", "start")

    def __init__(self, size: int = 0, constant: Any = None, slot: int = 0) -> None:
        self.size = size  # in bytes
        self.constant = constant
        self.slot = slot  # which of the plan's base addresses it is at; the arena is 0
        self.start = 0  # bytes from that address
        self.first_use = self.last_use = -1


class View(Operand):
    """`offset` and `strides` count elements. `data` holds the values, if they are known when planning."""

    __slots__ = ("buffer", "data", "dtype", "ndim", "offset", "shape", "size", "strides")

    shape: Sizes
    dtype: DType
    ndim: int
    size: int

    def __init__(
        self,
        shape: Sizes,
        dtype: DType,
        buffer: Buffer,
        strides: Sizes,
        offset: int = 0,
        data: Array | None = None,
    ) -> None:
        self.shape, self.dtype = shape, dtype
        self.ndim, self.size = len(shape), math.prod(shape)
        self.buffer, self.strides, self.offset = buffer, strides, offset
        self.data = data

    @property
    def type(self) -> TensorType:  # type: ignore[override]
        return _new_tuple(TensorType, (self.shape, self.dtype))

    def within(self, buffer: Buffer) -> View:
        """Return the same part of another buffer."""
        return View(self.shape, self.dtype, buffer, self.strides, self.offset)

    def restrided(self, shape: Sequence[int], strides: Sequence[int], skip: int = 0) -> View:
        return View(tuple(shape), self.dtype, self.buffer, tuple(strides), self.offset + skip)

    def permuted(self, order: Sequence[int]) -> View:
        return self.restrided([self.shape[axis] for axis in order], [self.strides[axis] for axis in order])

    def moved(self, axis: int, position: int) -> View:
        shape, strides = [*self.shape], [*self.strides]
        position %= self.ndim
        shape.insert(position, shape.pop(axis))
        strides.insert(position, strides.pop(axis))
        return View(tuple(shape), self.dtype, self.buffer, tuple(strides), self.offset)

    def narrowed(self, axis: int, start: int, length: int) -> View:
        shape = list(self.shape)
        shape[axis] = length
        return self.restrided(shape, self.strides, start * self.strides[axis])

    def strides_as(self, shape: Sizes) -> Sizes:
        """Return the strides that broadcast this view to `shape`."""
        return _broadcast_strides(self.shape, self.strides, len(shape))

    def axis_order(self) -> list[int]:
        return axis_order(self.shape, self.strides)

    def is_dense(self, order: Sequence[int] | None = None) -> bool:
        """Tell whether the elements lie without gaps, with the axes in `order` or else in their own."""
        shape, strides, dense = self.shape, self.strides, 1
        for axis in reversed(order or range(self.ndim)):
            if (size := shape[axis]) != 1:
                if strides[axis] != dense:
                    return False
                dense *= size
        return True

    def reshaped(self, shape: Sizes) -> View | None:
        """Return the same elements in another shape, if strides can say it."""
        strides = _reshaped_strides(self.shape, self.strides, shape := tuple(shape))
        return None if strides is None else View(shape, self.dtype, self.buffer, strides, self.offset)

    def __repr__(self) -> str:
        return f"<view {self.type} strides {list(self.strides)}>"


def strides_of(data: Array) -> Sizes:
    width = data.itemsize
    return tuple([stride // width for stride in data.strides])


@_remembered
def _broadcast_strides(shape: Sizes, strides: Sizes, ndim: int) -> Sizes:
    own = [stride if size != 1 else 0 for size, stride in zip(shape, strides, strict=True)]
    return (0,) * (ndim - len(shape)) + tuple(own)


@_remembered
def _reshaped_strides(old: Sizes, old_strides: Sizes, new: Sizes) -> Sizes | None:
    strides = [1] * len(new)
    for old_axes, new_axes in matching_axes(old, new):
        stride = merged_stride([old[axis] for axis in old_axes], [old_strides[axis] for axis in old_axes])
        if stride is None:
            return None
        for axis in reversed(new_axes):
            strides[axis], stride = stride, stride * new[axis]
    return tuple(strides)


def dense_strides(shape: Sizes, order: Sequence[int] | None = None) -> Sizes:
    strides, stride = [0] * len(shape), 1
    for axis in reversed(order or range(len(shape))):
        strides[axis], stride = stride, stride * shape[axis]
    return tuple(strides)


def axis_order(shape: Sizes, strides: Sizes) -> list[int]:
    """Return the axes from slowest in memory to fastest. Those that do not move come first."""
    steps = [
        -abs(stride) if size > 1 and stride else -math.inf
        for size, stride in zip(shape, strides, strict=True)
    ]
    return sorted(range(len(shape)), key=steps.__getitem__)


def merged_stride(sizes: Sequence[int], strides: Sequence[int]) -> int | None:
    """Return the one stride that steps through these axes in order, if any. It is 0 if none moves."""
    merged, span = 0, 1
    for size, stride in zip(reversed(sizes), reversed(strides), strict=True):
        if size != 1:
            if span == 1:
                merged = stride
            elif stride != merged * span:
                return None
            span *= size
    return merged


def matching_axes(old: Sizes, new: Sizes) -> list[tuple[list[int], list[int]]]:
    """Cut two shapes of one nonzero size into the shortest runs of axes that cover the same elements."""
    old_axes, new_axes = (
        [axis for axis, size in enumerate(shape) if size != 1][::-1] for shape in (old, new)
    )
    runs = []
    while old_axes:
        left, right = [old_axes.pop()], [new_axes.pop()]
        left_size, right_size = old[left[0]], new[right[0]]
        while left_size != right_size:
            if left_size < right_size:
                left.append(old_axes.pop())
                left_size *= old[left[-1]]
            else:
                right.append(new_axes.pop())
                right_size *= new[right[-1]]
        runs.append((left, right))
    return runs


def collapse_axes(
    shape: Sizes, order: Sequence[int], operands: Sequence[Sizes]
) -> tuple[list[int], list[Sizes]]:
    """Walk `shape` in `order` with as few axes as every operand's strides allow.

    Returns their sizes and, for each of them, the operands' strides.
    """
    sizes: list[int] = []
    steps: list[Sizes] = []
    for axis in order:
        if (size := shape[axis]) != 1:
            step = tuple([strides[axis] for strides in operands])
            if sizes and steps[-1] == tuple([stride * size for stride in step]):
                sizes[-1] *= size
                steps[-1] = step
            else:
                sizes.append(size)
                steps.append(step)
    return sizes, steps
