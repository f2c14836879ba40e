"""The tuned parts of the ops that suppress boxes. They call their kernel at once, with no plan."""

from __future__ import annotations

import numpy as np

from ...base.dtypes import FLOAT32, INT64, Array
from ...kernels.cpu import native, suppression
from ...kernels.cpu.ordering import MAX_POSITION
from ...kernels.cpu.target import host
from ...ops import nms, overlaps
from .direct import call_now

_FEW = 32  # boxes; for fewer, NumPy is done before the kernel could be loaded


def _is_worth_it(boxes: Array, scores: Array, plain: bool) -> bool:
    fits = boxes.dtype == scores.dtype == FLOAT32 and boxes.shape[-1] == 4
    if not (fits and _FEW <= scores.size <= MAX_POSITION and native.is_in_use()):
        return False
    try:
        suppression.suppress.address(host(), {"plain": plain})
    except native.Unavailable:
        native.available()
        return False
    return True


def _suppress(
    boxes: Array, scores: Array, numbers: list[float], background: int, tries: int, wanted: int, plain: bool
) -> Array:
    """Return pairs of label and position, best first. A negative `tries` or `wanted` is no limit."""
    target, (classes, count) = host(), scores.shape
    if not (boxes.flags.aligned and boxes.strides[2] == boxes.itemsize):
        boxes = boxes.copy() if boxes.strides[0] else np.broadcast_to(boxes[0].copy(), boxes.shape)
    scores = scores if scores.flags.aligned else scores.copy()
    tries = count if tries < 0 else min(tries, count)
    wanted = classes * tries if wanted < 0 else min(wanted, classes * tries)
    capacity = -(-min(tries, wanted) // target.lanes) * target.lanes
    found = np.empty(1 + 2 * wanted, INT64)
    fresh = [found, np.empty(scores.size, INT64), np.empty(classes * suppression.CLASS_WORDS, INT64)]
    kept = np.zeros(classes * capacity * suppression.FIELDS, FLOAT32)
    by_class = np.empty(classes, FLOAT32)
    arrays = [boxes, scores, np.array(numbers, FLOAT32), *fresh, kept, by_class]
    sizes = [classes, count, background if 0 <= background < classes else -1, tries, wanted, capacity]
    strides = [stride // FLOAT32.itemsize for stride in (*boxes.strides[:2], *scores.strides)]
    call_now(suppression.suppress, target, 1, [*arrays, *sizes, *strides], [*fresh, by_class], plain=plain)
    return found[1 : 1 + 2 * found[0]].reshape(-1, 2)


@nms.suppress_by_class.tuned
def suppress_by_class(
    boxes: Array,
    scores: Array,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    nms_threshold: float,
    normalized: bool,
    nms_eta: float,
    background_label: int,
) -> tuple[Array, Array] | None:
    if not _is_worth_it(boxes, scores, plain=False):
        return None
    numbers = [score_threshold, nms_threshold, nms_eta, not normalized]
    found = _suppress(boxes, scores, numbers, background_label, nms_top_k, keep_top_k, plain=False)
    found = found[np.argsort(found[:, 0], kind="stable")]
    return found[:, 0], found[:, 1]


@overlaps.first_survivors.tuned
def first_survivors(
    boxes: Array, count: int, threshold: float, eta: float, margin: int, plain: bool
) -> Array | None:
    scores = np.zeros((1, len(boxes)), FLOAT32)  # ties go to the earlier box
    if not _is_worth_it(boxes, scores, plain):
        return None
    return _suppress(boxes[None], scores, [-1, threshold, eta, margin], -1, -1, count, plain)[:, 1].copy()
