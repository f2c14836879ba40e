"""What models do with sizes: traced once with open ones, and run at several."""

import itertools

import numpy as np
import pytest

import yuloh as paddle
from tests.jit.open_sizes import check, trace
from yuloh import nn
from yuloh._engine.capture.tracer import open_type
from yuloh._engine.ir import Undecided
from yuloh.nn import functional as F
from yuloh.utils._nests import flatten

SEQUENCE, IMAGE = ["b", "n", 8], ["b", 4, "n", "m"]


def written(x, index, value):
    x = x.clone()
    x[index] = value
    return x


def windows(x):
    b, c, h, w = x.shape
    x = F.pad(x.transpose([0, 2, 3, 1]), [0, 0, 0, (3 - h % 3) % 3, 0, (3 - w % 3) % 3, 0, 0])
    _, high, wide, _ = x.shape
    parts = paddle.roll(x, (-1, -1), (1, 2)).reshape([-1, high // 3, 3, wide // 3, 3, c])
    parts = parts.transpose([0, 1, 3, 2, 4, 5]).reshape([-1, 9, c])
    mask, slices = paddle.zeros([1, high, wide, 1]), (slice(0, -3), slice(-3, -1), slice(-1, None))
    for count, (rows, columns) in enumerate(itertools.product(slices, slices)):
        mask[:, rows, columns, :] = count
    return parts, mask, parts.reshape([b, high, wide, -1])[:, :h, :w]


def rotary(x):
    n = x.shape[1]
    angles = paddle.outer(paddle.arange(64, dtype="float32"), 0.1 ** paddle.arange(0, 8, 2).astype("float32"))
    cos = paddle.concat([angles, angles], -1).cos()[2 : 2 + n]
    return x * cos + paddle.concat([-x[..., 4:], x[..., :4]], -1)


def anchors(x):
    _, _, h, w = paddle.shape(x)
    ys, xs = paddle.meshgrid(paddle.arange(end=h) + 0.5, paddle.arange(end=w) + 0.5)
    return paddle.stack([xs, ys], -1).reshape([-1, 2]), paddle.full([h * w, 1], 8.0)


ON_SEQUENCES = {
    "integers": lambda x: (
        x[:, -1],
        x[0],
        x[:, -2, 3],
        x[-1, ::-1, 0],
        x[:, x.shape[1] - 2],
        x[:, 1 - x.shape[1]],
    ),
    "tensor_index": lambda x: (x[:, x[0, :, 0].argmax()], x[:, -1 - x[0, :, 0].argmax()]),
    "arrays": lambda x: (x[paddle.arange(x.shape[0]), x[..., 0].argmax(1)], x[:, [0, x.shape[1] - 1]]),
    "masks": lambda x: (x[x > 0], x[x[..., 0] > 0], x[:, x[0, :, 0] > 0]),
    "writes": lambda x: [
        written(x, index, value)
        for index in (
            x > 0,
            x[..., 0] > 0,
            -1,
            np.s_[:, -1],
            np.s_[:, : x.shape[1] // 2],
            np.s_[None, :, [0, 2]],
        )
        for value in (1.5, x.shape[1])
    ],
    "write_rows": lambda x: (
        written(x, x > 0, -x[x > 0]),
        written(x, np.s_[:, x[0, :, 0].argmax()], x[:, 0]),
    ),
    "makers": lambda x: (
        paddle.zeros([x.shape[0], x.shape[1]]),
        paddle.ones(x.shape[0], 2),
        paddle.full([2], x.shape[1]),
        paddle.eye(x.shape[1]),
        paddle.linspace(0, 1, x.shape[1]),
        paddle.arange(x.shape[1] - 1, -1, -2),
        paddle.arange(6, x.shape[1]),
    ),
    "to_tensor": lambda x: (
        paddle.to_tensor(x.shape[:2]),
        paddle.to_tensor([[x.shape[1] / 2, 1]]),
        paddle.to_tensor([x.sum(), x.max()], "float64"),
        paddle.to_tensor(x),
        paddle.assign(x.shape),
    ),
    "scalars": lambda x: (
        x * x.shape[1] ** -0.5,
        x.shape[1] - x,
        x.clip(max=x.shape[0]),
        x.abs() ** x.shape[0],
        x / x.size,
        x / x.size(1),
    ),
    "comparisons": lambda x: (x.shape[1] == x.argmax(1) + 1, x.shape[0] < x.argmax(1)),
    "repeats": lambda x: (
        x[:1].expand([x.shape[0], -1, -1]),
        x.tile([1, x.shape[0], 1]),
        x.repeat_interleave(x.shape[0], 1),
        x[:, :1].expand_as(x),
    ),
    "reshapes": lambda x: (
        x.view(x.shape[0], -1),
        x.reshape([0, 0, 2, 4]),
        x[:, -1:].squeeze(1),
        x.unflatten(2, [2, -1]),
    ),
    "splits": lambda x: (
        x.split([x.shape[1] - 2, -1], 1),
        x.tensor_split(3, 1),
        x.narrow(1, -2, 2),
        x.chunk(2, -1),
    ),
    "causal": lambda x: (paddle.triu(paddle.full([x.shape[1]] * 2, -1e9), 1), paddle.tril(x, x.shape[0])),
    "topk": lambda x: x.topk(x.shape[1] // 2, 1),
    "rotary": rotary,
}
ON_IMAGES = {
    "windows": windows,
    "anchors": anchors,
    "resize": lambda x: (
        F.interpolate(F.avg_pool2d(x, 2, ceil_mode=True), paddle.shape(x)[2:], mode="bilinear"),
        F.interpolate(x, [x.shape[2] * 2, paddle.shape(x)[3] + 1]),
        F.interpolate(x, scale_factor=2),
        F.interpolate(x, scale_factor=1.5, mode="bicubic", recompute_scale_factor=True),
        F.interpolate(x, scale_factor=1.5, mode="area"),
        F.interpolate(x, (paddle.shape(x)[2:].astype("float32") * 1.5).astype("int32")),
    ),
    "pads": lambda x: [
        F.pad(x, widths, mode)
        for mode in ("constant", "reflect", "replicate", "circular")
        for widths in ([0, 0, 1, x.shape[2] % 4], [0, 0, 6 - x.shape[2], 0])
    ],
    "pools": lambda x: (
        F.adaptive_avg_pool2d(x, [3, None]),
        F.adaptive_max_pool2d(x, 1),
        F.max_pool2d(x, 3, 2, "SAME"),
    ),
    "whole_pool": lambda x: F.avg_pool2d(x, x.shape[2:]),
}


@pytest.mark.parametrize("name", ON_SEQUENCES)
def test_sequence_idioms(name):
    check(ON_SEQUENCES[name], SEQUENCE)


@pytest.mark.parametrize("name", ON_IMAGES)
def test_image_idioms(name):
    check(ON_IMAGES[name], IMAGE)


@pytest.mark.parametrize("step", [1, 2, -1])
def test_slices_are_clamped_as_in_eager_mode(step):
    def sliced(x, y):
        m = y.shape[0]
        bounds = [None, 0, 2, -1, -3, m, -m, m - 2, x.shape[0]]
        return [x[start:stop:step] for start in bounds for stop in bounds]

    check(sliced, ["n"], ["m"], sizes=[{"n": n, "m": m} for n in (0, 1, 2, 5) for m in (0, 1, 3, 7)])


def test_known_sizes_stay_known():
    def reshaped(x):
        b, n, _ = x.shape
        heads = x.reshape([0, 0, 2, -1]).transpose([0, 2, 1, 3])
        return (
            heads,
            (x + paddle.arange(n)[:, None])[:, :n].reshape([b * n, -1]),
            x.transpose([0, 2, 1]).reshape([0, 0, -1]),
        )

    assert check(reshaped, SEQUENCE) == [[None, 2, None, 4], [None, 8], [None, 8, None]]


def test_a_size_from_data_may_be_minus_one():
    def reshaped(x, wanted):
        y = x.reshape([wanted.sum() - 1, 4])
        z = x.expand([wanted.sum() - 1, -1, -1])
        return y * y.shape[0], z * z.shape[0]

    check(reshaped, SEQUENCE, ([1], 1))


def test_what_would_change_the_rank_is_refused():
    with pytest.raises(Undecided, match="squeeze"):
        trace(lambda x: x.squeeze(), [open_type([None, 1], np.dtype("f4"))])


@pytest.mark.parametrize("index", [3, -4])
def test_an_index_out_of_range_fails_when_run(index):
    run = trace(lambda x, i: x[i], [open_type([None], np.dtype("f4")), open_type([], np.dtype("i8"))])
    with pytest.raises(IndexError, match="out of range"):
        run(np.zeros(3, "f4"), np.array(index))


@pytest.mark.parametrize("name", ["resnet18", "mobilenet_v3_small"])
def test_vision_models(name):
    model = getattr(paddle.vision.models, name)(num_classes=3)
    model.eval()
    sizes = [{"b": 1, "n": 33, "m": 40}, {"b": 2, "n": 48, "m": 35}]
    with paddle.no_grad():
        assert check(model, ["b", 3, "n", "m"], sizes=sizes) == [[None, 3]]


def test_transformer_with_masks_and_caches():
    model = nn.Transformer(8, 2, 1, 1, 16)
    model.eval()

    def translate(source, target):
        memory = model.encoder(source, (source[..., 0] > -1)[:, None, None])
        whole = model.decoder(target, memory, model.generate_square_subsequent_mask(target.shape[1]))
        _, cache = model.decoder(target, memory, cache=model.decoder.gen_cache(memory))
        return whole, model.decoder(target[:, -1:], memory, cache=cache)

    check(translate, SEQUENCE, ["b", "m", 8])


@pytest.mark.parametrize(
    "make",
    [
        lambda: nn.LSTM(8, 4, 2, "bidirect"),
        lambda: nn.GRU(8, 4),
        lambda: nn.LSTM(8, 4, direction="bidirect", proj_size=2),
        lambda: nn.RNN(nn.GRUCell(8, 4), is_reverse=True),
        lambda: nn.BiRNN(nn.SimpleRNNCell(8, 3), nn.LSTMCell(8, 4)),
    ],
)
def test_recurrent_layers(make):
    layer = make()
    layer.eval()
    check(lambda x, lengths: (layer(x), layer(x, None, lengths + 1)), SEQUENCE, (["b"], 4))


@pytest.mark.parametrize("limit", [0, 6])
def test_beam_search(limit):
    paddle.seed(1)
    decoder = nn.BeamSearchDecoder(nn.GRUCell(4, 8), 0, 1, 2, nn.Embedding(5, 4), nn.Linear(8, 5))
    check(lambda states: nn.dynamic_decode(decoder, states, limit, return_length=True), ["b", 8])


def with_gradients(function, parameters=()):
    def differentiated(*inputs):
        floats = [x for x in inputs if x.dtype == paddle.float32]
        for x in floats:
            x.stop_gradient = False
        loss = sum(y.square().mean() for y in flatten([function(*inputs)]))
        return loss, paddle.grad(loss, [*floats, *parameters])

    return differentiated


def test_gradients_of_sizes_that_may_broadcast():
    sizes = [{"n": n, "m": m} for n, m in [(3, 3), (1, 3), (3, 1), (1, 1)]]
    check(with_gradients(lambda x, y: x * y + y), ["n", 2], ["m", 2], sizes=sizes, taping=True)


@pytest.mark.parametrize(
    ("make", "spec"),
    [
        (lambda: nn.TransformerEncoderLayer(8, 2, 16, 0.0), SEQUENCE),
        (lambda: nn.LSTM(8, 4, direction="bidirect"), SEQUENCE),
        (lambda: nn.GRU(8, 4), SEQUENCE),
        (lambda: nn.Sequential(nn.Embedding(5, 4), nn.LayerNorm(4)), (["b", "n"], 5)),
        (lambda: nn.Sequential(nn.Conv2D(4, 4, 3, 2, 1), nn.BatchNorm2D(4), nn.MaxPool2D(3, 2, 1)), IMAGE),
        (
            lambda: nn.Sequential(nn.Upsample(scale_factor=2), nn.GroupNorm(2, 4), nn.AdaptiveAvgPool2D(1)),
            IMAGE,
        ),
        (
            lambda: nn.Sequential(
                nn.Pad2D(1, "replicate"), nn.Conv2DTranspose(4, 4, 2, 2), nn.PixelShuffle(2)
            ),
            IMAGE,
        ),
    ],
)
def test_gradients_of_layers(make, spec):
    layer = make()
    check(with_gradients(layer, [x for x in layer.parameters() if not x.stop_gradient]), spec, taping=True)


def test_gradient_of_a_classification_loss():
    check(with_gradients(F.cross_entropy), SEQUENCE, (["b", "n"], 8), taping=True)
