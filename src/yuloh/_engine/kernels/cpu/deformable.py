"""The bilinear sampling of a deformable convolution, and its gradient. Images are channels-last and dense."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ...base.dtypes import FLOAT32, INT64
from .. import lang
from ..lang import Expr
from .kernel import Call, Floats, Kernel, Size, split_index


class _Tap(NamedTuple):
    number: Expr  # among all those of its output pixel and part
    shift: Expr  # where its row shift is in `offset`; the column shift is a plane further
    gain_at: Expr  # where its weight is in `mask`
    down: Expr
    right: Expr
    # Where each of its four pixels is in `x`, and whether it is in the image.
    corners: list[tuple[Expr, Expr]]

    def shares(self) -> list[Expr]:
        return [a * b for a in (1 - self.down, self.down) for b in (1 - self.right, self.right)]


class _Geometry:
    """Reads the further words. A part is a deformable group, and has `share` channels."""

    def __init__(self, call: Call) -> None:
        self.parts, self.share = call.sizes(2)
        self.image, self.grid, self.kernel, self.strides, self.paddings, self.dilations = (
            call.sizes(2) for _ in range(6)
        )
        self.channels, self.cells = self.parts * self.share, self.grid[0] * self.grid[1]
        self.count = self.kernel[0] * self.kernel[1]

    def taps(self, offset: Expr, image: Expr, part: Expr, cell: Expr) -> Iterator[_Tap]:
        place = split_index(cell, self.grid[1])
        for i in lang.loop(self.kernel[0]):
            for j in lang.loop(self.kernel[1]):
                number = i * self.kernel[1] + j
                plane = ((image * self.parts + part) * self.count + number) * self.cells
                shift, points = 2 * plane + cell, []
                for axis, tap in enumerate((i, j)):
                    start = (
                        place[axis] * self.strides[axis] - self.paddings[axis] + tap * self.dilations[axis]
                    )
                    points.append(lang.cast(start, FLOAT32) + lang.load(offset + shift + axis * self.cells))
                near = [
                    (point > -1) & (point < lang.cast(size, FLOAT32))
                    for point, size in zip(points, self.image, strict=True)
                ]
                points = [lang.where(near[0] & near[1], point, -2.0) for point in points]
                whole = [lang.floor(point) for point in points]
                top, left = (lang.cast(value, INT64) for value in whole)
                corners = [self._corner(image, part, top + a, left + b) for a in (0, 1) for b in (0, 1)]
                yield _Tap(number, shift, plane + cell, points[0] - whole[0], points[1] - whole[1], corners)

    def _corner(self, image: Expr, part: Expr, row: Expr, column: Expr) -> tuple[Expr, Expr]:
        height, width = self.image
        real = lang.within(row, height) & lang.within(column, width)
        pixel = image * height * width + lang.where(real, row * width + column, 0)
        return pixel * self.channels + part * self.share, real

    def column(self, image: Expr, part: Expr, cell: Expr, tap: _Tap) -> Expr:
        return ((image * self.cells + cell) * self.count + tap.number) * self.channels + part * self.share


@Kernel
def sample_taps(
    call: Call, x: Floats, offset: Floats, mask: Floats, out: Floats, *, lanes: int, masked: bool
) -> None:
    """Each item is an output pixel. `lanes` divides a part's channels."""
    geometry = _Geometry(call)
    for item in call.items():
        image, cell = split_index(item, geometry.cells)
        for part in lang.loop(geometry.parts):
            for tap in geometry.taps(offset, image, part, cell):
                gain = lang.load(mask + tap.gain_at) if masked else 1.0
                weights = [share * gain for share in tap.shares()]
                target = out + geometry.column(image, part, cell, tap)
                for channel in lang.loop(0, geometry.share, lanes):
                    total = lang.constant(0, lang.Type(FLOAT32, lanes))
                    for (source, real), weight in zip(tap.corners, weights, strict=True):
                        total = lang.fma(
                            lang.where(real, lang.load(x + source + channel, lanes), 0.0), weight, total
                        )
                    lang.store(target + channel, total)


@Kernel
def sample_taps_grad(
    call: Call,
    x: Floats,
    offset: Floats,
    mask: Floats,
    out_grad: Floats,
    x_grad: Floats,
    offset_grad: Floats,
    mask_grad: Floats,
    images: Size,
    *,
    lanes: int,
    masked: bool,
) -> None:
    """Each item is one part of an image, so no two threads add to the same place."""
    geometry, zero = _Geometry(call), lang.constant(0, lang.Type(FLOAT32, lanes))
    pixels = geometry.image[0] * geometry.image[1]
    for item in call.items():
        part, image = split_index(item, images)
        for pixel in lang.loop(image * pixels, (image + 1) * pixels):
            for channel in lang.loop(0, geometry.share, lanes):
                lang.store(x_grad + pixel * geometry.channels + part * geometry.share + channel, zero)
        for cell in lang.loop(geometry.cells):
            for tap in geometry.taps(offset, image, part, cell):
                gain, shares = lang.load(mask + tap.gain_at) if masked else 1.0, tap.shares()
                grads, dots = out_grad + geometry.column(image, part, cell, tap), []
                for (source, real), share in zip(tap.corners, shares, strict=True):
                    dot, weight = lang.Variable(zero), share * gain
                    with lang.when(real):
                        for channel in lang.loop(0, geometry.share, lanes):
                            grad, total = lang.load(grads + channel, lanes), x_grad + source + channel
                            dot.value = lang.fma(grad, lang.load(x + source + channel, lanes), dot.value)
                            lang.store(total, lang.fma(grad, weight, lang.load(total, lanes)))
                    dots.append(lang.reduce_lanes(lambda a, b: a + b, dot.value))
                by_row = (dots[2] - dots[0]) * (1 - tap.right) + (dots[3] - dots[1]) * tap.right
                by_column = (dots[1] - dots[0]) * (1 - tap.down) + (dots[3] - dots[2]) * tap.down
                lang.store(offset_grad + tap.shift, by_row * gain)
                lang.store(offset_grad + tap.shift + geometry.cells, by_column * gain)
                lang.store(mask_grad + tap.gain_at, sum(a * b for a, b in zip(dots, shares, strict=True)))
