"""The quantised form of `Linear`."""

from ....tensor._tensor import Tensor
from ... import functional as F
from ._base import QuantedLayer


class QuantedLinear(QuantedLayer):
    """A `Linear` whose input and weight first pass through the quanters of `q_config`."""

    def forward(self, input: Tensor) -> Tensor:
        return self._linear_forward(*self._operands(input))

    def _linear_forward(self, input: Tensor, weight: Tensor) -> Tensor:
        return F.linear(input, weight, self.bias)
