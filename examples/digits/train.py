"""Train a small convolutional network on the digits.

As a program, `yuloh exec examples/digits/train.py`, it makes the files in model/ again.
"""

import digits
import numpy as np
import paddle
from paddle import nn

CHANNELS, EPOCHS, BATCH = 32, 30, 50
IMAGE = paddle.static.InputSpec([None, 1, 8, 8], "float32", "image")


class Shifted(paddle.io.Dataset):
    """Some passes over the training digits, a third of which are moved by up to a pixel each way."""

    def __init__(self) -> None:
        images, self.labels = digits.load(held_out=False)
        self.padded = np.pad(images, [(0, 0), (0, 0), (1, 1), (1, 1)])
        random, count = np.random.default_rng(0), EPOCHS * len(images)
        self.order = np.concatenate([random.permutation(len(images)) for _ in range(EPOCHS)])
        self.corners = np.where(random.random((count, 1)) < 1 / 3, random.integers(0, 3, (count, 2)), 1)

    def __len__(self) -> int:
        return len(self.order)

    def __getitem__(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        number, (top, left) = self.order[index], self.corners[index]
        return self.padded[number, :, top : top + 8, left : left + 8], self.labels[number : number + 1]


def train() -> nn.Layer:
    """Return a network that gives each image's probabilities for the digits 0 to 9."""
    paddle.seed(0)
    features = nn.Conv2D(1, CHANNELS, 3, padding=1), nn.ReLU(), nn.MaxPool2D(2), nn.Flatten()
    net, data = nn.Sequential(*features, nn.Linear(CHANNELS * 16, 10)), Shifted()
    rate = paddle.optimizer.lr.PolynomialDecay(0.1, len(data) // BATCH, end_lr=0)
    optimizer = paddle.optimizer.Momentum(rate, 0.9, net.parameters(), weight_decay=1e-4)
    model = paddle.Model(net, IMAGE)
    model.prepare(optimizer, nn.CrossEntropyLoss(), paddle.metric.Accuracy())
    model.fit(data, batch_size=BATCH, shuffle=False, log_freq=40, verbose=1)
    return nn.Sequential(net, nn.Softmax())


if __name__ == "__main__":
    prefix = str(digits.MODEL / "inference")
    paddle.jit.save(train(), prefix, [IMAGE], format="pdmodel", output_names=["probabilities"])
    print(f"Wrote {digits.MODEL}")
