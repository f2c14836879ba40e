"""Reading and replacing evenly spaced parts of a tensor."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..ir.sizes import at_least, larger, same, smaller
from .declare import Array, IntArray, Op, Scalar, Tensor, TensorType, composite, op, ops
from .repeating import copy_of
from .rules import broadcast_shapes, differ, known, normalize_axes, normalize_axis, unknown
from .sampling import Make, Sample, Samples

Shape = tuple[int, ...]

_BEYOND = 2**31 - 1  # from here on, a bound stands for the end of any axis


def _slices(
    op: Op,
    ndim: int,
    axes: Shape,
    starts: Shape,
    ends: Shape,
    steps: Shape | None = None,
    dropped: Shape = (),
) -> list[slice]:
    """Return a Python slice for every axis. `dropped` lists the axes that stand for a single index."""
    steps = (1,) * len(axes) if steps is None else steps
    if not len(axes) == len(starts) == len(ends) == len(steps):
        raise ValueError(
            f"{op.name}: each of the axes {list(axes)} needs one start, end and step, but there are "
            f"{len(starts)} starts, {len(ends)} ends and {len(steps)} steps."
        )
    if axes and not ndim:
        raise ValueError(f"{op.name}: a 0-D tensor has no axis to slice.")
    slices = [slice(None)] * ndim
    dropped = normalize_axes(op, dropped, ndim)
    for axis, start, end, step in zip(normalize_axes(op, axes, ndim), starts, ends, steps, strict=True):
        if known(step) and step == 0:
            raise ValueError(f"{op.name}: the step on axis {axis} is 0.")
        # An exported x[i] is the slice from i to i + 1, which for i = -1 ends at 0.
        is_last = axis in dropped and known(start, end) and (start, end) == (-1, 0)
        slices[axis] = slice(start, None if is_last else end, step)
    return slices


def _sliced_shape(op: Op, shape: Shape, slices: Sequence[slice], dropped: Shape = ()) -> Shape:
    dropped = normalize_axes(op, dropped, len(shape))
    sizes = []
    for axis, (size, part) in enumerate(zip(shape, slices, strict=True)):
        if part.start is None:
            length = size
        elif known(size, part.start, part.stop, part.step):
            length = len(range(size)[part])
        else:
            length = 1 if axis in dropped else _symbolic_length(size, part)
        if axis not in dropped:
            sizes.append(length)
        elif differ(length, 1):
            raise ValueError(
                f"{op.name}: axis {axis} is dropped, so the range from {part.start} to {part.stop} must "
                f"select one of its {size} elements, but it selects {length}."
            )
    return tuple(sizes)


def _symbolic_length(size: int, part: slice) -> int:
    start, stop, step = part.start, part.stop, part.step
    if known(start, stop, step) and (start, step) == (-1, -1) and stop <= -_BEYOND:
        return size
    first, last = _place(size, start), _place(size, stop)
    if first is None or last is None or not known(step) or step < 0:
        return unknown()
    if same(last, size) and at_least(start, 0):
        span = size - start
    elif same(last, size):
        span = smaller(-start, size)
    else:
        span = last - first
    return (larger(span, 0) + step - 1) // step


def _place(size: int, bound: int) -> int | None:
    """Return where a forward slice's bound falls, or None if it may count from either end."""
    if bound is size or (known(bound) and bound >= _BEYOND):
        return size
    if at_least(bound, 0):
        return smaller(bound, size)
    return larger(size + bound, 0) if known(bound) else None


def _view(x: Array, slices: Sequence[slice], dropped: Shape = ()) -> Array:
    index: tuple[Any, ...] = (*slices, ...)  # the ellipsis keeps a 0-D result an array
    return x[index].squeeze(tuple({axis % x.ndim for axis in dropped}))


def _slice_type(
    op: Op, input: TensorType, axes: Shape, starts: Shape, ends: Shape, decrease_axis: Shape
) -> TensorType:
    slices = _slices(op, input.ndim, axes, starts, ends, dropped=decrease_axis)
    return TensorType(_sliced_shape(op, input.shape, slices, decrease_axis), input.dtype)


@op(infer=_slice_type, view_of="input")
def slice_(
    input: Array,
    axes: tuple[int, ...],
    starts: IntArray,
    ends: IntArray,
    infer_flags: tuple[int, ...] = (),
    decrease_axis: tuple[int, ...] = (),
) -> Array:
    """`infer_flags` only marks the bounds that Paddle could not see when it built the graph."""
    return _view(input, _slices(slice_, input.ndim, axes, starts, ends, dropped=decrease_axis), decrease_axis)


@slice_.gradient("input")
def slice_grad(
    out_grad: Tensor, input_type: TensorType, axes: Shape, starts: Shape, ends: Shape, decrease_axis: Shape
) -> Tensor:
    zeros = ops.full(input_type.shape, 0, out_grad.dtype)
    return ops.set_value_with_tensor(zeros, out_grad, starts, ends, [1] * len(axes), axes, decrease_axis)


@slice_.samples
def slice_samples(make: Make) -> Samples:
    yield Sample("two_axes", make([3, 2, 4]), [0, 2], [1, -3], [3, -1], [1, 1])
    yield Sample("clamped", make([2, 3]), [-1], [-9], [2**31 - 1], [1])
    yield Sample("dropped", make([3, 2, 4]), [0, 1], [-2, 0], [-1, 1], [1, 1], [0])
    yield Sample("to_zero_dim", make([3]), [0], [1], [2], [1], [0])
    yield Sample("empty", make([2, 3]), [1], [2], [1], [1])
    yield Sample("last", make.values([1, 2, 3]), [0], [-1], [0], [-1], [0]).expecting(
        make.values(3), "eager Paddle gives the first element for this exported form of x[-1]"
    )
    yield Sample("index_too_big", make([3]), [0], [3], [4], [1], [0]).raises(ValueError, "3 to 4 .* its 3")
    yield Sample("missing_end", make([3]), [0], [1], []).raises(ValueError, "0 ends")


def _strided_slice_type(
    op: Op, x: TensorType, axes: Shape, starts: Shape, ends: Shape, strides: Shape
) -> TensorType:
    return TensorType(_sliced_shape(op, x.shape, _slices(op, x.ndim, axes, starts, ends, strides)), x.dtype)


@op(infer=_strided_slice_type, view_of="x")
def strided_slice(
    x: Array, axes: tuple[int, ...], starts: IntArray, ends: IntArray, strides: IntArray
) -> Array:
    return _view(x, _slices(strided_slice, x.ndim, axes, starts, ends, strides))


@strided_slice.gradient("x")
def strided_slice_grad(
    out_grad: Tensor, x_type: TensorType, axes: Shape, starts: Shape, ends: Shape, strides: Shape
) -> Tensor:
    zeros = ops.full(x_type.shape, 0, out_grad.dtype)
    return ops.set_value_with_tensor(zeros, out_grad, starts, ends, strides, axes)


@strided_slice.samples
def strided_slice_samples(make: Make) -> Samples:
    yield Sample("forwards", make([5, 4]), [0, 1], [0, 1], [5, 9], [2, 2])
    yield Sample("backwards", make([2, 5]), [1], [9], [-9], [-2])
    yield Sample("backwards_to_index", make([5]), [0], [-1], [1], [-1])
    yield Sample("backwards_to_last", make([5]), [0], [4], [-1], [-1])
    yield Sample("empty", make([5]), [0], [3], [1], [1])
    yield Sample("zero_step", make([5]), [0], [0], [5], [0]).raises(ValueError, "step on axis 0 is 0")


@composite()
def index_select_strided(x: Tensor, index: int, axis: int = 0) -> Tensor:
    axis = normalize_axis(index_select_strided, axis, x.ndim)
    return ops.slice(x, [axis], [index], [index + 1], [1], [axis])


@index_select_strided.samples
def index_select_strided_samples(make: Make) -> Samples:
    yield Sample("column", make([2, 3]), 1, 1)
    yield Sample("last", make.values([[1, 2], [3, 4]]), -1, 1).expecting(
        make.values([2, 4]), "Paddle reads before the start of each row"
    )
    yield Sample("too_big", make([3]), 3).raises(ValueError, "3 to 4 .* its 3")


@composite()
def crop(x: Tensor, shape: IntArray = (), offsets: IntArray = ()) -> Tensor:
    """A size of -1 reaches to the end of its axis."""
    offsets = offsets or (0,) * x.ndim
    sizes = [
        size - offset if known(wanted) and wanted == -1 else wanted
        for size, offset, wanted in zip(x.shape, offsets, shape, strict=False)
    ]
    ends = [offset + size for offset, size in zip(offsets, sizes, strict=False)]
    spare = [size - end for size, end in zip(x.shape, ends, strict=False)]
    if not len(shape) == len(offsets) == x.ndim or min(filter(known, [0, *offsets, *sizes, *spare])) < 0:
        raise ValueError(
            f"crop: a box of shape {list(shape)} at {list(offsets)} does not fit in shape {list(x.shape)}."
        )
    return copy_of(ops.slice(x, tuple(range(x.ndim)), offsets, ends))


@crop.samples
def crop_samples(make: Make) -> Samples:
    yield Sample("box", make([3, 4]), [2, 2], [1, 1])
    yield Sample("to_the_end", make([3, 4]), [-1, 2], [1, 0])
    yield Sample("outside", make([3, 3]), [3, 2], [1, 1]).raises(ValueError, "does not fit")


def _target_shape(
    op: Op,
    shape: Shape,
    starts: Shape,
    ends: Shape,
    steps: Shape,
    axes: Shape,
    decrease_axes: Shape,
    none_axes: Shape,
) -> Shape:
    """Return the shape of `x[index]`. `none_axes` are the places of None in the index."""
    slices = _slices(op, len(shape), axes, starts, ends, steps, decrease_axes)
    kept = iter(_sliced_shape(op, shape, slices, decrease_axes))
    dropped = normalize_axes(op, decrease_axes, len(shape))
    parts = [[] if axis in dropped else [next(kept)] for axis in range(len(shape))]
    for place in sorted(none_axes):
        parts.insert(place, [1])
    return tuple(size for part in parts for size in part)


def selected_part(shape: Shape, **index: Any) -> tuple[list[slice], Shape]:
    """Return a slice for each axis of what `set_value_with_tensor` writes to, and that part's shape."""
    op, names = set_value_with_tensor, ("axes", "starts", "ends", "steps", "decrease_axes")
    return _slices(op, len(shape), *(index[name] for name in names)), _target_shape(op, shape, **index)


def _set_value_type(op: Op, x: TensorType, values: TensorType, **index: Any) -> TensorType:
    target = _target_shape(op, x.shape, **index)
    covered = broadcast_shapes(op, target, values.shape)
    if any(map(differ, covered, (1,) * (len(covered) - len(target)) + target)):
        raise ValueError(
            f"{op.name}: values of shape {list(values.shape)} do not fit the selected part, which has shape "
            f"{list(target)}."
        )
    return x


@op(infer=_set_value_type)
def set_value_with_tensor(
    x: Array,
    values: Array,
    starts: IntArray,
    ends: IntArray,
    steps: IntArray,
    axes: tuple[int, ...],
    decrease_axes: tuple[int, ...] = (),
    none_axes: tuple[int, ...] = (),
) -> Array:
    op, out = set_value_with_tensor, x.copy()
    part = _view(out, _slices(op, x.ndim, axes, starts, ends, steps, decrease_axes))
    # This only adds and drops sizes of 1, so it is still a view.
    part.reshape(_target_shape(op, x.shape, starts, ends, steps, axes, decrease_axes, none_axes))[...] = (
        values
    )
    return out


@set_value_with_tensor.gradient("x")
def set_value_x_grad(
    out_grad: Tensor, starts: Shape, ends: Shape, steps: Shape, axes: Shape, decrease_axes: Shape
) -> Tensor:
    return ops.set_value_with_tensor(out_grad, 0, starts, ends, steps, axes, decrease_axes)


@set_value_with_tensor.gradient("values")
def set_value_values_grad(
    out_grad: Tensor,
    values_type: TensorType,
    starts: Shape,
    ends: Shape,
    steps: Shape,
    axes: Shape,
    decrease_axes: Shape,
    none_axes: Shape,
) -> Tensor:
    op = set_value_with_tensor
    slices = _slices(op, out_grad.ndim, axes, starts, ends, steps, decrease_axes)
    ends = tuple(out_grad.shape[axis] if slices[axis].stop is None else slices[axis].stop for axis in axes)
    target = _target_shape(op, out_grad.shape, starts, ends, steps, axes, decrease_axes, none_axes)
    part = ops.strided_slice(out_grad, axes, starts, ends, steps)
    return ops.reshape(part, (1,) * (values_type.ndim - len(target)) + target)


@set_value_with_tensor.samples
def set_value_with_tensor_samples(make: Make) -> Samples:
    yield Sample("block", make([3, 4]), make([2, 2]), [1, 0], [3, 4], [1, 2], [0, 1])
    yield Sample("broadcast", make([3, 4]), make([4]), [0], [2], [1], [0])
    yield Sample("backwards", make([5]), make([3]), [4], [-9], [-2], [0])
    yield Sample("dropped", make([3, 4]), make([3]), [2], [3], [1], [1], [1])
    yield Sample("new_axis", make([2, 3, 2]), make([3, 1, 2]), [1], [2], [1], [0], [0], [2]).without_gradient(
        "Paddle's is wrong when the index holds None"
    )
    # This is how x[None, 0, None, :, None] = values is exported.
    yield Sample(
        "new_axes", make.values([[1, 2], [3, 4]]), make.values([[5], [6]]), [0], [1], [1], [0], [0], [0, 2, 4]
    ).expecting(make.values([[5, 6], [3, 4]]), "Paddle's kernel misplaces each None after the first")
    yield Sample("whole", make([2, 3]), make([2, 3]), [], [], [], [])
    yield Sample("extra_ones", make([3, 2]), make([1, 1, 2]), [1], [2], [1], [0], [0])
    yield Sample("too_many", make([3]), make([2]), [0], [1], [1], [0]).raises(ValueError, "do not fit")


@composite()
def set_value(
    x: Tensor,
    starts: IntArray,
    ends: IntArray,
    steps: IntArray,
    axes: tuple[int, ...],
    decrease_axes: tuple[int, ...],
    none_axes: tuple[int, ...],
    shape: tuple[int, ...],
    values: tuple[complex, ...],
) -> Tensor:
    data = np.reshape(values, shape).astype(x.dtype)
    return ops.set_value_with_tensor(x, data, starts, ends, steps, axes, decrease_axes, none_axes)


@set_value.samples
def set_value_samples(make: Make) -> Samples:
    yield Sample("number", make([3, 4]), [1], [4], [2], [1], [], [], [1], [2.5])
    yield Sample("row", make.integers([3, 2], 0, 9), [-2], [-1], [1], [0], [0], [], [2], [11, 12])


@composite()
def fill(x: Tensor, value: Scalar = 0) -> Tensor:
    return ops.full_like(x, value)


@fill.samples
def fill_samples(make: Make) -> Samples:
    yield Sample("floats", make([2, 3]), 1.5)
    yield Sample("integers", make.integers([2], 0, 9), 4)
