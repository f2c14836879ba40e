"""Ops that reshape, join, repeat, pad and slice."""

from __future__ import annotations

from typing import Any

from ...base.dtypes import BOOL, INT32, INT64
from ...ir import Op, TensorType, Value, known, ops
from ...ir.sizes import larger, same, smaller
from .nodes import (
    END,
    any_sizes,
    as_dtype,
    as_sizes,
    counting,
    emit,
    fixed,
    integers,
    is_fixed,
    listed,
    number,
    opset,
    take,
)
from .table import maps

_PAD_MODES = {"constant": "constant", "reflect": "reflect", "replicate": "edge"}


@maps("shape", "shape64", widens=False)
def shape_of(input: Value) -> Value:
    if known(*input.shape):
        return integers(input.shape)
    return emit("Shape", input, out=TensorType((input.ndim,), INT64))


@maps("numel", widens=False)
def numel(x: Value, out: TensorType) -> Value:
    return number(x.size) if known(x.size) else emit("Size", x, out=out)


@maps("reshape", widens=False)
def reshape(x: Value, shape: Any, out: TensorType) -> Value:
    if x.ndim == out.ndim and all(map(same, x.shape, out.shape)):
        return x
    sizes = [size if known(size) else -1 for size in out.shape]
    if known(x.size) and x.size == 0 and -1 not in sizes:
        return ops.full(sizes, 0, x.dtype)
    # A reshape that keeps the rank may be there to check a size, and -1 would take up the difference.
    may_check = x.ndim == out.ndim and isinstance(shape, tuple) and -1 not in filter(is_fixed, shape)
    if sizes.count(-1) <= (not may_check) and 0 not in sizes:
        return emit("Reshape", x, integers(sizes), out=out)
    # In ONNX a 0 copies the old size even if the tensor is empty, unless `allowzero` is set.
    is_literal = isinstance(shape, tuple) and all(item > 0 for item in shape if is_fixed(item))
    return emit(
        "Reshape", x, integers(shape), allowzero=1 if is_literal and opset.get() >= 14 else None, out=out
    )


@maps("flatten", widens=False)
def flatten(x: Value, start_axis: int, stop_axis: int, out: TensorType) -> Value:
    if x.ndim == out.ndim:
        return x
    if out.ndim == 2 and stop_axis % x.ndim == x.ndim - 1:
        return emit("Flatten", x, axis=1, out=out)
    return ops.reshape(x, out.shape)


@maps("squeeze", "drop_axes", widens=False)
def squeeze(op: Op, x: Value, out: TensorType, **args: Any) -> Value:
    if x.ndim == out.ndim:
        return x
    axes = {axis % x.ndim for axis in args.get("axis", args.get("axes")) or range(x.ndim)}
    return emit(
        "Squeeze",
        x,
        axes=sorted(axis for axis in axes if not known(x.shape[axis]) or x.shape[axis] == 1),
        out=out,
    )


@maps("unsqueeze", widens=False)
def unsqueeze(x: Value, axis: Any, out: TensorType) -> Value:
    if isinstance(axis, Value) or not is_fixed(*axis):
        for one in listed(axis):
            x = emit("Unsqueeze", x, axes=integers([one]), out=any_sizes(x.ndim + 1, x.dtype))
        return x
    is_new = [False] * x.ndim
    for place in axis:
        is_new.insert(place % (len(is_new) + 1), True)
    return (
        emit("Unsqueeze", x, axes=[place for place, new in enumerate(is_new) if new], out=out) if axis else x
    )


@maps("transpose", widens=False)
def transpose(x: Value, perm: tuple[int, ...], out: TensorType) -> Value:
    order = [axis % x.ndim for axis in perm]
    return x if order == sorted(order) else emit("Transpose", x, perm=order, out=out)


@maps("concat", widens=False)
def concat(x: list[Value], axis: Any, out: TensorType) -> Value:
    return x[0] if len(x) == 1 else emit("Concat", *x, axis=int(fixed("axis", axis)) % out.ndim, out=out)


@maps("split")
def split(x: Value, sections: Any, axis: Any, out: list[TensorType]) -> list[Value]:
    axis = int(fixed("axis", axis)) % x.ndim
    sizes = [type.shape[axis] for type in out]
    if known(*sizes):
        return emit("Split", x, axis=axis, split=sizes, out=out)
    given = integers(sections)
    sizes = list(as_sizes(ops.where(given < 0, x.shape[axis] - 1 - ops.sum(given), given)))
    if opset.get() >= 13:
        return emit("Split", x, axis=axis, split=integers(sizes), out=out)
    return [ops.slice(x, [axis], [sum(sizes[:at])], [sum(sizes[: at + 1])]) for at in range(len(out))]


@maps("unbind", widens=False)
def unbind(input: Value, axis: int, out: list[TensorType]) -> list[Value]:
    return [take(input, number(index), axis % input.ndim) for index in range(len(out))]


@maps("expand")
def expand(x: Value, shape: Any, out: TensorType) -> Value:
    if x.ndim == out.ndim and all(map(same, x.shape, out.shape)):
        return x
    # ONNX broadcasts both ways, so 1 keeps a size as -1 does.
    return emit("Expand", x, ops.abs(integers(shape)), out=out)


@maps("tile")
def tile(x: Value, repeat_times: Any, out: TensorType) -> Value:
    counts = listed(repeat_times)
    x = ops.unsqueeze(x, tuple(range(out.ndim - x.ndim)))
    return emit("Tile", x, integers([*[1] * (out.ndim - len(counts)), *counts]), out=out) if counts else x


@maps("flip")
def flip(x: Value, axis: tuple[int, ...]) -> Value:
    count = len(axis)
    if not x.ndim or not count:
        return x
    return emit("Slice", x, starts=[-1] * count, ends=[-END] * count, axes=axis, steps=[-1] * count)


@maps("roll")
def roll(x: Value, shifts: Any, axis: tuple[int, ...]) -> Value:
    shifts = as_sizes(shifts)
    if not axis or not x.ndim:
        return ops.reshape(ops.roll(ops.flatten(x, 0, -1), shifts[:1], [0]), x.shape)
    for shift, along in zip(shifts, axis, strict=True):
        cut = -shift % larger(x.shape[along], 1)
        x = ops.concat([ops.slice(x, [along], [cut], [END]), ops.slice(x, [along], [0], [cut])], along)
    return x


def padded(x: Value, before: Any, after: Any, value: Any = 0, mode: str = "constant") -> Value:
    """Pad the last axes by widths that may be symbolic."""
    others = [0] * (x.ndim - len(before))
    before, after = [*others, *before], [*others, *after]
    if all(same(width, 0) for width in before + after):
        return x
    shape = tuple(size + first + last for size, first, last in zip(x.shape, before, after, strict=True))
    fill = number(value, x.dtype) if mode == "constant" else None
    return emit("Pad", x, integers(before + after), fill, mode=mode, out=TensorType(shape, x.dtype))


@maps("pad")
def pad(x: Value, paddings: tuple[int, ...], pad_value: Any) -> Value:
    return padded(as_dtype(x, INT32) if x.dtype == BOOL else x, paddings[::2], paddings[1::2], pad_value)


@maps("pad3d")
def pad3d(x: Value, paddings: Any, mode: str, pad_value: float, data_format: str) -> Value:
    widths, channels = as_sizes(paddings), (0,) * (data_format == "NDHWC")
    before, after = (*widths[4::-2], *channels), (*widths[5::-2], *channels)
    if mode == "constant" or (mode in _PAD_MODES and known(*widths) and min(widths) >= 0):
        return padded(x, before, after, pad_value, _PAD_MODES[mode])
    for axis, first, last in zip(range(5 - len(before), 5), before, after, strict=True):
        size = x.shape[axis]
        place = counting(size + first + last) - first
        if mode == "circular":
            place = ops.remainder(place, size)
        elif mode == "reflect":
            place = size - 1 - ops.abs(size - 1 - ops.abs(place))
        x = take(x, ops.clip(place, 0, size - 1), axis)
    return x


@maps("slice", widens=False)
def slice_(input: Value, axes: tuple[int, ...], starts: Any, ends: Any, decrease_axis: Any) -> Value:
    bounds = {axis % input.ndim: pair for axis, *pair in zip(axes, listed(starts), listed(ends), strict=True)}
    x = input
    for axis in sorted({axis % input.ndim for axis in decrease_axis}, reverse=True):
        start, end = bounds.pop(axis, (0, 1))
        if is_fixed(start, end) and end != start + 1 and start < 0:  # the start may lie before the axis
            start = larger(x.shape[axis] + start, 0)
        x = take(x, number(start), axis)
        bounds = {other - (other > axis): pair for other, pair in bounds.items()}
    if not bounds:
        return x
    starts, ends = zip(*bounds.values(), strict=True)
    return ops.strided_slice(x, tuple(bounds), starts, ends, [1] * len(bounds))


@maps("strided_slice", widens=False)
def strided_slice(
    x: Value, axes: tuple[int, ...], starts: Any, ends: Any, strides: Any, out: TensorType
) -> Value:
    if not axes:
        return x
    starts, ends, strides = map(integers, (starts, ends, strides))
    if strides.data is None or (strides.data < 0).any():
        # Going backwards from before the first element, ONNX would take that element.
        sizes = integers([x.shape[axis] for axis in axes])
        ends = ops.where((strides < 0) & ((starts < -sizes) | (ends > sizes)), sizes, ends)
    return emit("Slice", x, starts, ends, integers([axis % x.ndim for axis in axes]), strides, out=out)


@maps("crop")
def crop(x: Value, shape: Any, offsets: Any) -> Value:
    sizes = integers(shape)
    starts = integers(listed(offsets) or [0] * x.ndim)
    return ops.strided_slice(
        x, tuple(range(x.ndim)), starts, ops.where(sizes < 0, END, starts + sizes), [1] * x.ndim
    )


@maps("diagonal")
def diagonal(x: Value, offset: int, axis1: int, axis2: int) -> Value:
    rows, columns, pair = x.shape[axis1], x.shape[axis2], [axis1 % x.ndim, axis2 % x.ndim]
    flat = ops.flatten(ops.transpose(x, [axis for axis in range(x.ndim) if axis not in pair] + pair), -2, -1)
    length = larger(smaller(rows + min(offset, 0), columns - max(offset, 0)), 0)
    return take(
        flat, counting(length) * (columns + 1) + (offset if offset >= 0 else -offset * columns), x.ndim - 2
    )


@maps("tril", "triu")
def triangle(op: Op, x: Value, diagonal: int) -> Value | None:
    if opset.get() < 14 or x.dtype.itemsize < 4 or x.dtype == INT32:
        return None
    return emit("Trilu", x, number(diagonal), upper=int(op.name == "triu"))


@maps("tensor_unfold")
def tensor_unfold(input: Value, axis: int, size: int, step: int) -> Value:
    axis %= input.ndim
    starts = counting((input.shape[axis] - size) // step + 1) * step
    windows = take(input, ops.unsqueeze(starts, 1) + counting(size), axis)
    return ops.transpose(windows, [other for other in range(windows.ndim) if other != axis + 1] + [axis + 1])


@maps("frame")
def frame(x: Value, frame_length: int, hop_length: int, axis: int) -> Value:
    frames = ops.tensor_unfold(x, axis, frame_length, hop_length)
    last = frames.ndim - 1
    return ops.transpose(
        frames, (0, last, *range(1, last)) if axis == 0 else (*range(last - 1), last, last - 1)
    )
