"""AlexNet (Krizhevsky, 2014)."""

from __future__ import annotations

from typing import Any

from ... import nn
from ...nn.functional import relu
from ...tensor import Tensor
from ._parts import uniform
from ._pretrained import build


def _convolution(inputs: int, outputs: int, kernel: int, stride: int = 1, padding: int = 1) -> nn.Conv2D:
    fan_in = inputs * kernel**2
    return nn.Conv2D(
        inputs, outputs, kernel, stride, padding, weight_attr=uniform(fan_in), bias_attr=uniform(fan_in)
    )


def _linear(inputs: int, outputs: int) -> nn.Linear:
    # Paddle uses the first layer's fan-in for all three.
    return nn.Linear(inputs, outputs, uniform(9216), uniform(9216))


class ConvPoolLayer(nn.Layer):
    def __init__(self, convolution: nn.Conv2D) -> None:
        super().__init__()
        self.relu, self._conv, self._pool = nn.ReLU(), convolution, nn.MaxPool2D(3, 2)

    def forward(self, x: Tensor) -> Any:
        return self._pool(self.relu(self._conv(x)))


class AlexNet(nn.Layer):
    """A classifier of 224x224 images. With no classes it returns the feature maps."""

    def __init__(self, num_classes: int = 1000) -> None:
        super().__init__()
        self.num_classes = num_classes
        self._conv1 = ConvPoolLayer(_convolution(3, 64, 11, stride=4, padding=2))
        self._conv2 = ConvPoolLayer(_convolution(64, 192, 5, padding=2))
        self._conv3 = _convolution(192, 384, 3)
        self._conv4 = _convolution(384, 256, 3)
        self._conv5 = ConvPoolLayer(_convolution(256, 256, 3))
        if num_classes > 0:
            self._drop1 = nn.Dropout(0.5, mode="downscale_in_infer")
            self._fc6 = _linear(9216, 4096)
            self._drop2 = nn.Dropout(0.5, mode="downscale_in_infer")
            self._fc7 = _linear(4096, 4096)
            self._fc8 = _linear(4096, num_classes)

    def forward(self, inputs: Tensor) -> Any:
        x = self._conv2(self._conv1(inputs))
        x = self._conv5(relu(self._conv4(relu(self._conv3(x)))))
        if self.num_classes <= 0:
            return x
        x = relu(self._fc6(self._drop1(x.flatten(1))))
        return self._fc8(relu(self._fc7(self._drop2(x))))


def alexnet(pretrained: bool = False, **kwargs: Any) -> AlexNet:
    """Make an AlexNet."""
    return build("alexnet" if pretrained else None, AlexNet, **kwargs)
