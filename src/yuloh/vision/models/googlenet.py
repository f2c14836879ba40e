"""GoogLeNet (Szegedy and others, 2015). Paddle's has a ReLU after each inception module, and none inside."""

from __future__ import annotations

from typing import Any

from ... import nn
from ...nn.functional import relu
from ...tensor import Tensor
from ...tensor.manipulation import concat
from ._parts import Chain, uniform
from ._pretrained import build


def _convolution(inputs: int, outputs: int, kernel: int, stride: int = 1) -> Chain:
    return Chain(_conv=nn.Conv2D(inputs, outputs, kernel, stride, kernel // 2, bias_attr=False))


def _linear(inputs: int, outputs: int, fan_in: int = 1024) -> nn.Linear:
    return nn.Linear(inputs, outputs, uniform(fan_in / 3))


class Inception(nn.Layer):
    def __init__(
        self, inputs: int, one: int, three: tuple[int, int], five: tuple[int, int], pooled: int
    ) -> None:
        super().__init__()
        self._conv1 = _convolution(inputs, one, 1)
        self._conv3r, self._conv3 = _convolution(inputs, three[0], 1), _convolution(*three, 3)
        self._conv5r, self._conv5 = _convolution(inputs, five[0], 1), _convolution(*five, 5)
        self._pool, self._convprj = nn.MaxPool2D(3, 1, padding=1), _convolution(inputs, pooled, 1)

    def forward(self, x: Tensor) -> Any:
        one, three, five = self._conv1(x), self._conv3(self._conv3r(x)), self._conv5(self._conv5r(x))
        return relu(concat([one, three, five, self._convprj(self._pool(x))], axis=1))


class GoogLeNet(nn.Layer):
    """A classifier of 224x224 images. It returns its output, then those of its two auxiliary heads."""

    def __init__(self, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        self.num_classes, self.with_pool = num_classes, with_pool
        self._conv = _convolution(3, 64, 7, 2)
        self._pool = nn.MaxPool2D(3, 2)
        self._conv_1, self._conv_2 = _convolution(64, 64, 1), _convolution(64, 192, 3)
        self._ince3a = Inception(192, 64, (96, 128), (16, 32), 32)
        self._ince3b = Inception(256, 128, (128, 192), (32, 96), 64)
        self._ince4a = Inception(480, 192, (96, 208), (16, 48), 64)
        self._ince4b = Inception(512, 160, (112, 224), (24, 64), 64)
        self._ince4c = Inception(512, 128, (128, 256), (24, 64), 64)
        self._ince4d = Inception(512, 112, (144, 288), (32, 64), 64)
        self._ince4e = Inception(528, 256, (160, 320), (32, 128), 128)
        self._ince5a = Inception(832, 256, (160, 320), (32, 128), 128)
        self._ince5b = Inception(832, 384, (192, 384), (48, 128), 128)
        if with_pool:
            self._pool_5 = nn.AdaptiveAvgPool2D(1)
            self._pool_o1, self._pool_o2 = nn.AvgPool2D(5, 3), nn.AvgPool2D(5, 3)
        if num_classes > 0:
            self._drop = nn.Dropout(0.4, mode="downscale_in_infer")
            self._fc_out = _linear(1024, num_classes)
            self._conv_o1, self._fc_o1 = _convolution(512, 128, 1), _linear(1152, 1024, 2048)
            self._drop_o1, self._out1 = nn.Dropout(0.7, mode="downscale_in_infer"), _linear(1024, num_classes)
            self._conv_o2, self._fc_o2 = _convolution(528, 128, 1), _linear(1152, 1024, 2048)
            self._drop_o2, self._out2 = nn.Dropout(0.7, mode="downscale_in_infer"), _linear(1024, num_classes)

    def forward(self, inputs: Tensor) -> Any:
        x = self._pool(self._conv_2(self._conv_1(self._pool(self._conv(inputs)))))
        early = self._ince4a(self._pool(self._ince3b(self._ince3a(x))))
        middle = self._ince4d(self._ince4c(self._ince4b(early)))
        late = self._ince5b(self._ince5a(self._pool(self._ince4e(middle))))
        if self.with_pool:
            late, early, middle = self._pool_5(late), self._pool_o1(early), self._pool_o2(middle)
        if self.num_classes > 0:
            late = self._fc_out(self._drop(late).flatten(1))
            early = self._out1(self._drop_o1(relu(self._fc_o1(self._conv_o1(early).flatten(1)))))
            middle = self._out2(self._drop_o2(self._fc_o2(self._conv_o2(middle).flatten(1))))
        return late, early, middle


def googlenet(pretrained: bool = False, **kwargs: Any) -> GoogLeNet:
    """Make a GoogLeNet."""
    return build("googlenet" if pretrained else None, GoogLeNet, **kwargs)
