"""Depthwise convolution, pooling and resizing. Each item is a vector of one output pixel's channels.

Every kernel's arguments start with those of `_Pixels`, and end with the output's.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterator, Sequence

import numpy as np

from ...base.dtypes import FLOAT32, INT32
from .. import lang
from ..combining import COMBINE, blend
from ..elements import Epilogue
from ..lang import Expr
from .epilogue import Output
from .kernel import Call, Kernel, dot, own_item, split_index


class _Pixels:
    """Arguments: the input and its strides, the count of items, and as divisors the output's sizes."""

    def __init__(self, call: Call, rank: int, lanes: int) -> None:
        self._x, self._lanes = call.pointer(FLOAT32), lanes
        self._image_stride, *self.strides, self._channel_stride = call.sizes(rank + 2)
        self._count = call.size()
        *self._sizes, self.vectors = call.divisors(rank + 1)

    def own(self) -> Iterator[tuple[Expr, list[Expr], Expr, Expr]]:
        """Give the output's row, the pixel's coordinates, the channel, and where that is in the input."""
        for item in own_item(self._count):
            row, vector = self.vectors.split(item)
            image, *pixel = split_index(row, self._sizes)
            channel = vector * self._lanes
            yield row, pixel, channel, self._x + (image * self._image_stride + channel * self._channel_stride)


@Kernel
def depthwise(call: Call, *, taps: tuple[int, int], lanes: int, epilogue: Epilogue) -> None:
    """Own arguments: weights as [*taps, channels], the input's sizes, then strides, dilations and padding."""
    pixels, weights = _Pixels(call, 2, lanes), call.pointer(FLOAT32)
    sizes, steps, dilations, paddings = (call.sizes(2) for _ in range(4))
    output = Output(call, epilogue)
    for row, pixel, channel, source in pixels.own():
        downs, acrosses = (
            [pixel[axis] * steps[axis] - paddings[axis] + dilations[axis] * tap for tap in range(taps[axis])]
            for axis in range(2)
        )
        total, weight = lang.constant(0, lang.Type(FLOAT32, lanes)), weights + channel
        for down in downs:
            for across in acrosses:
                # Reading somewhere harmless, and not branching, lets all the reads be in flight together.
                is_inside = lang.within(down, sizes[0]) & lang.within(across, sizes[1])
                value = lang.load(
                    source + lang.where(is_inside, dot([down, across], pixels.strides), 0), lanes
                )
                total = lang.fma(lang.where(is_inside, value, 0), lang.load(weight, lanes), total)
                weight += pixels.vectors.size * lanes
        output.write(row, channel, total)


@Kernel
def pool(call: Call, *, rank: int, kind: str, lanes: int, epilogue: Epilogue) -> None:
    """`kind` is "max" or "avg". Own arguments: for each axis a table of (start, stop, divisor)."""
    pixels = _Pixels(call, rank, lanes)
    tables = [call.pointer(INT32) for _ in range(rank)]
    output = Output(call, epilogue)
    combine, identity = (COMBINE["max"], np.finfo(np.float32).min) if kind == "max" else (COMBINE["sum"], 0)

    def visit(source: Expr, cells: Sequence[Sequence[Expr]], total: lang.Variable) -> None:
        if not cells:
            total.value = combine(total.value, lang.load(source, lanes))
            return
        for position in lang.loop(*cells[0][:2]):
            visit(source + position * pixels.strides[rank - len(cells)], cells[1:], total)

    for row, pixel, channel, source in pixels.own():
        places = zip(tables, pixel, strict=True)
        cells = [[lang.load(table + 3 * index + field) for field in range(3)] for table, index in places]
        total = lang.Variable(lang.constant(identity, lang.Type(FLOAT32, lanes)))
        visit(source, cells, total)
        divisor = lang.cast(functools.reduce(operator.mul, [cell[2] for cell in cells]), FLOAT32)
        output.write(row, channel, total.value if kind == "max" else total.value / divisor)


@Kernel
def resize(call: Call, *, rank: int, taps: int, lanes: int, epilogue: Epilogue) -> None:
    """Own arguments: for each axis its [cell, tap] tables of input positions and of weights."""
    pixels = _Pixels(call, rank, lanes)
    tables = [(call.pointer(INT32), call.pointer(FLOAT32)) for _ in range(rank)]
    output = Output(call, epilogue)

    def taps_of(axis: int, cell: Expr) -> list[tuple[Expr, Expr]]:
        positions, weights = (table + cell * taps for table in tables[axis])
        stride = pixels.strides[axis]
        return [(lang.load(positions + tap) * stride, lang.load(weights + tap)) for tap in range(taps)]

    for row, pixel, channel, source in pixels.own():
        output.write(
            row, channel, blend(source, lanes, [taps_of(axis, cell) for axis, cell in enumerate(pixel)])
        )
