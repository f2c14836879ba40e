"""MobileNet (Howard and others, 2017)."""

from __future__ import annotations

from typing import Any

from ... import nn
from ...tensor import Tensor
from ._parts import Chain, ConvNormActivation
from ._pretrained import at_scale, build

# A block's name, output channels and stride
_BLOCKS = (
    *(("conv2_1", 64, 1), ("conv2_2", 128, 2), ("conv3_1", 128, 1), ("conv3_2", 256, 2)),
    *(("conv4_1", 256, 1), ("conv4_2", 512, 2), *((f"conv5_{index}", 512, 1) for index in range(1, 6))),
    *(("conv5_6", 1024, 2), ("conv6", 1024, 1)),
)


class DepthwiseSeparable(Chain):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__(
            _depthwise_conv=ConvNormActivation(inputs, inputs, 3, stride, groups=inputs),
            _pointwise_conv=ConvNormActivation(inputs, outputs, 1),
        )


class MobileNetV1(nn.Layer):
    """Depthwise separable convolutions, whose widths are multiplied by `scale`."""

    def __init__(self, scale: float = 1.0, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        self.scale, self.num_classes, self.with_pool = scale, num_classes, with_pool
        channels = int(32 * scale)
        self.conv1 = ConvNormActivation(3, channels, 3, 2)
        for name, width, stride in _BLOCKS:
            self.add_sublayer(name, DepthwiseSeparable(channels, int(width * scale), stride))
            channels = int(width * scale)
        if with_pool:
            self.pool2d_avg = nn.AdaptiveAvgPool2D(1)
        if num_classes > 0:
            self.fc = nn.Linear(channels, num_classes)

    def forward(self, x: Any) -> Tensor:
        x = self.conv1(x)
        for name, _, _ in _BLOCKS:
            x = getattr(self, name)(x)
        if self.with_pool:
            x = self.pool2d_avg(x)
        return self.fc(x.flatten(1)) if self.num_classes > 0 else x


def mobilenet_v1(pretrained: bool = False, scale: float = 1.0, **kwargs: Any) -> MobileNetV1:
    """Make a MobileNetV1."""
    return build(at_scale("mobilenet_v1", scale) if pretrained else None, MobileNetV1, scale, **kwargs)
