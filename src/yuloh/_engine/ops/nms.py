"""Non-maximum suppression: from overlapping candidates to detections.

A detection is a row of label, score and box. Rows are grouped by image, and a last result counts them.
"""

from __future__ import annotations

import functools
import heapq
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..base.dtypes import FLOATS, INT32, INT64
from ..eager.parts import Part
from ..ir import ArrayType
from .boxes import require_boxes, sample_boxes
from .declare import Array, Op, TensorArray, TensorType, op
from .lod import counted_offsets, make_lod, offsets_of, spans
from .overlaps import best_first, first_survivors, overlap, survivors
from .pieces import require_integers, require_shape
from .rules import differ, known, require_rank, unknown
from .sampling import Make, Sample, Samples

Detections = tuple[Array, Array, Array]  # the rows, each one's position in the input, and rows per image


def _check_candidates(op: Op, bboxes: TensorType, scores: TensorType) -> None:
    require_rank(op, "bboxes", bboxes, 3)
    require_rank(op, "scores", scores, 2, 3)
    shared = (scores.shape[0], scores.shape[-1])
    if any(map(differ, bboxes.shape[:2], shared)):
        raise ValueError(
            f"{op.name}: bboxes {list(bboxes.shape)} and scores {list(scores.shape)} do not match. They "
            "must be [images, boxes, 4] and [images, classes, boxes], or [boxes, classes, 4] and "
            "[boxes, classes]."
        )
    if known(bboxes.shape[2]) and bboxes.shape[2] not in (4, 8, 16, 24, 32):
        raise ValueError(
            f"{op.name}: a box has 4 numbers and a polygon 8, 16, 24 or 32, but got {bboxes.shape[2]}."
        )


def _detection_types(op: Op, bboxes: TensorType, scores: TensorType, **args: Any) -> tuple[Any, ...]:
    require_integers(op, "rois_num", args.get("rois_num"))
    _check_candidates(op, bboxes, scores)
    found, images = unknown(), scores.shape[0] if scores.ndim == 3 else unknown()
    out = TensorType((found, bboxes.shape[2] + 2), scores.dtype)
    return out, TensorType((found, 1), INT32), TensorType((images,), INT32)


@Part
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
) -> tuple[Array, Array]:
    """Return the label and position of one image's detections. Both inputs start with [classes, boxes]."""

    measure = functools.partial(overlap, margin=int(not normalized))

    def detections(label: int) -> Iterator[tuple[float, int, int]]:
        order = best_first(scores[label], score_threshold, nms_top_k)
        for position in survivors(boxes[label], order, measure, nms_threshold, nms_eta):
            yield -scores[label, position], label, position

    # Taking the best remaining detection of any class, until there are enough, skips most of the work.
    labels = np.flatnonzero((scores > np.float32(score_threshold)).any(axis=1))
    merged = heapq.merge(*(detections(label) for label in labels.tolist() if label != background_label))
    kept = [entry[1:] for entry in itertools.islice(merged, keep_top_k if keep_top_k >= 0 else None)]
    found = np.array(sorted(kept, key=lambda entry: entry[0]), np.int64).reshape(-1, 2)
    return found[:, 0], found[:, 1]


def _rows(labels: Array, scores: Array, boxes: Array) -> Array:
    return np.column_stack([labels.astype(scores.dtype), scores, boxes])


def _join_images(rows: list[Array], indices: list[Array], width: int) -> Detections:
    out = np.concatenate(rows) if rows else np.zeros((0, width + 2))
    index = np.concatenate(indices) if rows else np.zeros(0)
    return out, index[:, None], np.array([len(part) for part in rows])


@op(infer=_detection_types, outputs=("out", "index", "nms_rois_num"), dtypes=FLOATS, data_dependent=True)
def multiclass_nms3(
    bboxes: Array,
    scores: Array,
    rois_num: Array | None,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    nms_threshold: float = 0.3,
    normalized: bool = True,
    nms_eta: float = 1.0,
    background_label: int = 0,
) -> Detections:
    settings = score_threshold, nms_top_k, keep_top_k, nms_threshold, normalized, nms_eta, background_label
    rows, indices = [], []
    if scores.ndim == 3:
        for image, (boxes, table) in enumerate(zip(bboxes, scores, strict=True)):
            by_class = np.broadcast_to(boxes, (len(table), *boxes.shape))
            labels, found = suppress_by_class(by_class, table, *settings)
            rows.append(_rows(labels, table[labels, found], boxes[found]))
            indices.append(image * len(boxes) + found)
    else:
        for span in spans(counted_offsets("multiclass_nms3", "rois_num", rois_num, len(bboxes))):
            labels, found = suppress_by_class(bboxes[span].swapaxes(0, 1), scores[span].T, *settings)
            # In this form a class's detections keep their input order.
            found = span.start + found[np.lexsort((found, labels))]
            rows.append(_rows(labels, scores[found, labels], bboxes[found, labels]))
            indices.append(found * scores.shape[1] + labels)
    return _join_images(rows, indices, bboxes.shape[2])


def _sample_quadrangles(make: Make, count: int) -> Array:
    return sample_boxes(make, 1, count, extent=20)[..., [0, 1, 2, 1, 2, 3, 0, 3]] + make([1, count, 8], -1, 1)


multiclass_nms3.no_gradient()


@multiclass_nms3.samples
def multiclass_nms3_samples(make: Make) -> Samples:
    batch = sample_boxes(make, 2, 12), make([2, 3, 12], 0, 1), None
    yield Sample("plain", *batch, 0.2, -1, -1)
    yield Sample("limits", *batch, 0.1, 5, 4, 0.5, background_label=-1)
    yield Sample("adaptive", *batch, 0.1, -1, -1, 0.8, nms_eta=0.8, background_label=1)
    yield Sample("nothing", *batch, 2.0, 10, 10)
    yield Sample("pixels", sample_boxes(make, 1, 12, extent=6), batch[1][:1], None, 0.1, 10, 10, 0.4, False)
    yield Sample("ties", batch[0], make.integers([2, 3, 12], 0, 3, "float32"), None, 0.0, 4, 5, 0.4)
    crowd = sample_boxes(make, 1, 300), make.integers([1, 6, 300], 0, 40, "float32"), None
    yield Sample("crowd", *crowd, 3.0, 50, 20, 0.6)
    per_class = sample_boxes(make, 9, 3), make([9, 3], 0, 1)
    yield Sample("counts", *per_class, make.values([5, 0, 4], "int32"), 0.1, -1, 4, 0.4)
    yield Sample("no_counts", *per_class, None, 0.1, -1, -1).raises(ValueError, "rois_num is needed")
    yield Sample("wrong_counts", *per_class, make.values([5], "int32"), 0.1, -1, -1).raises(
        ValueError, "add up to 9 rows"
    )
    yield Sample("polygons", _sample_quadrangles(make, 12), batch[1][:1], None, 0.1, -1, -1, 0.25)
    yield Sample("mismatch", batch[0], make([2, 12, 3]), None, 0.1, -1, -1).raises(ValueError, "do not match")


def _matrix_types(op: Op, bboxes: TensorType, scores: TensorType) -> tuple[Any, ...]:
    require_boxes(op, "bboxes", bboxes, 3)
    require_rank(op, "scores", scores, 3)
    return _detection_types(op, bboxes, scores)


def _decay(boxes: Array, margin: int, gaussian_sigma: float | None) -> Array:
    """Return how far better boxes discount each box. One that is itself overlapped discounts others less."""
    overlaps = np.tril(overlap(boxes[:, None], boxes, margin), -1)
    worst = np.fmax.reduce(overlaps, axis=1)
    if gaussian_sigma is None:
        factors = (1 - overlaps) / (1 - worst)
    else:
        factors = np.exp((worst**2 - overlaps**2) * gaussian_sigma)
    return np.fmin.reduce(factors, axis=1, initial=1, where=np.tri(len(boxes), k=-1, dtype=bool))


@op(infer=_matrix_types, outputs=("out", "index", "roisnum"), dtypes=FLOATS, data_dependent=True)
def matrix_nms(
    bboxes: Array,
    scores: Array,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    post_threshold: float = 0.0,
    use_gaussian: bool = False,
    gaussian_sigma: float = 2.0,
    background_label: int = 0,
    normalized: bool = True,
) -> Detections:
    """Lower the scores of overlapped boxes instead of dropping them. An image's rows are best first."""
    rows, indices = [], []
    for image, (boxes, table) in enumerate(zip(bboxes, scores, strict=True)):
        parts = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, scores.dtype))]
        for label, row in enumerate(table):
            if label != background_label and len(order := best_first(row, score_threshold, nms_top_k)):
                decay = _decay(boxes[order], int(not normalized), gaussian_sigma if use_gaussian else None)
                parts.append((np.full(len(order), label), order, row[order] * decay))
        labels, found, decayed = map(np.concatenate, zip(*parts, strict=True))
        kept = best_first(decayed, post_threshold, keep_top_k)
        rows.append(_rows(labels[kept], decayed[kept], boxes[found[kept]]))
        indices.append(image * len(boxes) + found[kept])
    return _join_images(rows, indices, 4)


matrix_nms.no_gradient()


@matrix_nms.samples
def matrix_nms_samples(make: Make) -> Samples:
    batch = sample_boxes(make, 2, 8, extent=6), make([2, 3, 8], 0, 1)
    yield Sample("linear", *batch, 0.2, -1, -1, 0.15)
    yield Sample("gaussian", *batch, 0.1, 5, 7, 0.1, True, 1.5, -1, False)
    yield Sample("nothing", *batch, 2.0, 5, 5)
    yield Sample("duplicates", batch[0][:, [0, 1, 0, 2, 1, 3, 0, 4]], batch[1], 0.1, -1, -1, 0.01)


def _locality_types(op: Op, bboxes: TensorType, scores: TensorType) -> tuple[Any, ...]:
    require_shape(op, "scores", scores, None, 1, None)
    return _detection_types(op, bboxes, scores)[::2]


def _merge_neighbours(boxes: Array, scores: Array, threshold: float, margin: int) -> tuple[Array, Array]:
    """Average each run of overlapping boxes, weighted by score, and add up its scores."""
    boxes, scores, count = boxes.copy(), scores.copy(), 0
    for box, score in zip(boxes, scores, strict=True):
        last = count - 1
        if count and overlap(box, boxes[last], margin) > threshold:
            boxes[last] = (box * score + boxes[last] * scores[last]) / (score + scores[last])
            scores[last] += score
        else:
            boxes[count], scores[count] = box, score
            count += 1
    return boxes[:count], scores[:count]


@op(infer=_locality_types, outputs=("out", "rois_num"), dtypes=FLOATS, data_dependent=True)
def locality_aware_nms(
    bboxes: Array,
    scores: Array,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    nms_threshold: float = 0.3,
    normalized: bool = True,
    nms_eta: float = 1.0,
    background_label: int = -1,
) -> tuple[Array, Array]:
    """The NMS of the EAST text detector, for one class: neighbours in the input are merged first."""
    settings = score_threshold, nms_top_k, keep_top_k, nms_threshold, normalized, nms_eta, background_label
    rows, indices = [], []
    for candidates, table in zip(bboxes, scores, strict=True):
        boxes, merged = _merge_neighbours(candidates, table[0], nms_threshold, int(not normalized))
        labels, found = suppress_by_class(boxes[None], merged[None], *settings)
        rows.append(_rows(labels, merged[found], boxes[found]))
        indices.append(found)
    return _join_images(rows, indices, bboxes.shape[2])[::2]


locality_aware_nms.no_gradient()


@locality_aware_nms.samples
def locality_aware_nms_samples(make: Make) -> Samples:
    boxes = make.values([[[0, 0, 8, 8], [0, 0, 8, 12], [20, 20, 24, 24], [0, 0, 8, 9]]])
    scores = make.values([[[0.75, 0.25, 0.5, 0.9]]])
    found = make.values([[0, 1, 0, 0, 8, 9], [0, 0.5, 20, 20, 24, 24]]), make.values([2], "int32")
    yield Sample("merged", boxes, scores, 0.1, -1, -1).expecting(found, "Paddle 3 dropped this op")
    yield Sample("classes", boxes, make([1, 2, 4]), 0.1, -1, -1).raises(ValueError, r"\[any, 1, any\]")


def _marked_types(detections: TensorType) -> tuple[Any, ...]:
    return TensorType((unknown(), unknown()), detections.dtype), ArrayType()


@op(infer=_marked_types, outputs=("out", "out_lod"), dtypes=FLOATS, data_dependent=True)
def mark_no_detections(detections: Array, counts: Array) -> tuple[Array, TensorArray]:
    """The oldest NMS ops answer [[-1]], as one image, when the whole batch has no detections."""
    if len(detections):
        return detections, [offsets_of(counts)]
    return np.full((1, 1), -1), make_lod([0, 1])


@mark_no_detections.samples
def mark_no_detections_samples(make: Make) -> Samples:
    rows, reason = make([2, 6]), "Paddle has no such op"
    yield Sample("some", rows, make.values([0, 2], "int32")).expecting((rows, make_lod([0, 0, 2])), reason)
    yield Sample("none", rows[:0], make.values([0, 0], "int32")).expecting(
        (make.values([[-1]]), make_lod([0, 1])), reason
    )


def _nms_type(op: Op, x: TensorType) -> TensorType:
    require_boxes(op, "x", x, 2)
    return TensorType((unknown(),), INT64)


@op(infer=_nms_type, dtypes=FLOATS, data_dependent=True)
def nms(x: Array, threshold: float = 1.0) -> Array:
    """Return the positions of the boxes to keep. `x` is already sorted, best first."""
    return first_survivors(x, -1, threshold, eta=1.0, margin=0, plain=True)


@nms.samples
def nms_samples(make: Make) -> Samples:
    yield Sample("plain", sample_boxes(make, 12), 0.3)
    yield Sample("points", make.values([[1, 1, 1, 1], [1, 1, 1, 1], [0, 0, 2, 2], [0, 0, 2, 2]]), 0.5)
    yield Sample("not_boxes", make([3, 5])).raises(ValueError, "4 numbers a box")
