"""The exponential distribution."""

from __future__ import annotations

from typing import Any

from ..tensor._arguments import shape_of
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._draws import fractions
from ._tensors import ONCE, Shape, constant, floats
from .exponential_family import ExponentialFamily


class Exponential(ExponentialFamily):
    """The wait for an event that happens `rate` times in a unit of time."""

    def __init__(self, rate: Any) -> None:
        (self.rate,) = floats(rate)
        self.dtype = self.rate.dtype
        super().__init__(shape_of(self.rate))

    @property
    def mean(self) -> Tensor:
        return 1 / self.rate

    @property
    def variance(self) -> Tensor:
        return C.square(self.mean)

    def rsample(self, shape: Shape = ONCE) -> Tensor:
        return self.icdf(fractions(self._extend_shape(shape), self.rate))

    def log_prob(self, value: Any) -> Tensor:
        return C.log(self.rate) - self.rate * constant(value, self.rate)

    def entropy(self) -> Tensor:
        return 1 - C.log(self.rate)

    def cdf(self, value: Any) -> Tensor:
        """Return the probability of a draw that is at most `value`."""
        return -C.expm1(-self.rate * constant(value, self.rate))

    def icdf(self, value: Any) -> Tensor:
        """Return the point whose `cdf` is `value`."""
        return -C.log1p(-constant(value, self.rate)) / self.rate

    def kl_divergence(self, other: Exponential) -> Tensor:
        self._require_kind(other, Exponential)
        ratio = other.rate / self.rate
        return ratio - 1 - C.log(ratio)
