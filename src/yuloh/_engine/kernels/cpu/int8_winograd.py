"""3x3 convolution of levels at stride 1, by Winograd's F(2x2, 3x3) and F(4x4, 3x3), without any rounding.

The filter's transform is multiplied up to whole numbers, and both transforms of 8-bit levels fit 16 bits.
The sums may wrap at 32 bits on the way: the multiple of the result that comes out is right if it fits.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...base.dtypes import FLOAT32, INT16, INT32, INT64, Array, DType
from .. import lang
from ..elements import Epilogue
from ..lang import Expr
from .dot import Dot
from .epilogue import Output
from .gemm import Tile
from .int8_gemm import Upcoming, multiply
from .kernel import Call, Floats, Kernel, Size, split_index, vector_starts
from .winograd import Geometry

MAX_BLOCK = 64
_LINE = 32  # 16-bit elements in a cache line


def _small_input(d: Sequence[Expr]) -> list[Expr]:
    return [d[0] - d[2], d[1] + d[2], d[2] - d[1], d[1] - d[3]]


def _small_output(m: Sequence[Expr]) -> list[Expr]:
    return [m[0] + m[1] + m[2], m[1] - m[2] - m[3]]


def _large_input(d: Sequence[Expr]) -> list[Expr]:
    even, odd = d[4] - d[2], d[3] - d[1]
    far_even, far_odd = d[4] - 4 * d[2], d[3] - 4 * d[1]
    first, last = 4 * (d[0] - d[2]) + even, d[5] - d[3] - 4 * odd
    return [first, far_even + far_odd, far_even - far_odd, even + 2 * odd, even - 2 * odd, last]


def _large_output(m: Sequence[Expr]) -> list[Expr]:
    even, odd, far_even, far_odd = m[1] + m[2], m[1] - m[2], m[3] + m[4], m[3] - m[4]
    return [m[0] + even + far_even, odd + 2 * far_odd, even + 4 * far_even, odd + 8 * far_odd + 4 * m[5]]


class _Form(NamedTuple):
    """The transforms along one axis. Along both, they give each result times `odd << shift`."""

    filter: Sequence[Sequence[int]]
    input: Callable[[Sequence[Expr]], list[Expr]]
    output: Callable[[Sequence[Expr]], list[Expr]]
    odd: int
    shift: int


# By the side of the patch of pixels that they make.
_FORMS = {
    2: _Form([[2, 0, 0], [1, 1, 1], [1, -1, 1], [0, 0, 2]], _small_input, _small_output, 1, 2),
    4: _Form(
        [[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 6]],
        _large_input,
        _large_output,
        9,
        6,
    ),
}


def is_exact(side: int, largest_sum: int) -> bool:
    return largest_sum << _FORMS[side].shift < 2**31


def transform_filter(filter: Array, side: int) -> Array:
    """Turn [filters, channels, 3, 3] into [filters, points, channels]."""
    along_one = np.array(_FORMS[side].filter, np.float32)  # exact, and quicker than NumPy's integer product
    taps = filter.reshape(*filter.shape[:2], 9).swapaxes(1, 2).astype(np.float32)
    return (np.kron(along_one, along_one) @ taps).astype(INT16)


def scratch_size(side: int, block: int, channels: int, tile: Tile) -> int:
    """Return how many 16-bit elements each thread needs. Spare lines keep the points in different sets."""
    return (side + 2) ** 2 * (block * (channels + 2 * tile.width) + 2 * _LINE)


@Kernel
def int8_winograd(
    call: Call,
    steps: Floats,
    scratch_stride: Size,
    channels: Size,
    columns: Size,
    patches: Size,
    block: Size,
    block_panels: Size,
    pace: Size,
    *,
    dtype: DType,
    dot: Dot,
    side: int,
    tile: Tile,
    lanes: int,
    epilogue: Epilogue,
) -> None:
    """Each item is `block` patches of `side` x `side` pixels, for some panels. `block` is whole tiles.

    `channels` is even, and `dot` takes pairs. Each product fetches the weights of the next at `pace`.
    Further words: the image, a pixel of zeros, the packed weights, scratch, the geometry and the epilogue's.
    """
    x, zeros, weights, scratch = (call.pointer(item) for item in (dtype, dtype, INT16, INT16))
    geometry, output, form, span = Geometry.read(call), Output(call, epilogue), _FORMS[side], side + 2
    height, width, image_stride, row_stride, pixel_stride, out_height, out_width, pad_top, pad_left = geometry
    down, across = geometry.patch_counts(side)
    panels = (columns + (tile.width - 1)) // tile.width
    input_step, sum_step = block * channels + _LINE, block * tile.width + _LINE // 2
    inputs = scratch + call.thread * scratch_stride
    sums = lang.bitcast(inputs + span * span * input_step, INT32)
    corners = lang.local_array(INT64, 3 * MAX_BLOCK)
    sources = lang.local_array(INT64, span * span)
    halfway = lang.local_array(INT16, span * span * lanes)
    sums_halfway = lang.local_array(INT32, side * span * tile.lanes)

    def transform_input(index: Expr, image: Expr, top: Expr, left: Expr) -> None:
        for row in lang.loop(span):
            line = x + image * image_stride + (top + row) * row_stride
            for j in range(span):
                is_inside = lang.within(top + row, height) & lang.within(left + j, width)
                source = lang.where(is_inside, line + (left + j) * pixel_stride, zeros)
                lang.store(sources + j * span + row, lang.address_of(source))
        for channel in vector_starts(channels, lanes):
            for column in lang.loop(span):
                pixels = [lang.pointer_at(lang.load(sources + column * span + i), dtype) for i in range(span)]
                values = [lang.cast(lang.load(pixel + channel, lanes), INT16) for pixel in pixels]
                for i, value in enumerate(form.input(values)):
                    lang.store(halfway + (i * span + column) * lanes, value)
            for row in lang.loop(span):
                values = [lang.load(halfway + (row * span + j) * lanes, lanes) for j in range(span)]
                for j, value in enumerate(form.input(values)):
                    lang.store(inputs + (row * span + j) * input_step + index * channels + channel, value)

    def transform_output(source: Expr, filter: Expr, image: Expr, top: Expr, left: Expr) -> None:
        for column in lang.loop(span):
            values = [lang.load(source + (i * span + column) * sum_step, tile.lanes) for i in range(span)]
            for i, value in enumerate(form.output(values)):
                lang.store(sums_halfway + (i * span + column) * tile.lanes, value)
        step = lang.load(steps + filter, tile.lanes)
        inverse = (pow(form.odd, -1, 2**32) + 2**31) % 2**32 - 2**31
        for row in lang.loop(lang.minimum(out_height - top, side)):
            values = [
                lang.load(sums_halfway + (row * span + j) * tile.lanes, tile.lanes) for j in range(span)
            ]
            results = [
                lang.cast(value * inverse >> form.shift, FLOAT32) * step for value in form.output(values)
            ]
            # Where a patch hangs over the edge, its spare results land inside and are overwritten.
            start = (image * out_height + top + row) * out_width
            pixels = [start + lang.minimum(left + j, out_width - 1) for j in range(side)]
            output.write(pixels[::-1], filter, results[::-1])

    for item in call.items():
        column_block, patch_block = split_index(item, (patches + block - 1) // block)
        first, first_panel = patch_block * block, column_block * block_panels
        count = lang.minimum(block, patches - first)
        for index in lang.loop(count):
            image, row, column = split_index(first + index, down, across)
            for place, value in enumerate((image, row * side, column * side)):
                lang.store(corners + 3 * index + place, value)
            transform_input(index, image, row * side - pad_top, column * side - pad_left)
        for panel in lang.loop(first_panel, lang.minimum(first_panel + block_panels, panels)):
            for point in lang.loop(span * span):
                right = weights + (panel * span * span + point) * channels * tile.width
                upcoming = Upcoming(right + channels * tile.width, pace)
                for row in lang.loop(0, count, tile.rows):
                    lines = [inputs + point * input_step + (row + i) * channels for i in range(tile.rows)]
                    start = iter([lang.constant(0, lang.INDEX)])
                    products = multiply(call.target, dot, tile, lines, start, channels, right, upcoming)
                    kept = sums + point * sum_step + row * tile.width
                    for vector, totals in enumerate(products):
                        for i, total in enumerate(totals):
                            lang.store(kept + (i * tile.width + vector * tile.lanes), total)
            for index in lang.loop(count):
                corner = [lang.load(corners + 3 * index + place) for place in range(3)]
                for offset in lang.loop(0, tile.width, tile.lanes):
                    column = lang.minimum(panel * tile.width + offset, columns - tile.lanes)
                    transform_output(sums + index * tile.width + offset, column, *corner)


@int8_winograd.flops
def _int8_winograd_flops(patches: int, channels: int, columns: int, side: int) -> int:
    return 2 * patches * (side + 2) ** 2 * channels * columns
