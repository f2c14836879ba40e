"""Default boxes, the coding of boxes against them, and the head of YOLOv3."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...tensor._ops import C
from ...tensor._tensor import Tensor


def _floats(given: Any) -> list[float]:
    return [] if given is None else [*map(float, np.ravel(given))]


def prior_box(
    input: Tensor,
    image: Tensor,
    min_sizes: Any,
    max_sizes: Any = None,
    aspect_ratios: Any = [1.0],  # noqa: B006
    variance: Sequence[float] = [0.1, 0.1, 0.2, 0.2],
    flip: bool = False,
    clip: bool = False,
    steps: Sequence[float] = [0.0, 0.0],
    offset: float = 0.5,
    min_max_aspect_ratios_order: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Return SSD's default boxes for each cell of `input`, as fractions of `image`, and their variances.

    Both are [height, width, boxes, 4]. `steps` is the distance between cells, across and then down.
    """
    if len(steps) != 2:
        raise ValueError(f"prior_box: steps must be a width and a height, but is {steps}.")
    largest = _floats(max_sizes)
    sizes = _floats(min_sizes), largest if largest and largest[0] > 0 else [], _floats(aspect_ratios)
    return C.prior_box(
        input,
        image,
        *sizes,
        _floats(variance),
        flip,
        clip,
        *_floats(steps),
        offset,
        min_max_aspect_ratios_order,
    )


def box_coder(
    prior_box: Tensor,
    prior_box_var: Any,
    target_box: Tensor,
    code_type: str = "encode_center_size",
    box_normalized: bool = True,
    axis: int = 0,
    name: str | None = None,
) -> Tensor:
    """Turn boxes into shifts and log-scales from each prior, or back again with "decode_center_size".

    The codes are divided by `prior_box_var`: a row for each prior, or four numbers for all.
    """
    if isinstance(prior_box_var, Tensor):
        return C.box_coder(prior_box, prior_box_var, target_box, code_type, box_normalized, axis)
    return C.box_coder(prior_box, None, target_box, code_type, box_normalized, axis, _floats(prior_box_var))


def yolo_box(
    x: Tensor,
    img_size: Tensor,
    anchors: Sequence[int],
    class_num: int,
    conf_thresh: float,
    downsample_ratio: int,
    clip_bbox: bool = True,
    name: str | None = None,
    scale_x_y: float = 1.0,
    iou_aware: bool = False,
    iou_aware_factor: float = 0.5,
) -> tuple[Tensor, Tensor]:
    """Decode a YOLOv3 head into boxes in pixels and class scores. Those under `conf_thresh` become zeros."""
    settings = class_num, conf_thresh, downsample_ratio, clip_bbox, scale_x_y, iou_aware, iou_aware_factor
    return C.yolo_box(x, img_size, [*map(int, anchors)], *settings)


def yolo_loss(
    x: Tensor,
    gt_box: Tensor,
    gt_label: Tensor,
    anchors: Sequence[int],
    anchor_mask: Sequence[int],
    class_num: int,
    ignore_thresh: float,
    downsample_ratio: int,
    gt_score: Tensor | None = None,
    use_label_smooth: bool = True,
    name: str | None = None,
    scale_x_y: float = 1.0,
) -> Tensor:
    """Return each image's loss for one YOLOv3 head, which predicts the anchors that `anchor_mask` picks.

    A row of `gt_box` is a centre and a size, as fractions of the image. Rows without a size are padding.
    """
    settings = class_num, ignore_thresh, downsample_ratio, use_label_smooth, scale_x_y
    return C.yolo_loss(
        x, gt_box, gt_label, gt_score, [*map(int, anchors)], [*map(int, anchor_mask)], *settings
    )[0]
