"""Lowers convolutions, pooling and resizing."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...base.dtypes import FLOAT32, Array
from ...ir import TensorType
from ...kernels.gpu import images
from ...kernels.gpu.kernel import Kernel, divisors
from ...ops.resize import RESIZE_OPS, resize_taps
from ...ops.windows import Window, channel_axis, pool_cells
from ..planning.convolution import add_convolutions
from ..planning.ending import Ending
from ..planning.planner import Tail
from ..planning.products import Batch
from ..planning.views import View, merged_stride
from .planner import LOWERINGS, GpuPlanner, ending_lanes, lanes_for
from .products import Left, launch_gemm, packed
from .reductions import reduce

_FEW_CHANNELS = 8  # below this, an image is read in the layout that it came in
_MAX_UNROLLED_TAPS = 81


def channels_together(planner: GpuPlanner, x: View) -> View:
    return x if x.strides[-1] == 1 or x.shape[-1] < _FEW_CHANNELS else planner.dense(x)


def _launch_pixels(
    planner: GpuPlanner,
    kernel: Kernel,
    x: View,
    sizes: Sequence[int],
    words: Sequence[int | View],
    ending: Ending,
    **variant: Any,
) -> None:
    """Launch a kernel that keeps the channels of `x`, its last axis, and makes images of `sizes`."""
    x = channels_together(planner, x)
    lanes = min(lanes_for(x), ending_lanes(ending, x.shape[-1]))
    sizes = [*sizes, x.shape[-1] // lanes]
    items = x.shape[0] * math.prod(sizes)
    words = [x, *x.strides, items, *divisors(*sizes), *words, *ending.words]
    planner.launch_items(kernel, items, words, **variant, lanes=lanes, epilogue=ending.epilogue)


def convolve(planner: GpuPlanner, x: View, filter: View, window: Window, groups: int, ending: Ending) -> None:
    """Launch a convolution of `x`, whose last axis is its channels."""
    movement = [*window.stride, *window.dilation, *window.pad_before]
    is_depthwise = 1 < groups == x.shape[-1] == filter.shape[0]
    if is_depthwise and x.ndim == 4 and math.prod(window.size) <= _MAX_UNROLLED_TAPS:
        if filter.data is None:
            weights = planner.copied(filter.moved(0, -1))
        else:
            weights = planner.derived(filter, "channels last", lambda data: np.moveaxis(data, 0, -1))
        words: list[int | View] = [weights, *x.shape[1:-1], *movement]
        _launch_pixels(planner, images.depthwise, x, window.out, words, ending, taps=tuple(window.size))
        return
    columns, channels = filter.shape[0] // groups, filter.shape[1]
    shape = (groups, columns, filter.size // filter.shape[0])

    def pack(data: Array) -> Array:
        return packed(np.moveaxis(data, 1, -1).reshape(shape).swapaxes(1, 2))

    if filter.data is None:
        by_group = planner.reshape(filter, (groups, columns, *filter.shape[1:]))
        right = planner.reshape(
            planner.dense(by_group.moved(2, -1).moved(1, -1)), (groups, shape[2], columns)
        )
    else:
        right = planner.derived(filter, ("packed filter", groups), pack)
    x = channels_together(planner, x)
    rows, lanes = x.shape[0] * math.prod(window.out), lanes_for(x, channels)
    row_stride = merged_stride(x.shape[:-1], x.strides[:-1])
    is_pointwise = max(*window.size, *window.stride) == 1 and not any((*window.pad_before, *window.pad_after))
    if is_pointwise and row_stride is not None:
        left = Left(x, rows, lanes, [row_stride, x.strides[-1]])
    else:
        sizes = divisors(*window.out, *window.size[1:], channels)
        left = Left(x, rows, lanes, [*sizes, *x.shape[1:-1], *x.strides, *movement], len(window.size))
    batch = Batch(groups, channels * x.strides[-1], right.strides[0], 0, columns)
    launch_gemm(planner, left, right, columns, [batch], ending)


add_convolutions(LOWERINGS, convolve)


@LOWERINGS.add("pool2d", "pool3d", takes_tail=True)
def pool(planner: GpuPlanner, out: TensorType, tail: Tail | None, **args: Any) -> View | None:
    if out.dtype != FLOAT32 or not out.size:
        return None
    axis, kind = channel_axis(args["data_format"]), args["pooling_type"]
    x = args["x"].moved(axis, -1)
    tables = [np.stack(cells, axis=1).astype(np.int32) for cells in pool_cells(**args)]
    if kind == "avg" and all(
        table.tolist() == [[0, size, size]] for table, size in zip(tables, x.shape[1:-1], strict=True)
    ):
        return planner.finish(reduce(planner, x, range(1, x.ndim - 1), "mean").moved(-1, axis), tail)
    ending, sizes = Ending(planner, out.shape, axis, tail), [len(table) for table in tables]
    words = [planner.constant(table) for table in tables]
    _launch_pixels(planner, images.pool, x, sizes, words, ending, rank=len(sizes), kind=kind)
    return ending.result()


@LOWERINGS.add(*RESIZE_OPS, takes_tail=True)
def resize(planner: GpuPlanner, out: TensorType, tail: Tail | None, **args: Any) -> View | None:
    if out.dtype != FLOAT32:
        return None
    if out.shape == args["x"].shape:
        return planner.finish(args["x"], tail)
    axis, axes = channel_axis(args["data_format"]), resize_taps(**args)
    sizes, taps = [len(indices) for indices, _ in axes], axes[0].indices.shape[1]
    tables = [
        planner.constant(np.ascontiguousarray(table, dtype))
        for indices, weights in axes
        for table, dtype in ((indices, np.int32), (weights, np.float32))
    ]
    ending, x = Ending(planner, out.shape, axis, tail), args["x"].moved(axis, -1)
    _launch_pixels(planner, images.resize, x, sizes, tables, ending, rank=len(sizes), taps=taps)
    return ending.result()
