"""Choosing among boxes: suppression, region proposals, and the levels of a feature pyramid."""

from __future__ import annotations

from typing import Any

from ...tensor._ops import C
from ...tensor._tensor import Tensor


def nms(
    boxes: Tensor,
    iou_threshold: float = 0.3,
    scores: Tensor | None = None,
    category_idxs: Tensor | None = None,
    categories: Any = None,
    top_k: int | None = None,
) -> Tensor:
    """Return the positions of the boxes that overlap no better one by more than `iou_threshold`, best first.

    Without `scores`, earlier is better. With `scores` and `category_idxs`, boxes compete within each of
    `categories`, and the best `top_k` are kept. As in Paddle, `top_k` has no effect otherwise.
    """
    if scores is None:
        return C.nms(boxes, iou_threshold)
    order = C.argsort(scores, -1, True, True)[1]
    boxes = C.gather(boxes, order)
    if category_idxs is None:
        return C.gather(order, C.nms(boxes, iou_threshold))
    if categories is None:
        raise AssertionError("nms: category_idxs needs categories, the list of the values that it may hold.")
    labels, kept = C.gather(category_idxs, order), [C.slice(order, [0], [0], [0])]
    for category in dict.fromkeys(map(int, categories)):
        members = C.reshape(C.nonzero(C.equal(labels, category)), [-1])
        kept.append(C.gather(members, C.nms(C.gather(boxes, members), iou_threshold)))
    found = C.gather(order, C.argsort(C.concat(kept))[0])
    return found if top_k is None else C.slice(found, [0], [0], [top_k])


def matrix_nms(
    bboxes: Tensor,
    scores: Tensor,
    score_threshold: float,
    post_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    use_gaussian: bool = False,
    gaussian_sigma: float = 2.0,
    background_label: int = 0,
    normalized: bool = True,
    return_index: bool = False,
    return_rois_num: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor | None, Tensor | None]:
    """Lower the score of each box by its overlap with better ones, and keep those above `post_threshold`.

    Returns rows of label, score and box; the count for each image; and each row's position in the input.
    """
    decay = post_threshold, use_gaussian, gaussian_sigma, background_label, normalized
    out, index, counts = C.matrix_nms(bboxes, scores, score_threshold, nms_top_k, keep_top_k, *decay)
    return out, counts if return_rois_num else None, index if return_index else None


def generate_proposals(
    scores: Tensor,
    bbox_deltas: Tensor,
    img_size: Tensor,
    anchors: Tensor,
    variances: Tensor,
    pre_nms_top_n: int = 6000,
    post_nms_top_n: int = 1000,
    nms_thresh: float = 0.5,
    min_size: float = 0.1,
    eta: float = 1.0,
    pixel_offset: bool = False,
    return_rois_num: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor | None]:
    """Decode the best anchors of a region proposal network, clip them to the image and suppress overlaps.

    Returns the boxes, their scores, and the count for each image.
    """
    settings = pre_nms_top_n, post_nms_top_n, nms_thresh, min_size, eta, pixel_offset
    boxes, probabilities, counts = C.generate_proposals(
        scores, bbox_deltas, img_size, anchors, variances, *settings
    )
    return boxes, probabilities, counts if return_rois_num else None


def distribute_fpn_proposals(
    fpn_rois: Tensor,
    min_level: int,
    max_level: int,
    refer_level: int,
    refer_scale: int,
    pixel_offset: bool = False,
    rois_num: Tensor | None = None,
    name: str | None = None,
) -> tuple[list[Tensor], Tensor, list[Tensor] | None]:
    """Send each box to the level `floor(refer_level + log2(sqrt(area) / refer_scale))` of a pyramid.

    Returns each level's boxes, the order that restores them once joined, and each level's counts per image.
    """
    counted = C.slice(C.shape(fpn_rois), [0], [0], [1]) if rois_num is None else rois_num
    boxes, counts, restoring = C.distribute_fpn_proposals(
        fpn_rois, counted, min_level, max_level, refer_level, refer_scale, pixel_offset
    )
    return boxes, restoring, None if rois_num is None else counts
