"""Resizing by interpolation. Every method is separable: a weighted sum of a few cells along each axis.

As in Paddle, the five ops differ only in name. `interp_method` and the input's rank decide what they do.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from ..base.dtypes import FLOATS, INDICES, UINT8
from .declare import Array, FloatArray, IntArray, Op, Tensor, TensorType, op, ops
from .rules import known, require_choice, require_rank, unknown
from .sampling import Make, Sample, Samples
from .windows import Sizes, along, is_channels_last, join_shape, per_axis, split_shape

_RANKS = {"nearest": (4, 5), "linear": (3,), "bilinear": (4,), "bicubic": (4,), "trilinear": (5,)}
RESIZE_OPS = tuple(f"{method}_interp" for method in _RANKS)


class Taps(NamedTuple):
    """Along one axis, output cell `i` is the sum of `input[indices[i]] * weights[i]`."""

    indices: Array  # int64 [out, taps], all in range
    weights: Array  # float32 [out, taps]


def resize_target(
    x: Any,
    data_format: str,
    interp_method: str,
    out_size: Sizes | None = None,
    size_tensor: Sizes | None = None,
    scale_tensor: FloatArray | None = None,
    out_d: int = 0,
    out_h: int = 0,
    out_w: int = 0,
    scale: FloatArray = (),
    **_: Any,
) -> tuple[Sizes, FloatArray]:
    """Return the output's spatial sizes, and the scale factors (if any) that space its cells."""
    name, sizes = f"{interp_method}_interp", split_shape(x.shape, data_format)[2]
    rank = len(sizes)
    if size_tensor:
        return per_axis(name, "size_tensor", size_tensor, rank), ()
    scales = scale_tensor or scale
    scales = scales * rank if len(scales) == 1 else scales
    if scales and (len(scales) != rank or any(known(one) and not 0 < one < math.inf for one in scales)):
        raise ValueError(f"{name}: scale is {list(scales)}, but must be 1 or {rank} positive numbers.")
    if out_size:
        # Paddle takes the size from out_size, yet still spaces the cells by a scale if there is one.
        return per_axis(name, "out_size", out_size, rank), scales
    out = (out_d, out_h, out_w)[-rank:]
    if scales:
        pairs = zip(sizes, scales, strict=True)
        out = tuple(_scaled(size, one) for size, one in pairs)
    return per_axis(name, "the output's size", out, rank), scales


def _scaled(size: int, scale: float) -> int:
    if known(size, scale):
        return int(size * scale)
    return size * int(scale) if known(scale) and scale == int(scale) else unknown()


def resize_taps(
    x: Any, data_format: str, interp_method: str, align_corners: bool, align_mode: int, **args: Any
) -> list[Taps]:
    """Return the taps of each spatial axis, from an op's arguments by name.

    Places are worked out in float32, as Paddle does, since rounding decides which cell is nearest.
    """
    sizes = split_shape(x.shape, data_format)[2]
    out, scales = resize_target(x, data_format=data_format, interp_method=interp_method, **args)
    if out == sizes:
        return [
            Taps(np.arange(size, dtype=np.int64)[:, None], np.ones((size, 1), np.float32)) for size in sizes
        ]
    centered = not align_corners and (interp_method == "bicubic" or align_mode == 0)
    half = np.float32(0.5)
    axes = []
    for axis, (size, count) in enumerate(zip(sizes, out, strict=True)):
        if count == 1 and (align_corners or len(sizes) == 2):
            step = 0.0  # In two dimensions Paddle reads a lone cell from the corner, even if it is centred.
        elif align_corners:
            step = (size - 1) / (count - 1)
        else:
            step = 1 / scales[axis] if scales else size / count
        cell = np.arange(count, dtype=np.float32)
        if interp_method == "nearest":
            place = cell * np.float32(step)
            indices = (place + half if align_corners else place).astype(np.int64)[:, None]
            weights = np.ones((count, 1), np.float32)
        else:
            place = (cell + half) * np.float32(step) - half if centered else cell * np.float32(step)
            indices, weights = _cubic_taps(place) if interp_method == "bicubic" else _linear_taps(place)
        axes.append(Taps(np.minimum(np.maximum(indices, 0), size - 1), weights))
    return axes


def _linear_taps(place: Array) -> tuple[Array, Array]:
    fraction, whole = np.modf(np.maximum(place, 0))
    return whole.astype(np.int64)[:, None] + np.arange(2), np.stack([1 - fraction, fraction], 1)


def _cubic_taps(place: Array) -> tuple[Array, Array]:
    """Keys' cubic convolution, with a = -0.75."""
    cells = np.floor(place)[:, None].astype(np.int64) + np.arange(-1, 3)
    distance = np.abs(place[:, None] - cells)
    near = (1.25 * distance - 2.25) * distance**2 + 1
    far = -0.75 * (distance - 1) * (distance - 2) ** 2
    return cells, np.where(distance <= 1, near, far).astype(np.float32)


def _resize_rule(op: Op, x: TensorType, **args: Any) -> TensorType:
    method, data_format = args["interp_method"], args["data_format"]
    require_choice(op, "interp_method", method, *_RANKS)
    require_choice(op, "align_mode", args["align_mode"], 0, 1)
    require_rank(op, f"for the method {method}, x", x, *_RANKS[method])
    batch, channels, sizes = split_shape(x.shape, data_format)
    per_axis(op.name, "the input's size", sizes, len(sizes))
    return TensorType(join_shape(batch, channels, resize_target(x, **args)[0], data_format), x.dtype)


def _resize(x: Array, **args: Any) -> Array:
    first = 1 if is_channels_last(args["data_format"]) else 2
    for axis, (indices, weights) in enumerate(resize_taps(x, **args), first):
        parts = [x.take(column, axis) for column in indices.T]
        if len(parts) > 1:
            parts = [
                part * along(column, axis, x.ndim) for part, column in zip(parts, weights.T, strict=True)
            ]
        x = sum(parts[1:], parts[0])
    return x


def _interp_grad_rule(out_grad: TensorType, input_size: Sizes, data_format: str) -> TensorType:
    batch, channels, _ = split_shape(out_grad.shape, data_format)
    return TensorType(join_shape(batch, channels, input_size, data_format), out_grad.dtype)


@op(infer=_interp_grad_rule, dtypes=FLOATS, outputs=["result"])
def interp_grad(
    out_grad: Array,
    input_size: IntArray,
    data_format: str = "NCHW",
    scale: FloatArray = (),
    interp_method: str = "bilinear",
    align_corners: bool = True,
    align_mode: int = 1,
) -> Array:
    """The gradient of x, whose spatial sizes are `input_size`, in any of the resize ops."""
    batch, channels, out = split_shape(out_grad.shape, data_format)
    x = TensorType(join_shape(batch, channels, input_size, data_format), out_grad.dtype)
    axes = resize_taps(x, data_format, interp_method, align_corners, align_mode, out_size=out, scale=scale)
    for axis, (indices, weights) in enumerate(axes, 1 if is_channels_last(data_format) else 2):
        cells = np.moveaxis(out_grad, axis, 0)
        spread = np.zeros((x.shape[axis], *cells.shape[1:]), x.dtype)
        for cell, places, shares in zip(cells, indices, weights, strict=True):
            for place, share in zip(places, shares, strict=True):
                spread[place] += cell * share
        out_grad = np.moveaxis(spread, 0, axis)
    return np.ascontiguousarray(out_grad)


@interp_grad.gradient("out_grad")
def interp_grad_gradient(result_grad: Tensor, out_grad: Tensor, input_size: Sizes, **args: Any) -> Tensor:
    resize = getattr(ops, f"{args['interp_method']}_interp")
    return resize(result_grad, split_shape(out_grad.shape, args["data_format"])[2], **args)


def _resize_gradient(
    out_grad: Tensor,
    x_type: TensorType,
    size_tensor: Sizes | None,
    scale_tensor: FloatArray | None,
    data_format: str,
    scale: FloatArray,
    interp_method: str,
    align_corners: bool,
    align_mode: int,
) -> Tensor:
    sizes, scales = split_shape(x_type.shape, data_format)[2], () if size_tensor else scale_tensor or scale
    return interp_grad(out_grad, sizes, data_format, scales, interp_method, align_corners, align_mode)


def _declare(name: str) -> Op:
    @op(name=name, infer=_resize_rule, dtypes=FLOATS | INDICES | {UINT8})
    def resize(
        x: Array,
        out_size: IntArray | None = None,
        size_tensor: IntArray | None = None,
        scale_tensor: FloatArray | None = None,
        data_format: str = "NCHW",
        out_d: int = 0,
        out_h: int = 0,
        out_w: int = 0,
        scale: tuple[float, ...] = (),
        interp_method: str = "bilinear",
        align_corners: bool = True,
        align_mode: int = 1,
    ) -> Array:
        """The size comes from the first given of size_tensor, out_size, scale_tensor, scale and out_d/h/w."""
        return _resize(**locals())

    resize.gradient("x")(_resize_gradient)
    return resize


nearest_interp = _declare("nearest_interp")
linear_interp = _declare("linear_interp")
bilinear_interp = _declare("bilinear_interp")
bicubic_interp = _declare("bicubic_interp")
trilinear_interp = _declare("trilinear_interp")


def _method_samples(make: Make, method: str, sizes: Sizes) -> Samples:
    rank, x = len(sizes), make([2, 2, *sizes])
    larger, smaller, scales = (4, 7, 8)[-rank:], (2, 2, 3)[-rank:], (1.5, 0.7, 2.3)[-rank:]
    for label, corners, mode in (("corners", True, 1), ("centers", False, 0), ("origin", False, 1)):
        call: dict[str, Any] = {"interp_method": method, "align_corners": corners, "align_mode": mode}
        yield Sample(f"{label}_larger", x, larger, **call)
        yield Sample(f"{label}_smaller", x, size_tensor=smaller, **call)
        yield Sample(f"{label}_scale", x, scale=scales, **call)
        lone = Sample(f"{label}_one_cell", x, out_d=1, out_h=1, out_w=1, **call)
        yield lone.without_gradient("Paddle's backward picks another cell") if method == "linear" else lone
    call = {"interp_method": method, "align_corners": False, "align_mode": 0}
    yield Sample("channels_last", make([2, *sizes, 3]), larger, data_format="NHWC", **call)
    yield Sample("scale_tensor", x, scale_tensor=(2.0,), **call)
    yield Sample("same_size", x, scale=(1.1,) * rank, **call)


@nearest_interp.samples
def nearest_interp_samples(make: Make) -> Samples:
    yield from _method_samples(make, "nearest", (4, 5))
    call: dict[str, Any] = {"interp_method": "nearest", "align_corners": False}
    yield Sample("volume", make([1, 2, 2, 3, 4]), (3, 2, 7), **call)
    yield Sample("float32_rounding", make([1, 1, 26, 14]), (22, 46), **call)
    yield Sample("integers", make.integers([1, 1, 2, 3], 0, 2**60), (3, 4), **call)
    yield Sample("other_method", make([1, 1, 2, 3]), (3, 4))


@bilinear_interp.samples
def bilinear_interp_samples(make: Make) -> Samples:
    yield from _method_samples(make, "bilinear", (4, 5))
    x = make([1, 2, 4, 5])
    yield Sample("out_size_with_scale", x, (5, 7), scale=(1.5, 1.5), align_corners=False)
    yield Sample(
        "size_tensor_first", x, (5, 7), (3, 8), scale=(1.5, 1.5), align_corners=False
    ).without_gradient("Paddle's backward uses the scale, which its forward does not")
    yield Sample("empty_batch", make([0, 2, 4, 5]), (2, 2)).expecting(
        make([0, 2, 2, 2]), "Paddle drops the other axes"
    )
    yield Sample("no_size", x).raises(ValueError, r"the output's size is \[0, 0\]")
    yield Sample("negative_scale", x, scale=(2.0, -1.0)).raises(ValueError, "positive numbers")
    yield Sample("three_sizes", x, (2, 3, 4)).raises(ValueError, "must have 2 numbers")
    yield Sample("rank", make([2, 4, 5]), (2,)).raises(ValueError, "x must have 4 dimensions")


linear_interp.samples(lambda make: _method_samples(make, "linear", (5,)))
bicubic_interp.samples(lambda make: _method_samples(make, "bicubic", (4, 5)))
trilinear_interp.samples(lambda make: _method_samples(make, "trilinear", (3, 4, 5)))


@interp_grad.samples
def interp_grad_samples(make: Make) -> Samples:
    yield Sample("bilinear", make([1, 2, 4, 7]), (3, 5), scale=(1.5, 1.5), align_corners=False)
    yield Sample("nearest", make([1, 4, 2, 2]), (3, 5), "NHWC", interp_method="nearest")
