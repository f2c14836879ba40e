"""Lowers convolutions and both of their gradients to cuDNN. Results are channels-last, as our own are."""

from __future__ import annotations

from typing import Any

import numpy as np

from ....ir import TensorType
from ....ops.windows import Window, channel_axis, conv_window, filter_grad_window, transposed_window
from ...planning.views import Sizes, View
from ..planner import LIBRARY_LOWERINGS, GpuPlanner
from .cudnn import Convolution, channels_last


@LIBRARY_LOWERINGS.add("conv2d", "conv3d")
def convolution(planner: GpuPlanner, out: TensorType, **args: Any) -> View | None:
    axis, window = channel_axis(args["data_format"]), conv_window(**args)
    x, filter = args["input"].moved(axis, 1), args["filter"]
    shape = (x.shape[0], filter.shape[0], *window.out)
    result = _call(planner, "conv_fprop", (x, filter), shape, window, x.shape, shape)
    return None if result is None else result.moved(1, axis)


@LIBRARY_LOWERINGS.add("conv2d_transpose", "conv3d_transpose")
def transposed_convolution(planner: GpuPlanner, out: TensorType, **args: Any) -> View | None:
    axis, window = channel_axis(args["data_format"]), transposed_window(**args)
    x = args["x"].moved(axis, 1)
    shape = (x.shape[0], out.shape[axis], *window.out)
    result = _call(planner, "conv_dgrad", (x, args["filter"]), shape, window, shape, x.shape)
    return None if result is None else result.moved(1, axis)


@LIBRARY_LOWERINGS.add("conv_filter_grad")
def filter_gradient(planner: GpuPlanner, out: TensorType, **args: Any) -> View | None:
    x, grad = (args[name].moved(channel_axis(args["data_format"]), 1) for name in ("input", "out_grad"))
    window = filter_grad_window(x.shape[2:], **args)
    result = _call(planner, "conv_wgrad", (x, grad), out.shape, window, x.shape, grad.shape)
    return None if result is None else planner.dense(result)  # as the filter lies, for the optimizer


def _call(
    planner: GpuPlanner,
    kind: str,
    operands: tuple[View, View],
    shape: Sizes,
    window: Window,
    image: Sizes,
    response: Sizes,
) -> View | None:
    """`image` and `response` are the shapes of the forward convolution's input and output."""
    after = _end_padding(window, image, response)
    if (
        0 in shape
        or image[0] != response[0]
        or after is None
        or not planner.has_library(kind, operands[0].dtype)
    ):
        return None
    views = [_channels_last(planner, view) for view in operands]
    views.append(planner.allocate(shape, views[0].dtype, channels_last(len(shape))))
    shapes = tuple(view.shape for view in views)
    geometry = map(tuple, (window.pad_before, after, window.stride, window.dilation))
    return (
        views[-1]
        if planner.call_library(Convolution(kind, views[0].dtype, shapes, *geometry), views)
        else None
    )


def _end_padding(window: Window, image: Sizes, response: Sizes) -> list[int] | None:
    """Return padding that gives the response's size: symmetric if it can be, as more engines take that."""
    paddings = []
    for size, cells, taps, stride, dilation, before, after in zip(
        image[2:], response[2:], *window[:5], strict=True
    ):
        least = (cells - 1) * stride + (taps - 1) * dilation + 1 - before - size
        fitting = [padding for padding in (before, max(after, 0)) if least <= padding < least + stride]
        if not fitting:
            return None
        paddings.append(fitting[0])
    return paddings


def _channels_last(planner: GpuPlanner, view: View) -> View:
    if view.data is not None:
        return planner.derived(view, "channels together", lambda data: np.moveaxis(data, 1, -1)).moved(-1, 1)
    return planner.dense_for_library(view, channels_last(view.ndim))
