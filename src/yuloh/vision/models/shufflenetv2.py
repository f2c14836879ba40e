"""ShuffleNetV2 (Ma and others, 2018)."""

from __future__ import annotations

from functools import partial
from typing import Any

from ... import nn
from ...nn.functional import channel_shuffle
from ...tensor import Tensor
from ...tensor.manipulation import concat, split
from ._parts import ConvNormActivation, LayerMaker
from ._pretrained import build

# The channels of the three stages and of the last convolution
_WIDTHS = {
    0.25: (24, 48, 96, 512),
    0.33: (32, 64, 128, 512),
    0.5: (48, 96, 192, 1024),
    1.0: (116, 232, 464, 1024),
    1.5: (176, 352, 704, 1024),
    2.0: (224, 488, 976, 2048),  # the paper starts with 244, but Paddle's checkpoints have 224
}
_ACTIVATIONS: dict[str | None, LayerMaker | None] = {"relu": nn.ReLU, "swish": nn.Swish, None: None}


def _depthwise(channels: int, stride: int) -> ConvNormActivation:
    return ConvNormActivation(channels, channels, 3, stride, groups=channels, activation=None)


class InvertedResidual(nn.Layer):
    def __init__(self, channels: int, pointwise: LayerMaker) -> None:
        super().__init__()
        half = channels // 2
        self._conv_pw = pointwise(half, half)
        self._conv_dw = _depthwise(half, 1)
        self._conv_linear = pointwise(half, half)

    def forward(self, x: Tensor) -> Any:
        kept, changed = split(x, 2, axis=1)
        changed = self._conv_linear(self._conv_dw(self._conv_pw(changed)))
        return channel_shuffle(concat([kept, changed], axis=1), 2)


class InvertedResidualDS(nn.Layer):
    def __init__(self, inputs: int, outputs: int, pointwise: LayerMaker) -> None:
        super().__init__()
        half = outputs // 2
        self._conv_dw_1, self._conv_linear_1 = _depthwise(inputs, 2), pointwise(inputs, half)
        self._conv_pw_2 = pointwise(inputs, half)
        self._conv_dw_2, self._conv_linear_2 = _depthwise(half, 2), pointwise(half, half)

    def forward(self, x: Tensor) -> Any:
        short = self._conv_linear_1(self._conv_dw_1(x))
        long = self._conv_linear_2(self._conv_dw_2(self._conv_pw_2(x)))
        return channel_shuffle(concat([short, long], axis=1), 2)


class ShuffleNetV2(nn.Layer):
    """Blocks that change half of the channels, then shuffle them. `act` is "relu", "swish" or None."""

    def __init__(
        self, scale: float = 1.0, act: str | None = "relu", num_classes: int = 1000, with_pool: bool = True
    ) -> None:
        super().__init__()
        if act not in _ACTIVATIONS:
            raise RuntimeError(f"ShuffleNetV2: act is {act!r}, but must be one of {list(_ACTIVATIONS)}.")
        if scale not in _WIDTHS:
            raise NotImplementedError(
                f"ShuffleNetV2: scale is {scale!r}, but must be one of {list(_WIDTHS)}."
            )
        self.scale, self.num_classes, self.with_pool = scale, num_classes, with_pool
        pointwise = partial(ConvNormActivation, kernel=1, activation=_ACTIVATIONS[act])
        *widths, last = _WIDTHS[scale]
        channels = 24
        self._conv1 = ConvNormActivation(3, channels, 3, 2, activation=_ACTIVATIONS[act])
        self._max_pool = nn.MaxPool2D(3, 2, padding=1)
        self._block_names = []
        for stage, width, count in zip((2, 3, 4), widths, (4, 8, 4), strict=True):
            for index in range(count):
                block = (
                    InvertedResidual(width, pointwise)
                    if index
                    else InvertedResidualDS(channels, width, pointwise)
                )
                self._block_names.append(f"{stage}_{index + 1}")
                self.add_sublayer(self._block_names[-1], block)
            channels = width
        self._last_conv = pointwise(channels, last)
        if with_pool:
            self._pool2d_avg = nn.AdaptiveAvgPool2D(1)
        if num_classes > 0:
            self._fc = nn.Linear(last, num_classes)

    def forward(self, inputs: Tensor) -> Any:
        x = self._max_pool(self._conv1(inputs))
        for name in self._block_names:
            x = getattr(self, name)(x)
        x = self._last_conv(x)
        if self.with_pool:
            x = self._pool2d_avg(x)
        return self._fc(x.flatten(1)) if self.num_classes > 0 else x


def shufflenet_v2_x0_25(pretrained: bool = False, **kwargs: Any) -> ShuffleNetV2:
    """Make a ShuffleNetV2 of scale 0.25."""
    return build("shufflenet_v2_x0_25" if pretrained else None, ShuffleNetV2, 0.25, **kwargs)


def shufflenet_v2_x0_33(pretrained: bool = False, **kwargs: Any) -> ShuffleNetV2:
    """Make a ShuffleNetV2 of scale 0.33."""
    return build("shufflenet_v2_x0_33" if pretrained else None, ShuffleNetV2, 0.33, **kwargs)


def shufflenet_v2_x0_5(pretrained: bool = False, **kwargs: Any) -> ShuffleNetV2:
    """Make a ShuffleNetV2 of scale 0.5."""
    return build("shufflenet_v2_x0_5" if pretrained else None, ShuffleNetV2, 0.5, **kwargs)


def shufflenet_v2_x1_0(pretrained: bool = False, **kwargs: Any) -> ShuffleNetV2:
    """Make a ShuffleNetV2 of scale 1.0."""
    return build("shufflenet_v2_x1_0" if pretrained else None, ShuffleNetV2, 1.0, **kwargs)


def shufflenet_v2_x1_5(pretrained: bool = False, **kwargs: Any) -> ShuffleNetV2:
    """Make a ShuffleNetV2 of scale 1.5."""
    return build("shufflenet_v2_x1_5" if pretrained else None, ShuffleNetV2, 1.5, **kwargs)


def shufflenet_v2_x2_0(pretrained: bool = False, **kwargs: Any) -> ShuffleNetV2:
    """Make a ShuffleNetV2 of scale 2.0."""
    return build("shufflenet_v2_x2_0" if pretrained else None, ShuffleNetV2, 2.0, **kwargs)


def shufflenet_v2_swish(pretrained: bool = False, **kwargs: Any) -> ShuffleNetV2:
    """Make a ShuffleNetV2 of scale 1.0, with swish for ReLU."""
    return build("shufflenet_v2_swish" if pretrained else None, ShuffleNetV2, 1.0, "swish", **kwargs)
