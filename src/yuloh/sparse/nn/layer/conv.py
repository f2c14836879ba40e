"""Convolution layers for sparse tensors."""

from __future__ import annotations

import math
from typing import Any

from ....nn import Layer
from ....nn.functional._arguments import per_axis
from ....nn.initializer import Normal
from ....tensor._tensor import Tensor
from .. import functional as F


class _Conv(Layer):
    _rank: int
    _function: Any

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any,
        padding: Any,
        dilation: Any,
        groups: int,
        padding_mode: str,
        weight_attr: Any,
        bias_attr: Any,
        data_format: str,
        backend: str | None = None,
    ) -> None:
        super().__init__()
        if weight_attr is False or groups != 1 or padding_mode != "zeros" or backend not in (None, "igemm"):
            raise AssertionError(
                f"sparse.nn.{type(self).__name__} needs a weight, groups=1, padding_mode='zeros' and a "
                f"backend of None or 'igemm', not {weight_attr}, {groups}, {padding_mode!r}, {backend!r}."
            )
        self._in_channels, self._out_channels, self._groups = in_channels, out_channels, groups
        self._kernel_size = per_axis(kernel_size, self._rank, "kernel_size")
        self._stride = per_axis(stride, self._rank, "stride")
        self._dilation = per_axis(dilation, self._rank, "dilation")
        self._padding, self._data_format = padding, data_format
        shape = [*self._kernel_size, in_channels, out_channels]
        initializer = Normal(0.0, math.sqrt(2 / math.prod(shape[:-1])))
        self.weight = self.create_parameter(shape, weight_attr, default_initializer=initializer)
        self.bias = self.create_parameter([out_channels], bias_attr, is_bias=True)

    def forward(self, x: Tensor) -> Tensor:
        options = self._stride, self._padding, self._dilation, self._groups, self._data_format
        return self._function(x, self.weight, self.bias, *options)

    def extra_repr(self) -> str:
        ones = [1] * self._rank
        options = (
            ("stride", self._stride, ones),
            ("padding", self._padding, 0),
            ("dilation", self._dilation, ones),
        )
        shown = "".join(f"{name}={value}, " for name, value, usual in options if value != usual)
        return (
            f"{self._in_channels}, {self._out_channels}, kernel_size={self._kernel_size}, {shown}"
            f"data_format={self._data_format}"
        )


class Conv2D(_Conv):
    """`functional.conv2d` with a learned weight and bias."""

    _rank, _function = 2, staticmethod(F.conv2d)

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        padding_mode: str = "zeros",
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NHWC",
    ) -> None:
        window = kernel_size, stride, padding, dilation, groups, padding_mode
        super().__init__(in_channels, out_channels, *window, weight_attr, bias_attr, data_format)


class Conv3D(_Conv):
    """`functional.conv3d` with a learned weight and bias."""

    _rank, _function = 3, staticmethod(F.conv3d)

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        padding_mode: str = "zeros",
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NDHWC",
    ) -> None:
        window = kernel_size, stride, padding, dilation, groups, padding_mode
        super().__init__(in_channels, out_channels, *window, weight_attr, bias_attr, data_format)


class SubmConv2D(_Conv):
    """`functional.subm_conv2d` with a learned weight and bias. `key` and `backend` change no result."""

    _rank, _function = 2, staticmethod(F.subm_conv2d)

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        padding_mode: str = "zeros",
        key: str | None = None,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NHWC",
        backend: str | None = None,
    ) -> None:
        window = kernel_size, stride, padding, dilation, groups, padding_mode
        super().__init__(in_channels, out_channels, *window, weight_attr, bias_attr, data_format, backend)


class SubmConv3D(_Conv):
    """`functional.subm_conv3d` with a learned weight and bias. `key` and `backend` change no result."""

    _rank, _function = 3, staticmethod(F.subm_conv3d)

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        padding_mode: str = "zeros",
        key: str | None = None,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NDHWC",
        backend: str | None = None,
    ) -> None:
        window = kernel_size, stride, padding, dilation, groups, padding_mode
        super().__init__(in_channels, out_channels, *window, weight_attr, bias_attr, data_format, backend)
