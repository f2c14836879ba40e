"""ResNet (He and others, 2016), ResNeXt (Xie and others, 2017) and wide ResNets."""

from __future__ import annotations

from typing import Any

from ... import nn
from ...tensor import Tensor
from ._parts import LayerMaker
from ._pretrained import build

_BLOCK_COUNTS = {18: (2, 2, 2, 2), 34: (3, 4, 6, 3), 50: (3, 4, 6, 3), 101: (3, 4, 23, 3), 152: (3, 8, 36, 3)}


class BasicBlock(nn.Layer):
    """Two 3x3 convolutions and a shortcut."""

    expansion = 1

    def __init__(
        self,
        inplanes: int,
        planes: int,
        stride: int = 1,
        downsample: nn.Layer | None = None,
        groups: int = 1,
        base_width: int = 64,
        dilation: int = 1,
        norm_layer: LayerMaker | None = None,
    ) -> None:
        super().__init__()
        if dilation > 1:
            raise NotImplementedError(
                f"BasicBlock: dilation is {dilation}, but only BottleneckBlock can dilate."
            )
        if (groups, base_width) != (1, 64):
            raise ValueError(
                "BasicBlock has one group and a base width of 64. Use BottleneckBlock for others."
            )
        norm = norm_layer or nn.BatchNorm2D
        self.conv1 = nn.Conv2D(inplanes, planes, 3, stride, padding=1, bias_attr=False)
        self.bn1 = norm(planes)
        self.relu = nn.ReLU()
        self.conv2 = nn.Conv2D(planes, planes, 3, padding=1, bias_attr=False)
        self.bn2 = norm(planes)
        self.downsample, self.stride = downsample, stride

    def forward(self, x: Tensor) -> Any:
        y = self.bn2(self.conv2(self.relu(self.bn1(self.conv1(x)))))
        return self.relu(y + (x if self.downsample is None else self.downsample(x)))


class BottleneckBlock(nn.Layer):
    """A 3x3 convolution between two 1x1 convolutions, and a shortcut."""

    expansion = 4

    def __init__(
        self,
        inplanes: int,
        planes: int,
        stride: int = 1,
        downsample: nn.Layer | None = None,
        groups: int = 1,
        base_width: int = 64,
        dilation: int = 1,
        norm_layer: LayerMaker | None = None,
    ) -> None:
        super().__init__()
        norm = norm_layer or nn.BatchNorm2D
        width = int(planes * base_width / 64) * groups
        self.conv1 = nn.Conv2D(inplanes, width, 1, bias_attr=False)
        self.bn1 = norm(width)
        self.conv2 = nn.Conv2D(width, width, 3, stride, dilation, dilation, groups, bias_attr=False)
        self.bn2 = norm(width)
        self.conv3 = nn.Conv2D(width, planes * self.expansion, 1, bias_attr=False)
        self.bn3 = norm(planes * self.expansion)
        self.relu = nn.ReLU()
        self.downsample, self.stride = downsample, stride

    def forward(self, x: Tensor) -> Any:
        y = self.relu(self.bn1(self.conv1(x)))
        y = self.bn3(self.conv3(self.relu(self.bn2(self.conv2(y)))))
        return self.relu(y + (x if self.downsample is None else self.downsample(x)))


class ResNet(nn.Layer):
    """Four stages of `block`, global pooling if `with_pool`, and a dense layer if there are classes."""

    def __init__(
        self,
        block: Any,
        depth: int = 50,
        width: int = 64,
        num_classes: int = 1000,
        with_pool: bool = True,
        groups: int = 1,
    ) -> None:
        super().__init__()
        if depth not in _BLOCK_COUNTS:
            raise KeyError(f"ResNet: depth is {depth!r}, but must be one of {list(_BLOCK_COUNTS)}.")
        self.groups, self.base_width, self.num_classes, self.with_pool = groups, width, num_classes, with_pool
        self.inplanes, self.dilation = 64, 1
        self.conv1 = nn.Conv2D(3, 64, 7, 2, padding=3, bias_attr=False)
        self.bn1 = nn.BatchNorm2D(64)
        self.relu = nn.ReLU()
        self.maxpool = nn.MaxPool2D(3, 2, padding=1)
        self.layer1, self.layer2, self.layer3, self.layer4 = (
            self._make_layer(block, 64 << stage, count, stride=2 if stage else 1)
            for stage, count in enumerate(_BLOCK_COUNTS[depth])
        )
        if with_pool:
            self.avgpool = nn.AdaptiveAvgPool2D((1, 1))
        if num_classes > 0:
            self.fc = nn.Linear(self.inplanes, num_classes)

    def _make_layer(self, block: Any, planes: int, blocks: int, stride: int = 1) -> nn.Sequential:
        inputs, outputs = self.inplanes, planes * block.expansion
        self.inplanes, shortcut = outputs, None
        if stride != 1 or inputs != outputs:
            shortcut = nn.Sequential(
                nn.Conv2D(inputs, outputs, 1, stride, bias_attr=False), nn.BatchNorm2D(outputs)
            )
        widths = {"groups": self.groups, "base_width": self.base_width}
        first = block(inputs, planes, stride, shortcut, **widths)
        return nn.Sequential(first, *(block(outputs, planes, **widths) for _ in range(blocks - 1)))

    def forward(self, x: Any) -> Tensor:
        x = self.maxpool(self.relu(self.bn1(self.conv1(x))))
        x = self.layer4(self.layer3(self.layer2(self.layer1(x))))
        if self.with_pool:
            x = self.avgpool(x)
        return self.fc(x.flatten(1)) if self.num_classes > 0 else x


def resnet18(pretrained: bool = False, **kwargs: Any) -> ResNet:
    """Make a ResNet of 18 layers."""
    return build("resnet18" if pretrained else None, ResNet, BasicBlock, 18, **kwargs)


def resnet34(pretrained: bool = False, **kwargs: Any) -> ResNet:
    """Make a ResNet of 34 layers."""
    return build("resnet34" if pretrained else None, ResNet, BasicBlock, 34, **kwargs)


def resnet50(pretrained: bool = False, **kwargs: Any) -> ResNet:
    """Make a ResNet of 50 layers."""
    return build("resnet50" if pretrained else None, ResNet, BottleneckBlock, 50, **kwargs)


def resnet101(pretrained: bool = False, **kwargs: Any) -> ResNet:
    """Make a ResNet of 101 layers."""
    return build("resnet101" if pretrained else None, ResNet, BottleneckBlock, 101, **kwargs)


def resnet152(pretrained: bool = False, **kwargs: Any) -> ResNet:
    """Make a ResNet of 152 layers."""
    return build("resnet152" if pretrained else None, ResNet, BottleneckBlock, 152, **kwargs)


def resnext50_32x4d(pretrained: bool = False, **kwargs: Any) -> ResNet:
    """Make a ResNeXt of 50 layers, with 32 groups of 4 channels."""
    return build(
        "resnext50_32x4d" if pretrained else None, ResNet, BottleneckBlock, 50, width=4, groups=32, **kwargs
    )


def resnext50_64x4d(pretrained: bool = False, **kwargs: Any) -> ResNet:
    """Make a ResNeXt of 50 layers, with 64 groups of 4 channels."""
    return build(
        "resnext50_64x4d" if pretrained else None, ResNet, BottleneckBlock, 50, width=4, groups=64, **kwargs
    )


def resnext101_32x4d(pretrained: bool = False, **kwargs: Any) -> ResNet:
    """Make a ResNeXt of 101 layers, with 32 groups of 4 channels."""
    return build(
        "resnext101_32x4d" if pretrained else None, ResNet, BottleneckBlock, 101, width=4, groups=32, **kwargs
    )


def resnext101_64x4d(pretrained: bool = False, **kwargs: Any) -> ResNet:
    """Make a ResNeXt of 101 layers, with 64 groups of 4 channels."""
    return build(
        "resnext101_64x4d" if pretrained else None, ResNet, BottleneckBlock, 101, width=4, groups=64, **kwargs
    )


def resnext152_32x4d(pretrained: bool = False, **kwargs: Any) -> ResNet:
    """Make a ResNeXt of 152 layers, with 32 groups of 4 channels."""
    return build(
        "resnext152_32x4d" if pretrained else None, ResNet, BottleneckBlock, 152, width=4, groups=32, **kwargs
    )


def resnext152_64x4d(pretrained: bool = False, **kwargs: Any) -> ResNet:
    """Make a ResNeXt of 152 layers, with 64 groups of 4 channels."""
    return build(
        "resnext152_64x4d" if pretrained else None, ResNet, BottleneckBlock, 152, width=4, groups=64, **kwargs
    )


def wide_resnet50_2(pretrained: bool = False, **kwargs: Any) -> ResNet:
    """Make a ResNet of 50 layers whose bottlenecks are twice as wide."""
    return build("wide_resnet50_2" if pretrained else None, ResNet, BottleneckBlock, 50, width=128, **kwargs)


def wide_resnet101_2(pretrained: bool = False, **kwargs: Any) -> ResNet:
    """Make a ResNet of 101 layers whose bottlenecks are twice as wide."""
    return build(
        "wide_resnet101_2" if pretrained else None, ResNet, BottleneckBlock, 101, width=128, **kwargs
    )
