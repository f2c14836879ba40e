"""Inception v3 (Szegedy and others, 2016), without the auxiliary head."""

from __future__ import annotations

from typing import Any

from ... import nn
from ...tensor import Tensor
from ...tensor.manipulation import concat
from ._parts import ConvNormActivation, uniform
from ._pretrained import build

_ROW, _COLUMN = (1, 7), (7, 1)


class _Branches(nn.Layer):
    """Runs several paths of named layers on one input, and joins their channels."""

    def __init__(self) -> None:
        super().__init__()
        self._paths: list[list[str]] = []

    def _add(self, **layers: nn.Layer) -> None:
        self._paths.append(list(layers))
        for name, layer in layers.items():
            self.add_sublayer(name, layer)

    def _add_convolutions(
        self, name: str, inputs: int, *steps: tuple[int, Any], halves: bool = False
    ) -> None:
        """Add a path with a convolution for each width and kernel. If it halves, its last one does."""
        layers = {}
        for index, (outputs, kernel) in enumerate(steps, start=1):
            stride, padding = (2, 0) if halves and index == len(steps) else (1, None)
            key = f"{name}_{index}" if len(steps) > 1 else name
            layers[key] = ConvNormActivation(inputs, outputs, kernel, stride, padding)
            inputs = outputs
        self._add(**layers)

    def _add_average(self, inputs: int, outputs: int) -> None:
        pool = nn.AvgPool2D(3, 1, padding=1, exclusive=False)
        self._add(branch_pool=pool, branch_pool_conv=ConvNormActivation(inputs, outputs, 1))

    def _run(self, path: list[str], x: Tensor) -> Tensor:
        for name in path:
            x = getattr(self, name)(x)
        return x

    def forward(self, x: Tensor) -> Any:
        return concat([self._run(path, x) for path in self._paths], axis=1)


class InceptionA(_Branches):
    def __init__(self, inputs: int, pooled: int) -> None:
        super().__init__()
        self._add_convolutions("branch1x1", inputs, (64, 1))
        self._add_convolutions("branch5x5", inputs, (48, 1), (64, 5))
        self._add_convolutions("branch3x3dbl", inputs, (64, 1), (96, 3), (96, 3))
        self._add_average(inputs, pooled)


class InceptionB(_Branches):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self._add_convolutions("branch3x3", inputs, (384, 3), halves=True)
        self._add_convolutions("branch3x3dbl", inputs, (64, 1), (96, 3), (96, 3), halves=True)
        self._add(branch_pool=nn.MaxPool2D(3, 2))


class InceptionC(_Branches):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self._add_convolutions("branch1x1", inputs, (192, 1))
        self._add_convolutions("branch7x7", inputs, (width, 1), (width, _ROW), (192, _COLUMN))
        self._add_convolutions(
            "branch7x7dbl", inputs, (width, 1), (width, _COLUMN), (width, _ROW), (width, _COLUMN), (192, _ROW)
        )
        self._add_average(inputs, 192)


class InceptionD(_Branches):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self._add_convolutions("branch3x3", inputs, (192, 1), (320, 3), halves=True)
        self._add_convolutions(
            "branch7x7x3", inputs, (192, 1), (192, _ROW), (192, _COLUMN), (192, 3), halves=True
        )
        self._add(branch_pool=nn.MaxPool2D(3, 2))


class InceptionE(nn.Layer):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.branch1x1 = ConvNormActivation(inputs, 320, 1)
        self.branch3x3_1 = ConvNormActivation(inputs, 384, 1)
        self.branch3x3_2a = ConvNormActivation(384, 384, (1, 3))
        self.branch3x3_2b = ConvNormActivation(384, 384, (3, 1))
        self.branch3x3dbl_1 = ConvNormActivation(inputs, 448, 1)
        self.branch3x3dbl_2 = ConvNormActivation(448, 384, 3)
        self.branch3x3dbl_3a = ConvNormActivation(384, 384, (1, 3))
        self.branch3x3dbl_3b = ConvNormActivation(384, 384, (3, 1))
        self.branch_pool = nn.AvgPool2D(3, 1, padding=1, exclusive=False)
        self.branch_pool_conv = ConvNormActivation(inputs, 192, 1)

    def forward(self, x: Tensor) -> Any:
        paths = [self.branch1x1(x)]
        single = self.branch3x3_1(x)
        paths += [self.branch3x3_2a(single), self.branch3x3_2b(single)]
        double = self.branch3x3dbl_2(self.branch3x3dbl_1(x))
        paths += [self.branch3x3dbl_3a(double), self.branch3x3dbl_3b(double)]
        return concat([*paths, self.branch_pool_conv(self.branch_pool(x))], axis=1)


class InceptionStem(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.conv_1a_3x3 = ConvNormActivation(3, 32, 3, 2, padding=0)
        self.conv_2a_3x3 = ConvNormActivation(32, 32, 3, padding=0)
        self.conv_2b_3x3 = ConvNormActivation(32, 64, 3)
        self.max_pool = nn.MaxPool2D(3, 2)
        self.conv_3b_1x1 = ConvNormActivation(64, 80, 1)
        self.conv_4a_3x3 = ConvNormActivation(80, 192, 3, padding=0)

    def forward(self, x: Tensor) -> Any:
        x = self.max_pool(self.conv_2b_3x3(self.conv_2a_3x3(self.conv_1a_3x3(x))))
        return self.max_pool(self.conv_4a_3x3(self.conv_3b_1x1(x)))


class InceptionV3(nn.Layer):
    """A classifier made for 299x299 images. The smallest that it takes are 75x75."""

    def __init__(self, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        self.num_classes, self.with_pool = num_classes, with_pool
        self.inception_stem = InceptionStem()
        blocks: list[nn.Layer] = [
            InceptionA(192, 32),
            InceptionA(256, 64),
            InceptionA(288, 64),
            InceptionB(288),
        ]
        blocks += [InceptionC(768, width) for width in (128, 160, 160, 192)]
        self.inception_block_list = nn.LayerList(
            [*blocks, InceptionD(768), InceptionE(1280), InceptionE(2048)]
        )
        if with_pool:
            self.avg_pool = nn.AdaptiveAvgPool2D(1)
        if num_classes > 0:
            self.dropout = nn.Dropout(0.2, mode="downscale_in_infer")
            self.fc = nn.Linear(2048, num_classes, uniform(2048))

    def forward(self, x: Any) -> Tensor:
        x = self.inception_stem(x)
        for block in self.inception_block_list:
            x = block(x)
        if self.with_pool:
            x = self.avg_pool(x)
        return self.fc(self.dropout(x.flatten(1))) if self.num_classes > 0 else x


def inception_v3(pretrained: bool = False, **kwargs: Any) -> InceptionV3:
    """Make an InceptionV3."""
    return build("inception_v3" if pretrained else None, InceptionV3, **kwargs)
