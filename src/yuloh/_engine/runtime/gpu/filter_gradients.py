"""Lowers a convolution's filter gradient: a sum over all pixels, made in parts that are then added."""

from __future__ import annotations

import math
from typing import Any

from ...base.dtypes import FLOAT32
from ...ir import TensorType
from ...kernels.gpu import image_gradients
from ...kernels.gpu.kernel import THREADS, divisors
from ...ops.windows import Window, channel_axis, filter_grad_window
from ..planning.ending import Ending
from ..planning.products import Batch
from ..planning.views import View
from .images import channels_together
from .planner import LOWERINGS, GpuPlanner, lanes_for
from .products import Left, launch_gemm
from .reductions import reduce

_MAX_LINE = 15  # taps whose sums a thread of the depthwise kernel holds
_RUNS = 16, 256  # the fewest and the most pixels that it sums


@LOWERINGS.add("conv_filter_grad")
def filter_gradient(
    planner: GpuPlanner, out: TensorType, input: View, out_grad: View, groups: int, **args: Any
) -> View | None:
    if not input.dtype == out_grad.dtype == FLOAT32:
        return None
    axis = channel_axis(args["data_format"])
    x, grad = input.moved(axis, -1), out_grad.moved(axis, -1)
    window = filter_grad_window(x.shape[1:-1], **args)
    if (x.shape[0], *window.out) != grad.shape[:-1]:
        return None
    grad = planner.reshape(planner.dense(grad), (grad.size // out.shape[0], out.shape[0]))
    if 1 < groups == x.shape[-1] == out.shape[0] and window.size[-1] <= _MAX_LINE:
        total = _depthwise(planner, planner.dense(x), grad, window)
    elif max(*window.size, *window.stride) == 1 and not any(window.paddings):
        rows = planner.reshape(planner.dense(x), (grad.shape[0], x.shape[-1]))
        return planner.reshape(_pointwise(planner, rows, grad, groups), out.shape)
    else:
        total = _dense(planner, channels_together(planner, x), grad, window, groups)
    total = planner.reshape(total, (*window.size, out.shape[1], out.shape[0]))
    return planner.dense(total.moved(-2, 0).moved(-1, 0))  # as the filter lies, for the optimizer


def _pointwise(planner: GpuPlanner, x: View, grad: View, groups: int) -> View:
    """Return [filters, a group's channels]."""
    filters, channels = grad.shape[1] // groups, x.shape[1] // groups
    ending = Ending(planner, (grad.shape[1], channels), -1, None)
    left = Left(grad, filters, 1, [1, grad.shape[1]], is_transposed=True)
    batch = Batch(groups, filters, channels, filters)
    launch_gemm(planner, left, x.narrowed(1, 0, channels), channels, [batch], ending)
    return ending.result()


def _dense(planner: GpuPlanner, x: View, grad: View, window: Window, groups: int) -> View:
    """Return [taps and a group's channels, filters]."""
    filters, channels = grad.shape[1] // groups, x.shape[-1] // groups
    rows = math.prod(window.size) * channels
    words = [*divisors(*window.out, *window.size[1:], channels), *x.shape[1:-1], *x.strides]
    words += [*window.stride, *window.dilation, *window.pad_before]
    ending = Ending(planner, (rows, grad.shape[1]), -1, None)
    left = Left(x, rows, 1, words, len(window.size), is_transposed=True)
    batch = Batch(groups, channels * x.strides[-1], filters, 0, filters)
    launch_gemm(planner, left, grad.narrowed(1, 0, filters), filters, [batch], ending)
    return ending.result()


def _depthwise(planner: GpuPlanner, x: View, grad: View, window: Window) -> View:
    """Return [1, taps, channels]."""
    (pixels, channels), lanes = grad.shape, min(lanes_for(x), lanes_for(grad))
    per_run = math.prod(window.size[:-1]) * channels // lanes
    run = min(max(pixels * per_run // (8 * THREADS * planner.target.processors), _RUNS[0]), _RUNS[1])
    partial = planner.allocate((-(-pixels // run), math.prod(window.size), channels), FLOAT32)
    items = partial.shape[0] * per_run
    words = [items, pixels, run, *divisors(channels // lanes, *window.size[:-1], *window.out)]
    words += [*x.shape[1:-1], *window.stride, *window.dilation, *window.pad_before]
    planner.launch_items(
        image_gradients.depthwise_filter_grad,
        items,
        [x, grad, partial, *words],
        rank=len(window.size),
        taps=window.size[-1],
        lanes=lanes,
    )
    return reduce(planner, partial, [0], "sum")
