"""The functions of nn.functional, in value and gradient."""

import numpy as np

from tests.api.catalog import outcome
from tests.api.gradients import differentiate


def case_activations(paddle, make):
    names = [
        "celu",
        "elu",
        "gelu",
        "glu",
        "hardshrink",
        "hardsigmoid",
        "hardswish",
        "hardtanh",
        "leaky_relu",
        "log_sigmoid",
        "log_softmax",
        "mish",
        "relu",
        "relu6",
        "selu",
        "sigmoid",
        "silu",
        "softmax",
        "softplus",
        "softshrink",
        "softsign",
        "swiglu",
        "swish",
        "tanh",
        "tanhshrink",
        "thresholded_relu",
    ]
    x = make([2, 6], -7, 7)
    return {name: differentiate(paddle, getattr(paddle.nn.functional, name), x) for name in names}


def case_activation_options(paddle, make):
    F, x = paddle.nn.functional, make([2, 4, 1, 2])
    return [
        differentiate(paddle, F.gelu, x, approximate="tanh"),
        differentiate(paddle, F.hardsigmoid, x, slope=0.4, offset=0.3),
        differentiate(paddle, F.softshrink, x, lambd=1.0),
        differentiate(paddle, F.softmax, x, dim=1),
        F.log_softmax(paddle.to_tensor(x), 1, "float64"),
        differentiate(paddle, F.maxout, x, groups=2),
        differentiate(paddle, F.prelu, x, make([4])),
        differentiate(paddle, F.prelu, x, make([2]), data_format="NHWC"),
        F.rrelu(paddle.to_tensor(x), training=False),
    ]


def case_activations_in_place(paddle, make):
    results = []
    for name in ("elu_", "hardtanh_", "leaky_relu_", "relu_", "softmax_", "tanh_", "thresholded_relu_"):
        x = paddle.to_tensor(make([2, 3]))
        results.append((getattr(paddle.nn.functional, name)(x) is x, x))
    return results, differentiate(paddle, lambda x: paddle.nn.functional.relu_(x * x - x), make([5]))


def case_linear(paddle, make):
    F = paddle.nn.functional
    return [
        differentiate(paddle, F.linear, make([2, 2, 3]), make([3, 4]), make([4])),
        differentiate(paddle, F.linear, make([3]), make([3, 4])),
        differentiate(paddle, F.linear, make([2, 3]), make([2, 3, 4]), make([4])),
        differentiate(paddle, F.bilinear, make([2, 3]), make([2, 2]), make([4, 3, 2]), make([1, 4])),
    ]


def case_convolution_paddings(paddle, make):
    F, arrays = paddle.nn.functional, (make([1, 2, 4, 5]), make([2, 2, 3, 2]), make([2]))
    forms = (1, [0, 1], [1, 0, 2, 1], [[0, 0], [0, 0], [1, 2], [0, 1]], "same", "VALID")
    results = [differentiate(paddle, F.conv2d, *arrays, padding=form, stride=[2, 1]) for form in forms]
    last = {"padding": [[0, 0], [1, 0], [0, 1], [0, 0]], "data_format": "NHWC"}
    return results, differentiate(paddle, F.conv2d, make([1, 3, 3, 2]), *arrays[1:], **last)


def case_convolutions_1d(paddle, make):
    F, x, weight, bias = paddle.nn.functional, make([2, 4, 4]), make([4, 2, 2]), make([4])
    settings = ({"padding": [1, 2]}, {"padding": "same", "stride": 2}, {"data_format": "NLC", "dilation": 2})
    results = [differentiate(paddle, F.conv1d, x, weight, bias, groups=2, **options) for options in settings]
    settings = ({"padding": 1}, {"output_padding": 1}, {"output_size": 9}, {"data_format": "NLC"})
    return results + [
        differentiate(paddle, F.conv1d_transpose, x, weight, bias, groups=2, stride=2, **options)
        for options in settings
    ]


def case_convolutions_transposed_and_3d(paddle, make):
    F, x, weight = paddle.nn.functional, make([1, 2, 2, 2]), make([2, 1, 3, 3])
    settings = (
        {"output_size": [6, 5]},
        {"output_padding": [0, 1], "padding": 1},
        {"padding": "same"},
        {"data_format": "NHWC"},
    )
    results = [
        differentiate(paddle, F.conv2d_transpose, x, weight, make([1]), stride=2, **options)
        for options in settings
    ]
    arrays = make([1, 2, 2, 3, 2]), make([2, 2, 2, 2, 1]), make([2])
    return results + [
        differentiate(paddle, function, *arrays, stride=[1, 2, 1], data_format=layout)
        for function in (F.conv3d, F.conv3d_transpose)
        for layout in ("NCDHW", "NDHWC")
    ]


def case_pooling(paddle, make):
    F, results = paddle.nn.functional, {}
    for rank, x in enumerate((make([1, 2, 6]), make([1, 2, 4, 6]), make([1, 1, 4, 3, 4])), 1):
        for kind, own in (("max", {"return_mask": True}), ("avg", {"exclusive": False})):
            settings = (
                {},
                {"stride": 2, "padding": 1} | own,
                {"stride": 2, "ceil_mode": True},
                {"padding": "same"},
            )
            pool, adaptive = getattr(F, f"{kind}_pool{rank}d"), getattr(F, f"adaptive_{kind}_pool{rank}d")
            results[kind, rank] = [
                differentiate(paddle, pool, x, kernel_size=3, **options) for options in settings
            ]
            results[kind, rank].append(differentiate(paddle, adaptive, x, output_size=[4, None, 2][:rank]))
    return results


def case_pooling_options(paddle, make):
    F, x = paddle.nn.functional, make([1, 3, 4, 2], low=0.1)
    return [
        differentiate(paddle, F.avg_pool2d, x, kernel_size=2, padding=1, divisor_override=3),
        differentiate(paddle, F.max_pool2d, x, kernel_size=2, padding=[0, 1, 1, 0], data_format="NHWC"),
        differentiate(paddle, F.adaptive_avg_pool2d, x, output_size=[None, 3], data_format="NHWC"),
        differentiate(paddle, F.adaptive_max_pool1d, x[0], output_size=1, return_indices=True),
        differentiate(paddle, F.lp_pool2d, x, norm_type=3, kernel_size=2),
        differentiate(paddle, F.lp_pool1d, x[0], norm_type=2, kernel_size=2, data_format="NLC"),
    ]


def case_unpooling(paddle, make):
    F, results = paddle.nn.functional, []
    for rank in (1, 2, 3):
        pool, unpool = getattr(F, f"max_pool{rank}d"), getattr(F, f"max_unpool{rank}d")
        x = paddle.to_tensor(make([1, 2, *[5, 4, 2][:rank]]))
        pooled, mask = (part.numpy() for part in pool(x, 2, return_mask=True))
        results.append(differentiate(paddle, unpool, pooled, mask, kernel_size=2, output_size=x.shape))
    pooled, mask = F.max_pool1d(paddle.to_tensor(make([1, 1, 4])), 2, return_mask=True)
    return results, F.max_unpool1d(pooled, mask, 2)


def case_fractional_pooling(paddle, make):
    F, x = paddle.nn.functional, make([1, 2, 7, 11])
    results = [
        differentiate(
            paddle,
            F.fractional_max_pool2d,
            x,
            output_size=[5, 4],
            kernel_size=size,
            random_u=u,
            return_mask=True,
        )
        for size in (None, [2, 3])
        for u in (0.05, 0.6, 0.95)
    ]
    volume = make([1, 1, 4, 5, 3])
    return results, differentiate(
        paddle, F.fractional_max_pool3d, volume, output_size=[3, 2, None], random_u=0.4
    )


def case_padding(paddle, make):
    F, results = paddle.nn.functional, []
    for shape, widths, layouts in (
        ([1, 3, 3], [2, 1], ("NCL", "NLC")),
        ([1, 3, 3, 3], [1, 0, 2, 1], ("NCHW", "NHWC")),
        ([1, 2, 2, 2, 2], [1, 0, 0, 1, 1, 0], ("NCDHW", "NDHWC")),
    ):
        results += [
            differentiate(paddle, F.pad, make(shape), pad=widths, mode=mode, value=0.5, data_format=layout)
            for mode in ("constant", "reflect", "replicate", "circular")
            for layout in layouts
        ]
    x = paddle.to_tensor(make([1, 2, 2]))
    others = [F.pad(x, [0, 1, 2, 0, 1, 1], pad_from_left_axis=left) for left in (True, False)]
    return (
        results,
        others,
        F.pad(x, [1, 0, 0, 2]),
        F.pad(x, paddle.to_tensor([1, 2], "int32")),
        F.pad(x, [-1, 1]),
    )


def case_interpolate(paddle, make):
    F, x = paddle.nn.functional, make([1, 2, 4, 5])
    settings = [
        {"scale_factor": 1.5},
        {"size": [3, 2], "data_format": "NHWC"},
        {"size": paddle.to_tensor([2, 7], "int32"), "mode": "bilinear"},
        {"size": [paddle.to_tensor(3, "int32"), 3], "mode": "bilinear", "align_corners": True},
        {"scale_factor": [0.6, 1.3], "mode": "bilinear", "align_mode": 1},
        {"scale_factor": 0.7, "mode": "bicubic", "recompute_scale_factor": True},
        {"size": [3, 2], "mode": "area"},
        {"size": [2, 7], "mode": "bilinear", "antialias": True},
        {"scale_factor": 0.55, "mode": "bicubic", "antialias": True},
    ]
    return [
        *(differentiate(paddle, F.interpolate, x, **options) for options in settings),
        differentiate(paddle, F.upsample, x[0], size=[7], mode="linear"),
        differentiate(paddle, F.upsample, x[None], size=[3, 2, 2], mode="TRILINEAR"),
    ]


def case_norms(paddle, make):
    F, x, weight, bias = paddle.nn.functional, make([2, 4, 2, 4]), make([4]), make([4])
    return [
        differentiate(paddle, lambda x, w, b: F.layer_norm(x, 4, w, b, eps=1e-3), x, weight, bias),
        differentiate(paddle, F.layer_norm, x, normalized_shape=[2, 4]),
        differentiate(paddle, lambda x, w, b: F.group_norm(x, 2, 0.1, w, b, "NHWC"), x, weight, bias),
        differentiate(paddle, lambda x, w, b: F.instance_norm(x, weight=w, bias=b), x, weight, bias),
        differentiate(paddle, F.local_response_norm, x, size=2, alpha=0.5),
        differentiate(paddle, F.local_response_norm, x, size=3, alpha=0.5, k=2.0, data_format="NHWC"),
        differentiate(paddle, F.normalize, x),
        differentiate(paddle, F.normalize, x, p=1, dim=-1, eps=4.0),
    ]


def case_distances(paddle, make):
    F, x = paddle.nn.functional, make([3, 4])
    return [
        differentiate(paddle, F.cosine_similarity, x, make([1, 4])),
        differentiate(paddle, F.cosine_similarity, x, make([3, 4]), dim=0, eps=4.0),
        differentiate(paddle, F.pairwise_distance, x, make([4]), p=3, epsilon=0.1, keepdim=True),
        differentiate(paddle, F.pdist, x),
    ]


def case_ids(paddle, make):
    F, ids, table = paddle.nn.functional, np.array([[1, 3, 1], [0, 1, 3]]), make([4, 2])
    weight, tensor = paddle.to_tensor(table), paddle.to_tensor(ids)
    return [
        differentiate(paddle, F.embedding, ids, table, padding_idx=-1),
        differentiate(paddle, F.embedding, ids, table, scale_grad_by_freq=True),
        (F.embedding(tensor, weight, max_norm=1.0, norm_type=1.0), weight),
        (
            F.one_hot(tensor),
            F.one_hot(tensor, 5),
            F.sequence_mask(tensor),
            F.sequence_mask(tensor, 2, "float32"),
        ),
        (
            F.label_smooth(F.one_hot(tensor)),
            F.label_smooth(F.one_hot(tensor), paddle.to_tensor(make([1, 4])), 0.3),
        ),
        F.class_center_sample(paddle.to_tensor([5, 1, 5, 3]), 8, 2),
        F.gather_tree(
            paddle.to_tensor(make.integers([3, 1, 2], 0, 9)), paddle.to_tensor(make.integers([3, 1, 2], 0, 2))
        ),
    ]


def case_images(paddle, make):
    F, x = paddle.nn.functional, make([2, 4, 2, 2])
    return [
        differentiate(paddle, F.unfold, x[:1], kernel_sizes=2, paddings=[1, 0, 0, 1]),
        differentiate(paddle, F.fold, make([1, 4, 6]), output_size=[2, 3], kernel_size=2, padding=[1, 0]),
        differentiate(
            paddle, F.grid_sample, x, make([2, 1, 3, 2]), padding_mode="reflection", align_corners=False
        ),
        differentiate(paddle, F.affine_grid, make([1, 2, 3]), out_shape=[1, 1, 2, 3]),
        differentiate(paddle, F.temporal_shift, x, seg_num=2),
        F.zeropad2d(paddle.to_tensor(x[:1, :1]), [1, 0, 0, 1]),
    ]


def case_dropout_without_chance(paddle, make):
    F, x = paddle.nn.functional, paddle.to_tensor(make([2, 2, 1, 2]))
    return [
        F.dropout(x, 0.0) is x,
        F.dropout(x, 1.0),
        F.dropout(x, 0.3, training=False),
        F.dropout(x, 0.3, [0], False, mode="downscale_in_infer"),
        F.dropout2d(x, 1.0),
        F.alpha_dropout(x, 1),
    ]


def case_refusals(paddle, make):
    F, x = paddle.nn.functional, paddle.to_tensor(make([1, 2, 3, 3]))
    return [
        outcome(F.conv2d, x, x, padding="full"),
        outcome(F.conv2d, x, x, padding=[[1, 0], [0, 0], [0, 0], [0, 0]]),
        outcome(F.conv2d, x, x, stride=[1, 2, 3]),
        outcome(F.conv2d, x, x, data_format="NCL"),
        outcome(F.conv2d, x, x, groups=2),
        outcome(F.conv2d_transpose, x, x, output_padding=1, output_size=[5, 5]),
        outcome(F.max_pool2d, x, 2, padding="VALID", ceil_mode=True),
        outcome(F.max_pool2d, x, 2, return_mask=True, data_format="NHWC"),
        outcome(F.max_pool1d, x, 2),
        outcome(F.interpolate, x),
        outcome(F.interpolate, x, [2, 2], 2),
        outcome(F.interpolate, x, [2, 2], align_corners=True),
        outcome(F.interpolate, x, [2, 2], mode="cubic"),
        outcome(F.pad, x, [1, 1], "reflect"),
        outcome(F.pad, x, [1, 1, 1, 1], "mirror"),
        outcome(F.dropout, x, 1.5),
        outcome(F.dropout, x, "half"),
        outcome(F.dropout, x, axis=4),
        outcome(F.layer_norm, x, [2, 3]),
        outcome(F.celu, x, 0),
        outcome(F.selu, x, 0.5),
        outcome(F.rrelu, x, 0.5, 0.2),
        outcome(F.pixel_shuffle, x, 1.5),
        outcome(F.embedding, paddle.to_tensor([2]), x[0, 0], 3),
    ]
