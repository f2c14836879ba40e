"""VGG (Simonyan and Zisserman, 2015)."""

from __future__ import annotations

from typing import Any

from ... import nn
from ...tensor import Tensor
from ._pretrained import build


class VGG(nn.Layer):
    """`features`, pooling to 7x7 if `with_pool`, and three dense layers if there are classes."""

    def __init__(self, features: nn.Layer, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        self.features, self.num_classes, self.with_pool = features, num_classes, with_pool
        if with_pool:
            self.avgpool = nn.AdaptiveAvgPool2D((7, 7))
        if num_classes > 0:
            self.classifier = nn.Sequential(
                *(nn.Linear(512 * 7 * 7, 4096), nn.ReLU(), nn.Dropout()),
                *(nn.Linear(4096, 4096), nn.ReLU(), nn.Dropout()),
                nn.Linear(4096, num_classes),
            )

    def forward(self, x: Any) -> Tensor:
        x = self.features(x)
        if self.with_pool:
            x = self.avgpool(x)
        return self.classifier(x.flatten(1)) if self.num_classes > 0 else x


def make_layers(cfg: list[Any], batch_norm: bool = False) -> nn.Sequential:
    """Make a VGG's features: a number in `cfg` is a convolution's width, and "M" is a max pool."""
    layers: list[nn.Layer] = []
    inputs = 3
    for width in cfg:
        if width == "M":
            layers.append(nn.MaxPool2D(2, 2))
            continue
        layers.append(nn.Conv2D(inputs, width, 3, padding=1))
        layers += [nn.BatchNorm2D(width), nn.ReLU()] if batch_norm else [nn.ReLU()]
        inputs = width
    return nn.Sequential(*layers)


def _vgg(depths: tuple[int, ...], batch_norm: bool, **kwargs: Any) -> VGG:
    stages = zip((64, 128, 256, 512, 512), depths, strict=True)
    plan = [step for width, depth in stages for step in [*[width] * depth, "M"]]
    return VGG(make_layers(plan, batch_norm), **kwargs)


def vgg11(pretrained: bool = False, batch_norm: bool = False, **kwargs: Any) -> VGG:
    """Make a VGG of 11 layers."""
    return build(
        "vgg11" + "_bn" * batch_norm if pretrained else None, _vgg, (1, 1, 2, 2, 2), batch_norm, **kwargs
    )


def vgg13(pretrained: bool = False, batch_norm: bool = False, **kwargs: Any) -> VGG:
    """Make a VGG of 13 layers."""
    return build(
        "vgg13" + "_bn" * batch_norm if pretrained else None, _vgg, (2, 2, 2, 2, 2), batch_norm, **kwargs
    )


def vgg16(pretrained: bool = False, batch_norm: bool = False, **kwargs: Any) -> VGG:
    """Make a VGG of 16 layers."""
    return build(
        "vgg16" + "_bn" * batch_norm if pretrained else None, _vgg, (2, 2, 3, 3, 3), batch_norm, **kwargs
    )


def vgg19(pretrained: bool = False, batch_norm: bool = False, **kwargs: Any) -> VGG:
    """Make a VGG of 19 layers."""
    return build(
        "vgg19" + "_bn" * batch_norm if pretrained else None, _vgg, (2, 2, 4, 4, 4), batch_norm, **kwargs
    )
