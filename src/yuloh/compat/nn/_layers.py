"""Simple layers with PyTorch's arguments."""

from __future__ import annotations

from typing import Any

from ...nn import Layer, initializer
from ...nn import functional as own
from ...tensor._tensor import Tensor
from . import functional


class AvgPool1D(Layer):
    """The mean of each window of sequences. `count_include_pad` counts the padding as zeros."""

    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
    ) -> None:
        super().__init__()
        self.kernel_size, self.stride = kernel_size, kernel_size if stride is None else stride
        self.padding, self.ceil_mode, self.count_include_pad = padding, ceil_mode, count_include_pad

    def forward(self, input: Tensor) -> Tensor:
        window = (self.kernel_size, self.stride, self.padding)
        return own.avg_pool1d(input, *window, not self.count_include_pad, self.ceil_mode)


class _DividingPool(Layer):
    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        super().__init__()
        self.kernel_size, self.stride = kernel_size, kernel_size if stride is None else stride
        self.padding, self.ceil_mode, self.count_include_pad = padding, ceil_mode, count_include_pad
        self.divisor_override = divisor_override

    def _arguments(self) -> tuple[Any, ...]:
        window = (self.kernel_size, self.stride, self.padding)
        return *window, self.ceil_mode, not self.count_include_pad, self.divisor_override


class AvgPool2D(_DividingPool):
    """The mean of each window of images, or its sum over `divisor_override`."""

    def forward(self, input: Tensor) -> Tensor:
        return own.avg_pool2d(input, *self._arguments())


class AvgPool3D(_DividingPool):
    """The mean of each window of volumes, or its sum over `divisor_override`."""

    def forward(self, input: Tensor) -> Tensor:
        return own.avg_pool3d(input, *self._arguments())


class Linear(Layer):
    """`input @ weight.T + bias`, with a weight of shape [out_features, in_features]."""

    def __init__(
        self, in_features: int, out_features: int, bias: bool = True, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__()
        self.in_features, self.out_features = in_features, out_features
        self.weight = self.create_parameter([out_features, in_features], dtype=dtype, device=device)
        self.bias = self.create_parameter([out_features], None, dtype, True, device=device) if bias else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw the parameters uniformly, within the bounds that Paddle's layer of this name uses."""
        for parameter, fan in ((self.weight, self.out_features), (self.bias, self.in_features)):
            if parameter is not None and fan:
                initializer.Uniform(-(fan**-0.5), fan**-0.5)(parameter)

    def forward(self, input: Tensor) -> Tensor:
        return functional.linear(input, self.weight, self.bias)

    def extra_repr(self) -> str:
        return (
            f"in_features={self.in_features}, out_features={self.out_features}, bias={self.bias is not None}"
        )


class Softmax(Layer):
    """`compat.nn.functional.softmax` as a layer."""

    def __init__(self, dim: int | None = None) -> None:
        super().__init__()
        self.dim = dim

    def forward(self, input: Tensor) -> Tensor:
        return functional.softmax(input, self.dim)


class Unfold(Layer):
    """`compat.nn.functional.unfold` as a layer."""

    def __init__(self, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1) -> None:
        super().__init__()
        self.kernel_size, self.dilation, self.padding, self.stride = kernel_size, dilation, padding, stride

    def forward(self, input: Tensor) -> Tensor:
        return functional.unfold(input, self.kernel_size, self.dilation, self.padding, self.stride)
