"""Anchors, box decoding and region pooling."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...base.dtypes import FLOAT32, FLOAT64, INT64
from ...ir import Op, Operand, TensorType, Value, ops
from .nodes import as_dtype, constant, counting, emit, number, opset
from .table import maps

_ONE_CELL = np.zeros((1, 1, 1, 1), FLOAT32)


def _pair(first: Any, second: Any, dtype: Any) -> Value:
    return ops.stack([number(first, dtype), number(second, dtype)], 0)


def _cells(x: Value, dtype: Any) -> Value:
    """Return the column and row of each of an image's cells, as [height, width, 2]."""
    return as_dtype(ops.stack(ops.meshgrid([counting(size) for size in x.shape[2:]])[::-1], -1), dtype)


def _at_every_cell(corners: Any, centres: Any) -> Value:
    return ops.unsqueeze(ops.concat([centres, centres], 2), 2) + corners


def _with_variances(boxes: Value, variances: Any) -> tuple[Value, Value]:
    return boxes, ops.expand(np.array(variances, FLOAT32), boxes.shape)


@maps("prior_box")
def prior_box(op: Op, input: Value, image: Value, out: Any, **args: Any) -> Any:
    at_origin = {"step_w": 1, "step_h": 1, "offset": 0, "clip": False}
    corners = op.function(_ONE_CELL, _ONE_CELL, **args | at_origin)[0]
    extent = _pair(image.shape[3], image.shape[2], FLOAT64)
    step: Operand = _pair(args["step_w"], args["step_h"], FLOAT64)
    if not (args["step_w"] and args["step_h"]):
        step = extent / _pair(input.shape[3], input.shape[2], FLOAT64)
    boxes = _at_every_cell(corners, (_cells(input, FLOAT64) + args["offset"]) * step)
    boxes = as_dtype(boxes / ops.concat([extent, extent], 0), input.dtype)
    return _with_variances(ops.clip(boxes, 0, 1) if args["clip"] else boxes, args["variances"])


@maps("anchor_generator")
def anchor_generator(op: Op, input: Value, out: Any, **args: Any) -> Any:
    corners = op.function(_ONE_CELL, **args)[0].astype(FLOAT64)
    anchors = _at_every_cell(corners, _cells(input, FLOAT64) * np.array(args["stride"], FLOAT64))
    return _with_variances(anchors, args["variances"])


@maps("density_prior_box")
def density_prior_box(op: Op, input: Value, image: Value, out: Any, **args: Any) -> Any:
    shaped = [np.broadcast_to(_ONE_CELL, (1, 1, *item.shape[2:])) for item in (input, image)]
    return tuple(map(constant, op.function(*shaped, **args)))


@maps("box_coder")
def box_coder(
    prior_box: Value, prior_box_var: Any, target_box: Value, code_type: str, axis: int, **args: Any
) -> Value:
    margin, dtype = int(not args["box_normalized"]), target_box.dtype
    scales = (
        constant(np.array([args["variance"] or [1] * 4], FLOAT32)) if prior_box_var is None else prior_box_var
    )
    priors, scales, encodes = (
        as_dtype(prior_box, dtype),
        as_dtype(scales, dtype),
        code_type == "encode_center_size",
    )
    if axis == 1 and not encodes:
        priors, scales = ops.unsqueeze(priors, 1), ops.unsqueeze(scales, 1)
    targets = ops.unsqueeze(target_box, 1) if encodes else target_box
    (near, far), (first, second), (shifts, growths) = (
        ops.split(item, [2, 2], -1) for item in (priors, targets, scales)
    )
    size = far - near + margin
    centre = near + size / 2
    if encodes:
        growth = ops.log(ops.abs((second - first + margin) / size))
        return ops.concat([((first + second) / 2 - centre) / size / shifts, growth / growths], -1)
    centre, half = shifts * first * size + centre, ops.exp(growths * second) * size / 2
    return ops.concat([centre - half, centre + half - margin], -1)


@maps("yolo_box")
def yolo_box(x: Value, img_size: Value, anchors: Any, class_num: int, iou_aware: bool, **args: Any) -> Any:
    (images, _, height, width), per_cell = x.shape, len(anchors) // 2
    head = ops.slice(x, [1], [per_cell * iou_aware], [per_cell * (5 + class_num + iou_aware)])
    head = ops.transpose(ops.reshape(head, (images, per_cell, 5 + class_num, height, width)), (0, 1, 3, 4, 2))
    shift, growth, confidence, classes = ops.split(head, [2, 2, 1, class_num], 4)
    confidence = ops.sigmoid(confidence)
    if iou_aware:
        share, overlap = args["iou_aware_factor"], ops.sigmoid(ops.slice(x, [1], [0], [per_cell]))
        confidence = ops.pow(confidence, 1 - share) * ops.unsqueeze(ops.pow(overlap, share), 4)
    extent = ops.unsqueeze(as_dtype(ops.flip(img_size, [1]), x.dtype), (1, 2, 3))
    cell = extent / _pair(width, height, x.dtype)
    centre = (_cells(x, x.dtype) + (ops.sigmoid(shift) - 0.5) * args["scale_x_y"] + 0.5) * cell
    sizes = (np.reshape(anchors, (-1, 1, 1, 2)) / (2 * args["downsample_ratio"])).astype(x.dtype)
    half = ops.exp(growth) * sizes * cell
    near, far = centre - half, centre + half
    if args["clip_bbox"]:
        near, far = ops.maximum(near, 0), ops.minimum(far, extent - 1)
    results = ops.concat([near, far], 4), confidence * ops.sigmoid(classes)
    return tuple(ops.flatten(ops.where(confidence < args["conf_thresh"], 0, item), 1, 3) for item in results)


@maps("roi_align")
def roi_align(x: Value, boxes: Value, boxes_num: Any, aligned: bool, out: TensorType, **args: Any) -> Value:
    if boxes_num is None:
        owners = ops.full(boxes.shape[:1], 0, INT64)
    else:
        owners = ops.repeat_interleave_with_tensor_index(counting(x.shape[0]), boxes_num, 0)
    mode = "half_pixel" if aligned else "output_half_pixel" if opset.get() >= 16 else None
    return emit(
        "RoiAlign",
        x,
        as_dtype(boxes, x.dtype),
        owners,
        output_height=args["pooled_height"],
        output_width=args["pooled_width"],
        sampling_ratio=max(args["sampling_ratio"], 0),
        spatial_scale=float(args["spatial_scale"]),
        coordinate_transformation_mode=mode,
        out=out,
    )
