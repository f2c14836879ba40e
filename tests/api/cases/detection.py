"""vision.ops, in value and gradient."""

import numpy as np

from tests.api.catalog import outcome
from tests.api.gradients import differentiate
from tests.api.layers import exercise, layout
from yuloh._engine.ops.boxes import sample_boxes


def case_region_pooling(paddle, make):
    ops, x = paddle.vision.ops, make([2, 12, 7, 8])
    boxes = np.vstack([sample_boxes(make, 3, extent=14), make.values([[-6, -4, 5, 30], [40, 40, 50, 50]])])
    regions = paddle.to_tensor(boxes), paddle.to_tensor([3, 2], "int32")
    layers = ops.RoIAlign((2, 3), 0.5), ops.RoIPool(2, 0.5), ops.PSRoIPool((3, 2), 0.5)
    return (
        [
            (repr(layer), differentiate(paddle, lambda x, layer=layer: layer(x, *regions), x))
            for layer in layers
        ],
        differentiate(paddle, lambda x: ops.roi_align(x, *regions, 2, 0.6, 2, False), x),
    )


def case_deformable_convolution(paddle, make):
    ops, x = paddle.vision.ops, make([2, 4, 5, 6])
    grouped = ops.DeformConv2D(4, 6, (2, 3), (2, 1), 1, deformable_groups=2, groups=2)
    plain = ops.DeformConv2D(4, 3, 2, dilation=2, bias_attr=False)
    return (
        exercise(paddle, make, grouped, x, make([2, 24, 3, 6]), make([2, 12, 3, 6], 0, 1)),
        exercise(paddle, make, plain, x, make([2, 8, 3, 4])),
        exercise(paddle, make, plain, x, make.integers([2, 8, 3, 4], -2, 3, "float32")),
    )


def case_conv_norm_activation(paddle, make):
    block = paddle.vision.ops.ConvNormActivation
    layers = block(2, 4, dilation=2), block(2, 4, 1, norm_layer=None, activation_layer=None)
    return [(repr(layer), layout(layer)) for layer in layers]


def case_nms(paddle, make):
    nms, boxes = paddle.vision.ops.nms, paddle.to_tensor(sample_boxes(make, 20))
    scores, labels = paddle.to_tensor(make([20], 0, 1)), paddle.to_tensor(make.integers([20], 0, 3))
    return (
        [nms(boxes), nms(boxes, 0.4, scores), nms(boxes, 0.4, scores, top_k=2)],
        [nms(boxes, 0.3, scores, labels, [0, 1, 2, 5], top_k) for top_k in (None, 3, 20)],
        nms(boxes, 0.3, scores, labels, [2]),
        outcome(nms, boxes, 0.3, scores, labels),
    )


def case_matrix_nms(paddle, make):
    inputs = paddle.to_tensor(sample_boxes(make, 2, 6)), paddle.to_tensor(make([2, 3, 6], 0, 1))
    matrix_nms = paddle.vision.ops.matrix_nms
    return matrix_nms(*inputs, 0.2, 0.1, 5, 4), matrix_nms(
        *inputs, 0.2, 0.1, 5, 4, True, 1.5, -1, False, True, False
    )


def case_proposals(paddle, make):
    ops = paddle.vision.ops
    maps = make([2, 2, 2, 3], 0, 1), make([2, 8, 2, 3], -1, 1), make.values([[20, 24], [16, 18]])
    inputs = [
        *map(paddle.to_tensor, (*maps, sample_boxes(make, 2, 3, 2, extent=24), make([2, 3, 2, 4], 0.2, 0.8)))
    ]
    boxes, scores, counts = ops.generate_proposals(*inputs, 9, 4, return_rois_num=True)
    return boxes, scores, counts, ops.distribute_fpn_proposals(boxes, 2, 4, 3, 8, rois_num=counts)


def case_priors(paddle, make):
    ops, maps = paddle.vision.ops, (paddle.zeros([1, 1, 2, 2]), paddle.zeros([1, 1, 10, 12]))
    priors, variances = ops.prior_box(*maps, [2.0], [5.0], [2.0], flip=True, steps=[3, 4])
    priors, variances = priors.reshape([-1, 4]), variances.reshape([-1, 4])
    codes = ops.box_coder(priors, variances, paddle.to_tensor(sample_boxes(make, 2)))
    return (
        ops.prior_box(*maps, 3.0),
        codes,
        ops.box_coder(priors, [0.1, 0.2, 0.3, 0.4], codes, "decode_center_size"),
    )


def case_yolo(paddle, make):
    ops, x, anchors = paddle.vision.ops, make([2, 16, 4, 4], -1, 1), [6, 8, 16, 12, 28, 30]
    boxes = np.concatenate([make([2, 3, 2], 0.05, 0.95), make([2, 3, 2], 0.1, 0.6)], axis=-1)
    truth = paddle.to_tensor(boxes), paddle.to_tensor(make.integers([2, 3], 0, 3, "int32"))
    scores, sizes = paddle.to_tensor(make([2, 3], 0, 1)), paddle.to_tensor([[60, 50], [64, 64]], "int32")
    return (
        differentiate(paddle, lambda x: ops.yolo_loss(x, *truth, anchors, [1, 2], 3, 0.3, 16), x),
        differentiate(
            paddle, lambda x: ops.yolo_loss(x, *truth, anchors, [2, 0], 3, 0.4, 16, scores, False), x
        ),
        ops.yolo_box(paddle.to_tensor(x), sizes, anchors[:4], 3, 0.4, 16, scale_x_y=1.1),
    )
