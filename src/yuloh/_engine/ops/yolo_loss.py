"""The loss of one YOLOv3 head."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base.dtypes import FLOATS
from .declare import Array, Op, Tensor, TensorType, op, ops
from .indices import check_range
from .overlaps import plain_overlap
from .pieces import logistic, require_integers, require_positive, require_shape
from .sampling import Make, Sample, Samples


def _loss_types(op: Op, x: TensorType, gt_box: TensorType, **args: Any) -> tuple[TensorType, None, None]:
    anchors, picked = args["anchors"], args["anchor_mask"]
    require_positive(
        op, class_num=args["class_num"], downsample_ratio=args["downsample_ratio"], anchors=anchors
    )
    if len(anchors) % 2 or not picked or not all(0 <= index < len(anchors) // 2 for index in picked):
        raise ValueError(
            f"{op.name}: anchor_mask {list(picked)} must pick some of the pairs in anchors {list(anchors)}."
        )
    require_shape(op, "x", x, None, len(picked) * (5 + args["class_num"]), None, None)
    require_shape(op, "x", x, None, None, x.shape[2], x.shape[2])
    require_shape(op, "gt_box", gt_box, x.shape[0], None, 4)
    require_shape(op, "gt_label", args["gt_label"], *gt_box.shape[:2])
    require_shape(op, "gt_score", args["gt_score"], *gt_box.shape[:2])
    require_integers(op, "gt_label", args["gt_label"])
    return TensorType(x.shape[:1], x.dtype), None, None


def _corners(centres: Array | float, sizes: Array) -> Array:
    return np.concatenate([centres - sizes / 2, centres + sizes / 2], axis=-1)


def _cross_entropy(logits: Array, targets: Array) -> Array:
    return np.maximum(logits, 0) - logits * targets + np.log1p(np.exp(-np.abs(logits)))


class _Matching:
    """What each prediction should have been. A true box goes to the anchor that is most like it in shape."""

    def __init__(self, x: Array, gt_box: Array, gt_label: Array, gt_score: Array | None, **args: Any) -> None:
        picked, classes, side = list(args["anchor_mask"]), args["class_num"], x.shape[2]
        self.head = x.reshape(len(x), len(picked), 5 + classes, side, side).transpose(0, 1, 3, 4, 2)
        anchors = np.array(args["anchors"], x.dtype).reshape(-1, 2) / (side * args["downsample_ratio"])
        real: Any = (gt_box[..., 2:] >= 1e-6).all(axis=-1)
        objects = np.where(self._ignored(gt_box, real, anchors[picked], **args), -1, 0).astype(x.dtype)

        best = plain_overlap(_corners(0, gt_box[..., None, 2:]), _corners(0, anchors)).argmax(axis=-1)
        slots = best[..., None] == picked
        matched = real & slots.any(axis=-1)
        check_range("yolo_loss", gt_label[real], classes, from_end=False, what="label")
        boxes, labels = gt_box[matched], gt_label[matched]
        if not ((boxes[:, :2] >= 0) & (boxes[:, :2] < 1)).all():
            raise ValueError("yolo_loss: the centres in gt_box must be fractions of the image, in [0, 1).")
        scores = np.ones(len(boxes), x.dtype) if gt_score is None else gt_score[matched]
        within, cells = np.modf(boxes[:, :2] * side)
        column, row = cells.astype(np.intp).T
        self.places = np.nonzero(matched)[0], slots[matched].argmax(axis=-1), row, column
        objects[self.places] = scores
        self.is_object = (objects > 1e-5).astype(x.dtype)
        self.object_weights = np.where(objects > 1e-5, objects, objects > -0.5)

        # These have a row for each matched box, and a column for each number that is predicted for it.
        smoothing = min(1 / classes, 1 / 40) if args["use_label_smooth"] else 0
        wanted = np.where(labels[:, None] == np.arange(classes), 1 - smoothing, smoothing)
        self.targets = np.column_stack(
            [within, np.log(boxes[:, 2:] / anchors[best[matched]]), scores, wanted]
        )
        self.weights = np.repeat(scores[:, None], 5 + classes, axis=1)
        self.weights[:, :4] *= 2 - boxes[:, 2:3] * boxes[:, 3:]
        self.weights[:, 4] = 0

    def _ignored(self, gt_box: Array, real: Array, shapes: Array, **args: Any) -> Array:
        """Find the predictions that are too near a true box to count as background."""
        side = self.head.shape[2]
        cells = np.indices((side, side), self.head.dtype)[::-1].transpose(1, 2, 0)
        centres = (cells + (logistic(self.head[..., :2]) - 0.5) * args["scale_x_y"] + 0.5) / side
        predicted = _corners(centres, np.exp(self.head[..., 2:4]) * shapes[:, None, None])
        nearest = np.zeros(self.head.shape[:-1], self.head.dtype)
        for image, boxes in enumerate(_corners(gt_box[..., :2], gt_box[..., 2:])):
            overlaps = plain_overlap(boxes[real[image], None, None, None], predicted[image])
            nearest[image] = np.fmax.reduce(overlaps, axis=0, initial=0)
        return nearest > args["ignore_thresh"]


@op(infer=_loss_types, outputs=("loss", "objectness_mask", "gt_match_mask"), dtypes=FLOATS)
def yolo_loss(
    x: Array,
    gt_box: Array,
    gt_label: Array,
    gt_score: Array | None,
    anchors: Sequence[int] = (),
    anchor_mask: Sequence[int] = (),
    class_num: int = 1,
    ignore_thresh: float = 0.7,
    downsample_ratio: int = 32,
    use_label_smooth: bool = True,
    scale_x_y: float = 1.0,
) -> tuple[Array, None, None]:
    """Sizes have an absolute loss. Centres, objectness and classes have a cross entropy."""
    matching = _Matching(**locals())
    found = matching.head[matching.places]
    losses = _cross_entropy(found, matching.targets)
    losses[:, 2:4] = np.abs(found - matching.targets)[:, 2:4]
    of_boxes = np.bincount(matching.places[0], (losses * matching.weights).sum(axis=1), len(x))
    of_cells = _cross_entropy(matching.head[..., 4], matching.is_object) * matching.object_weights
    return of_boxes + of_cells.sum(axis=(1, 2, 3)), None, None


@op(infer=lambda x: x, dtypes=FLOATS)
def yolo_loss_slope(
    x: Array,
    gt_box: Array,
    gt_label: Array,
    gt_score: Array | None,
    anchors: Sequence[int] = (),
    anchor_mask: Sequence[int] = (),
    class_num: int = 1,
    ignore_thresh: float = 0.7,
    downsample_ratio: int = 32,
    use_label_smooth: bool = True,
    scale_x_y: float = 1.0,
) -> Array:
    """The derivative of each image's `yolo_loss`."""
    matching = _Matching(**locals())
    found = matching.head[matching.places]
    slopes = logistic(found) - matching.targets
    slopes[:, 2:4] = np.where(found > matching.targets, 1, -1)[:, 2:4]
    out = np.zeros_like(matching.head)
    out[..., 4] = (logistic(matching.head[..., 4]) - matching.is_object) * matching.object_weights
    np.add.at(out, matching.places, (slopes * matching.weights).astype(x.dtype))
    return out.transpose(0, 1, 4, 2, 3).reshape(x.shape)


@yolo_loss.gradient("x")
def yolo_loss_gradient(loss_grad: Tensor, **args: Any) -> Tensor:
    return yolo_loss_slope(**args) * ops.reshape(loss_grad, [-1, 1, 1, 1])


@yolo_loss.samples
def yolo_loss_samples(make: Make) -> Samples:
    boxes = np.concatenate([make([2, 4, 2], 0.05, 0.95), make([2, 4, 2], 0.1, 0.7)], axis=-1)
    boxes[1, 2:] = 0
    inputs, anchors = (
        (make([2, 16, 3, 3], -1, 1), boxes, make.integers([2, 4], 0, 3, "int32")),
        [6, 8, 16, 12, 28, 30],
    )
    reason = "true boxes are floats that take no gradient, so the API's cases check that of x"
    yield Sample("smoothed", *inputs, None, anchors, [1, 2], 3, 0.3, 16).without_gradient(reason)
    yield Sample(
        "scored", *inputs, make([2, 4], 0, 1), anchors, [0, 1], 3, 0.2, 16, False, 1.2
    ).without_gradient(reason)
    yield Sample("mask", *inputs, None, anchors, [1, 3], 3).raises(ValueError, "must pick some")
    yield Sample("outside", inputs[0], boxes * 40, inputs[2], None, anchors, [1, 2], 3).raises(
        ValueError, "fractions"
    )


@yolo_loss_slope.samples
def yolo_loss_slope_samples(make: Make) -> Samples:
    x, box = np.zeros((1, 6, 1, 1), np.float32), make.values([[[0.25, 0.5, 0.5, 2]]])
    slopes = make.values([0.25, 0, 1, -1, -0.5, -0.5]).reshape(x.shape)
    yield Sample(
        "one_cell", x, box, make.values([[0]], "int32"), None, [32, 32], [0], use_label_smooth=False
    ).expecting(slopes, "Paddle has no such op")
