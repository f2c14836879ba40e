"""Lowers the layers that have int8 weights."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...base.dtypes import FLOAT32, INT8, INT16, INT32, UINT8, Array, DType
from ...ir import TensorType
from ...kernels.cpu import dot as dots
from ...kernels.cpu import int8_gemm, int8_winograd
from ...kernels.cpu.gemm import even_part
from ...kernels.cpu.target import Target
from ...ops.windows import Window, channel_axis, conv_window
from ..planning.ending import Ending
from ..planning.movement import padded, with_unit_stride
from ..planning.planner import Tail
from ..planning.views import View, merged_stride
from .convolution import patch_count, winograd_geometry
from .planner import LOWERINGS, CpuPlanner

# A block's left rows and the panels that it holds, twice over, fit the second-level cache.
_BLOCK_BYTES, _HELD_BYTES = 200 << 10, 64 << 10
_WINOGRAD_CHANNELS = 16  # with fewer, its transforms cost more than it saves
_LARGE_PATCHES = 12  # with fewer, reading the larger form's weights costs more than it saves


def storage(target: Target, is_rectified: bool) -> tuple[DType, int] | None:
    """Return the dtype that levels are stored in for this target, and the number that stands for 0."""
    if not target.dot:
        return None
    if target.dot == "sdot":
        return INT8, 0
    if is_rectified and target.dot != "pmaddwd":
        return UINT8, 0
    return (UINT8, 128) if target.dot == "vpdpbusd" else (INT16, 0)


def _dot_for(x: View, is_rectified: bool) -> dots.Dot:
    unsigned = dots.SEVEN_BIT_QUADS if is_rectified else dots.UNSIGNED_QUADS
    return {FLOAT32: dots.WIDENED, INT16: dots.PAIRS, INT8: dots.SIGNED_QUADS, UINT8: unsigned}[x.dtype]


class _Left(NamedTuple):
    """A left matrix. Each row is runs, and each run may be read on to the end of its last group."""

    view: View
    zero: int
    row_sizes: Sequence[int]
    row_strides: Sequence[int]
    run_length: int
    run_offsets: Sequence[int] = (0,)
    products: int = 1
    product_step: int = 0


@LOWERINGS.add("int8_matmul", takes_tail=True)
def int8_matmul(
    planner: CpuPlanner,
    out: TensorType,
    x: View,
    y: View,
    steps: View,
    zero: int,
    is_rectified: bool,
    tail: Tail | None,
) -> View:
    dot, depth = _dot_for(x, is_rectified), x.shape[-1]
    if spare := -depth % dot.group:
        x = padded(planner, x, (0,) * x.ndim, (*[0] * (x.ndim - 1), spare), order=range(x.ndim))
    x = with_unit_stride(planner, x)
    x = x if merged_stride(x.shape[:-1], x.strides[:-1]) is not None else planner.dense(x)
    left = _Left(
        x, zero, [math.prod(x.shape[:-1])], [merged_stride(x.shape[:-1], x.strides[:-1]) or 0], depth
    )
    ending = Ending(planner, out.shape, -1, tail)
    _launch(planner, dot, left, y, (1, 0), steps, ending)
    return ending.result()


@LOWERINGS.add("int8_conv2d", takes_tail=True)
def int8_conv2d(
    planner: CpuPlanner,
    out: TensorType,
    steps: View,
    zero: int,
    is_rectified: bool,
    tail: Tail | None,
    **args: Any,
) -> View | None:
    if not out.size:
        return None
    axis = channel_axis(args["data_format"])
    x, filter, window = args["input"].moved(axis, -1), args["filter"], conv_window(**args)
    ending, dot = Ending(planner, out.shape, axis, tail), _dot_for(x, is_rectified)
    if side := _winograd_side(planner, x, filter, window):
        _winograd(planner, x, filter, steps, window, side, ending)
    else:
        left = _windows(planner, x, zero, window, args["groups"], dot.group)
        _launch(planner, dot, left, filter, (0, 2, 3, 1), steps, ending)
    return ending.result()


def _windows(planner: CpuPlanner, x: View, zero: int, window: Window, groups: int, group: int) -> _Left:
    """Describe the matrices that have a row for each output pixel: its window's taps, channels at each."""
    channels = x.shape[-1] // groups
    joins_taps = groups == 1 and window.dilation[1] == 1  # then a line of the window is one run
    run_length = channels * (window.size[1] if joins_taps else 1)
    spare_pixels = -(run_length % -group // x.shape[-1])
    after = (0, window.pad_after[0], window.pad_after[1] + spare_pixels, 0)
    if any(window.pad_before) or any(after):
        x = padded(planner, x, (0, *window.pad_before, 0), after, zero, range(4))
    x = planner.dense(x)
    image_stride, down, across = (math.prod(x.shape[axis:]) for axis in (1, 2, 3))
    sizes = [x.shape[0], *window.out]
    strides = [image_stride, down * window.stride[0], across * window.stride[1]]
    if max(window.size) == 1 and (row_stride := merged_stride(sizes, strides)) is not None:
        sizes, strides = [math.prod(sizes)], [row_stride]
    taps = itertools.product(range(window.size[0]), range(1 if joins_taps else window.size[1]))
    offsets = [i * window.dilation[0] * down + j * window.dilation[1] * across for i, j in taps]
    return _Left(x, zero, sizes, strides, run_length, offsets, groups, channels)


def _launch(
    planner: CpuPlanner,
    dot: dots.Dot,
    left: _Left,
    weight: View,
    order: tuple[int, ...],
    steps: View,
    ending: Ending,
) -> None:
    """With its axes in `order`, `weight` is each column's terms as a left row has them."""
    rows, columns, runs = math.prod(left.row_sizes), steps.size // left.products, len(left.run_offsets)
    tile = int8_gemm.choose_tile(planner.target, dot, rows, columns)

    def pack(data: Array) -> Array:
        return int8_gemm.pack(data.transpose(order).reshape(left.products, columns, runs, -1), dot, tile)

    def blanks(data: Array) -> Array:
        return (data.sum(order[1:], np.int64) * left.zero).astype(INT32)

    matrices = [
        left.view,
        planner.derived(weight, ("int8", order, dot.left, runs, left.products, *tile[1:]), pack),
    ]
    matrices += [planner.derived(weight, ("blanks", order, left.zero), blanks)] if left.zero else []
    run_length = left.run_length + -left.run_length % dot.group
    depth, panels, tiles = runs * run_length, tile.panels(columns), -(-rows // tile.rows)
    most_rows = min(max(_BLOCK_BYTES // (depth * dot.left.itemsize), 48), int8_gemm.MAX_BLOCK_ROWS)
    block_tiles = even_part(tiles, most_rows // tile.rows)
    row_blocks = -(-tiles // block_tiles)
    # Cut the columns only if the rows alone would leave threads short of work.
    wanted = 1 if planner.threads == 1 else 8 * planner.threads
    block_panels = max(panels // -(-wanted // (left.products * row_blocks)), 1)
    column_blocks = -(-panels // block_panels)
    panel_bytes = depth * tile.width * dot.right.itemsize
    held_panels = even_part(block_panels, max(_HELD_BYTES // panel_bytes, 1))
    pace = 0 if held_panels == panels else int8_gemm.pace_for(dot, tile, block_tiles)
    words: list[View | int] = [
        steps,
        planner.constant(np.array(left.run_offsets, np.int64)),
        runs,
        run_length,
    ]
    words += [rows, columns, block_tiles * tile.rows, block_panels, held_panels, pace]
    words += [row_blocks, column_blocks, left.product_step, *matrices]
    planner.launch(
        int8_gemm.int8_gemm,
        left.products * row_blocks * column_blocks,
        left.products
        * tiles
        * panels
        * (depth / min(dot.group, 2) + 8)
        * max(tile.rows, 2)
        * tile.vectors
        / 2,
        [*words, *left.row_sizes[1:], *left.row_strides, *ending.words],
        dot=dot,
        tile=tile,
        has_zero_level=left.zero != 0,
        window_rank=len(left.row_sizes) - 1,
        epilogue=ending.epilogue,
    )


def _winograd_side(planner: CpuPlanner, x: View, filter: View, window: Window) -> int:
    """Return the side of the patches that Winograd's method should make, or 0 for a direct convolution."""
    # It works on 16 bits, at half the rate of an instruction that sums four bytes.
    if planner.target.dot in ("vpdpbusd", "sdot") or window[:3] != ((3, 3), (1, 1), (1, 1)):
        return 0
    if filter.shape[1] != x.shape[-1] or x.shape[-1] % 2 or min(filter.shape[:2]) < _WINOGRAD_CHANNELS:
        return 0
    largest = planner.derived(
        filter, "largest sum", lambda data: np.abs(data, dtype=INT16).sum((1, 2, 3)).max(keepdims=True) * 128
    ).data
    assert largest is not None
    sides = (4, 2) if patch_count(x.shape[0], window.out, 4) >= _LARGE_PATCHES else (2,)
    return next((side for side in sides if int8_winograd.is_exact(side, largest.item())), 0)


def _winograd(
    planner: CpuPlanner, x: View, filter: View, steps: View, window: Window, side: int, ending: Ending
) -> None:
    x, (columns, channels) = with_unit_stride(planner, x), filter.shape[:2]
    patches, points = patch_count(x.shape[0], window.out, side), (side + 2) ** 2
    tile = int8_gemm.choose_tile(planner.target, dots.PAIRS, patches, columns)
    weights = planner.derived(
        filter,
        ("int8 winograd", side, *tile[1:]),
        lambda data: int8_gemm.pack(int8_winograd.transform_filter(data, side), dots.PAIRS, tile),
    )
    most_patches = min(max(_BLOCK_BYTES // (2 * points * channels), 18), int8_winograd.MAX_BLOCK)
    block_tiles = even_part(-(-patches // tile.rows), most_patches // tile.rows)
    block, panels = block_tiles * tile.rows, tile.panels(columns)
    blocks = -(-patches // block)
    block_panels = -(-panels // (1 if planner.threads == 1 else -(-3 * planner.threads // blocks)))
    share = int8_winograd.scratch_size(side, block, channels, tile)
    words: list[View | int] = [steps, share, channels, columns, patches, block, block_panels]
    words += [int8_gemm.pace_for(dots.PAIRS, tile, block_tiles)]
    words += [x, planner.constant(np.zeros(channels, x.dtype)), weights]
    planner.launch(
        int8_winograd.int8_winograd,
        blocks * -(-panels // block_panels),
        patches * points * channels * columns / (4 * tile.lanes),
        [
            *words,
            planner.allocate((planner.threads, share), INT16),
            *winograd_geometry(x, window),
            *ending.words,
        ],
        dtype=x.dtype,
        dot=dots.PAIRS,
        side=side,
        tile=tile,
        lanes=min(2 * planner.target.lanes, _WINOGRAD_CHANNELS),
        epilogue=ending.epilogue,
    )
