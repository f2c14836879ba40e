"""The Dirichlet distribution."""

from __future__ import annotations

from typing import Any

from ..tensor._arguments import shape_of
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._draws import gammas, open_shares
from ._tensors import ONCE, Shape, constant, floats, sum_last, weighted_log
from .exponential_family import ExponentialFamily


def _log_beta(concentration: Tensor) -> Tensor:
    return sum_last(C.lgamma(concentration)) - C.lgamma(sum_last(concentration))


class Dirichlet(ExponentialFamily):
    """Vectors of shares that add up to 1. The last axis of `concentration` has an element for each share."""

    def __init__(self, concentration: Any) -> None:
        (self.concentration,) = floats(concentration)
        if not (shape := shape_of(self.concentration)):
            raise ValueError("Dirichlet: concentration must have at least one axis, but is 0-D.")
        super().__init__(shape[:-1], shape[-1:])

    @property
    def _total(self) -> Tensor:
        return sum_last(self.concentration, keepdim=True)

    @property
    def mean(self) -> Tensor:
        return self.concentration / self._total

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.mean) / (self._total + 1)

    def rsample(self, shape: Shape = ONCE) -> Tensor:
        draws = gammas(self._extend_shape(shape), self.concentration)
        return open_shares(draws / sum_last(draws, keepdim=True), self.concentration)

    def log_prob(self, value: Any) -> Tensor:
        value = constant(value, self.concentration)
        return sum_last(weighted_log(self.concentration - 1, value)) - _log_beta(self.concentration)

    @property
    def _mean_log(self) -> Tensor:
        return C.digamma(self.concentration) - C.digamma(self._total)

    def entropy(self) -> Tensor:
        return _log_beta(self.concentration) - sum_last((self.concentration - 1) * self._mean_log)

    def kl_divergence(self, other: Dirichlet) -> Tensor:
        self._require_kind(other, Dirichlet)
        mine, theirs = self.concentration, other.concentration
        return _log_beta(theirs) - _log_beta(mine) + sum_last((mine - theirs) * self._mean_log)
