"""3x3 convolution at stride 1 by Winograd's method, on patches of 2x2 or 4x4 pixels.

They take 16 products for 36, and 36 for 144. The first is as accurate as a direct sum. The second is
evaluated at 0, ±5/8 and ±3/2, where its error is under twice that of a running float32 sum; at the usual ±1
and ±2 it would be over twice as large again.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...base.dtypes import FLOAT32, Array
from .. import lang
from ..elements import Epilogue
from ..lang import Expr
from .epilogue import Output
from .gemm import Tile, multiply, multiply_rows, row_tiles, unrolled
from .kernel import LINE_FLOATS, Call, Floats, Kernel, Size, split_index, vector_starts

_A, _B = 0.625, 1.5


def _filter_transform(side: Any) -> Array:
    return np.kron(side, side)


def _filter_row(point: float) -> list[float]:
    scale = math.prod(point - other for other in (0, _A, -_A, _B, -_B) if other != point)
    return [point**power / scale for power in range(3)]


# By the side of a patch: [points, 9 taps], in float64.
FILTER_TRANSFORMS = {
    2: _filter_transform(np.array([[1, 0, 0], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5], [0, 0, 1]])),
    4: _filter_transform(np.array([*map(_filter_row, (0, _A, -_A, _B, -_B)), [0, 0, 1]])),
}


def scratch_floats(side: int, block: int, channels: int, tile: Tile) -> int:
    """Return how much memory each thread needs. The spare line keeps the points in different cache sets."""
    return (side + 2) ** 2 * (block * (channels + tile.width) + 2 * LINE_FLOATS)


def _input_side(d: Sequence[Expr]) -> list[Expr]:
    if len(d) == 4:
        return [d[0] - d[2], d[1] + d[2], d[2] - d[1], d[1] - d[3]]
    first, last = (
        lang.fma(d[i], (_A * _B) ** 2, lang.fma(d[i + 2], -(_A**2 + _B**2), d[i + 4])) for i in (0, 1)
    )
    middle = []
    for point, other in ((_A, _B), (_B, _A)):
        even, odd = lang.fma(d[2], -(other**2), d[4]), lang.fma(d[1], -(other**2), d[3])
        middle += [lang.fma(odd, point, even), lang.fma(odd, -point, even)]
    return [first, *middle, last]


def _output_side(m: Sequence[Expr]) -> list[Expr]:
    if len(m) == 4:
        return [m[0] + m[1] + m[2], m[1] - m[2] - m[3]]
    even_a, odd_a, even_b, odd_b = m[1] + m[2], m[1] - m[2], m[3] + m[4], m[3] - m[4]
    return [
        m[0] + even_a + even_b,
        lang.fma(odd_a, _A, odd_b * _B),
        lang.fma(even_a, _A**2, even_b * _B**2),
        lang.fma(odd_a, _A**3, lang.fma(odd_b, _B**3, m[5])),
    ]


def _gradient_side(g: Sequence[Expr]) -> list[Expr]:
    """The transpose of `_output_side`."""
    return [g[0], g[0] + g[1], g[0] - g[1], -g[1]]


def _both_ways(side: Callable[[Sequence[Expr]], list[Expr]], square: Sequence[Expr]) -> list[Expr]:
    size = math.isqrt(len(square))
    columns = [side(square[index::size]) for index in range(size)]
    return [value for row in zip(*columns, strict=True) for value in side(row)]


class Geometry(NamedTuple):
    """A channels-last image's sizes and strides, and the convolution's over it. Each is a kernel's word."""

    height: Any
    width: Any
    image_stride: Any
    row_stride: Any
    pixel_stride: Any
    out_height: Any
    out_width: Any
    pad_top: Any
    pad_left: Any

    @staticmethod
    def read(call: Call) -> Geometry:
        return Geometry(*call.sizes(len(Geometry._fields)))

    def patch_counts(self, side: int) -> list[Expr]:
        """Return how many patches there are down and across."""
        return [(size + (side - 1)) // side for size in (self.out_height, self.out_width)]

    def square(
        self, start: Expr, zeros: Expr, image: Expr, y: Expr, x: Expr, side: int
    ) -> tuple[Expr, list[Expr]]:
        """Return where the pixels for an output position start, and where each is. Padding is `zeros`."""
        top, left = y - self.pad_top, x - self.pad_left
        corner = start + image * self.image_stride + top * self.row_stride + left * self.pixel_stride
        return corner, [
            lang.where(
                lang.within(top + i, self.height) & lang.within(left + j, self.width),
                corner + i * self.row_stride + j * self.pixel_stride,
                zeros,
            )
            for i in range(side)
            for j in range(side)
        ]


def _each_patch(
    first: Expr,
    count: Expr,
    down: Expr,
    across: Expr,
    side: int,
    visit: Callable[[Expr, Expr, Expr, Expr], None],
) -> None:
    """Call `visit` with each patch's place in the range, its image, and its first output row and column."""
    index = lang.Variable(0)
    with lang.while_(lambda: index.value < count):
        image, row, column = split_index(first + index.value, down, across)
        run = lang.minimum(across - column, count - index.value)
        for step in lang.loop(run):
            visit(index.value + step, image, side * row, side * (column + step))
        index.value += run


@Kernel
def winograd(
    call: Call,
    x: Floats,
    weights: Floats,
    zeros: Floats,
    scratch: Floats,
    scratch_stride: Size,
    channels: Size,
    columns: Size,
    patches: Size,
    block: Size,
    block_panels: Size,
    piece_length: Size,
    lines_ahead: Size,
    *,
    side: int,
    tile: Tile,
    lanes: int,
    epilogue: Epilogue,
) -> None:
    """Each item is `block` patches of `side` by `side` pixels, for some panels. `block` is whole tiles.

    `weights` are [panel, points, channels, panel width], and `zeros` is a pixel's worth. Each tile of
    patches fetches `lines_ahead` cache lines of the weights that come next.
    Further words: the geometry, and the epilogue's.
    """
    geometry, output = Geometry.read(call), Output(call, epilogue)
    down, across = geometry.patch_counts(side)
    out_height, out_width = geometry.out_height, geometry.out_width
    span, points = side + 2, (side + 2) ** 2
    halfway = lang.local_array(FLOAT32, side * span * tile.lanes)
    panels = (columns + (tile.width - 1)) // tile.width
    input_step, sum_step = block * channels + LINE_FLOATS, block * tile.width + LINE_FLOATS
    inputs = scratch + call.thread * scratch_stride
    sums = inputs + points * input_step

    def transform_input(index: Expr, image: Expr, y: Expr, left: Expr) -> None:
        corner, sources = geometry.square(x, zeros, image, y, left, span)
        for channel in vector_starts(channels, lanes):
            # Fetch the rows that no earlier patch has touched.
            for i, j in itertools.product(range(2, span), range(0, side, 2)):
                lang.prefetch(
                    corner + i * geometry.row_stride + (6 + j) * geometry.pixel_stride + 2 * channel
                )
            values = _both_ways(_input_side, [lang.load(source + channel, lanes) for source in sources])
            for point, value in enumerate(values):
                lang.store(inputs + point * input_step + index * channels + channel, value)

    for item in call.items():
        column_block, patch_block = split_index(item, (patches + block - 1) // block)
        first, first_panel = patch_block * block, column_block * block_panels
        count = lang.minimum(block, patches - first)
        _each_patch(first, count, down, across, side, transform_input)
        for panel in lang.loop(first_panel, lang.minimum(first_panel + block_panels, panels)):
            for point in lang.loop(points):
                for start in lang.loop(0, channels, piece_length):
                    stop = lang.minimum(start + piece_length, channels)
                    right = weights + ((panel * points + point) * channels + start) * tile.width
                    for number, used, rows in row_tiles(lang.constant(0, lang.INDEX), count, tile):
                        upcoming = right + (stop - start) * tile.width + number * lines_ahead * LINE_FLOATS
                        for line in lang.loop(lines_ahead):
                            lang.prefetch(upcoming + line * LINE_FLOATS)
                        lines = [inputs + point * input_step + row * channels for row in rows]
                        results = multiply_rows(
                            lines, used, functools.partial(unrolled, start, stop), right, tile
                        )
                        # Spare rows land on the last real one, and are overwritten.
                        slots = [
                            (total, sums + point * sum_step + row * tile.width + vector * tile.lanes)
                            for vector, totals in enumerate(results)
                            for row, total in reversed([*zip(rows, totals, strict=True)])
                        ]
                        with lang.when(start > 0):
                            for total, slot in slots:
                                total.value += lang.load(slot, tile.lanes)
                        for total, slot in slots:
                            lang.store(slot, total.value)

            def transform_output(index: Expr, image: Expr, y: Expr, left: Expr) -> None:
                # Where a patch hangs over the edge, its spare results land inside and are overwritten.
                xs = [lang.minimum(left + at, out_width - 1) for at in range(side)]
                for offset in lang.loop(0, tile.width, tile.lanes):
                    source = sums + index * tile.width + offset
                    for j in range(span):
                        column = [
                            lang.load(source + (i * span + j) * sum_step, tile.lanes) for i in range(span)
                        ]
                        for i, value in enumerate(_output_side(column)):
                            lang.store(halfway + (i * span + j) * tile.lanes, value)
                    for down_by in lang.loop(lang.minimum(out_height - y, side)):
                        line = [
                            lang.load(halfway + (down_by * span + j) * tile.lanes, tile.lanes)
                            for j in range(span)
                        ]
                        pixels = [(image * out_height + y + down_by) * out_width + at for at in xs]
                        start = lang.minimum(panel * tile.width + offset, columns - tile.lanes)
                        output.write(pixels[::-1], start, _output_side(line)[::-1])

            _each_patch(first, count, down, across, side, transform_output)


@winograd.flops
def _winograd_flops(patches: int, channels: int, columns: int, side: int) -> int:
    per_input, per_output = (32, 24) if side == 2 else (288, 160)  # in the transforms
    return patches * (2 * (side + 2) ** 2 * channels * columns + per_input * channels + per_output * columns)


# The filter gradient takes this many patches at a time, for a square of this many channels and filters.
GRADIENT_PATCHES, GRADIENT_SIDE = 48, 64
POINTS = 16
_GRADIENT_STEP = GRADIENT_PATCHES * GRADIENT_SIDE + LINE_FLOATS
GRADIENT_SCRATCH = 2 * POINTS * _GRADIENT_STEP


@Kernel
def winograd_filter_grad(
    call: Call,
    x: Floats,
    out_grad: Floats,
    zeros: Floats,
    scratch: Floats,
    partial: Floats,
    channels: Size,
    filters: Size,
    patches: Size,
    part_patches: Size,
    *,
    tile: Tile,
) -> None:
    """Sum the gradient of the transformed filter, into [part, POINTS, channels, filters].

    Each item is one part of the patches, for a square of channels and filters. Both come in whole tiles and
    vectors. `out_grad` is dense. Further words: the geometry.
    """
    lanes, side = tile.lanes, GRADIENT_SIDE
    geometry = Geometry.read(call)
    down, across = geometry.patch_counts(2)
    inputs = scratch + call.thread * GRADIENT_SCRATCH
    grads = inputs + POINTS * _GRADIENT_STEP
    height, width = geometry.out_height, geometry.out_width
    of_grad = Geometry(height, width, height * width * filters, width * filters, filters, height, width, 0, 0)
    for item in call.items():
        part, *square = split_index(item, (channels + (side - 1)) // side, (filters + (side - 1)) // side)
        first_channel, first_filter = (index * side for index in square)
        rows, columns = (
            lang.minimum(channels - first_channel, side),
            lang.minimum(filters - first_filter, side),
        )
        stop = lang.minimum((part + 1) * part_patches, patches)

        def transform(index: Expr, image: Expr, y: Expr, left: Expr) -> None:
            corner, sources = geometry.square(x, zeros, image, y, left, 4)
            for channel in lang.loop(0, rows, lanes):
                for i in (2, 3):
                    lang.prefetch(
                        corner
                        + i * geometry.row_stride
                        + (6 + channel // lanes % 2) * geometry.pixel_stride
                        + first_channel
                        + channel
                    )
                values = [lang.load(source + first_channel + channel, lanes) for source in sources]
                for point, value in enumerate(_both_ways(_input_side, values)):
                    lang.store(inputs + point * _GRADIENT_STEP + index * rows + channel, value)
            _, sources = of_grad.square(out_grad, zeros, image, y, left, 2)
            for column in lang.loop(0, columns, tile.width):
                for offset in range(0, tile.width, lanes):
                    values = [lang.load(source + first_filter + column + offset, lanes) for source in sources]
                    place = grads + column * GRADIENT_PATCHES + index * tile.width + offset
                    for point, value in enumerate(_both_ways(_gradient_side, values)):
                        lang.store(place + point * _GRADIENT_STEP, value)

        for first in lang.loop(part * part_patches, stop, GRADIENT_PATCHES):
            count = lang.minimum(stop - first, GRADIENT_PATCHES)
            _each_patch(first, count, down, across, 2, transform)
            for point in lang.loop(POINTS):
                out = partial + ((part * POINTS + point) * channels + first_channel) * filters + first_filter
                for row in lang.loop(0, rows, tile.rows):
                    lines = [inputs + point * _GRADIENT_STEP + row + i for i in range(tile.rows)]
                    for column in lang.loop(0, columns, tile.width):
                        panel = grads + point * _GRADIENT_STEP + column * GRADIENT_PATCHES
                        for i in range(tile.rows):
                            lang.prefetch(out + (row + i) * filters + column)
                        slots = [
                            (total, out + (row + i) * filters + column + vector * lanes)
                            for vector, totals in enumerate(
                                multiply(lines, lang.loop(0, count * rows, rows), panel, tile)
                            )
                            for i, total in enumerate(totals)
                        ]
                        with lang.when(first > part * part_patches):
                            for total, slot in slots:
                                total.value += lang.load(slot, lanes)
                        for total, slot in slots:
                            lang.store(slot, total.value)


@winograd_filter_grad.flops
def _winograd_filter_grad_flops(patches: int, channels: int, filters: int) -> int:
    return patches * (2 * POINTS * channels * filters + 32 * channels + 12 * filters)
