"""Lowers a convolution's filter gradient: a sum over all pixels, done in blocks that fit in cache."""

from __future__ import annotations

import math
from typing import Any, cast

import numpy as np

from ...base.dtypes import FLOAT32
from ...ir import TensorType, ops
from ...kernels.cpu import depthwise, gemm, winograd
from ...ops.windows import Window, channel_axis, filter_grad_window
from ..planning.ending import Ending
from ..planning.movement import padded, with_unit_stride
from ..planning.products import Batch
from ..planning.views import View
from .convolution import patch_count, winograd_geometry
from .planner import LOWERINGS, CpuPlanner
from .products import Left, launch_gemm, unpacked
from .reductions import reduce

_BLOCK_PIXELS = 512
_TO_TAPS = np.ascontiguousarray(winograd.FILTER_TRANSFORMS[2].T, np.float32)
_MAX_SUMS = 12  # vector registers for the depthwise kernel's totals


@LOWERINGS.add("conv_filter_grad")
def filter_gradient(
    planner: CpuPlanner, out: TensorType, input: View, out_grad: View, groups: int, **args: Any
) -> View | None:
    if not input.dtype == out_grad.dtype == FLOAT32:
        return None
    axis = channel_axis(args["data_format"])
    x, grad = input.moved(axis, -1), out_grad.moved(axis, -1)
    window = filter_grad_window(x.shape[1:-1], **args)
    if (x.shape[0], *window.out) != grad.shape[:-1]:
        return None
    if _suits_winograd(planner, x, grad, window, groups):
        total = _winograd(planner, with_unit_stride(planner, x), planner.dense(grad), window)
    else:
        if any(window.paddings):
            x = padded(planner, x, (0, *window.pad_before, 0), (0, *window.pad_after, 0), order=range(x.ndim))
        is_depthwise = 1 < groups == x.shape[-1] == out.shape[0] and x.ndim == 4
        partial = (_depthwise if is_depthwise else _dense)(
            planner, with_unit_stride(planner, x), planner.dense(grad), window, groups
        )
        total = reduce(planner, partial, [0], "sum")
    total = planner.reshape(total, (*window.size, out.shape[1], out.shape[0]))
    return total.moved(-2, 0).moved(-1, 0)


def _gradient_tile(planner: CpuPlanner) -> gemm.Tile:
    """Its sides divide the usual numbers of channels."""
    return gemm.Tile(8 if planner.target.registers >= 32 else 4, 2, planner.target.lanes)


def _suits_winograd(planner: CpuPlanner, x: View, grad: View, window: Window, groups: int) -> bool:
    tile = _gradient_tile(planner)
    is_whole = not x.shape[-1] % max(tile.rows, tile.lanes) and not grad.shape[-1] % tile.width
    # With few pixels, most of the work is in transforming the result.
    is_worth_it = x.shape[-1] >= 16 and grad.size // grad.shape[-1] >= 4 * winograd.GRADIENT_PATCHES
    return window[:3] == ((3, 3), (1, 1), (1, 1)) and groups == 1 and is_whole and is_worth_it


def _winograd(planner: CpuPlanner, x: View, grad: View, window: Window) -> View:
    """Return [taps, channels and filters]."""
    channels, filters = x.shape[-1], grad.shape[-1]
    patches = patch_count(x.shape[0], window.out, 2)
    squares = math.prod(-(-size // winograd.GRADIENT_SIDE) for size in (channels, filters))
    blocks = -(-patches // winograd.GRADIENT_PATCHES)
    # The parts do not depend on the threads, so that the result does not either.
    part_blocks = min(max(-(-blocks * squares // 16), 4), 64)
    parts = -(-blocks // part_blocks)
    partial = planner.allocate((parts, winograd.POINTS, channels * filters), FLOAT32)
    words: list[View | int] = [x, grad, planner.constant(np.zeros(max(channels, filters), np.float32))]
    words += [
        planner.allocate((planner.threads, winograd.GRADIENT_SCRATCH), FLOAT32),
        partial,
        channels,
        filters,
    ]
    planner.launch(
        winograd.winograd_filter_grad,
        parts * squares,
        patches * winograd.POINTS * channels * filters / (2 * planner.target.lanes),
        [*words, patches, part_blocks * winograd.GRADIENT_PATCHES, *winograd_geometry(x, window)],
        tile=_gradient_tile(planner),
    )
    points = reduce(planner, partial, [0], "sum") if parts > 1 else partial
    return cast(View, ops.matmul(planner.weight(_TO_TAPS), points))


def _dense(planner: CpuPlanner, x: View, grad: View, window: Window, groups: int) -> View:
    """Return [block, taps and channels, filters]: for each block of pixels, its windows times `grad`."""
    channels, filters, images = x.shape[-1] // groups, grad.shape[-1] // groups, x.shape[0]
    line = math.prod(window.out[1:])
    # A block is some whole images, or some lines of one. Groups need the batch axis that lines would use.
    lines = window.out[0] if groups > 1 else _divisor_near(window.out[0], _BLOCK_PIXELS / line)
    together = _divisor_near(images, _BLOCK_PIXELS / (lines * line)) if lines == window.out[0] else 1
    block, line_blocks = (together, lines, *window.out[1:]), window.out[0] // lines
    steps = [
        x.strides[0],
        *(stride * step for stride, step in zip(x.strides[1:-1], window.stride, strict=True)),
    ]
    offsets = sum(index * step for index, step in zip(np.indices(block, np.int64, True), steps, strict=True))
    tap_strides = [
        stride * dilation for stride, dilation in zip(x.strides[1:-1], window.dilation, strict=True)
    ]
    left = Left(x, [*window.size, channels], [*tap_strides, 1], 1, np.ravel(offsets))

    blocks, rows = images // together * line_blocks, math.prod(left.row_sizes)
    right = unpacked(planner, planner.reshape(grad, (blocks, math.prod(block), groups, filters)).moved(2, 1))
    batches = [
        Batch(
            images // together, together * steps[0], line_blocks * right.view.strides[0], line_blocks * rows
        )
    ]
    batches.append(
        Batch(groups, channels, right.view.strides[1], 0, filters)
        if groups > 1
        else Batch(line_blocks, lines * steps[1], right.view.strides[0], rows)
    )
    ending = Ending(planner, (blocks, rows, groups * filters), -1, None)
    launch_gemm(planner, left, right, filters, batches, ending)
    return ending.result()


def _divisor_near(count: int, wanted: float) -> int:
    divisors = (size for size in range(1, count + 1) if count % size == 0)
    return min(divisors, key=lambda size: abs(math.log(size / wanted)))


def _depthwise(planner: CpuPlanner, x: View, grad: View, window: Window, groups: int) -> View:
    block_rows = max(_BLOCK_PIXELS // 2 // window.out[1], 1)
    items, lanes = x.shape[0] * -(-window.out[0] // block_rows), planner.target.lanes_for(groups)
    partial = planner.allocate((items, *window.size, groups), FLOAT32)
    strides = (
        stride * step
        for steps in (window.stride, window.dilation)
        for stride, step in zip(x.strides[1:3], steps, strict=True)
    )
    planner.launch(
        depthwise.depthwise_filter_grad,
        items,
        grad.size * math.prod(window.size) / lanes,
        [x, grad, partial, groups, x.strides[0], *strides, *window.out, block_rows, window.size[0]],
        rows_at_once=max(min(window.size[0], _MAX_SUMS // window.size[1]), 1),
        taps=window.size[1],
        lanes=lanes,
    )
    return partial
