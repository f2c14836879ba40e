"""How much boxes overlap, and the greedy suppression that detection ops build on it."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator

import numpy as np

from ..eager.parts import Part
from .declare import Array


def box_areas(boxes: Array, margin: int) -> Array:
    """Boxes are rows of left, top, right, bottom. `margin` is 1 if the far edges are pixels of the box."""
    width, height = boxes[..., 2] - boxes[..., 0], boxes[..., 3] - boxes[..., 1]
    return np.where((width < 0) | (height < 0), 0, (width + margin) * (height + margin))


def overlap(first: Array, second: Array, margin: int) -> Array:
    """Return the intersection over union of boxes, or of polygons, whose leading axes broadcast."""
    if first.shape[-1] != 4:
        return _polygon_overlap(first, second)
    width = np.minimum(first[..., 2], second[..., 2]) - np.maximum(first[..., 0], second[..., 0])
    height = np.minimum(first[..., 3], second[..., 3]) - np.maximum(first[..., 1], second[..., 1])
    shared = (width + margin) * (height + margin)
    union = box_areas(first, margin) + box_areas(second, margin) - shared
    return np.where((width < 0) | (height < 0), 0, shared / union)


def plain_overlap(first: Array, second: Array, margin: int = 0) -> Array:
    """Like `overlap`, but the margin can bridge a gap, and boxes without area overlap nothing."""

    def side(near: int) -> Array:
        far = np.minimum(first[..., near + 2], second[..., near + 2])
        return np.maximum(far - np.maximum(first[..., near], second[..., near]) + margin, 0)

    shared = side(0) * side(1)
    return np.where(shared > 0, shared / (box_areas(first, margin) + box_areas(second, margin) - shared), 0)


def _polygon_overlap(first: Array, second: Array) -> Array:
    first, second = first.astype(np.float64), second.astype(np.float64)
    shared = _shared_area(first, second)
    return np.where(shared > 0, shared / (_polygon_area(first) + _polygon_area(second) - shared), 0)


def _edges(polygon: Array) -> tuple[Array, Array, Array, Array]:
    x, y = polygon[..., 0::2], polygon[..., 1::2]
    return x, y, np.roll(x, -1, -1), np.roll(y, -1, -1)


def _polygon_area(polygon: Array) -> Array:
    x0, y0, x1, y1 = _edges(polygon)
    return np.abs(((x1 - x0) * (y0 + y1)).sum(-1)) / 2


def _shared_area(first: Array, second: Array) -> Array:
    """A polygon is a signed sum of the regions under its edges, so intersect those, pair by pair."""
    a = [part[..., :, None] for part in _edges(first)]
    b = [part[..., None, :] for part in _edges(second)]
    left = np.maximum(np.minimum(a[0], a[2]), np.minimum(b[0], b[2]))
    right = np.minimum(np.maximum(a[0], a[2]), np.maximum(b[0], b[2]))

    def heights(x0: Array, y0: Array, x1: Array, y1: Array) -> Array:
        return y0 + (np.stack([left, right]) - x0) * (y1 - y0) / (x1 - x0)

    # The lower of two lines is their mean, less half of the gap between them.
    a_heights, b_heights = heights(*a), heights(*b)
    gaps = a_heights - b_heights
    ends = np.abs(gaps).sum(0)
    mean_gap = np.where(gaps[0] * gaps[1] < 0, (gaps**2).sum(0) / ends, ends) / 2
    lower = (a_heights + b_heights).sum(0) / 4 - mean_gap / 2
    signed = np.sign(a[2] - a[0]) * np.sign(b[2] - b[0]) * (right - left) * lower
    return np.abs(np.where(right > left, signed, 0).sum((-1, -2)))


def best_first(scores: Array, threshold: float | None, limit: int) -> Array:
    """Return the positions of the best `limit` scores (all, if it is negative) above `threshold`."""
    found = np.arange(len(scores)) if threshold is None else np.flatnonzero(scores > np.float32(threshold))
    if 0 < limit < len(found) // 2:
        negated = -scores[found]
        found = found[~(negated > np.partition(negated, limit - 1)[limit - 1])]
    return found[np.argsort(-scores[found], kind="stable")[: limit if limit >= 0 else None]]


def survivors(
    boxes: Array, order: Array, measure: Callable[[Array, Array], Array], threshold: float, eta: float = 1.0
) -> Iterator[int]:
    """Yield the boxes in `order` that overlap no earlier survivor by more than `threshold`.

    Each survivor multiplies a threshold above 0.5 by `eta`. The work is lazy, so stopping early saves it.
    """
    limit = np.float32(threshold)
    boxes = boxes[order]
    worst = np.zeros(len(order), boxes.dtype)
    while len(order):
        yield int(order[0])
        if eta < 1 and limit > 0.5:
            limit *= np.float32(eta)
        worst = np.maximum(worst[1:], measure(boxes[0], boxes[1:]))
        alive = np.flatnonzero(worst <= limit)
        order, boxes, worst = order[alive + 1], boxes.take(alive + 1, axis=0), worst[alive]


@Part
def first_survivors(
    boxes: Array, count: int, threshold: float, eta: float, margin: int, plain: bool
) -> Array:
    """Return the first `count` (all, if it is negative) `survivors` of boxes that are in order already."""
    measure = functools.partial(plain_overlap if plain else overlap, margin=margin)
    standing = survivors(boxes, np.arange(len(boxes)), measure, threshold, eta)
    return np.fromiter(itertools.islice(standing, count if count >= 0 else None), np.int64)
