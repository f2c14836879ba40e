"""SqueezeNet (Iandola and others, 2016)."""

from __future__ import annotations

from typing import Any

from ... import nn
from ...nn.functional import relu
from ...tensor import Tensor
from ...tensor.manipulation import concat
from ._parts import Chain
from ._pretrained import build


class Fire(nn.Layer):
    def __init__(self, inputs: int, squeezed: int) -> None:
        super().__init__()
        self._conv = Chain(_conv=nn.Conv2D(inputs, squeezed, 1))
        self._conv_path1 = Chain(_conv=nn.Conv2D(squeezed, 4 * squeezed, 1))
        self._conv_path2 = Chain(_conv=nn.Conv2D(squeezed, 4 * squeezed, 3, padding=1))

    def forward(self, x: Tensor) -> Any:
        x = relu(self._conv(x))
        return relu(concat([self._conv_path1(x), self._conv_path2(x)], axis=1))


class SqueezeNet(nn.Layer):
    """Eight fire modules and a classifier. `version` is "1.0", or "1.1", which pools earlier."""

    def __init__(self, version: str, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        if version not in ("1.0", "1.1"):
            raise AssertionError(f"SqueezeNet: version is {version!r}, but must be '1.0' or '1.1'.")
        self.version, self.num_classes, self.with_pool = version, num_classes, with_pool
        channels, kernel, padding = (96, 7, 0) if version == "1.0" else (64, 3, 1)
        self._conv = nn.Conv2D(3, channels, kernel, 2, padding)
        self._pool = nn.MaxPool2D(3, 2)
        for index, squeezed in enumerate((16, 16, 32, 32, 48, 48, 64, 64), start=1):
            self.add_sublayer(f"_conv{index}", Fire(channels, squeezed))
            channels = 8 * squeezed
        self._drop = nn.Dropout(0.5, mode="downscale_in_infer")
        if num_classes > 0:
            self._conv9 = nn.Conv2D(channels, num_classes, 1)
        self._avg_pool = nn.AdaptiveAvgPool2D(1)

    def forward(self, inputs: Tensor) -> Any:
        x = self._pool(relu(self._conv(inputs)))
        for index in range(1, 9):
            x = getattr(self, f"_conv{index}")(x)
            if index in ((3, 7) if self.version == "1.0" else (2, 4)):
                x = self._pool(x)
        if self.num_classes > 0:
            x = self._conv9(self._drop(x))
        return self._avg_pool(relu(x)).flatten(1) if self.with_pool else x


def squeezenet1_0(pretrained: bool = False, **kwargs: Any) -> SqueezeNet:
    """Make a SqueezeNet 1.0."""
    return build("squeezenet1_0" if pretrained else None, SqueezeNet, "1.0", **kwargs)


def squeezenet1_1(pretrained: bool = False, **kwargs: Any) -> SqueezeNet:
    """Make a SqueezeNet 1.1."""
    return build("squeezenet1_1" if pretrained else None, SqueezeNet, "1.1", **kwargs)
