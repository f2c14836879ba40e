"""Lowers the decoding of a detector's boxes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...base.dtypes import FLOAT32, INT64
from ...ir import TensorType, ops
from ...kernels.cpu import boxes
from ..planning.views import View
from .planner import LOWERINGS, CpuPlanner


@LOWERINGS.add("box_coder")
def box_coder(
    planner: CpuPlanner,
    out: TensorType,
    prior_box: View,
    prior_box_var: View | None,
    target_box: View,
    code_type: str,
    box_normalized: bool,
    axis: int,
    variance: Sequence[float],
) -> View | None:
    scales = (
        planner.constant(np.array(variance or [1] * 4, FLOAT32)) if prior_box_var is None else prior_box_var
    )
    inputs = prior_box, scales, target_box
    if code_type != "decode_center_size" or any(view.dtype != FLOAT32 for view in inputs):
        return None
    result = planner.allocate(*out)
    sizes = [out.shape[1] if axis else 1, prior_box.shape[0], 4 * (scales.ndim - 1), int(not box_normalized)]
    planner.launch(
        boxes.decode_boxes, out.size // 4, 10 * out.size, [*map(planner.dense, inputs), result, *sizes]
    )
    return result


@LOWERINGS.add("yolo_box")
def yolo_box(
    planner: CpuPlanner,
    out: tuple[TensorType, TensorType],
    x: View,
    img_size: View,
    anchors: Sequence[int],
    class_num: int,
    conf_thresh: float,
    downsample_ratio: int,
    clip_bbox: bool,
    scale_x_y: float,
    iou_aware: bool,
    iou_aware_factor: float,
) -> tuple[View, ...] | None:
    if x.dtype != FLOAT32:
        return None
    (images, _, height, width), results = x.shape, tuple(planner.allocate(*type) for type in out)
    halves = np.array(anchors) / (2 * downsample_ratio)
    numbers = np.array([conf_thresh, scale_x_y, 1 - iou_aware_factor, iou_aware_factor])
    words: list[View | int] = [planner.dense(x, (0, 2, 3, 1)), planner.dense(ops.cast(img_size, INT64))]
    words += [planner.constant(table.astype(FLOAT32)) for table in (halves, numbers)]
    planner.launch(
        boxes.decode_yolo,
        images * height,
        x.size + 10 * out[0].size,
        [*words, *results, len(anchors) // 2, height, width, class_num],
        lanes=planner.target.lanes_for(class_num),
        clips=clip_bbox,
        iou_aware=iou_aware,
    )
    return results
