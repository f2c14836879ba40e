"""Small networks of the usual kinds train on the device as on the CPU, with no host op and no wait."""

import numpy as np
import pytest

import yuloh as paddle
from tests.gpu.devices import MODE, waits_of
from yuloh import nn
from yuloh.nn import functional as F

pytestmark = [pytest.mark.usefixtures("gpu"), pytest.mark.filterwarnings("error:.* has no GPU kernel")]
STEPS = 6


def conv_norm(inputs, outputs, size, stride=1, groups=1):
    conv = nn.Conv2D(inputs, outputs, size, stride, size // 2, groups=groups, bias_attr=False)
    return nn.Sequential(conv, nn.BatchNorm2D(outputs))


class ResNet(nn.Layer):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(conv_norm(3, 8, 3), nn.ReLU(), nn.MaxPool2D(3, 2, 1))
        self.body = nn.Sequential(conv_norm(8, 8, 3, 2), nn.ReLU(), conv_norm(8, 8, 1))
        self.shortcut = conv_norm(8, 8, 1, 2)
        self.head = nn.Sequential(nn.AdaptiveAvgPool2D(1), nn.Flatten(), nn.Linear(8, 4))

    def forward(self, x, labels):
        x = self.stem(x)
        return F.cross_entropy(self.head(F.relu(self.body(x) + self.shortcut(x))), labels)

    def batch(self, random):
        return random.standard_normal((4, 3, 8, 8), np.float32), random.integers(0, 4, 4)

    def optimizer(self, rate):
        return paddle.optimizer.Momentum(rate, 0.9, self.parameters(), weight_decay=1e-2)


class MobileNet(ResNet):
    def __init__(self):
        nn.Layer.__init__(self)
        self.body = nn.Sequential(conv_norm(3, 8, 1), nn.ReLU6(), conv_norm(8, 8, 3, 2, 8), nn.Hardswish())
        self.gate = nn.Sequential(nn.AdaptiveAvgPool2D(1), nn.Conv2D(8, 8, 1), nn.Hardsigmoid())
        self.head = nn.Sequential(nn.AvgPool2D(3, 2, 1), nn.Flatten(), nn.Dropout(0.2), nn.Linear(32, 4))

    def forward(self, x, labels):
        x = self.body(x)
        return F.cross_entropy(self.head(x * self.gate(x)), labels, label_smoothing=0.1)

    def optimizer(self, rate):
        return paddle.optimizer.SGD(rate, self.parameters(), grad_clip=nn.ClipGradByNorm(0.3))


class Transformer(nn.Layer):
    def __init__(self):
        super().__init__()
        self.words, self.places = nn.Embedding(20, 8, padding_idx=0), nn.Embedding(8, 8)
        self.encoder, self.head = nn.TransformerEncoderLayer(8, 2, 16, 0.1, "gelu"), nn.Linear(8, 20)

    def forward(self, words, labels):
        x = self.words(words) + self.places(paddle.arange(8))
        mask = ((words == 0).astype("float32") * -1e4).unsqueeze([1, 2])
        scores = self.head(self.encoder(x, mask))
        return F.cross_entropy(scores, labels, ignore_index=3) + F.cross_entropy(scores[:, 0], labels[:, 1])

    def batch(self, random):
        return random.integers(0, 20, (2, 8)), random.integers(0, 8, (2, 8))

    def optimizer(self, rate):
        clip = nn.ClipGradByGlobalNorm(0.5)
        return paddle.optimizer.AdamW(rate, epsilon=1e-3, parameters=self.parameters(), grad_clip=clip)


class UNet(nn.Layer):
    def __init__(self):
        super().__init__()
        self.first = nn.Sequential(nn.Conv2D(1, 4, 3, padding=1), nn.GroupNorm(2, 4), nn.LeakyReLU())
        self.up, self.last = nn.Conv2DTranspose(4, 4, 2, 2), nn.Conv2D(12, 1, 1)

    def forward(self, x, mask):
        small = F.max_pool2d(x := self.first(x), 2)
        parts = [x, self.up(small), F.interpolate(small, scale_factor=2, mode="bilinear")]
        return F.binary_cross_entropy(F.sigmoid(self.last(paddle.concat(parts, 1))), mask)

    def batch(self, random):
        x = random.standard_normal((2, 1, 6, 6), np.float32)
        return x, (x > 0).astype(np.float32)

    def optimizer(self, rate):
        return paddle.optimizer.RMSProp(rate, epsilon=1e-2, parameters=self.parameters())


def train(kind, device, capture, after_step=lambda: None):
    """Every step has a new batch and rate, and every loss is kept, so their addresses keep changing."""
    paddle.set_device("cpu")
    paddle.seed(1)
    net, random = kind().to(device), np.random.default_rng(0)
    paddle.set_device(device)
    optimizer = net.optimizer(rate := paddle.optimizer.lr.ExponentialDecay(0.05, 0.9))
    forward = paddle.jit.to_static(net, full_graph=True) if capture == "forward" else net

    def step(*batch):
        (loss := forward(*batch)).backward()
        optimizer.step()
        optimizer.clear_grad()
        return loss.detach()

    step, losses = paddle.jit.to_static(step, full_graph=True) if capture == "step" else step, []
    for batch in [[*map(paddle.to_tensor, net.batch(random))] for _ in range(STEPS)]:
        losses.append(step(*batch))
        rate.step()
        after_step()
    return [loss.item() for loss in losses], [value.numpy() for value in net.state_dict().values()]


CASES = [
    (kind, capture)
    for kind in (ResNet, MobileNet, Transformer, UNet)
    for capture in ("eager", "forward", "step")
]


@pytest.mark.parametrize(("kind", "capture"), CASES)
def test_training_follows_the_cpu_and_never_waits(gpu, kind, capture):
    def count():
        counts.append((waits_of(gpu), getattr(gpu.queue, "replays", 0)))

    counts = []
    count()
    losses, state = train(kind, "gpu", capture, count)
    expected_losses, expected_state = train(kind, "cpu", "eager")
    np.testing.assert_allclose(losses, expected_losses, rtol=2e-4)
    for pair in zip(state, expected_state, strict=True):
        np.testing.assert_allclose(*pair, rtol=1e-3, atol=1e-4)
    assert not gpu.host_ops
    if MODE != "device":
        waits, replays = np.diff(counts, axis=0).T
        assert not waits.any()
        assert capture == "eager" or replays[-1] == {"forward": 2, "step": 1}[capture]
