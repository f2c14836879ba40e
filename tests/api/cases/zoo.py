"""The model zoo: the same keys, and the same outputs from the same weights."""

import hashlib

import numpy as np

from tests.api.catalog import outcome, parameters_of, tolerance
from tests.api.gradients import flat

deep = tolerance(1e-4, "rounding adds up over dozens of layers")


def layout(network):
    """Return a digest of the keys, parameter names and shapes, in order."""
    rows = [(key, tensor.name, [*tensor.shape]) for key, tensor in network.state_dict().items()]
    return len(rows), hashlib.sha256(repr(rows).encode()).hexdigest()[:16]


def run(paddle, make, name, size, gain=6, **options):
    """Fill a network with weights that keep its signal alive. Return its layout and some of its outputs."""
    network = getattr(paddle.vision.models, name)(**options)
    noise = make([100_003], -1, 1)
    for key, tensor in network.state_dict().items():
        shape = [*tensor.shape]
        values = np.resize(np.roll(noise, make.integers([], 0, len(noise))), shape)
        if len(shape) > 1:
            values *= (gain / (shape[0] if len(shape) == 2 else np.prod(shape[1:]))) ** 0.5
        else:
            values = values * 0.1 + key.endswith(("weight", "_variance"))
        tensor.set_value(values.astype("float32"))
    network.eval()
    with paddle.no_grad():
        outputs = network(paddle.to_tensor(make([1, 1 if name == "LeNet" else 3, size, size])))
    samples = [[out.shape, out.numpy().ravel()[:: max(1, int(out.size) // 24)]] for out in flat(outputs)]
    return layout(network), type(outputs).__name__, samples


def case_signatures(paddle, make):
    models = paddle.vision.models
    return [[name, parameters_of(getattr(paddle.vision, name))] for name in sorted(models.__all__)]


def case_layouts(paddle, make):
    models = paddle.vision.models
    with paddle.LazyGuard():
        return {name: layout(getattr(models, name)()) for name in sorted(models.__all__) if name.islower()}


def case_bad_arguments(paddle, make):
    models = paddle.vision.models
    return [
        outcome(models.ShuffleNetV2, 3.0),
        outcome(models.ShuffleNetV2, act="tanh"),
        outcome(models.DenseNet, 5),
        outcome(models.SqueezeNet, "2"),
        outcome(models.ResNet, models.resnet.BasicBlock, 3),
    ]


@deep
def case_lenet(paddle, make):
    return run(paddle, make, "LeNet", 28), run(paddle, make, "LeNet", 28, num_classes=0)


@deep
def case_alexnet(paddle, make):
    return run(paddle, make, "alexnet", 224, num_classes=5)


@deep
def case_vgg(paddle, make):
    return run(paddle, make, "vgg11", 32, batch_norm=True, num_classes=0)


@deep
def case_resnet(paddle, make):
    return run(paddle, make, "resnet18", 40, num_classes=5)


@deep
def case_resnext(paddle, make):
    return run(paddle, make, "resnext50_32x4d", 40, num_classes=0, with_pool=False)


@deep
def case_mobilenet_v1(paddle, make):
    return run(paddle, make, "mobilenet_v1", 40, scale=0.3)


@deep
def case_mobilenet_v2(paddle, make):
    return run(paddle, make, "mobilenet_v2", 40, scale=0.3)


@deep
def case_mobilenet_v3(paddle, make):
    return run(paddle, make, "mobilenet_v3_small", 40, gain=8), run(
        paddle, make, "mobilenet_v3_large", 40, gain=7, scale=0.7
    )


@deep
def case_densenet(paddle, make):
    return run(paddle, make, "densenet121", 32, bn_size=1, dropout=0.1)


@deep
def case_squeezenet(paddle, make):
    return run(paddle, make, "squeezenet1_0", 64, num_classes=5), run(
        paddle, make, "squeezenet1_1", 64, num_classes=5, with_pool=False
    )


@deep
def case_shufflenet(paddle, make):
    return run(paddle, make, "shufflenet_v2_x0_25", 40), run(paddle, make, "shufflenet_v2_swish", 40)


@deep
def case_googlenet(paddle, make):
    return run(paddle, make, "googlenet", 224, num_classes=5)


@deep
def case_inception(paddle, make):
    return run(paddle, make, "inception_v3", 107, num_classes=5)
