"""Deformable convolution, and the usual block around a plain one."""

from __future__ import annotations

import math
from typing import Any

from ... import nn
from ...nn.functional._arguments import per_axis
from ...tensor._ops import C
from ...tensor._tensor import Tensor


def deform_conv2d(
    x: Tensor,
    offset: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    deformable_groups: int = 1,
    groups: int = 1,
    mask: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """Convolve `x`, with each tap moved by `offset` (down, then across) and weighted by `mask`.

    `mask` is [batch, deformable_groups * taps, out_height, out_width], and `offset` has twice its channels.
    """
    window = per_axis(stride, 2, "stride"), per_axis(padding, 2, "padding"), per_axis(dilation, 2, "dilation")
    out = C.deformable_conv(x, offset, weight, mask, *window, deformable_groups, groups, 1)
    return out if bias is None else out + C.reshape(bias, [1, -1, 1, 1])


class DeformConv2D(nn.Layer):
    """`deform_conv2d`, with a weight and a bias of its own."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        deformable_groups: int = 1,
        groups: int = 1,
        weight_attr: Any = None,
        bias_attr: Any = None,
    ) -> None:
        super().__init__()
        if weight_attr is False:
            raise AssertionError("DeformConv2D: weight_attr cannot be False, as the layer needs a weight.")
        if in_channels % groups:
            raise ValueError(f"DeformConv2D: groups ({groups}) must divide in_channels ({in_channels}).")
        self._in_channels, self._out_channels = in_channels, out_channels
        self._kernel_size, self._padding = per_axis(kernel_size, 2, "kernel_size"), padding
        self._stride, self._dilation = per_axis(stride, 2, "stride"), per_axis(dilation, 2, "dilation")
        self._deformable_groups, self._groups = deformable_groups, groups
        spread = math.sqrt(2 / (in_channels * math.prod(self._kernel_size)))
        self.weight = self.create_parameter(
            [out_channels, in_channels // groups, *self._kernel_size],
            weight_attr,
            default_initializer=nn.initializer.Normal(0.0, spread),
        )
        self.bias = self.create_parameter([out_channels], bias_attr, is_bias=True)

    def forward(self, x: Tensor, offset: Tensor, mask: Tensor | None = None) -> Tensor:
        window = self._stride, self._padding, self._dilation
        return deform_conv2d(
            x, offset, self.weight, self.bias, *window, self._deformable_groups, self._groups, mask
        )


class ConvNormActivation(nn.Sequential):
    """A convolution, a norm and an activation. It keeps the size, and has a bias only without a norm."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any = 3,
        stride: Any = 1,
        padding: Any = None,
        groups: int = 1,
        norm_layer: Any = nn.BatchNorm2D,
        activation_layer: Any = nn.ReLU,
        dilation: int = 1,
        bias: bool | None = None,
    ) -> None:
        if padding is None:
            padding = (kernel_size - 1) // 2 * dilation
        bias = norm_layer is None if bias is None else bias
        window = kernel_size, stride, padding, dilation
        layers = [nn.Conv2D(in_channels, out_channels, *window, groups, bias_attr=bias)]
        layers += [] if norm_layer is None else [norm_layer(out_channels)]
        super().__init__(*layers, *([] if activation_layer is None else [activation_layer()]))
