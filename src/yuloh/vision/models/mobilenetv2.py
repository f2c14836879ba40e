"""MobileNetV2 (Sandler and others, 2018)."""

from __future__ import annotations

from typing import Any

from ... import nn
from ...tensor import Tensor
from ._parts import ConvNormActivation, LayerMaker, round_to_eight
from ._pretrained import at_scale, build

# A stage's expansion, output channels, blocks and stride
_STAGES = (
    (1, 16, 1, 1),
    (6, 24, 2, 2),
    (6, 32, 3, 2),
    (6, 64, 4, 2),
    (6, 96, 3, 1),
    (6, 160, 3, 2),
    (6, 320, 1, 1),
)


class InvertedResidual(nn.Layer):
    """Widens, filters each channel, and narrows again, with a shortcut if the shape stays the same."""

    def __init__(
        self, inp: int, oup: int, stride: int, expand_ratio: float, norm_layer: LayerMaker = nn.BatchNorm2D
    ) -> None:
        super().__init__()
        self.stride, self.use_res_connect = stride, stride == 1 and inp == oup
        hidden = round(inp * expand_ratio)
        kinds: dict[str, Any] = {"norm": norm_layer, "activation": nn.ReLU6}
        self.conv = nn.Sequential(
            *([] if expand_ratio == 1 else [ConvNormActivation(inp, hidden, 1, **kinds)]),
            ConvNormActivation(hidden, hidden, 3, stride, groups=hidden, **kinds),
            nn.Conv2D(hidden, oup, 1, bias_attr=False),
            norm_layer(oup),
        )

    def forward(self, x: Tensor) -> Any:
        return x + self.conv(x) if self.use_res_connect else self.conv(x)


class MobileNetV2(nn.Layer):
    """Inverted residual blocks, whose widths are multiplied by `scale`."""

    def __init__(self, scale: float = 1.0, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        self.num_classes, self.with_pool = num_classes, with_pool
        self.last_channel = round_to_eight(1280 * max(1.0, scale))
        channels = round_to_eight(32 * scale)
        layers: list[nn.Layer] = [ConvNormActivation(3, channels, 3, 2, activation=nn.ReLU6)]
        for expansion, width, count, stride in _STAGES:
            for index in range(count):
                inputs, channels = channels, round_to_eight(width * scale)
                layers.append(InvertedResidual(inputs, channels, 1 if index else stride, expansion))
        self.features = nn.Sequential(
            *layers, ConvNormActivation(channels, self.last_channel, 1, activation=nn.ReLU6)
        )
        if with_pool:
            self.pool2d_avg = nn.AdaptiveAvgPool2D(1)
        if num_classes > 0:
            self.classifier = nn.Sequential(nn.Dropout(0.2), nn.Linear(self.last_channel, num_classes))

    def forward(self, x: Any) -> Tensor:
        x = self.features(x)
        if self.with_pool:
            x = self.pool2d_avg(x)
        return self.classifier(x.flatten(1)) if self.num_classes > 0 else x


def mobilenet_v2(pretrained: bool = False, scale: float = 1.0, **kwargs: Any) -> MobileNetV2:
    """Make a MobileNetV2."""
    return build(at_scale("mobilenet_v2", scale) if pretrained else None, MobileNetV2, scale, **kwargs)
