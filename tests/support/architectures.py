"""Five small networks whose source runs on yuloh and on real Paddle, with their inputs."""

from typing import Any, NamedTuple

import numpy as np

NAMES = ("resnet", "mobilenet_v3", "transformer", "lstm", "greedy_decoder")
SIZES = ((2, 8), (1, 5), (3, 12))  # batch and length
WORDS = 24

# Paddle 2 cannot export a method that reads a closure, so `build` puts the library here.
paddle = nn = None


class Architecture(NamedTuple):
    net: Any
    specs: list  # the batch and the length are open
    make_inputs: Any  # from a batch size and a length, to a list of arrays


def build(library, name):
    """Return a network in eval mode. Its weights depend on neither the library nor its generator."""
    global paddle, nn
    paddle, nn = library, library.nn
    spec = paddle.static.InputSpec
    if name in ("resnet", "mobilenet_v3"):
        specs, make_inputs = [spec([None, 3, None, None], "float32", "image")], _images
    elif name == "lstm":
        specs = [spec([None, None], "int64", "ids"), spec([None], "int64", "lengths")]
        make_inputs = _sentences_with_lengths
    else:
        specs, make_inputs = [spec([None, None], "int64", "ids")], _sentences
    net = globals()[f"_{name}"]()
    random = np.random.RandomState(0)
    for _, parameter in sorted(net.named_parameters(), key=lambda pair: pair[0]):
        shape = list(parameter.shape)
        if len(shape) == 1:  # biases, scales and running statistics
            values = parameter.numpy().round() + random.uniform(-0.2, 0.2, shape)
        else:
            values = random.randn(*shape) * (2 / np.prod(shape[1:] if len(shape) == 4 else shape[0])) ** 0.5
        parameter.set_value(values.astype("float32"))
    net.eval()
    return Architecture(net, specs, make_inputs)


def outputs_of(paddle, layer, inputs):
    return [item.numpy() for item in paddle.utils.flatten(layer(*map(paddle.to_tensor, inputs)))]


def predict(predictor, inputs):
    for name, data in zip(predictor.get_input_names(), inputs, strict=True):
        predictor.get_input_handle(name).copy_from_cpu(data)
    predictor.run()
    return [predictor.get_output_handle(name).copy_to_cpu() for name in predictor.get_output_names()]


def assert_outputs(got, expected):
    assert [(item.shape, item.dtype) for item in got] == [(item.shape, item.dtype) for item in expected]
    for one, other in zip(got, expected, strict=True):
        np.testing.assert_allclose(one, other, rtol=1e-4, atol=1e-4 * max(1, abs(other).max()))


def _images(batch, length):
    return [np.random.RandomState(length).randn(batch, 3, 32, 4 * length).astype("float32")]


def _sentences(batch, length):
    ids = np.random.RandomState(length).randint(1, WORDS, (batch, length)).astype("int64")
    ids[1:, -2:] = 0  # padding
    return [ids]


def _sentences_with_lengths(batch, length):
    (ids,) = _sentences(batch, length)
    return [ids, (ids != 0).sum(1).astype("int64")]


def _resnet():
    def unit(inputs, outputs, size, stride=1):
        conv = nn.Conv2D(inputs, outputs, size, stride, size // 2, bias_attr=False)
        return nn.Sequential(conv, nn.BatchNorm2D(outputs))

    class Residual(nn.Layer):
        def __init__(self, inputs, outputs, stride):
            super().__init__()
            self.body = nn.Sequential(unit(inputs, outputs, 3, stride), nn.ReLU(), unit(outputs, outputs, 3))
            self.shortcut = unit(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

        def forward(self, x):
            return nn.functional.relu(self.body(x) + self.shortcut(x))

    stem = [unit(3, 8, 7, 2), nn.ReLU(), nn.MaxPool2D(3, 2, 1)]
    head = [nn.AdaptiveAvgPool2D(1), nn.Flatten(), nn.Linear(16, 10)]
    return nn.Sequential(*stem, Residual(8, 8, 1), Residual(8, 16, 2), *head)


def _mobilenet_v3():
    return paddle.vision.models.mobilenet_v3_small(scale=0.25, num_classes=10)


def _transformer():
    class Encoder(nn.Layer):
        def __init__(self):
            super().__init__()
            self.words, self.places = nn.Embedding(WORDS, 16), nn.Embedding(64, 16)
            layer = nn.TransformerEncoderLayer(16, 4, 32, activation="gelu")
            self.encoder, self.head = nn.TransformerEncoder(layer, 2), nn.Linear(16, 3)

        def forward(self, ids):
            places = paddle.arange(paddle.shape(ids)[1], dtype="int64")
            mask = (ids == 0).astype("float32").unsqueeze([1, 2]) * -1e4
            states = self.encoder(self.words(ids) + self.places(places), mask)
            return states, self.head(states[:, 0])

    return Encoder()


def _lstm():
    class Tagger(nn.Layer):
        def __init__(self):
            super().__init__()
            self.words = nn.Embedding(WORDS, 8)
            self.lstm = nn.LSTM(8, 12, num_layers=2, direction="bidirect", dropout=0.25)
            self.head = nn.Linear(24, 5)

        def forward(self, ids, lengths):
            states, (last, _) = self.lstm(self.words(ids), sequence_length=lengths)
            return self.head(states), last

    return Tagger()


def _greedy_decoder():
    class Decoder(nn.Layer):
        """Writes words until every row has given one of the last few, or is twice as long as its input."""

        def __init__(self):
            super().__init__()
            self.words, self.head = nn.Embedding(WORDS, 16), nn.Linear(16, WORDS)
            self.mix = nn.Linear(32, 16)

        def forward(self, ids):
            state = self.words(ids).mean(1)
            word = ids[:, 0]
            written = word.unsqueeze(1)
            done = paddle.zeros_like(word).astype("bool")
            left = paddle.shape(ids)[1].astype("int64") * 2
            while paddle.logical_and(left > 0, paddle.logical_not(done.all())):
                state = paddle.tanh(self.mix(paddle.concat([state, self.words(word)], 1)) * 2)
                word = self.head(state).argmax(1)
                written = paddle.concat([written, word.unsqueeze(1)], 1)
                done = paddle.logical_or(done, word >= WORDS - 4)
                left = left - 1
            return written, state

    return Decoder()
