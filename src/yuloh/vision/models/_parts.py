"""What several architectures share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ... import nn
from ...nn._parameters import ParamAttr

LayerMaker = Callable[..., Any]


def uniform(fan_in: float) -> ParamAttr:
    """Return the attributes of a parameter that starts within ±1/√fan_in."""
    return ParamAttr(initializer=nn.initializer.Uniform(-(fan_in**-0.5), fan_in**-0.5))


def round_to_eight(channels: float) -> int:
    """Round to a multiple of 8, losing no more than a tenth."""
    rounded = max(8, int(channels + 4) // 8 * 8)
    return rounded + 8 if rounded < 0.9 * channels else rounded


class ConvNormActivation(nn.Sequential):
    """A convolution without bias, a norm, and perhaps an activation. It keeps the size by default."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: Any,
        stride: int = 1,
        padding: Any = None,
        groups: int = 1,
        norm: LayerMaker = nn.BatchNorm2D,
        activation: LayerMaker | None = nn.ReLU,
    ) -> None:
        if padding is None:
            padding = kernel // 2 if isinstance(kernel, int) else tuple(size // 2 for size in kernel)
        convolution = nn.Conv2D(inputs, outputs, kernel, stride, padding, groups=groups, bias_attr=False)
        super().__init__(convolution, norm(outputs), *([activation()] if activation else []))


class Chain(nn.Layer):
    """Runs its sublayers in the order in which they were added. Checkpoints know them by their names."""

    def __init__(self, **layers: nn.Layer) -> None:
        super().__init__()
        for name, layer in layers.items():
            self.add_sublayer(name, layer)

    def forward(self, x: Any) -> Any:
        for layer in self.children():
            x = layer(x)
        return x
