"""The quantised form of `Conv2D`."""

from ....tensor._tensor import Tensor
from ... import functional as F
from ...layer.conv import _convolve
from ._base import QuantedLayer


class QuantedConv2D(QuantedLayer):
    """A `Conv2D` whose input and weight first pass through the quanters of `q_config`."""

    def forward(self, input: Tensor) -> Tensor:
        return self._conv_forward(*self._operands(input))

    def _conv_forward(self, inputs: Tensor, weights: Tensor) -> Tensor:
        return _convolve(self, F.conv2d, inputs, weights)
