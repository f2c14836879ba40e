"""Each layer's text, names, results, gradients and state."""

import inspect

import numpy as np

from tests.api.catalog import outcome, tolerance
from tests.api.layers import exercise, fill, layout


def case_activations(paddle, make):
    nn = paddle.nn
    names = [
        "CELU",
        "ELU",
        "GELU",
        "GLU",
        "Hardshrink",
        "Hardsigmoid",
        "Hardswish",
        "Hardtanh",
        "LeakyReLU",
        "LogSigmoid",
        "LogSoftmax",
        "Mish",
        "PReLU",
        "ReLU",
        "ReLU6",
        "SELU",
        "Sigmoid",
        "Silu",
        "Softmax",
        "Softmax2D",
        "Softplus",
        "Softshrink",
        "Softsign",
        "Swish",
        "Tanh",
        "Tanhshrink",
        "ThresholdedReLU",
        "Identity",
    ]
    layers = [getattr(nn, name)() for name in names]
    layers += [
        nn.LeakyReLU(0.3, "leaky"),
        nn.Hardshrink(lambd=1.0),
        nn.PReLU(2),
        nn.RReLU().eval(),
        nn.Maxout(2),
    ]
    return [exercise(paddle, make, layer, make([1, 2, 1, 2])) for layer in layers]


def case_dense(paddle, make):
    nn, x = paddle.nn, make([2, 3])
    return [
        exercise(paddle, make, nn.Linear(3, 2), x),
        exercise(paddle, make, nn.Linear(3, 2, "named", False), x),
        exercise(paddle, make, nn.Bilinear(3, 3, 2), x, make([2, 3])),
        exercise(paddle, make, nn.Embedding(4, 2, padding_idx=0), np.array([0, 3, 3])),
        exercise(paddle, make, nn.CosineSimilarity(dim=0), x, make([2, 3])),
        exercise(paddle, make, nn.PairwiseDistance(1.0, eps=0.1, keepdim=True), x, make([2, 3])),
        nn.Embedding(3, 2, padding_idx=-1).weight.numpy()[-1],
        nn.Embedding(2, 3, _weight=paddle.to_tensor(x), _freeze=True).weight,
    ]


def case_convolutions(paddle, make):
    nn, results = paddle.nn, []
    for rank, x in enumerate((make([1, 2, 4]), make([1, 2, 3, 3]), make([1, 2, 2, 2, 2])), 1):
        conv, transposed = getattr(nn, f"Conv{rank}D"), getattr(nn, f"Conv{rank}DTranspose")
        layers = [
            conv(2, 2, 2, 2, 1, groups=2, bias=False),
            conv(2, 1, 2, padding=1, dilation=2, padding_mode=("reflect", "circular", "replicate")[rank - 1]),
            transposed(2, 1, 2, 2, 1, output_padding=1),
        ]
        results += [exercise(paddle, make, layer, x) for layer in layers]
    layer = nn.Conv2DTranspose(2, 1, 2, 2, output_padding=1)
    results.append(exercise(paddle, make, layer, make([1, 2, 1, 1]), output_size=[2, 3]))
    layer = nn.Conv2D(2, 4, 3, [1, 2], [1, 2, 1, 2], dtype="float64")
    names = "_stride _padding _dilation _groups _kernel_size _in_channels _out_channels _updated_padding"
    return results, [getattr(layer, name) for name in names.split()], layer.weight.dtype == paddle.float64


def case_pooling(paddle, make):
    nn, results = paddle.nn, []
    for rank, x in enumerate((make([1, 1, 5], 0.1), make([1, 1, 5, 4], 0.1), make([1, 1, 3, 4, 3], 0.1)), 1):
        layers = [getattr(nn, f"{kind}Pool{rank}D")(2, 2, 1) for kind in ("Max", "Avg")]
        layers += [getattr(nn, f"Adaptive{kind}Pool{rank}D")(2) for kind in ("Max", "Avg")]
        layers += [getattr(nn, f"LPPool{rank}D")(2.0, 2, 1)] if rank < 3 else []
        layers += [getattr(nn, f"FractionalMaxPool{rank}D")(2, random_u=0.3)] if rank > 1 else []
        results += [exercise(paddle, make, layer, x) for layer in layers]
        pooled = getattr(nn, f"MaxPool{rank}D")(2, return_mask=True)(paddle.to_tensor(x))
        results.append(getattr(nn, f"MaxUnPool{rank}D")(2)(*pooled, list(x.shape)))
    return results


@tolerance(1e-4, "gradients through the variance of a few values cancel")
def case_norms(paddle, make):
    nn, image = paddle.nn, make([2, 2, 2, 2])
    layers = [
        nn.BatchNorm2D(2, 0.7, 0.1),
        nn.BatchNorm2D(2, data_format="NHWC", weight_attr=False, bias_attr=False, name="norm"),
        nn.BatchNorm2D(2).eval(),
        nn.BatchNorm2D(2, use_global_stats=True),
        nn.BatchNorm(2, "relu", moving_mean_name="moving"),
        nn.BatchNorm(2, is_test=True),
        nn.LayerNorm([2, 2]),
        nn.LayerNorm(2, eps=1e-3, bias=False),
        nn.GroupNorm(1, 2),
        nn.GroupNorm(2, 2),
        nn.InstanceNorm2D(2),
        nn.LocalResponseNorm(2, 0.5),
    ]
    others = [
        (nn.BatchNorm1D(2), [3, 2]),
        (nn.BatchNorm1D(2), [1, 2]),
        (nn.BatchNorm1D(2, data_format="NLC"), [2, 3, 2]),
        (nn.BatchNorm3D(2), [1, 2, 2, 1, 2]),
        (nn.InstanceNorm1D(2, weight_attr=False, bias_attr=False), [1, 2, 3]),
        (nn.InstanceNorm3D(2), [1, 2, 2, 1, 2]),
    ]
    results = [exercise(paddle, make, layer, image) for layer in layers]
    return results + [exercise(paddle, make, layer, make(shape)) for layer, shape in others]


def case_batch_statistics_in_evaluation(paddle, make):
    # Forward only: Paddle's gradient here is not that of its forward pass.
    layers = (
        paddle.nn.BatchNorm1D(2, use_global_stats=False),
        paddle.nn.BatchNorm(2, trainable_statistics=True),
    )
    return [(layer.eval()(paddle.to_tensor(make([3, 2]))), layer.state_dict()) for layer in layers]


def case_spectral_norm(paddle, make):
    # Forward only, for the same reason.
    layer = fill(paddle.nn.SpectralNorm([2, 3, 2], 1, 2), make)
    return layer(paddle.to_tensor(make([2, 3, 2]))), layout(layer), layer.state_dict()


def case_sync_batch_norm(paddle, make):
    nn = paddle.nn
    net = nn.Sequential(nn.Sequential(nn.BatchNorm2D(2, 0.5)), nn.BatchNorm(2))
    weight = net[0][0].weight
    converted = nn.SyncBatchNorm.convert_sync_batchnorm(net)
    return (
        repr(converted),
        layout(converted),
        converted[0][0].weight is weight,
        layout(nn.SyncBatchNorm(2, weight_attr=False)),
    )


def case_rearranging(paddle, make):
    nn = paddle.nn
    layers = [
        *(
            getattr(nn, f"{kind}Pad2D")([1, 0, 0, 1])
            for kind in ("", "Zero", "Reflection", "Replication", "Circular")
        ),
        nn.ConstantPad2D(1, 2.5),
        nn.Upsample(scale_factor=2, data_format="NHWC"),
        nn.Upsample([3, 1], mode="bilinear", align_corners=True, data_format="NCHW"),
        nn.UpsamplingNearest2D([1, 3]),
        nn.UpsamplingBilinear2D(scale_factor=1.5),
        nn.PixelShuffle(2),
        nn.PixelUnshuffle(2),
        nn.ChannelShuffle(2),
        nn.Flatten(),
        nn.Unflatten(-3, [2, -1]),
        nn.Unfold([1, 2], paddings=[0, 1]),
        nn.Dropout(0.2, mode="downscale_in_infer").eval(),
        nn.Dropout2D().eval(),
        nn.AlphaDropout().eval(),
    ]
    others = [
        (nn.Fold([2, 3], 2), [1, 4, 2]),
        (nn.ReflectionPad1D(1), [1, 1, 3]),
        (nn.Pad3D(1, "circular"), [1, 1, 1, 1, 2]),
    ]
    results = [exercise(paddle, make, layer, make([1, 4, 2, 2])) for layer in layers]
    return results + [exercise(paddle, make, layer, make(shape)) for layer, shape in others]


def case_refusals(paddle, make):
    nn, x = paddle.nn, paddle.to_tensor(make([2, 2]))
    return [
        outcome(nn.Conv2D, 3, 4, 1, groups=2),
        outcome(nn.Conv2D, 2, 2, 1, padding_mode="mirror"),
        outcome(nn.Conv2D, 2, 2, 1, weight_attr=False),
        outcome(nn.Conv2D, 2, 2, 1, data_format="CHW"),
        outcome(nn.Embedding, 0, 2),
        outcome(nn.Embedding, 2, 2, 2),
        outcome(nn.InstanceNorm2D, 2, bias_attr=False),
        outcome(nn.MaxPool2D),
        outcome(nn.ReLU, slope=1),
        outcome(nn.BatchNorm2D(2), x),
        outcome(nn.InstanceNorm2D(2), x),
        outcome(nn.Linear(3, 2), x),
    ]


def case_signatures(paddle, make):
    nn, found = paddle.nn, {}
    families = {
        "activation",
        "common",
        "container",
        "conv",
        "distance",
        "norm",
        "pooling",
        "vision",
        "input",
        "extension",
    }
    families |= {"_dropout", "_padding", "_resizing", "_upsampling", "_fractional_pooling"}
    native = {"gelu", "grid_sample", "sigmoid", "softplus", "tanh"}  # Paddle has these in other modules
    for namespace in (nn, nn.functional, nn.initializer, nn.utils):
        for name in dir(namespace):
            item = getattr(namespace, name)
            is_own = getattr(item, "__module__", "").rpartition(".")[2] in families or name in native
            is_own = is_own or namespace in (nn.initializer, nn.utils)
            is_in_place = name.endswith("_") and namespace is nn.functional
            if (
                is_own
                and callable(item)
                and name[0] != "_"
                and not is_in_place
                and name not in ("Initializer", "Bilinear")
            ):
                parameters = inspect.signature(item).parameters.values()
                found[name] = " ".join(str(one.replace(annotation=one.empty)) for one in parameters)
    return found


def case_padding_set_later(paddle, make):
    table = paddle.nn.Embedding(3, 2, weight_attr=paddle.nn.initializer.Assign(make([3, 2])))
    table.padding_idx = 1
    return table.padding_idx, table(paddle.to_tensor([0, 1])), table.weight
