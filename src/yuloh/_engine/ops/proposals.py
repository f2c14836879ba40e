"""Region proposals of two-stage detectors, and their routing between the levels of a feature pyramid."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..base.dtypes import FLOATS, INT32
from .boxes import require_boxes, sample_boxes
from .declare import Array, Op, TensorType, op
from .lod import counted_offsets, locate_rows
from .overlaps import best_first, box_areas, first_survivors
from .pieces import require_integers, require_positive, require_shape
from .rules import differ, known, require_rank, unknown
from .sampling import Make, Sample, Samples

Proposals = tuple[Array, Array, Array]  # the boxes, their scores, and boxes per image

_PROPOSAL_OUTPUTS = ("rpn_rois", "rpn_roi_probs", "rpn_rois_num")
_LARGEST_GROWTH = math.log(1000 / 16)


def _proposal_types(op: Op, scores: TensorType, bbox_deltas: TensorType, **args: Any) -> tuple[Any, ...]:
    require_rank(op, "scores", scores, 4)
    images, per_cell, height, width = scores.shape
    require_shape(op, "bbox_deltas", bbox_deltas, images, 4 * per_cell, height, width)
    require_shape(op, "im_info", args.get("im_info"), images, 3)
    if "im_shape" in args:
        require_shape(op, "im_shape", args["im_shape"], images, None)
        if known(columns := args["im_shape"].shape[1]) and columns < 2:
            raise ValueError(f"{op.name}: a row of im_shape needs a height and a width.")
    for name in ("anchors", "variances"):
        if differ(args[name].size, 4 * per_cell * height * width):
            raise ValueError(
                f"{op.name}: {name} has shape {list(args[name].shape)}, but scores {list(scores.shape)} need "
                "4 numbers for each anchor of each cell."
            )
    found = unknown()
    rois, probabilities = TensorType((found, 4), bbox_deltas.dtype), TensorType((found, 1), scores.dtype)
    return rois, probabilities, TensorType((images,), INT32)


def _decode(anchors: Array, deltas: Array, margin: int) -> Array:
    size = anchors[:, 2:] - anchors[:, :2] + margin
    centre = deltas[:, :2] * size + (anchors[:, :2] + size / 2)
    half = np.exp(np.minimum(deltas[:, 2:], _LARGEST_GROWTH)) * size / 2
    return np.hstack([centre - half, centre + half - margin])


def _propose(
    scores: Array,
    bbox_deltas: Array,
    im_info: Array,
    anchors: Array,
    variances: Array,
    pre_nms_top_n: int,
    post_nms_top_n: int,
    nms_thresh: float,
    min_size: float,
    eta: float,
    margin: int,
) -> Proposals:
    anchors, variances = anchors.reshape(-1, 4), variances.reshape(-1, 4)
    rois, probabilities = [], []
    for score_map, delta_map, (height, width, scale) in zip(scores, bbox_deltas, im_info, strict=True):
        flat = score_map.transpose(1, 2, 0).ravel()
        best = best_first(flat, None, pre_nms_top_n or -1)
        deltas = delta_map.transpose(1, 2, 0).reshape(-1, 4)[best]
        boxes = _decode(anchors[best], deltas * variances[best], margin)
        boxes = np.maximum(np.minimum(boxes, np.array([width, height] * 2) - margin), 0)
        sizes = (boxes[:, 2:] - boxes[:, :2]) / scale + margin
        kept = np.flatnonzero((sizes >= max(min_size, 1)).all(axis=1))
        if nms_thresh > 0:
            kept = kept[
                first_survivors(boxes[kept], post_nms_top_n or -1, nms_thresh, eta, margin, plain=False)
            ]
        # An image without proposals gets one empty box, so that the second stage has something to run on.
        rois.append(boxes[kept] if len(kept) else np.zeros((1, 4)))
        probabilities.append(flat[best[kept]] if len(kept) else np.zeros(1))
    counts = np.array([len(part) for part in rois])
    return np.vstack([np.zeros((0, 4)), *rois]), np.hstack([np.zeros(0), *probabilities])[:, None], counts


@op(infer=_proposal_types, outputs=_PROPOSAL_OUTPUTS, dtypes=FLOATS, data_dependent=True)
def generate_proposals(
    scores: Array,
    bbox_deltas: Array,
    im_shape: Array,
    anchors: Array,
    variances: Array,
    pre_nms_top_n: int,
    post_nms_top_n: int,
    nms_thresh: float,
    min_size: float,
    eta: float,
    pixel_offset: bool = True,
) -> Proposals:
    im_info = np.hstack([im_shape[:, :2], np.ones_like(im_shape[:, :1])])
    settings = pre_nms_top_n, post_nms_top_n, nms_thresh, min_size, eta
    return _propose(scores, bbox_deltas, im_info, anchors, variances, *settings, int(pixel_offset))


@op(infer=_proposal_types, outputs=_PROPOSAL_OUTPUTS, dtypes=FLOATS, data_dependent=True)
def legacy_generate_proposals(
    scores: Array,
    bbox_deltas: Array,
    im_info: Array,
    anchors: Array,
    variances: Array,
    pre_nms_top_n: int,
    post_nms_top_n: int,
    nms_thresh: float,
    min_size: float,
    eta: float,
) -> Proposals:
    """Here `min_size` is in pixels of the image before it was scaled by the last column of `im_info`."""
    settings = pre_nms_top_n, post_nms_top_n, nms_thresh, min_size, eta
    return _propose(scores, bbox_deltas, im_info, anchors, variances, *settings, 1)


generate_proposals.no_gradient()


@generate_proposals.samples
def generate_proposals_samples(make: Make) -> Samples:
    maps = make([2, 2, 2, 3], 0, 1), make([2, 8, 2, 3], -1, 1), make.values([[20, 24], [16, 18]])
    inputs = *maps, sample_boxes(make, 2, 3, 2, extent=24), make([2, 3, 2, 4], 0.2, 0.8)
    yield Sample("plain", *inputs, 0, 0, 0.4, 0.0, 1.0)
    yield Sample("limits", *inputs, 9, 3, 0.7, 5.0, 0.8, False)
    yield Sample("no_suppression", *inputs, 0, 2, 0.0, 6.0, 1.0)
    yield Sample("nothing", *inputs, 6, 2, 0.5, 100.0, 1.0)
    yield Sample("few_anchors", *maps, make([3, 4]), make([3, 4]), 6, 2, 0.5, 1.0, 1.0).raises(
        ValueError, "each anchor of each cell"
    )


legacy_generate_proposals.no_gradient()


@legacy_generate_proposals.samples
def legacy_generate_proposals_samples(make: Make) -> Samples:
    maps = make.values([[[[0.9, 0.5]]]]), np.zeros((1, 4, 1, 2), np.float32), make.values([[40, 40, 2]])
    anchors = make.values([[0, 0, 6, 6], [10, 10, 29, 50]])
    found = make.values([[10, 10, 29, 39]]), make.values([[0.5]]), make.values([1], "int32")
    yield Sample("scaled", *maps, anchors, np.ones_like(anchors), 0, 0, 0.5, 5.0, 1.0).expecting(
        found, "only a program can run this op in Paddle"
    )


def _distribute_types(
    op: Op,
    fpn_rois: TensorType,
    rois_num: TensorType | None,
    min_level: int,
    max_level: int,
    refer_scale: int,
) -> tuple[Any, ...]:
    require_boxes(op, "fpn_rois", fpn_rois, 2)
    require_integers(op, "rois_num", rois_num)
    require_positive(op, refer_scale=refer_scale)
    if not 0 <= max_level - min_level < 64:
        raise ValueError(f"{op.name}: levels {min_level} to {max_level} are no pyramid.")
    levels = range(min_level, max_level + 1)
    counts = TensorType((unknown() if rois_num is None else rois_num.size,), INT32)
    rois = [TensorType((unknown(), 4), fpn_rois.dtype) for _ in levels]
    return rois, [counts] * len(levels), TensorType((fpn_rois.shape[0], 1), INT32)


@op(
    infer=_distribute_types,
    outputs=("multi_fpn_rois*", "multi_level_rois_num*", "restore_index"),
    dtypes=FLOATS,
    data_dependent=True,
)
def distribute_fpn_proposals(
    fpn_rois: Array,
    rois_num: Array | None,
    min_level: int,
    max_level: int,
    refer_level: int,
    refer_scale: int,
    pixel_offset: bool = True,
) -> tuple[list[Array], list[Array], Array]:
    """Send each box to the level that suits its size. `restore_index` undoes that, once levels are joined."""
    offsets = counted_offsets("distribute_fpn_proposals", "rois_num", rois_num, len(fpn_rois))
    image, _ = locate_rows(offsets)
    sides = np.sqrt(box_areas(fpn_rois, int(pixel_offset)))
    levels = np.floor(np.log2(sides / refer_scale + 1e-6) + refer_level)
    levels = np.fmin(np.fmax(levels, min_level), max_level)
    members = [np.flatnonzero(levels == level) for level in range(min_level, max_level + 1)]
    counts = [np.bincount(image[rows], minlength=len(offsets) - 1) for rows in members]
    return [fpn_rois[rows] for rows in members], counts, np.argsort(np.concatenate(members))[:, None]


distribute_fpn_proposals.no_gradient()


@distribute_fpn_proposals.samples
def distribute_fpn_proposals_samples(make: Make) -> Samples:
    rois, counts = sample_boxes(make, 9) * np.square(make([9, 1], 2, 11)), make.values([4, 0, 5], "int32")
    yield Sample("pixels", rois, counts, 2, 5, 4, 16)
    yield Sample("empty_levels", rois, counts, 2, 5, 4, 64, False)
    yield Sample(
        "exact_sides", make.values([[0, 0, 8, 8], [0, 0, 16, 16]] * 2), counts[:1], 2, 5, 4, 16, False
    )


def _collect_types(
    op: Op,
    multi_level_rois: list[TensorType],
    multi_level_scores: list[TensorType],
    multi_level_rois_num: list[TensorType] | None,
    post_nms_topn: int,
) -> tuple[TensorType, TensorType]:
    if not len(multi_level_rois) == len(multi_level_scores) == len(multi_level_rois_num or ()):
        raise ValueError(f"{op.name}: every level needs its boxes, its scores and its counts per image.")
    if post_nms_topn < 0:
        raise ValueError(f"{op.name}: post_nms_topn must not be negative, but is {post_nms_topn}.")
    assert multi_level_rois_num
    for rois, scores, counts in zip(multi_level_rois, multi_level_scores, multi_level_rois_num, strict=True):
        require_boxes(op, "multi_level_rois", rois, 2)
        require_shape(op, "multi_level_scores", scores, rois.shape[0], 1)
        require_shape(op, "multi_level_rois_num", counts, multi_level_rois_num[0].size)
        require_integers(op, "multi_level_rois_num", counts)
    return TensorType((unknown(), 4), rois.dtype), TensorType(counts.shape, INT32)


@op(infer=_collect_types, outputs=("fpn_rois", "rois_num"), dtypes=FLOATS, data_dependent=True)
def collect_fpn_proposals(
    multi_level_rois: list[Array],
    multi_level_scores: list[Array],
    multi_level_rois_num: list[Array] | None,
    post_nms_topn: int,
) -> tuple[Array, Array]:
    """Keep the best boxes of the whole batch, from any level, and group them by image."""
    assert multi_level_rois_num
    image = np.concatenate(
        [
            locate_rows(counted_offsets("collect_fpn_proposals", "multi_level_rois_num", counts, len(rois)))[
                0
            ]
            for rois, counts in zip(multi_level_rois, multi_level_rois_num, strict=True)
        ]
    )
    best = best_first(np.concatenate(multi_level_scores).ravel(), None, post_nms_topn)
    best = best[np.argsort(image[best], kind="stable")]
    return np.concatenate(multi_level_rois)[best], np.bincount(
        image[best], minlength=len(multi_level_rois_num[0])
    )


collect_fpn_proposals.no_gradient()


@collect_fpn_proposals.samples
def collect_fpn_proposals_samples(make: Make) -> Samples:
    rois, scores = [sample_boxes(make, 5), sample_boxes(make, 3)], [make([5, 1]), make([3, 1])]
    counts = [make.values([2, 3], "int32"), make.values([2, 1], "int32")]
    yield Sample("best", rois, scores, counts, 6)
    yield Sample("all", rois, scores, counts, 20)
    yield Sample("no_counts", rois, scores, None, 6).raises(ValueError, "every level needs")
