"""Non-maximum suppression."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ...base.dtypes import FLOAT32, INT64
from ...ir import Operand, TensorType, Value, known, ops, unknown
from ...ir.sizes import smaller
from .nodes import Refusal, as_dtype, builder, constant, counting, emit, number, take
from .table import maps


def _suppress(boxes: Operand, scores: Value, limit: Any, overlap: float, lowest: float) -> Value:
    """Return rows of image, class and box, in that order, with each class's best box first."""
    if boxes.dtype != FLOAT32:
        raise Refusal(f"in {boxes.dtype.name}")
    settings = ops.full((1,), limit, INT64), np.array([min(overlap, 1)], FLOAT32), np.array([lowest], FLOAT32)
    return emit("NonMaxSuppression", boxes, scores, *settings, out=TensorType((unknown(), 3), INT64))


@maps("nms")
def nms(x: Value, threshold: float) -> Value:
    count = x.shape[0]
    ranks = ops.unsqueeze(as_dtype(count - counting(count), FLOAT32), (0, 1))
    return take(_suppress(ops.unsqueeze(x, 0), ranks, count, threshold, 0), number(2), 1)


@maps("multiclass_nms3")
def multiclass_nms(bboxes: Value, scores: Value, nms_top_k: int, keep_top_k: int, **args: Any) -> Any:
    if scores.ndim != 3 or (known(bboxes.shape[2]) and bboxes.shape[2] != 4):
        raise Refusal("on polygons, or with boxes for each class")
    if args["nms_eta"] < 1 and args["nms_threshold"] > 0.5:
        raise Refusal("with an adaptive threshold")
    (images, classes, count), eligible = scores.shape, scores
    if nms_top_k >= 0 and not (known(count) and count <= nms_top_k):
        best, places = ops.topk(scores, smaller(count, nms_top_k), 2)
        eligible = ops.put_along_axis(ops.full_like(scores, -math.inf), places, best, 2)
    if args["background_label"] >= 0:
        is_background = ops.unsqueeze(ops.equal(counting(classes), args["background_label"]), 1)
        eligible = ops.where(is_background, -math.inf, eligible)
    corners = bboxes if args["normalized"] else bboxes + np.array([0, 0, 1, 1], bboxes.dtype)
    limit = count if keep_top_k < 0 else keep_top_k
    found = _suppress(corners, eligible, limit, args["nms_threshold"], args["score_threshold"])

    def membership(rows: Value) -> Value:
        return as_dtype(ops.equal(ops.slice(rows, [1], [0], [1]), counting(images)), INT64)

    if keep_top_k >= 0:
        order = ops.argsort(ops.gather_nd(scores, found), 0, True)[1]
        members = membership(take(found, order, 0))
        ranks = ops.sum(ops.cumsum(members, 0) * members, [1])
        found = ops.gather(found, ops.nonzero(ops.put_along_axis(ranks, order, ranks, 0) <= keep_top_k))
    image, label, box = ops.split(found, [1, 1, 1], 1)
    index, score = image * count + box, ops.unsqueeze(ops.gather_nd(scores, found), 1)
    rows = ops.concat([as_dtype(label, scores.dtype), score, ops.gather(ops.flatten(bboxes, 0, 1), index)], 1)
    return rows, index, ops.sum(membership(found), [0])


def _overlaps(boxes: Value, margin: int) -> Value:
    """Return the intersection over union of each box with each other one along the last axis but one."""

    def area(near: Any, far: Any) -> Value:
        width, height = ops.unbind(far - near, near.ndim - 1)
        return ops.where((width < 0) | (height < 0), 0, (width + margin) * (height + margin))

    first, second = (ops.split(ops.unsqueeze(boxes, axis), [2, 2], -1) for axis in (-2, -3))
    shared = area(ops.maximum(first[0], second[0]), ops.minimum(first[1], second[1]))
    return ops.where(shared > 0, shared / (area(*first) + area(*second) - shared), 0)


@maps("matrix_nms")
def matrix_nms(bboxes: Value, scores: Value, nms_top_k: int, keep_top_k: int, **args: Any) -> Any:
    images, classes, count = scores.shape
    best, places = ops.topk(scores, count if nms_top_k < 0 else smaller(count, nms_top_k), 2)
    places = places + ops.unsqueeze(counting(images) * count, (1, 2))
    boxes, order = ops.flatten(bboxes, 0, 1), counting(best.shape[2])
    is_better = order < ops.unsqueeze(order, 1)
    overlaps = ops.where(is_better, _overlaps(take(boxes, places, 0), int(not args["normalized"])), 0)
    worst = ops.unsqueeze(ops.max(overlaps, [3]), 2)
    if args["use_gaussian"]:
        factors = ops.exp((worst * worst - overlaps * overlaps) * args["gaussian_sigma"])
    else:
        factors = (1 - overlaps) / (1 - worst)
    decayed = best * ops.min(ops.where(is_better & (factors < 1), factors, 1), [3])
    is_object = ops.unsqueeze(ops.not_equal(counting(classes), args["background_label"]), 1)
    is_eligible = is_object & (best > args["score_threshold"])
    decayed = ops.flatten(ops.where(is_eligible, decayed, -math.inf), 1, 2)
    limit = decayed.shape[1] if keep_top_k < 0 else smaller(decayed.shape[1], keep_top_k)
    top, chosen = ops.topk(decayed, limit, 1)
    is_kept = top > args["post_threshold"]
    columns = (
        ops.divide(chosen, best.shape[2]),
        top,
        ops.take_along_axis(ops.flatten(places, 1, 2), chosen, 1),
    )
    label, score, index = (ops.unsqueeze(ops.masked_select(column, is_kept), 1) for column in columns)
    rows = ops.concat([as_dtype(label, scores.dtype), score, ops.gather(boxes, index)], 1)
    return rows, index, ops.sum(is_kept, [1])


@maps("mark_no_detections")
def mark_no_detections(detections: Value, counts: Value) -> Any:
    nothing = constant(np.full((1, 1), -1, detections.dtype))
    (out,) = builder().branch(number(detections.shape[0]) > 0, lambda: [detections], lambda: [nothing])
    return out, ops.counts_to_lod(counts)  # which has no export, and is dropped unless an op reads the LoD
