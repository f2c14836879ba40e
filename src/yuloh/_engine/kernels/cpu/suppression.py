"""Greedy non-maximum suppression. Its arithmetic is the reference's, so that ties fall alike."""

from __future__ import annotations

from collections.abc import Sequence

from ...base.dtypes import INT32
from .. import lang
from ..lang import Expr
from .kernel import Call, Floats, Indices, Kernel, Size
from .ordering import MAX_POSITION, any_lane, key_of, make_heap, pop, position_in, rank_of, sink

FIELDS = 5  # of a box that is kept: its edges and its area
CLASS_WORDS = 5  # the kernel's state for each class


def _area(box: Sequence[Expr], margin: Expr) -> Expr:
    width, height = box[2] - box[0], box[3] - box[1]
    return lang.where((width < 0) | (height < 0), 0.0, (width + margin) * (height + margin))


def _overlap(first: Sequence[Expr], second: Sequence[Expr], margin: Expr, plain: bool) -> Expr:
    """`ops.overlaps.overlap` or `plain_overlap`, for boxes with their areas."""

    def side(near: int) -> Expr:
        length = lang.minimum(first[near + 2], second[near + 2]) - lang.maximum(first[near], second[near])
        # Only a NaN in `first` has come through by itself.
        return lang.where(lang.is_nan(second[near]) | lang.is_nan(second[near + 2]), float("nan"), length)

    width, height = side(0), side(1)
    if plain:
        shared = lang.maximum(width + margin, 0.0) * lang.maximum(height + margin, 0.0)
        return lang.where(shared > 0, shared / (first[4] + second[4] - shared), 0.0)
    shared = (width + margin) * (height + margin)
    return lang.where((width < 0) | (height < 0), 0.0, shared / (first[4] + second[4] - shared))


def _stands_clear(
    box: list[Expr], kept: Expr, count: Expr, limit: Expr, margin: Expr, lanes: int, plain: bool
) -> Expr:
    """Tell whether none of `count` boxes, laid as [block, field, lane], overlaps `box` beyond `limit`."""
    is_clear, start = lang.Variable((count == 0) | (limit >= 0)), lang.Variable(0)
    with lang.while_(lambda: is_clear.value & (start.value < count)):
        others = [lang.load(kept + start.value * FIELDS + field * lanes, lanes) for field in range(FIELDS)]
        is_real = lang.lane_numbers(lanes) < lang.cast(count - start.value, INT32)
        is_clear.value = ~any_lane(is_real & ~(_overlap(others, box, margin, plain) <= limit))
        start.value += lanes
    return is_clear.value


@Kernel
def suppress(
    call: Call,
    boxes: Floats,
    scores: Floats,
    numbers: Floats,
    found: Indices,
    keys: Indices,
    state: Indices,
    kept: Floats,
    limits: Floats,
    classes: Size,
    count: Size,
    background: Size,
    most_tried: Size,
    most_found: Size,
    capacity: Size,
    *,
    plain: bool,
) -> None:
    """Take the best untried box of any class, again and again. Each class is a heap, so little is sorted.

    `numbers` are the two thresholds, eta and the margin. `found` gets a count, and then pairs of label and
    position. `capacity` is how many boxes `kept` holds for each class, in whole vectors.
    Further words: the class and box strides of `boxes`, and of `scores`.
    """
    box_steps, score_steps, lanes = call.sizes(2), call.sizes(2), call.target.lanes
    score_threshold, threshold, eta, margin = (lang.load(numbers + index) for index in range(4))
    leaders, starts, sizes, tried, survivors = (state + index * classes for index in range(CLASS_WORDS))
    live, end, total = lang.Variable(0), lang.Variable(0), lang.Variable(0)

    def leader(heap: Expr, label: Expr) -> Expr:
        return key_of(lang.load(heap) >> 32, MAX_POSITION - label)

    for label in lang.loop(classes):
        start = end.value
        for position in lang.loop(lang.where(label == background, 0, count)):
            score = lang.load(scores + label * score_steps[0] + position * score_steps[1])
            with lang.when(score > score_threshold):
                lang.store(keys + end.value, key_of(rank_of(score), MAX_POSITION - position))
                end.value += 1
        with lang.when(end.value > start):
            make_heap(keys + start, end.value - start)
            for table, value in ((starts, start), (sizes, end.value - start), (tried, 0), (survivors, 0)):
                lang.store(table + label, value)
            lang.store(limits + label, threshold)
            lang.store(leaders + live.value, leader(keys + start, label))
            live.value += 1
    make_heap(leaders, live.value)

    with lang.while_(lambda: (live.value > 0) & (total.value < most_found)):
        label = MAX_POSITION - position_in(lang.load(leaders))
        start, size, tries, standing = (
            lang.load(table + label) for table in (starts, sizes, tried, survivors)
        )
        position = MAX_POSITION - position_in(pop(keys + start, size))
        lang.store(sizes + label, size - 1)
        lang.store(tried + label, tries + 1)
        is_spent = (size == 1) | (tries + 1 == most_tried)
        live.value -= lang.cast(is_spent, lang.INDEX.dtype)
        successor = lang.where(is_spent, lang.load(leaders + live.value), leader(keys + start, label))
        sink(leaders, live.value, 0, successor)

        box = [lang.load(boxes + label * box_steps[0] + position * box_steps[1] + edge) for edge in range(4)]
        box.append(_area(box, margin))
        own, limit = kept + label * capacity * FIELDS, lang.load(limits + label)
        with lang.when(_stands_clear(box, own, standing, limit, margin, lanes, plain)):
            lane = standing & lanes - 1
            for field, value in enumerate(box):
                lang.store(own + (standing - lane) * FIELDS + field * lanes + lane, value)
            lang.store(survivors + label, standing + 1)
            lang.store(limits + label, lang.where((eta < 1) & (limit > 0.5), limit * eta, limit))
            lang.store(found + 2 * total.value + 1, label)
            lang.store(found + 2 * total.value + 2, position)
            total.value += 1
    lang.store(found, total.value)
