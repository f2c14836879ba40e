"""Launches convolutions."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

import numpy as np

from ...base.dtypes import FLOAT32, Array
from ...ir import ops
from ...kernels.cpu import depthwise, gemm, winograd
from ...kernels.cpu.kernel import LINE_FLOATS
from ...ops.windows import Window
from ..planning.convolution import add_convolutions
from ..planning.ending import Ending
from ..planning.movement import padded, with_unit_stride
from ..planning.products import Batch
from ..planning.views import View, merged_stride
from .planner import LOWERINGS, CpuPlanner
from .products import Left, Right, launch_gemm, packed

_FEW_CHANNELS = 8  # below this, an image is read in the layout that it came in
_WIDEST_DEPTHWISE = 256  # taps, which its kernel unrolls
_WINOGRAD_CHANNELS = 16  # with fewer, its transforms cost more than it saves
_LARGE_PATCH_CHANNELS, _LARGE_PATCHES = 32, 32
_WINOGRAD_BYTES = 192 << 10  # of transformed input for each thread, to stay in the second-level cache
_FILTER_TRANSFORMS = {side: matrix.astype(np.float32) for side, matrix in winograd.FILTER_TRANSFORMS.items()}
_ZEROS = np.zeros(64, np.float32)


def convolve(planner: CpuPlanner, x: View, filter: View, window: Window, groups: int, ending: Ending) -> None:
    """Launch a convolution of `x`, whose last axis is its channels."""
    if 1 < groups == x.shape[-1] == filter.shape[0] and x.ndim == 4 and window.size[1] <= _WIDEST_DEPTHWISE:
        _depthwise(planner, x, filter, window, ending)
        return
    if window[:3] == ((3, 3), (1, 1), (1, 1)) and groups == 1 and min(filter.shape[:2]) >= _WINOGRAD_CHANNELS:
        _winograd(planner, x, filter, window, ending)
        return
    if max(window.out) == 1:  # as in squeeze-and-excite: too little work to deserve a product of its own
        ending.postpone_tail()
    columns, channels = filter.shape[0] // groups, filter.shape[1]
    depth = filter.size // filter.shape[0]
    if filter.data is not None:
        tile = gemm.choose_tile(planner.target, columns)

        def pack(data: Array) -> Array:
            return gemm.pack(np.moveaxis(data, 1, -1).reshape(groups, columns, depth).swapaxes(1, 2), tile)

        right = Right(planner.derived(filter, ("filter", tile, groups), pack))
    else:
        right = Right(
            packed(planner, planner.reshape(filter.moved(1, -1), (groups, columns, depth)).moved(1, -1))
        )
    left = _windows(planner, x, window, channels)
    batch = Batch(groups, channels * left.view.strides[-1], right.view.strides[0], 0, columns)
    launch_gemm(planner, left, right, columns, [batch], ending)


def _windows(planner: CpuPlanner, x: View, window: Window, channels: int) -> Left:
    """Describe the matrix that has a row for each output pixel: its window's taps, `channels` at each."""
    keeps_layout = x.shape[-1] < _FEW_CHANNELS
    if any(window.pad_before) or any(window.pad_after):
        order = None if keeps_layout else range(x.ndim)
        x = padded(planner, x, (0, *window.pad_before, 0), (0, *window.pad_after, 0), order=order)
    elif not keeps_layout:
        x = with_unit_stride(planner, x)
    image_stride, *pixel_strides, channel_stride = x.strides
    sizes = [x.shape[0], *window.out]
    strides = [
        image_stride,
        *(stride * step for stride, step in zip(pixel_strides, window.stride, strict=True)),
    ]
    is_pointwise = max(window.size) == max(window.stride) == 1
    if is_pointwise and (row_stride := merged_stride(sizes, strides)) is not None:
        sizes, strides = [math.prod(sizes)], [row_stride]
    axes: list[Sequence[int]] = [
        range(0, taps * dilation * stride, dilation * stride) if stride else [0] * taps
        for taps, dilation, stride in zip(window.size, window.dilation, pixel_strides, strict=True)
    ]
    run_length = channels
    if channel_stride != 1 and channels != 1:
        axes, run_length = [*axes, [channel * channel_stride for channel in range(channels)]], 1
    elif window.dilation[-1] * pixel_strides[-1] == channels:
        run_length *= len(axes.pop())  # neighbouring taps are adjacent in memory
    offsets = [sum(parts) for parts in itertools.product(*axes)]
    return Left(x, sizes, strides, run_length, np.array(offsets, np.int64) if len(offsets) > 1 else None)


def _depthwise(planner: CpuPlanner, x: View, filter: View, window: Window, ending: Ending) -> None:
    x = with_unit_stride(planner, x)
    images, height, width, channels = x.shape
    if filter.data is None:
        weights = planner.dense(filter.moved(0, -1))
    else:
        weights = planner.derived(filter, "channels last", lambda data: np.moveaxis(data, 0, -1))
    lanes = planner.target.lanes_for(channels)
    words: list[View | int] = [
        x,
        weights,
        planner.weight(_ZEROS),
        channels,
        height,
        width,
        *x.strides[:3],
        *window.out,
    ]
    planner.launch(
        depthwise.depthwise,
        images * window.out[0],
        images * math.prod(window.out) * channels / lanes * (4 + math.prod(window.size) / 2),
        [*words, window.size[0], window.stride[0], window.dilation[0], *window.pad_before, *ending.words],
        taps=window.size[1],
        stride=window.stride[1],
        dilation=window.dilation[1],
        lanes=lanes,
        epilogue=ending.epilogue,
    )


def patch_count(images: int, sizes: Sequence[int], side: int) -> int:
    return images * math.prod(-(-size // side) for size in sizes)


def _patch_side(images: int, sizes: Sequence[int], channels: int, columns: int) -> int:
    """Large patches need enough channels to repay their transforms, and enough pixels for their weights."""
    small, large = (patch_count(images, sizes, side) for side in (2, 4))
    is_worth_it = min(channels, columns) >= _LARGE_PATCH_CHANNELS and large >= _LARGE_PATCHES
    return 4 if is_worth_it and 36 * large < 0.8 * 16 * small else 2


def winograd_geometry(x: View, window: Window) -> winograd.Geometry:
    return winograd.Geometry(*x.shape[1:3], *x.strides[:3], *window.out, *window.pad_before)


def _winograd(planner: CpuPlanner, x: View, filter: View, window: Window, ending: Ending) -> None:
    x, (columns, channels) = with_unit_stride(planner, x), filter.shape[:2]
    tile = gemm.choose_tile(planner.target, columns)
    side = _patch_side(x.shape[0] * planner.repeats, window.out, channels, columns)
    patches, point_count = patch_count(x.shape[0], window.out, side), (side + 2) ** 2

    def transform_by_kernels(planner: CpuPlanner, filter: View) -> View:
        taps = planner.reshape(planner.dense(filter.permuted([2, 3, 1, 0])), (9, channels * columns))
        points = ops.matmul(planner.weight(_FILTER_TRANSFORMS[side]), taps)
        return packed(planner, planner.reshape(points, (point_count * channels, columns)))

    if filter.data is None:
        weights = transform_by_kernels(planner, filter)
    else:

        def transform(data: Array) -> Array:
            points = winograd.FILTER_TRANSFORMS[side] @ data.T.swapaxes(0, 1).reshape(9, -1)
            return gemm.pack(points.astype(np.float32).reshape(-1, columns), tile)

        weights = planner.repacked(filter, ("winograd", side, tile), transform, transform_by_kernels)
    tiles, panels = -(-patches // tile.rows), tile.panels(columns)
    most_tiles = min(max(_WINOGRAD_BYTES // (4 * point_count * channels), 24), 48) // tile.rows
    block = gemm.even_part(tiles, most_tiles) * tile.rows
    blocks = -(-patches // block)
    block_panels = -(-panels // (1 if planner.threads == 1 else -(-3 * planner.threads // blocks)))
    piece_length = gemm.piece_length_for(channels)
    share = winograd.scratch_floats(side, block, channels, tile)
    words: list[View | int] = [x, weights, planner.constant(np.zeros(channels, np.float32))]
    words += [planner.allocate((planner.threads, share), FLOAT32), share, channels, columns]
    words += [patches, block, block_panels, piece_length]
    words.append(-(-piece_length * tile.width // (LINE_FLOATS * block // tile.rows)))
    planner.launch(
        winograd.winograd,
        blocks * -(-panels // block_panels),
        patches * point_count * channels * columns / (2 * tile.lanes),
        [*words, *winograd_geometry(x, window), *ending.words],
        side=side,
        tile=tile,
        lanes=planner.target.lanes_for(channels),
        epilogue=ending.epilogue,
    )


add_convolutions(LOWERINGS, convolve)
