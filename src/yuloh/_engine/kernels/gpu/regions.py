"""Pooling from boxes in an image."""

from __future__ import annotations

from ...base.dtypes import FLOAT64, INT32, INT64, DType
from .. import lang
from ..lang import Expr
from .kernel import Call, Divisor, Kernel, Size, own_item, split_index


class _Samples:
    """The points along one axis that a bin of `roi_align` averages, less those far outside the image."""

    def __init__(self, start: Expr, length: Expr, own: Expr, bins: Expr, ratio: Expr, size: Expr) -> None:
        fitting = lang.ceil(length / lang.cast(bins, length.dtype))
        self.count = lang.where(ratio > 0, lang.cast(ratio, FLOAT64), lang.cast(fitting, FLOAT64))
        start, length, own, bins, self._size = (
            lang.cast(number, FLOAT64) for number in (start, length, own, bins, size)
        )
        self._start, self._step = start, length / lang.maximum(bins * self.count, 1)
        first, last = own * self.count, (own + 1) * self.count
        first = lang.where(
            self._step > 0, lang.maximum(first, lang.floor((-1 - start) / self._step) - 1), first
        )
        last = lang.where(
            self._step > 0, lang.minimum(last, lang.ceil((self._size - start) / self._step) + 1), last
        )
        # A box that is not finite, or too large to count through, has no points. The host refuses it.
        is_sane = (first < last) & (first >= 0) & (last < 2.0**50)
        self.first, self.last = (lang.cast(lang.where(is_sane, end, 0), INT64) for end in (first, last))

    def point(self, number: Expr) -> tuple[Expr, list[tuple[Expr, Expr]]]:
        """Return whether the point counts, and its two pixels with their weights."""
        point = self._start + (lang.cast(number, FLOAT64) + 0.5) * self._step
        is_inside = (point >= -1) & (point <= self._size)
        point = lang.clamp(lang.where(is_inside, point, 0), 0, self._size - 1)
        low = lang.floor(point)
        taps = [(low, 1 - (point - low)), (lang.ceil(point), point - low)]
        return is_inside, [(lang.cast(pixel, INT32), weight) for pixel, weight in taps]


@Kernel
def roi_align(
    call: Call,
    items: Size,
    images: Size,
    height: Size,
    width: Size,
    ratio: Size,
    channels: Divisor,
    rows: Divisor,
    columns: Divisor,
    *,
    dtype: DType,
) -> None:
    """Make [boxes, channels, rows, columns].

    Further arguments: the input and its strides, the boxes as (left, top, width, height), their images'
    numbers, and the output.
    """
    x, strides = call.pointer(dtype), call.sizes(4)
    boxes, owners, out = map(call.pointer, (dtype, INT64, dtype))
    for item in own_item(items):
        box, channel, row, column = split_index(item, [channels, rows, columns])
        left, top, across, down = (lang.load(boxes + (4 * box + index)) for index in range(4))
        image = lang.clamp(lang.cast(lang.load(owners + box), INT32), 0, images - 1)
        plane = x + (image * strides[0] + channel * strides[1])
        ys = _Samples(top, down, row, rows.size, ratio, height)
        xs = _Samples(left, across, column, columns.size, ratio, width)
        total = lang.Variable(lang.constant(0, lang.Type(dtype)))
        for y_number in lang.loop(ys.first, ys.last):
            y_counts, y_taps = ys.point(y_number)
            for x_number in lang.loop(xs.first, xs.last):
                x_counts, x_taps = xs.point(x_number)
                with lang.when(y_counts & x_counts):
                    for y, y_weight in y_taps:
                        for at, x_weight in x_taps:
                            value = lang.load(plane + (y * strides[2] + at * strides[3]))
                            total.value += value * lang.cast(y_weight * x_weight, dtype)
        lang.store(out + item, total.value / lang.cast(lang.maximum(ys.count * xs.count, 1), dtype))
