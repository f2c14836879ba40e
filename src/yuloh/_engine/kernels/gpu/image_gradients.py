"""The gradients of depthwise convolution, pooling and resizing. Images are dense and channels-last.

Each result gathers its own terms in a fixed order, so nothing is added atomically.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterator, Sequence

import numpy as np

from ...base.dtypes import FLOAT32, INT32
from .. import lang
from ..lang import Expr
from .kernel import Call, Divisor, Floats, Kernel, Size, dot, own_item, split_index


def _zeros(lanes: int) -> lang.Variable:
    return lang.Variable(lang.constant(0, lang.Type(FLOAT32, lanes)))


def _flat(coordinates: Sequence[Expr], sizes: Sequence[Expr]) -> Expr:
    """The reverse of `split_index`."""
    index = coordinates[0]
    for at, size in zip(coordinates[1:], sizes, strict=True):
        index = index * size + at
    return index


def _cells(tables: Sequence[Expr], pixel: Sequence[Expr]) -> Iterator[list[Expr]]:
    """Loop over a box. Each axis has a table of (start, stop), in which the pixel picks a pair."""
    if not tables:
        yield []
        return
    pair = tables[0] + 2 * pixel[0]
    for at in lang.loop(lang.load(pair), lang.load(pair + 1)):
        for rest in _cells(tables[1:], pixel[1:]):
            yield [at, *rest]


@Kernel
def depthwise_filter_grad(
    call: Call,
    x: Floats,
    grad: Floats,
    out: Floats,
    count: Size,
    pixels: Size,
    run: Size,
    vectors: Divisor,
    *,
    rank: int,
    taps: int,
    lanes: int,
) -> None:
    """Make [runs, *window, channels]. An item sums a `run` of pixels, for a line of `taps` and a vector.

    Further arguments: as divisors, the window's sizes but the last, and the output's. Then the input's sizes,
    and the window's strides, dilations and padding.
    """
    line_sizes, out_sizes = call.divisors(rank - 1), call.divisors(rank)
    sizes, steps, dilations, paddings = (call.sizes(rank) for _ in range(4))
    channels = vectors.size * lanes
    for item in own_item(count):
        line, vector = vectors.split(item)
        part, *tap = split_index(line, line_sizes)
        totals, channel = [_zeros(lanes) for _ in range(taps)], vector * lanes
        for row in lang.loop(part * run, lang.minimum(part * run + run, pixels)):
            image, *pixel = split_index(row, out_sizes)
            slope = lang.load(grad + (row * channels + channel), lanes)
            for last, total in enumerate(totals):
                place = [
                    at * step - padding + dilation * own
                    for at, step, padding, dilation, own in zip(
                        pixel, steps, paddings, dilations, [*tap, last], strict=True
                    )
                ]
                is_inside = functools.reduce(operator.and_, map(lang.within, place, sizes))
                source = lang.where(is_inside, _flat([image, *place], sizes), 0) * channels + channel
                value = lang.where(is_inside, lang.load(x + source, lanes), 0)
                total.value = lang.fma(value, slope, total.value)
        for last, total in enumerate(totals):
            lang.store(out + ((line * taps + last) * channels + channel), total.value)


@Kernel
def find_maxima(call: Call, x: Floats, count: Size, *, rank: int, keeps_values: bool, lanes: int) -> None:
    """Write where in its channel each window's first maximum or NaN is, or -1. `x` may have any strides.

    Further arguments: as divisors, the output's sizes, the last in vectors. The input's sizes but the first
    and last, and its strides. Each axis's table of windows. The places, and with `keeps_values` the maxima.
    """
    out_sizes, sizes, strides = call.divisors(rank + 1), call.sizes(rank), call.sizes(rank + 2)
    tables, places = [call.pointer(INT32) for _ in range(rank)], call.pointer(INT32)
    maxima = call.pointer(FLOAT32) if keeps_values else None
    for item in own_item(count):
        image, *pixel, vector = split_index(item, out_sizes)
        best = lang.Variable(lang.constant(np.finfo(np.float32).min, lang.Type(FLOAT32, lanes)))
        found = lang.Variable(lang.constant(-1, lang.Type(INT32, lanes)))
        for cell in _cells(tables, pixel):
            value, old = lang.load(x + dot([image, *cell, vector * lanes], strides), lanes), best.value
            wins = (value > old) | ((value == old) & (found.value < 0))
            wins |= lang.is_nan(value) & ~lang.is_nan(old)
            best.value = lang.where(wins, value, old)
            found.value = lang.where(wins, _flat(cell, sizes[1:]), found.value)
        lang.store(places + item * lanes, found.value)
        if maxima is not None:
            lang.store(maxima + item * lanes, best.value)


@Kernel
def max_pool_grad(call: Call, grad: Floats, out: Floats, count: Size, *, rank: int, lanes: int) -> None:
    """Each item is a vector of the input, and takes the gradients of the windows that it won.

    Further arguments: as divisors, the input's sizes, the last in vectors. The windows' counts. For each axis
    a table of the windows that cover each cell. The places from `find_maxima`.
    """
    sizes, windows = call.divisors(rank + 1), call.sizes(rank)
    tables, places = [call.pointer(INT32) for _ in range(rank)], call.pointer(INT32)
    for item in own_item(count):
        image, *pixel, vector = split_index(item, sizes)
        place, total = _flat(pixel, [size.size for size in sizes[1:-1]]), _zeros(lanes)
        for window in _cells(tables, pixel):
            at = _flat([image, *window, vector], [*windows, sizes[-1].size]) * lanes
            total.value += lang.where(lang.load(places + at, lanes) == place, lang.load(grad + at, lanes), 0)
        lang.store(out + item * lanes, total.value)


@Kernel
def mix_cells(
    call: Call,
    x: Floats,
    out: Floats,
    weights: Floats,
    count: Size,
    sources: Size,
    cells: Divisor,
    vectors: Divisor,
    *,
    lanes: int,
) -> None:
    """Make [outer, cells, vectors] from [outer, sources, vectors], by a sparse matrix.

    Further arguments: where each cell's terms start, and then each term's source.
    """
    starts, picks = call.pointer(INT32), call.pointer(INT32)
    for item in own_item(count):
        (outer, cell, vector), total = split_index(item, [cells, vectors]), _zeros(lanes)
        for term in lang.loop(lang.load(starts + cell), lang.load(starts + (cell + 1))):
            at = _flat([outer, lang.load(picks + term), vector], [sources, vectors.size]) * lanes
            total.value = lang.fma(lang.load(x + at, lanes), lang.load(weights + term), total.value)
        lang.store(out + item * lanes, total.value)
