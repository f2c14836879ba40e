"""Convolution layers."""

from __future__ import annotations

import math
from typing import Any

from ...framework._dtypes import get_default_dtype
from ...tensor._declare import aliases
from ...tensor._tensor import Tensor
from .. import functional as F
from ..functional._arguments import is_channels_last, per_axis, window_padding
from ..initializer import Normal
from .layers import Layer

__all__ = [
    "Conv1D",
    "Conv1DTranspose",
    "Conv1d",
    "Conv2D",
    "Conv2DTranspose",
    "Conv2d",
    "Conv3D",
    "Conv3DTranspose",
    "Conv3d",
]


def _convolve(layer: Any, function: Any, x: Tensor, weight: Tensor, **output: Any) -> Tensor:
    """Call `function` with the bias and options of a convolution, or of the quantised layer in its place."""
    padding = layer._padding
    if layer._padding_mode != "zeros":
        padding, sizes = 0, layer._reversed_padding_repeated_twice
        x = F.pad(x, sizes, layer._padding_mode, data_format=layer._data_format)
    return function(
        x,
        weight,
        layer.bias,
        layer._stride,
        padding,
        dilation=layer._dilation,
        groups=layer._groups,
        data_format=layer._data_format,
        **output,
    )


def _convolve_transposed(layer: Any, function: Any, x: Tensor, weight: Tensor, output_size: Any) -> Tensor:
    extra = layer.output_padding if output_size is None else 0
    return _convolve(layer, function, x, weight, output_padding=extra, output_size=output_size)


class _ConvNd(Layer):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        transposed: bool,
        dims: int,
        stride: Any = 1,
        padding: Any = 0,
        padding_mode: str = "zeros",
        output_padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCHW",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(dtype=dtype or get_default_dtype())
        kind = type(self).__name__
        if weight_attr is False:
            raise AssertionError(f"{kind}: weight_attr is False, but a convolution needs a weight.")
        if padding_mode not in ("zeros", "reflect", "replicate", "circular"):
            raise ValueError(
                f"{kind}: padding_mode {padding_mode!r} is not zeros, reflect, replicate or circular."
            )
        if groups < 1 or (out_channels if transposed else in_channels) % groups:
            raise ValueError(
                f"{kind}: {groups} groups do not divide {in_channels} and {out_channels} channels."
            )
        channels_last = is_channels_last(kind, data_format, dims)
        self._in_channels, self._out_channels, self._groups = in_channels, out_channels, groups
        self._param_attr, self._bias_attr, self._device = weight_attr, bias_attr, device
        self._data_format, self._channel_dim = data_format, dims + 1 if channels_last else 1
        self._kernel_size = per_axis(kernel_size, dims, "kernel_size")
        self._stride, self._dilation = per_axis(stride, dims, "stride"), per_axis(dilation, dims, "dilation")
        self._padding, self._padding_mode, self.output_padding = padding, padding_mode, output_padding
        self._updated_padding, self._padding_algorithm = window_padding(padding, dims, channels_last)
        if padding_mode != "zeros":
            if self._padding_algorithm == "SAME":
                raise TypeError(f"{kind}: padding_mode {padding_mode!r} needs sizes for padding, not 'SAME'.")
            sizes, count = self._updated_padding, len(self._updated_padding) // dims
            self._reversed_padding_repeated_twice = [
                sizes[axis * count + side] for axis in reversed(range(dims)) for side in (0, count - 1)
            ]
            self._updated_padding = [0] * dims
        if transposed:
            shape, initializer = [in_channels, out_channels // groups], None
        else:
            fan = in_channels * math.prod(self._kernel_size)  # as in Paddle, groups do not lessen it
            shape, initializer = [out_channels, in_channels // groups], Normal(0.0, math.sqrt(2 / (fan or 1)))
        self.weight = self.create_parameter(
            shape + self._kernel_size, weight_attr, dtype, False, initializer, device
        )
        self.bias = self.create_parameter([out_channels], bias_attr, dtype, True, None, device)

    def extra_repr(self) -> str:
        ones = [1] * len(self._stride)
        options = (
            ("kernel_size", self._kernel_size, None),
            ("stride", self._stride, ones),
            ("padding", self._padding, 0),
            ("padding_mode", self._padding_mode, "zeros"),
            ("output_padding", self.output_padding, 0),
            ("dilation", self._dilation, ones),
            ("groups", self._groups, 1),
            ("data_format", self._data_format, None),
        )
        shown = ", ".join(f"{name}={value}" for name, value, usual in options if value != usual)
        return f"{self._in_channels}, {self._out_channels}, {shown}"


class Conv1D(_ConvNd):
    """`functional.conv1d` with a learned weight and bias. `padding_mode` says what fills the padding."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        *,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCL",
    ) -> None:
        window = stride, padding, padding_mode, 0, dilation, groups
        rest = weight_attr, bias_attr if bias else False, data_format, device, dtype
        super().__init__(in_channels, out_channels, kernel_size, False, 1, *window, *rest)

    @aliases(input="x")
    def forward(self, x: Tensor) -> Tensor:
        return _convolve(self, F.conv1d, x, self.weight)


class Conv2D(_ConvNd):
    """`functional.conv2d` with a learned weight and bias. `padding_mode` says what fills the padding."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        *,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCHW",
    ) -> None:
        window = stride, padding, padding_mode, 0, dilation, groups
        rest = weight_attr, bias_attr if bias else False, data_format, device, dtype
        super().__init__(in_channels, out_channels, kernel_size, False, 2, *window, *rest)

    @aliases(input="x")
    def forward(self, x: Tensor) -> Tensor:
        return _convolve(self, F.conv2d, x, self.weight)


class Conv3D(_ConvNd):
    """`functional.conv3d` with a learned weight and bias. `padding_mode` says what fills the padding."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        *,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCDHW",
    ) -> None:
        window = stride, padding, padding_mode, 0, dilation, groups
        rest = weight_attr, bias_attr if bias else False, data_format, device, dtype
        super().__init__(in_channels, out_channels, kernel_size, False, 3, *window, *rest)

    @aliases(input="x")
    def forward(self, x: Tensor) -> Tensor:
        return _convolve(self, F.conv3d, x, self.weight)


class Conv1DTranspose(_ConvNd):
    """`functional.conv1d_transpose` with a learned weight and bias."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        output_padding: Any = 0,
        groups: int = 1,
        dilation: Any = 1,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCL",
    ) -> None:
        window = stride, padding, "zeros", output_padding, dilation, groups
        super().__init__(
            in_channels, out_channels, kernel_size, True, 1, *window, weight_attr, bias_attr, data_format
        )

    def forward(self, x: Tensor, output_size: Any = None) -> Tensor:
        return _convolve_transposed(self, F.conv1d_transpose, x, self.weight, output_size)


class Conv2DTranspose(_ConvNd):
    """`functional.conv2d_transpose` with a learned weight and bias."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        output_padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCHW",
    ) -> None:
        window = stride, padding, "zeros", output_padding, dilation, groups
        super().__init__(
            in_channels, out_channels, kernel_size, True, 2, *window, weight_attr, bias_attr, data_format
        )

    def forward(self, x: Tensor, output_size: Any = None) -> Tensor:
        return _convolve_transposed(self, F.conv2d_transpose, x, self.weight, output_size)


class Conv3DTranspose(_ConvNd):
    """`functional.conv3d_transpose` with a learned weight and bias."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        output_padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCDHW",
    ) -> None:
        window = stride, padding, "zeros", output_padding, dilation, groups
        super().__init__(
            in_channels, out_channels, kernel_size, True, 3, *window, weight_attr, bias_attr, data_format
        )

    def forward(self, x: Tensor, output_size: Any = None) -> Tensor:
        return _convolve_transposed(self, F.conv3d_transpose, x, self.weight, output_size)


# PyTorch's spellings
Conv1d, Conv2d, Conv3d = Conv1D, Conv2D, Conv3D
