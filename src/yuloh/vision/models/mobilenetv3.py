"""MobileNetV3 (Howard and others, 2019)."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

from ... import nn
from ...tensor import Tensor
from ._parts import Chain, ConvNormActivation, LayerMaker, round_to_eight
from ._pretrained import at_scale, build

_convolution = partial(ConvNormActivation, norm=partial(nn.BatchNorm2D, momentum=0.99, epsilon=0.001))


class _Block(NamedTuple):
    kernel: int
    hidden: int
    outputs: int
    excites: bool
    activation: LayerMaker
    stride: int = 1


_SMALL = (
    _Block(3, 16, 16, True, nn.ReLU, 2),
    _Block(3, 72, 24, False, nn.ReLU, 2),
    _Block(3, 88, 24, False, nn.ReLU),
    _Block(5, 96, 40, True, nn.Hardswish, 2),
    *[_Block(5, 240, 40, True, nn.Hardswish)] * 2,
    _Block(5, 120, 48, True, nn.Hardswish),
    _Block(5, 144, 48, True, nn.Hardswish),
    _Block(5, 288, 96, True, nn.Hardswish, 2),
    *[_Block(5, 576, 96, True, nn.Hardswish)] * 2,
)
_LARGE = (
    _Block(3, 16, 16, False, nn.ReLU),
    _Block(3, 64, 24, False, nn.ReLU, 2),
    _Block(3, 72, 24, False, nn.ReLU),
    _Block(5, 72, 40, True, nn.ReLU, 2),
    *[_Block(5, 120, 40, True, nn.ReLU)] * 2,
    _Block(3, 240, 80, False, nn.Hardswish, 2),
    _Block(3, 200, 80, False, nn.Hardswish),
    *[_Block(3, 184, 80, False, nn.Hardswish)] * 2,
    _Block(3, 480, 112, True, nn.Hardswish),
    _Block(3, 672, 112, True, nn.Hardswish),
    _Block(5, 672, 160, True, nn.Hardswish, 2),
    *[_Block(5, 960, 160, True, nn.Hardswish)] * 2,
)


class SqueezeExcitation(nn.Layer):
    def __init__(self, channels: int) -> None:
        super().__init__()
        squeezed = round_to_eight(channels // 4)
        self.avgpool = nn.AdaptiveAvgPool2D(1)
        self.fc1, self.fc2 = nn.Conv2D(channels, squeezed, 1), nn.Conv2D(squeezed, channels, 1)
        self.activation, self.scale_activation = nn.ReLU(), nn.Hardsigmoid()

    def forward(self, x: Tensor) -> Any:
        return self.scale_activation(self.fc2(self.activation(self.fc1(self.avgpool(x))))) * x


class InvertedResidual(Chain):
    def __init__(self, inputs: int, block: _Block) -> None:
        super().__init__()
        kernel, hidden, outputs, excites, activation, stride = block
        self.use_res_connect = stride == 1 and inputs == outputs
        if hidden != inputs:
            self.expand_conv = _convolution(inputs, hidden, 1, activation=activation)
        self.bottleneck_conv = _convolution(
            hidden, hidden, kernel, stride, groups=hidden, activation=activation
        )
        if excites:
            self.mid_se = SqueezeExcitation(hidden)
        self.linear_conv = _convolution(hidden, outputs, 1, activation=None)

    def forward(self, x: Any) -> Any:
        y = super().forward(x)
        return x + y if self.use_res_connect else y


class MobileNetV3(nn.Layer):
    def __init__(
        self, blocks: tuple[_Block, ...], head: int, scale: float, num_classes: int, with_pool: bool
    ) -> None:
        super().__init__()
        self.scale, self.num_classes, self.with_pool = scale, num_classes, with_pool
        self.last_channel = round_to_eight(head * scale)
        self.firstconv_in_channels = channels = round_to_eight(16 * scale)
        self.conv = _convolution(3, channels, 3, 2, activation=nn.Hardswish)
        layers = []
        for block in blocks:
            hidden, outputs = round_to_eight(block.hidden * scale), round_to_eight(block.outputs * scale)
            layers.append(InvertedResidual(channels, block._replace(hidden=hidden, outputs=outputs)))
            channels = outputs
        self.blocks = nn.Sequential(*layers)
        self.lastconv_in_channels, self.lastconv_out_channels = channels, 6 * channels
        self.lastconv = _convolution(channels, 6 * channels, 1, activation=nn.Hardswish)
        if with_pool:
            self.avgpool = nn.AdaptiveAvgPool2D(1)
        if num_classes > 0:
            self.classifier = nn.Sequential(
                nn.Linear(6 * channels, self.last_channel),
                nn.Hardswish(),
                nn.Dropout(0.2),
                nn.Linear(self.last_channel, num_classes),
            )

    def forward(self, x: Any) -> Tensor:
        x = self.lastconv(self.blocks(self.conv(x)))
        if self.with_pool:
            x = self.avgpool(x)
        return self.classifier(x.flatten(1)) if self.num_classes > 0 else x


class MobileNetV3Small(MobileNetV3):
    """The MobileNetV3 of 11 blocks, whose widths are multiplied by `scale`."""

    def __init__(self, scale: float = 1.0, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__(_SMALL, 1024, scale, num_classes, with_pool)


class MobileNetV3Large(MobileNetV3):
    """The MobileNetV3 of 15 blocks, whose widths are multiplied by `scale`."""

    def __init__(self, scale: float = 1.0, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__(_LARGE, 1280, scale, num_classes, with_pool)


def mobilenet_v3_small(pretrained: bool = False, scale: float = 1.0, **kwargs: Any) -> MobileNetV3Small:
    """Make a MobileNetV3Small."""
    return build(
        at_scale("mobilenet_v3_small", scale) if pretrained else None, MobileNetV3Small, scale, **kwargs
    )


def mobilenet_v3_large(pretrained: bool = False, scale: float = 1.0, **kwargs: Any) -> MobileNetV3Large:
    """Make a MobileNetV3Large."""
    return build(
        at_scale("mobilenet_v3_large", scale) if pretrained else None, MobileNetV3Large, scale, **kwargs
    )
