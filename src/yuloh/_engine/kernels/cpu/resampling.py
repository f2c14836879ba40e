"""Pooling and resizing of channels-last images. Tables made at planning say what each cell reads."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterator, Sequence

import numpy as np

from ...base.dtypes import FLOAT32, INT32, INT64
from ...ir import TensorType
from .. import lang
from ..combining import COMBINE, blend
from ..elements import Epilogue
from ..lang import Expr
from .epilogue import Output
from .kernel import Call, Floats, Kernel, Size, split_index, vector_starts


@Kernel
def pool(
    call: Call,
    x: Floats,
    channels: Size,
    image_stride: Size,
    *,
    rank: int,
    kind: str,
    lanes: int,
    vectors: int,
    epilogue: Epilogue,
) -> None:
    """Each item is a line of output pixels. `kind` is "max" or "avg".

    Further words: the output's sizes, the input's strides, and each axis's table of (start, stop, divisor).
    """
    sizes, strides = call.sizes(rank), call.sizes(rank)
    tables = [call.pointer(INT64) for _ in range(rank)]
    output = Output(call, epilogue)
    combine, identity = (COMBINE["max"], np.finfo(np.float32).min) if kind == "max" else (COMBINE["sum"], 0)

    for item in call.items():
        image, *line = split_index(item, *sizes[:-1])
        for pixel in lang.loop(sizes[-1]):
            cells = _cells(tables, [*line, pixel])
            for channel in vector_starts(channels, lanes * vectors):
                start = lang.constant(identity, lang.Type(FLOAT32, lanes))
                totals = {offset: lang.Variable(start) for offset in range(0, lanes * vectors, lanes)}
                for place in _within(cells):
                    source = x + image * image_stride + _offset(place, strides) + channel
                    for offset, total in totals.items():
                        total.value = combine(total.value, lang.load(source + offset, lanes))
                for offset, total in totals.items():
                    result = total.value if kind == "max" else total.value / _divisor(cells)
                    output.write([item * sizes[-1] + pixel], channel + offset, [result])


@pool.flops
def _pool_flops(x: TensorType) -> int:
    return x.size  # more where windows overlap


@Kernel
def resize(
    call: Call,
    x: Floats,
    channels: Size,
    image_stride: Size,
    *,
    rank: int,
    taps: int,
    lanes: int,
    epilogue: Epilogue,
) -> None:
    """Each item is a line of output pixels.

    Further words: the output's sizes, and each axis's [cell, tap] tables of input offsets and of weights.
    """
    sizes = call.sizes(rank)
    tables = [(call.pointer(INT64), call.pointer(FLOAT32)) for _ in range(rank)]
    output = Output(call, epilogue)

    def taps_of(axis: int, cell: Expr) -> list[tuple[Expr, Expr]]:
        offsets, weights = (table + cell * taps for table in tables[axis])
        return [(lang.load(offsets + tap), lang.load(weights + tap)) for tap in range(taps)]

    for item in call.items():
        image, *line = split_index(item, *sizes[:-1])
        outer = [taps_of(axis, cell) for axis, cell in enumerate(line)]
        for pixel in lang.loop(sizes[-1]):
            axes = [*outer, taps_of(rank - 1, pixel)]
            for channel in vector_starts(channels, lanes):
                output.write(
                    [item * sizes[-1] + pixel],
                    channel,
                    [blend(x + image * image_stride + channel, lanes, axes)],
                )


def _cells(tables: Sequence[Expr], coordinates: Sequence[Expr]) -> list[list[Expr]]:
    places = zip(tables, coordinates, strict=True)
    return [[lang.load(table + 3 * index + field) for field in range(3)] for table, index in places]


def _within(cells: Sequence[Sequence[Expr]]) -> Iterator[list[Expr]]:
    """Loop over the coordinates in a box, given each axis's start and stop."""
    if not cells:
        yield []
        return
    for position in lang.loop(*cells[0][:2]):
        for rest in _within(cells[1:]):
            yield [position, *rest]


def _offset(coordinates: Sequence[Expr], strides: Sequence[Expr]) -> Expr:
    return functools.reduce(operator.add, map(operator.mul, coordinates, strides))


def _flat(image: Expr, coordinates: Sequence[Expr], sizes: Sequence[Expr]) -> Expr:
    for coordinate, size in zip(coordinates, sizes, strict=True):
        image = image * size + coordinate
    return image


@resize.flops
def _resize_flops(elements: int, rank: int, taps: int) -> int:
    return 2 * elements * taps**rank if taps > 1 else 0


@Kernel
def pool_argmax(call: Call, x: Floats, channels: Size, image_stride: Size, *, rank: int, lanes: int) -> None:
    """Find the pixel of each window's first maximum, as int32. A NaN counts as the greatest.

    Further words: as for `pool`, then the input's sizes and the output's pointer.
    """
    sizes, strides = call.sizes(rank), call.sizes(rank)
    tables = [call.pointer(INT64) for _ in range(rank)]
    input_sizes, out = call.sizes(rank), call.pointer(INT32)
    for item in call.items():
        image, *line = split_index(item, *sizes[:-1])
        for pixel in lang.loop(sizes[-1]):
            cells = _cells(tables, [*line, pixel])
            for channel in vector_starts(channels, lanes):
                best = lang.Variable(lang.constant(-np.inf, lang.Type(FLOAT32, lanes)))
                found = lang.Variable(lang.constant(-1, lang.Type(INT32, lanes)))
                for place in _within(cells):
                    value = lang.load(x + image * image_stride + _offset(place, strides) + channel, lanes)
                    wins = ~(value <= best.value) & ~lang.is_nan(best.value)
                    number = lang.cast(_flat(place[0], place[1:], input_sizes[1:]), INT32)
                    best.value, found.value = (
                        lang.where(wins, value, best.value),
                        lang.where(wins, number, found.value),
                    )
                lang.store(out + (item * sizes[-1] + pixel) * channels + channel, found.value)


@Kernel
def pool_grad(
    call: Call, out_grad: Floats, x_grad: Floats, channels: Size, *, rank: int, kind: str, lanes: int
) -> None:
    """Each item is a line of input pixels, which gather from the windows that cover them. Both are dense.

    Further words: the input's and the output's sizes; for each axis a table of the (first, stop, unused)
    windows over each input cell; each axis's table from `pool`; and for "max", what `pool_argmax` found.
    """
    sizes, out_sizes = call.sizes(rank), call.sizes(rank)
    covers, tables = ([call.pointer(INT64) for _ in range(rank)] for _ in range(2))
    winners = call.pointer(INT32)
    for item in call.items():
        image, *line = split_index(item, *sizes[:-1])
        for pixel in lang.loop(sizes[-1]):
            place = [*line, pixel]
            windows, number = _cells(covers, place), lang.cast(_flat(place[0], place[1:], sizes[1:]), INT32)
            for channel in vector_starts(channels, lanes):
                total = lang.Variable(lang.constant(0, lang.Type(FLOAT32, lanes)))
                for window in _within(windows):
                    position = _flat(image, window, out_sizes) * channels + channel
                    grad = lang.load(out_grad + position, lanes)
                    if kind == "max":
                        total.value += lang.where(lang.load(winners + position, lanes) == number, grad, 0.0)
                    else:
                        total.value += grad / _divisor(_cells(tables, window))
                lang.store(x_grad + (item * sizes[-1] + pixel) * channels + channel, total.value)


def _divisor(cells: Sequence[Sequence[Expr]]) -> Expr:
    return lang.cast(functools.reduce(operator.mul, [cell[2] for cell in cells]), FLOAT32)
