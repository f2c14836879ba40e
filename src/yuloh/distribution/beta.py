"""The beta distribution."""

from __future__ import annotations

from typing import Any

from ..tensor._arguments import shape_of
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._tensors import ONCE, Shape, aligned, constant
from .dirichlet import Dirichlet
from .exponential_family import ExponentialFamily


class Beta(ExponentialFamily):
    """Numbers from 0 to 1, with a density in proportion to `x ** (alpha - 1) * (1 - x) ** (beta - 1)`."""

    def __init__(self, alpha: Any, beta: Any) -> None:
        self.alpha, self.beta = aligned(alpha, beta)
        super().__init__(shape_of(self.alpha))

    @property
    def _shares(self) -> Dirichlet:
        return Dirichlet(C.stack([self.alpha, self.beta], -1))

    @property
    def mean(self) -> Tensor:
        return self.alpha / (self.alpha + self.beta)

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.mean) / (self.alpha + self.beta + 1)

    def sample(self, shape: Shape = ONCE) -> Tensor:
        """Draw samples. As in Paddle, a last batch axis of size 1 is dropped."""
        draws = super().sample(shape)
        return C.squeeze(draws, [-1]) if self.batch_shape[-1:] == (1,) else draws

    def rsample(self, shape: Shape = ONCE) -> Tensor:
        return self._shares.rsample(shape)[..., 0]

    def log_prob(self, value: Any) -> Tensor:
        value = constant(value, self.alpha)
        return self._shares.log_prob(C.stack([value, 1 - value], -1))

    def entropy(self) -> Tensor:
        return self._shares.entropy()

    def kl_divergence(self, other: Beta) -> Tensor:
        self._require_kind(other, Beta)
        return self._shares.kl_divergence(other._shares)
