"""DenseNet (Huang and others, 2017)."""

from __future__ import annotations

from typing import Any

from ... import nn
from ...tensor import Tensor
from ...tensor.manipulation import concat
from ._parts import Chain, uniform
from ._pretrained import build

# The growth rate, and the layers in each block
_DEPTHS = {
    121: (32, (6, 12, 24, 16)),
    161: (48, (6, 12, 36, 24)),
    169: (32, (6, 12, 32, 32)),
    201: (32, (6, 12, 48, 32)),
    264: (32, (6, 12, 64, 48)),
}


def _norm_then_convolution(inputs: int, outputs: int, kernel: int) -> Chain:
    return Chain(
        _batch_norm=nn.BatchNorm(inputs, act="relu"),
        _conv=nn.Conv2D(inputs, outputs, kernel, padding=kernel // 2, bias_attr=False),
    )


class DenseLayer(Chain):
    def __init__(self, inputs: int, growth: int, bn_size: int, dropout: float) -> None:
        super().__init__(
            bn_ac_func1=_norm_then_convolution(inputs, bn_size * growth, 1),
            bn_ac_func2=_norm_then_convolution(bn_size * growth, growth, 3),
        )
        if dropout:
            self.dropout_func = nn.Dropout(dropout, mode="downscale_in_infer")

    def forward(self, x: Any) -> Any:
        return concat([x, super().forward(x)], axis=1)


class DenseNet(nn.Layer):
    """Blocks whose layers see all earlier ones. `bn_size` is a bottleneck's width in growth rates."""

    def __init__(
        self,
        layers: int = 121,
        bn_size: int = 4,
        dropout: float = 0.0,
        num_classes: int = 1000,
        with_pool: bool = True,
    ) -> None:
        super().__init__()
        if layers not in _DEPTHS:
            raise AssertionError(f"DenseNet: layers is {layers!r}, but must be one of {list(_DEPTHS)}.")
        growth, counts = _DEPTHS[layers]
        self.num_classes, self.with_pool, self.block_config = num_classes, with_pool, list(counts)
        channels = 2 * growth
        self.conv1_func = Chain(
            _conv=nn.Conv2D(3, channels, 7, 2, padding=3, bias_attr=False),
            _batch_norm=nn.BatchNorm(channels, act="relu"),
        )
        self.pool2d_max = nn.MaxPool2D(3, 2, padding=1)
        for stage, count in enumerate(counts, start=2):
            block = self.add_sublayer(f"db_conv_{stage}", Chain())
            for index in range(1, count + 1):
                block.add_sublayer(f"conv{stage}_{index}", DenseLayer(channels, growth, bn_size, dropout))
                channels += growth
            if stage < 5:
                halving = _norm_then_convolution(channels, channels // 2, 1)
                self.add_sublayer(
                    f"tr_conv{stage}_blk", Chain(conv_ac_func=halving, pool2d_avg=nn.AvgPool2D(2, 2))
                )
                channels //= 2
        self.batch_norm = nn.BatchNorm(channels, act="relu")
        if with_pool:
            self.pool2d_avg = nn.AdaptiveAvgPool2D(1)
        if num_classes > 0:
            self.out = nn.Linear(channels, num_classes, uniform(channels))

    def forward(self, input: Tensor) -> Any:
        x = self.pool2d_max(self.conv1_func(input))
        for stage in (2, 3, 4):
            x = getattr(self, f"tr_conv{stage}_blk")(getattr(self, f"db_conv_{stage}")(x))
        x = self.batch_norm(self.db_conv_5(x))
        if self.with_pool:
            x = self.pool2d_avg(x)
        return self.out(x.flatten(1)) if self.num_classes > 0 else x


def densenet121(pretrained: bool = False, **kwargs: Any) -> DenseNet:
    """Make a DenseNet of 121 layers."""
    return build("densenet121" if pretrained else None, DenseNet, 121, **kwargs)


def densenet161(pretrained: bool = False, **kwargs: Any) -> DenseNet:
    """Make a DenseNet of 161 layers."""
    return build("densenet161" if pretrained else None, DenseNet, 161, **kwargs)


def densenet169(pretrained: bool = False, **kwargs: Any) -> DenseNet:
    """Make a DenseNet of 169 layers."""
    return build("densenet169" if pretrained else None, DenseNet, 169, **kwargs)


def densenet201(pretrained: bool = False, **kwargs: Any) -> DenseNet:
    """Make a DenseNet of 201 layers."""
    return build("densenet201" if pretrained else None, DenseNet, 201, **kwargs)


def densenet264(pretrained: bool = False, **kwargs: Any) -> DenseNet:
    """Make a DenseNet of 264 layers."""
    return build("densenet264" if pretrained else None, DenseNet, 264, **kwargs)
