"""Decoding a detector's boxes. A box is one vector of four lanes: left, top, right and bottom."""

from __future__ import annotations

from collections.abc import Sequence

from ...base.dtypes import FLOAT32
from .. import lang
from ..lang import Expr
from .kernel import Call, Floats, Indices, Kernel, Size, split_index, vector_starts


def _box(numbers: Sequence[float]) -> Expr:
    return lang.constant(numbers, lang.Type(FLOAT32, 4))


def _pairs(box: Expr) -> tuple[Expr, Expr]:
    """Return the first pair of numbers twice over, and the second."""
    return lang.shuffle(box, box, (0, 1, 0, 1)), lang.shuffle(box, box, (2, 3, 2, 3))


def _logistic(x: Expr) -> Expr:
    return 1 / (1 + lang.exp(-x))


@Kernel
def decode_boxes(
    call: Call,
    priors: Floats,
    scales: Floats,
    deltas: Floats,
    out: Floats,
    repeats: Size,
    count: Size,
    scale_stride: Size,
    margin: Size,
) -> None:
    """An item is a box. Each of the `count` priors serves `repeats` boxes in a row."""
    extra = lang.cast(margin, FLOAT32)
    for item in call.items():
        prior = split_index(item, count, repeats)[1]
        near, far = _pairs(lang.load(priors + 4 * prior, 4))
        shift, growth = _pairs(lang.load(scales + prior * scale_stride, 4) * lang.load(deltas + 4 * item, 4))
        size = far - near + extra
        centre, half = shift * size + (near + size * 0.5), lang.exp(growth) * size * 0.5
        lang.store(out + 4 * item, centre + half * _box((-1, -1, 1, 1)) - extra * _box((0, 0, 1, 1)))


@Kernel
def decode_yolo(
    call: Call,
    x: Floats,
    image_sizes: Indices,
    anchors: Floats,
    numbers: Floats,
    boxes: Floats,
    scores: Floats,
    per_cell: Size,
    height: Size,
    width: Size,
    classes: Size,
    *,
    lanes: int,
    clips: bool,
    iou_aware: bool,
) -> None:
    """An item is a row of cells, channels last. `anchors` are half sizes, counted in cells.

    `numbers` are the confidence threshold, the centre's scale, and the powers of objectness and of IoU.
    """
    threshold, scale, *powers = (lang.load(numbers + index) for index in range(4))
    grid = lang.vector_of([lang.cast(size, FLOAT32) for size in (width, height)] * 2)
    for item in call.items():
        image, row = split_index(item, height)
        extent = lang.vector_of(
            [lang.cast(lang.load(image_sizes + 2 * image + at), FLOAT32) for at in (1, 0)] * 2
        )
        for column in lang.loop(width):
            cell = x + (item * width + column) * per_cell * (classes + (5 + iou_aware))
            for anchor in lang.loop(per_cell):
                head = cell + per_cell * int(iou_aware) + anchor * (classes + 5)
                number = ((image * per_cell + anchor) * height + row) * width + column
                confidence = _logistic(lang.load(head + 4))
                if iou_aware:
                    overlap = _logistic(lang.load(cell + anchor))
                    confidence = lang.power(confidence, powers[0]) * lang.power(overlap, powers[1])
                with lang.when(confidence < threshold):
                    lang.store(boxes + 4 * number, _box((0, 0, 0, 0)))
                    for at in vector_starts(classes, lanes):
                        lang.store(
                            scores + number * classes + at, lang.constant(0, lang.Type(FLOAT32, lanes))
                        )
                with lang.otherwise():
                    shift, growth = _pairs(lang.load(head, 4))
                    place = lang.vector_of([lang.cast(index, FLOAT32) for index in (column, row)] * 2)
                    half = (
                        lang.exp(growth)
                        * _pairs(lang.load(anchors + 2 * anchor, 2))[0]
                        * _box((-1, -1, 1, 1))
                    )
                    box = (place + ((_logistic(shift) - 0.5) * scale + 0.5) + half) * (extent / grid)
                    if clips:
                        box = lang.shuffle(
                            lang.maximum(box, 0.0), lang.minimum(box, extent - 1), (0, 1, 6, 7)
                        )
                    lang.store(boxes + 4 * number, box)
                    for at in vector_starts(classes, lanes):
                        chances = _logistic(lang.load(head + 5 + at, lanes))
                        lang.store(scores + number * classes + at, confidence * chances)
