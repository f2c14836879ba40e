"""Pooling over the bins of boxes, and its gradient. Results start as zeros.

Further words: the result's channels, its bins down and across, and the map's height and width; then
each box's image, and its rows' and columns' starts and stops.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...base.dtypes import FLOAT32, FLOAT64, INT32, INT64
from .. import lang
from ..lang import Expr
from .kernel import Call, Floats, Kernel


class _Bins:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.channels, self.down, self.across, self.height, self.width = call.sizes(5)
        self.images, self.rows, self.columns = (call.pointer(INT64) for _ in range(3))

    def filled(self) -> Iterator[tuple[Expr, Expr, Expr]]:
        """Loop over the bins that have pixels, giving the box, its image and the bin's number within it."""
        for box in self.call.items():
            for i in lang.loop(self.down):
                for j in lang.loop(self.across):
                    rows, columns = (
                        self.rows + 2 * (box * self.down + i),
                        self.columns + 2 * (box * self.across + j),
                    )
                    self.top, self.bottom, self.left, self.right = (
                        lang.load(table + end) for table in (rows, columns) for end in (0, 1)
                    )
                    with lang.when((self.top < self.bottom) & (self.left < self.right)):
                        yield box, lang.load(self.images + box), i * self.across + j

    def pixels(self) -> Iterator[Expr]:
        for row in lang.loop(self.top, self.bottom):
            yield from lang.loop(row * self.width + self.left, row * self.width + self.right)


@Kernel
def bin_maxima(call: Call, x: Floats, pooled: Floats, x_grad: Floats, *, lanes: int, backward: bool) -> None:
    """All are channels-last, and `lanes` divides the channels. `pooled` is the result or its gradient."""
    bins, winners = _Bins(call), lang.local_array(INT32, lanes)
    for box, image, number in bins.filled():
        for channel in lang.loop(0, bins.channels, lanes):
            start = image * bins.height * bins.width * bins.channels + channel
            place = pooled + (box * bins.down * bins.across + number) * bins.channels + channel
            best = lang.Variable(lang.constant(-np.inf, lang.Type(FLOAT32, lanes)))
            found = lang.Variable(lang.splat(lang.cast(bins.top * bins.width + bins.left, INT32), lanes))
            for pixel in bins.pixels():
                value = lang.load(x + start + pixel * bins.channels, lanes)
                wins = ~(value <= best.value) & ~lang.is_nan(best.value)
                best.value = lang.where(wins, value, best.value)
                found.value = lang.where(wins, lang.cast(pixel, INT32), found.value)
            if not backward:
                lang.store(place, best.value)
                continue
            lang.store(winners, found.value)
            for lane in range(lanes):
                total = x_grad + start + lang.cast(lang.load(winners + lane), INT64) * bins.channels + lane
                lang.store(total, lang.load(total) + lang.load(place + lane))


@Kernel
def bin_means(call: Call, x: Floats, pooled: Floats, x_grad: Floats, *, backward: bool) -> None:
    """As `bin_maxima`, but channels come first, and each bin has its own."""
    bins = _Bins(call)
    count = bins.down * bins.across
    for box, image, number in bins.filled():
        area = (bins.bottom - bins.top) * (bins.right - bins.left)
        for channel in lang.loop(bins.channels):
            start = ((image * bins.channels + channel) * count + number) * bins.height * bins.width
            place = pooled + (box * bins.channels + channel) * count + number
            if backward:
                share = lang.load(place) / lang.cast(area, FLOAT32)
                for pixel in bins.pixels():
                    lang.store(x_grad + start + pixel, lang.load(x_grad + start + pixel) + share)
            else:
                total = lang.Variable(lang.constant(0, lang.Type(FLOAT64)))
                for pixel in bins.pixels():
                    total.value += lang.cast(lang.load(x + start + pixel), FLOAT64)
                lang.store(place, lang.cast(total.value / lang.cast(area, FLOAT64), FLOAT32))
