"""Convolutions, pools and resampling. ONNX has only the channels-first layout."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ...base.dtypes import FLOAT32, FLOAT64, FLOATS, INT64
from ...ir import TensorType, Value, known, ops, unknown
from ...ir.sizes import larger, same
from ...ops.windows import (
    Window,
    channels_first,
    conv_window,
    in_layout,
    pool_window,
    sliding_window,
    transposed_window,
)
from .nodes import (
    Refusal,
    as_dtype,
    as_size,
    as_sizes,
    counting,
    emit,
    integers,
    listed,
    number,
    opset,
    require_opset,
    take,
)
from .shapes import padded
from .table import maps


def _image(x: Value, channels: int, sizes: Any) -> TensorType:
    return TensorType((x.shape[0], channels, *sizes), x.dtype)


def _padding(window: Window) -> dict[str, Any] | None:
    """Return the attributes that pad as the window does, if there are any."""
    if known(*window.paddings):
        return {"pads": [*window.pad_before, *window.pad_after]}
    # With a stride above the window's size, runtimes disagree on what SAME means.
    covers = all(taps >= stride for taps, stride in zip(window.size, window.stride, strict=True))
    return {"auto_pad": "SAME_UPPER"} if covers else None


@maps("conv2d", "conv3d")
def convolve(input: Value, filter: Value, groups: int, data_format: str, **args: Any) -> Any:
    window = conv_window(input, filter, data_format=data_format, **args)
    x: Any = channels_first(input, data_format)
    out = _image(x, filter.shape[0], window.out)
    if same(out.size, 0):
        return in_layout(ops.full(out.shape, 0, x.dtype), data_format)
    if (padding := _padding(window) if known(*window.paddings) or known(*window.size) else None) is None:
        x, padding = padded(x, window.pad_before, window.pad_after), {}
    taps = window.size if known(*window.size) else None
    dilations = None if "auto_pad" in padding else window.dilation
    result = emit(
        "Conv",
        x,
        filter,
        kernel_shape=taps,
        strides=window.stride,
        dilations=dilations,
        group=groups,
        out=out,
        **padding,
    )
    return in_layout(result, data_format)


@maps("conv2d_transpose", "conv3d_transpose")
def convolve_transposed(
    x: Any, filter: Value, groups: int, output_size: Any, data_format: str, **args: Any
) -> Any:
    window = transposed_window(x, filter, output_size=as_sizes(output_size), data_format=data_format, **args)
    x = channels_first(x, data_format)
    out = _image(x, filter.shape[1] * groups, window.out)
    if same(out.size, 0):
        return in_layout(ops.full(out.shape, 0, x.dtype), data_format)
    common = {"strides": window.stride, "dilations": window.dilation, "group": groups}
    if known(*window.paddings) and all(map(int.__gt__, window.stride, (-cut for cut in window.pad_after))):
        pads = [*window.pad_before, *(max(cut, 0) for cut in window.pad_after)]
        extras = [max(-cut, 0) for cut in window.pad_after]
        result = emit("ConvTranspose", x, filter, pads=pads, output_padding=extras, out=out, **common)
        return in_layout(result, data_format)
    extras, uncut = (
        [stride - 1 for stride in window.stride],
        _image(x, out.shape[1], [unknown() for _ in window.out]),
    )
    whole = emit("ConvTranspose", x, filter, output_padding=extras, out=uncut, **common)
    if known(*window.pad_after):  # output padding may pass a stride, if there is a dilation
        whole = padded(whole, [0] * len(extras), [max(-cut, 0) for cut in window.pad_after])
    ends = [start + size for start, size in zip(window.pad_before, window.out, strict=True)]
    return in_layout(ops.slice(whole, tuple(range(2, x.ndim)), window.pad_before, ends), data_format)


def _whole_pool(
    x: Value, window: Window, is_max: bool, ceil_mode: bool, exclusive: bool
) -> dict[str, Any] | None:
    """Return the attributes with which ONNX's pool gives the same, if there are any."""
    if not known(*window.size, *window.stride) or (padding := _padding(window)) is None:
        return None
    attributes = {"kernel_shape": window.size, "strides": window.stride, **padding}
    if "auto_pad" in padding:
        return attributes if (is_max or exclusive) and not ceil_mode else None
    overhangs = False
    for size, taps, stride, _, before, after, _ in zip(x.shape[2:], *window, strict=True):
        room = size + before + after - taps
        extra = 0 if not ceil_mode else -room % stride if known(room) else stride - 1
        # ONNX has no window that lies wholly in the padding, or that is larger than the padded input.
        if max(before, after + extra) >= taps or (known(room) and room < 0):
            return None
        overhangs = overhangs or extra > 0
    if not is_max and not exclusive and any(window.paddings):
        if overhangs or any(map(int.__lt__, window.pad_before, window.pad_after)):
            return None
        attributes["count_include_pad"] = 1
    return attributes | {"ceil_mode": int(overhangs)}


def _pool_axis(
    x: Value, axis: int, first: Any, last: Any, width: int, is_max: bool, exclusive: bool
) -> Value:
    """Pool the cells from each of `first` up to each of `last`, which are at most `width` apart."""
    size, trailing = x.shape[axis], tuple(range(2, x.ndim - axis + 1))
    places = ops.unsqueeze(first, 1) + counting(width)
    is_inside = (places >= 0) & (places < ops.unsqueeze(ops.minimum(last, size), 1))
    cells = take(x, ops.clip(places, 0, size - 1), axis)
    cells = ops.where(
        ops.unsqueeze(is_inside, trailing), cells, float(np.finfo(x.dtype).min) if is_max else 0
    )
    if is_max:
        return ops.max(cells, [axis + 1])
    divisor = ops.maximum(ops.sum(is_inside, [1]) if exclusive else last - first, 1)
    return ops.sum(cells, [axis + 1]) / ops.unsqueeze(divisor, [place - 1 for place in trailing])


@maps("pool2d", "pool3d")
def pool(x: Any, kernel_size: Any, data_format: str, pooling_type: str, exclusive: bool, **args: Any) -> Any:
    x = channels_first(x, data_format)
    window, is_max = pool_window(x, as_sizes(kernel_size), **args), pooling_type == "max"
    sizes, out, adaptive = x.shape[2:], _image(x, x.shape[1], window.out), args["adaptive"]
    if known(*out.shape) and out.size == 0:
        return in_layout(ops.full(out.shape, 0, x.dtype), data_format)
    if (adaptive or args["global_pooling"]) and all(same(size, 1) for size in window.out):
        if x.dtype == FLOAT64:
            return in_layout((ops.max if is_max else ops.mean)(x, tuple(range(2, x.ndim)), True), data_format)
        return in_layout(emit("GlobalMaxPool" if is_max else "GlobalAveragePool", x, out=out), data_format)
    is_regular = not adaptive or (known(*sizes, *window.out) and not any(np.mod(sizes, window.out)))
    if is_regular and x.dtype != FLOAT64:
        attributes = _whole_pool(x, window, is_max, args["ceil_mode"], exclusive)
        if attributes is not None:
            return in_layout(
                emit("MaxPool" if is_max else "AveragePool", x, out=out, **attributes), data_format
            )
    for axis, (size, taps, stride, _, before, after, count) in enumerate(zip(sizes, *window, strict=True), 2):
        if adaptive:
            first = ops.divide(counting(count) * size, count)
            last, taps = ops.divide((counting(count) + 1) * size + (count - 1), count), size // count + 2
        else:
            room = size + before + after - taps + (stride - 1 if args["ceil_mode"] else 0)
            first = counting(larger(room, 0) // stride + 1) * stride - before
            last = ops.minimum(first + taps, size + before)
        x = _pool_axis(x, axis, first, last, taps, is_max, exclusive)
    return in_layout(x, data_format)


@maps("max_pool2d_with_index", "max_pool3d_with_index")
def pool_with_index(x: Value, out: Any, **args: Any) -> Any:
    window, sizes = pool_window(x, **args), x.shape[2:]
    is_regular = not args["adaptive"] or (known(*sizes, *window.out) and not any(np.mod(sizes, window.out)))
    attributes = _whole_pool(x, window, True, args["ceil_mode"], True) if is_regular else None
    if attributes is None:
        raise Refusal("when its windows differ in size or lie outside the input")
    maxima, places = emit("MaxPool", x, out=[out[0], out[1]._replace(dtype=INT64)], **attributes)
    return maxima, ops.remainder(places, math.prod(sizes))


@maps("unfold")
def unfold(
    x: Value, kernel_sizes: Any, strides: Any, paddings: Any, dilations: Any, out: TensorType
) -> Value:
    top, left, bottom, right = paddings
    window = sliding_window(
        "unfold", x.shape[2:], kernel_sizes, strides, (top, bottom, left, right), dilations
    )
    x = padded(x, window.pad_before, window.pad_after)
    for axis, taps, stride, dilation, _, _, count in zip((2, 4), *window, strict=True):
        x = take(x, ops.unsqueeze(counting(taps) * dilation, 1) + counting(count) * stride, axis)
    return ops.flatten(ops.flatten(ops.transpose(x, (0, 1, 2, 4, 3, 5)), 4, 5), 1, 3)


@maps("fold")
def fold(
    x: Value, output_sizes: Any, kernel_sizes: Any, strides: Any, paddings: Any, dilations: Any, out: Any
) -> Value:
    sizes = integers(output_sizes), integers(kernel_sizes)
    return emit("Col2Im", x, *sizes, strides=strides, pads=paddings, dilations=dilations, out=out)


def _target(x: Value, args: dict[str, Any]) -> tuple[Any, Any]:
    """Return the output's sizes, and the factors that space its cells, if those are not the sizes' ratios."""
    given = {name: as_sizes(args[name]) for name in ("out_size", "size_tensor") if _is_given(args[name])}
    scales = listed(args["scale_tensor"]) if _is_given(args["scale_tensor"]) else args["scale"]
    scales = tuple(scales) * (x.ndim - 2) if len(scales) == 1 else tuple(scales)
    if "size_tensor" in given:
        return given["size_tensor"], ()
    if "out_size" in given:
        return given["out_size"], scales
    if not scales:
        return (args["out_d"], args["out_h"], args["out_w"])[2 - x.ndim :], ()
    pairs = zip(x.shape[2:], scales, strict=True)
    return tuple(as_size(number(size, FLOAT64) * number(factor, FLOAT64)) for size, factor in pairs), scales


def _is_given(attribute: Any) -> bool:
    return isinstance(attribute, Value) or bool(attribute)


def _nearest(x: Value, sizes: Any, scales: Any, align_corners: bool) -> Value:
    """Pick the cells as the reference kernel does, since a runtime's own rounding would pick others."""
    is_resized = ops.any(ops.not_equal(integers(sizes), integers(x.shape[2:])))
    for axis, count in enumerate(sizes, 2):
        size, cells = number(x.shape[axis], FLOAT64), number(count, FLOAT64)
        if align_corners:
            step = (size - 1) / ops.maximum(cells - 1, 1)
        else:
            step = ops.where(is_resized, 1 / number(scales[axis - 2], FLOAT64), 1) if scales else size / cells
        places = as_dtype(counting(count), FLOAT32) * as_dtype(step, FLOAT32)
        places = as_dtype(places + 0.5 if align_corners else places, INT64)
        x = take(x, ops.minimum(places, x.shape[axis] - 1), axis)
    return x


@maps("nearest_interp", "linear_interp", "bilinear_interp", "bicubic_interp", "trilinear_interp")
def resize(
    x: Any, data_format: str, interp_method: str, align_corners: bool, align_mode: int, **args: Any
) -> Any:
    x = channels_first(x, data_format)
    sizes, scales = _target(x, args)
    if all(map(same, sizes, x.shape[2:])):
        return in_layout(x, data_format)
    has_size = _is_given(args["out_size"])
    if interp_method == "nearest":
        if not scales and known(*sizes, *x.shape[2:]):
            scales, has_size = tuple(np.divide(sizes, x.shape[2:]).tolist()), False
        is_whole = all(isinstance(factor, int | float) and factor % 1 == 0 for factor in scales)
        if align_corners or has_size or not scales or not is_whole or x.dtype != FLOAT32:
            return in_layout(_nearest(x, sizes, scales, align_corners), data_format)
        attributes = {
            "mode": "nearest",
            "nearest_mode": "floor",
            "coordinate_transformation_mode": "asymmetric",
        }
    else:
        if has_size and scales and not align_corners:
            raise Refusal("with both a size and a scale")
        # Paddle's 2-D kernels put a lone output cell at the start of its axis.
        centred = "pytorch_half_pixel" if x.ndim == 4 else "half_pixel"
        is_centred = interp_method == "bicubic" or align_mode == 0
        if interp_method == "bicubic" and not align_corners and any(same(size, 1) for size in sizes):
            raise Refusal("to a size of 1")
        attributes = {
            "mode": "cubic" if interp_method == "bicubic" else "linear",
            "coordinate_transformation_mode": "align_corners"
            if align_corners
            else centred
            if is_centred
            else "asymmetric",
        }
        x = x if x.dtype in FLOATS else as_dtype(x, FLOAT32)
    out = _image(x, x.shape[1], [size if known(size) else unknown() for size in sizes])
    nothing = np.zeros(0, FLOAT32) if opset.get() < 13 else None
    if scales and not align_corners:
        factors = ops.stack([number(factor, FLOAT32) for factor in (1, 1, *scales)], 0)
        return in_layout(emit("Resize", x, nothing, factors, out=out, **attributes), data_format)
    wanted = integers((*x.shape[:2], *sizes))
    return in_layout(emit("Resize", x, nothing, nothing, wanted, out=out, **attributes), data_format)


@maps("grid_sample")
def grid_sample(
    x: Value, grid: Value, mode: str, padding_mode: str, align_corners: bool, out: TensorType
) -> Value | None:
    first = 16 if x.ndim == 4 else 20
    if x.dtype != FLOAT32 or (opset.get() < first and known(*x.shape[2:])):
        return None
    require_opset(first, "GridSample")
    mode = "linear" if mode == "bilinear" and opset.get() >= 20 else mode
    return emit(
        "GridSample",
        x,
        as_dtype(grid, x.dtype),
        mode=mode,
        padding_mode=padding_mode,
        align_corners=int(align_corners),
        out=out,
    )


@maps("affine_grid")
def affine_grid(input: Value, output_shape: Any, align_corners: bool) -> Value:
    sizes = as_sizes(output_shape)[2:]
    axes = [
        as_dtype(counting(size) * 2 - (size - 1), input.dtype)
        / number(larger(size - align_corners, 1), input.dtype)
        for size in sizes
    ]
    coordinates = ops.meshgrid(axes)[::-1]
    points = ops.flatten(ops.stack([*coordinates, ops.ones_like(coordinates[0])], -1), 0, -2)
    return ops.reshape(ops.matmul(points, input, False, True), (input.shape[0], *sizes, len(sizes)))


@maps("deformable_conv")
def deformable_conv(x: Value, offset: Value, filter: Value, mask: Any, out: TensorType, **args: Any) -> Value:
    geometry = {"strides": args["strides"], "pads": args["paddings"] * 2, "dilations": args["dilations"]}
    groups = {"group": args["groups"], "offset_group": args["deformable_groups"]}
    return emit("DeformConv", x, filter, offset, None, mask, out=out, **geometry, **groups)
