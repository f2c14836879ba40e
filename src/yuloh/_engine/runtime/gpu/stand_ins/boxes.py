"""Stand-ins for the detection ops whose sizes do not depend on the data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ....base.dtypes import INT64, Array
from ....formats import substitutes
from ....ir import TensorType, ops
from ....kernels.gpu import regions
from ....kernels.gpu.kernel import divisors
from ....ops.lod import counted_offsets
from ...planning.stand_ins import as_dtype
from ...planning.views import View
from ..checks import check_flagged
from ..planner import Check, GpuPlanner
from .planner import STAND_INS, conformed, counted_to


def _pairs(boxes: View) -> tuple[Any, Any]:
    return boxes.narrowed(-1, 0, 2), boxes.narrowed(-1, 2, 2)


@STAND_INS.add("iou_similarity")
def iou_similarity(planner: GpuPlanner, out: TensorType, **args: Any) -> View:
    return as_dtype(substitutes.iou_similarity(**args), out.dtype)


@STAND_INS.add("box_coder")
def box_coder(
    planner: GpuPlanner,
    out: TensorType,
    prior_box: View,
    prior_box_var: View | None,
    target_box: View,
    code_type: str,
    box_normalized: bool,
    axis: int,
    variance: Sequence[float],
) -> View:
    margin, encodes = int(not box_normalized), code_type == "encode_center_size"
    if prior_box_var is None:
        prior_box_var = planner.constant(np.array([variance or [1] * 4], np.float32))
    priors = [as_dtype(view, out.dtype) for view in (prior_box, prior_box_var)]
    if axis == 1 and not encodes:
        priors = [ops.unsqueeze(view, [1]) for view in priors]
    (near, far), (shift_scale, growth_scale) = map(_pairs, priors)
    first, second = _pairs(ops.unsqueeze(target_box, [1]) if encodes else target_box)
    size = far - near + margin
    centre = near + size / 2
    if encodes:
        growth = ops.log(ops.abs((second - first + margin) / size))
        return ops.concat([((first + second) / 2 - centre) / size / shift_scale, growth / growth_scale], 2)
    centre, half = shift_scale * first * size + centre, ops.exp(growth_scale * second) * size / 2
    return ops.concat([centre - half, centre + half - margin], 2)


@STAND_INS.add("yolo_box")
def yolo_box(
    planner: GpuPlanner,
    out: tuple[TensorType, ...],
    x: View,
    img_size: View,
    anchors: Sequence[int],
    **args: Any,
) -> tuple[View, ...]:
    (images, channels, height, width), count, dtype = x.shape, len(anchors) // 2, x.dtype
    skip, classes = count * args["iou_aware"], args["class_num"]
    head = planner.reshape(x.narrowed(1, skip, channels - skip), (images, count, 5 + classes, height, width))
    head = head.moved(2, -1)
    confidence = ops.sigmoid(head.narrowed(-1, 4, 1))
    if skip:
        overlap, share = ops.unsqueeze(ops.sigmoid(x.narrowed(1, 0, count)), [-1]), args["iou_aware_factor"]
        confidence = ops.pow(confidence, 1 - share) * ops.pow(overlap, share)
    extent = planner.reshape(ops.cast(ops.flip(img_size, [1]), dtype), (images, 1, 1, 1, 2))
    cell, (shift, growth) = extent / np.array([width, height], dtype), _pairs(head)
    grid = np.stack(np.meshgrid(range(width), range(height)), -1).astype(dtype)
    centre = ((ops.sigmoid(shift) - 0.5) * args["scale_x_y"] + (grid + 0.5)) * cell
    sizes = np.reshape(anchors, (-1, 1, 1, 2)) / (2 * args["downsample_ratio"])
    half = ops.exp(growth) * sizes.astype(dtype) * cell
    near, far = centre - half, centre + half
    if args["clip_bbox"]:
        near, far = ops.maximum(near, 0), ops.minimum(far, extent - 1)
    results = ops.concat([near, far], 4), confidence * ops.sigmoid(head.narrowed(-1, 5, classes))
    is_dropped = confidence < args["conf_thresh"]
    return conformed(planner, [ops.where(is_dropped, 0, result) for result in results], out)


@STAND_INS.add("roi_align")
def roi_align(
    planner: GpuPlanner,
    out: TensorType,
    x: View,
    boxes: View,
    boxes_num: View | None,
    spatial_scale: float,
    sampling_ratio: int,
    aligned: bool,
    **_: Any,
) -> View | None:
    if boxes_num is None:
        return None  # the reference refuses it

    def check_boxes(wild: Array) -> None:
        if wild.size:
            raise ValueError(f"roi_align: boxes must be finite and below 2**31, but reach {abs(wild[0])}.")

    def check_counts(counts: Array) -> None:
        counted_offsets("roi_align", "boxes_num", counts, out.shape[0])

    boxes, counts = as_dtype(boxes, x.dtype), planner.copied(as_dtype(boxes_num, INT64))
    check_flagged(planner, boxes, ~(ops.abs(boxes) < 2.0**31), check_boxes)
    planner.schedule(Check(counts, check_counts), [counts])
    owners = ops.searchsorted(ops.cumsum(counts, 0), counted_to(planner, out.shape[0]), False, True)
    near, far = _pairs(ops.subtract(boxes * spatial_scale, 0.5 * aligned))
    extents = planner.dense(ops.concat([near, far - near if aligned else ops.maximum(far - near, 1)], 1))
    result = planner.allocate(*out)
    words = [out.size, x.shape[0], *x.shape[2:], sampling_ratio, *divisors(*out.shape[1:])]
    planner.launch_items(
        regions.roi_align,
        out.size,
        [*words, x, *x.strides, extents, planner.dense(owners), result],
        dtype=x.dtype,
    )
    return result
