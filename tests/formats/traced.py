"""Functions whose exports need care. Each takes a tensor of shape [batch, length, 4]."""

import numpy as np

import yuloh as paddle
from tests.formats.growing import GROWING
from yuloh.jit._saving import forward_graph
from yuloh.nn import functional as F

SPEC = [paddle.static.InputSpec([None, None, 4], name="x")]
INPUTS = [
    np.random.RandomState(batch).uniform(1, 2, (batch, length, 4)).astype(np.float32)
    for batch, length in ((2, 5), (1, 2), (3, 4))
]


def numbers_as_operands(x):
    return x / 255, 2 / x, x.mean() - x, x.mean() * x.max(), x.mean().expand([2, 2]), x.sum().flatten()


def broadcast_dividends(x):
    return x[:, :, :1] / x, x[:, :1] / x, x[0, 0] / x


def layouts_of_other_ranks(x):
    volume = x.reshape([0, 1, -1, 2, 2])
    return (
        F.interpolate(volume, [2, 3, 5], mode="trilinear"),
        F.interpolate(x, [3], mode="linear", data_format="NCW"),
        F.interpolate(x, [3], mode="linear", data_format="NWC"),
        F.conv3d_transpose(volume, paddle.arange(6.0).reshape([2, 3, 1, 1, 1]), data_format="NDHWC"),
    )


def pooling_to_an_open_size(x):
    return F.adaptive_avg_pool2d(x.unsqueeze(1), [None, 1])


def ramps(x):
    return paddle.linspace(-1, 1, x.shape[1]), paddle.logspace(0, 1, x.shape[1])


def not_a_number(x):
    return paddle.where(x > 1.5, x, float("nan")), x + float("nan"), paddle.full([x.shape[0]], float("nan"))


def lists_that_a_loop_repeats(x):
    y, size = x * 2, [x.shape[0], -1]
    total = paddle.stack([x, y]).sum(0).reshape(size)
    for _ in range(x.shape[1]):
        total = (total * 0.5).reshape(size) + paddle.concat([x, y], 2)[:, :, 2:6].reshape(size)
    return total


def padding_in_a_branch(x):
    rest = x.shape[1] % 2
    if rest:
        x = F.pad(x, [0, rest], data_format="NLC")
    return x[:, ::2] + x[:, 1::2]


def windows(x):
    return x.unfold(1, 2, 1), paddle.as_strided(x[0, 0], [2, 2], [1, 2])


def squeezed(x):
    return x[:, :1].squeeze(1)


FUNCTIONS = [
    numbers_as_operands,
    broadcast_dividends,
    layouts_of_other_ranks,
    pooling_to_an_open_size,
    ramps,
    not_a_number,
    lists_that_a_loop_repeats,
    padding_in_a_branch,
    windows,
    squeezed,
    *GROWING,
]


def traced(function):
    return forward_graph(function, SPEC)
