"""The gamma distribution."""

from __future__ import annotations

from typing import Any

from ..framework._limits import finfo
from ..tensor._arguments import shape_of
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._draws import gammas
from ._tensors import ONCE, Shape, common_shape, constant, floats, weighted_log
from .exponential_family import ExponentialFamily


class Gamma(ExponentialFamily):
    """Positive numbers, with a density in proportion to `x ** (concentration - 1) * exp(-rate * x)`."""

    def __init__(self, concentration: Any, rate: Any) -> None:
        self.concentration, self.rate = floats(concentration, rate)
        self.dtype = self.rate.dtype
        super().__init__(common_shape(shape_of(self.concentration), shape_of(self.rate)))

    @property
    def mean(self) -> Tensor:
        return self.concentration / self.rate

    @property
    def variance(self) -> Tensor:
        return self.mean / self.rate

    def rsample(self, shape: Shape = ONCE) -> Tensor:
        draws = constant(gammas(self._extend_shape(shape), self.concentration), self.rate)
        return C.maximum(draws / self.rate, finfo(self.dtype).tiny)

    def log_prob(self, value: Any) -> Tensor:
        alpha, value = self.concentration, constant(value, self.rate)
        return alpha * C.log(self.rate) + weighted_log(alpha - 1, value) - self.rate * value - C.lgamma(alpha)

    def entropy(self) -> Tensor:
        alpha = self.concentration
        return alpha - C.log(self.rate) + C.lgamma(alpha) + (1 - alpha) * C.digamma(alpha)

    def kl_divergence(self, other: Gamma) -> Tensor:
        self._require_kind(other, Gamma)
        mine, theirs, ratio = self.concentration, other.concentration, other.rate / self.rate
        of_shapes = (mine - theirs) * C.digamma(mine) - C.lgamma(mine) + C.lgamma(theirs)
        return of_shapes - theirs * C.log(ratio) + mine * (ratio - 1)
