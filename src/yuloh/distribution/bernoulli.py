"""The Bernoulli distribution."""

from __future__ import annotations

from typing import Any

from ..tensor._arguments import shape_of
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._draws import fractions
from ._tensors import ONCE, Shape, constant, floats, inside_unit
from .exponential_family import ExponentialFamily


class Bernoulli(ExponentialFamily):
    """1 with the probability `probs`, and otherwise 0."""

    def __init__(self, probs: Any, name: str | None = None) -> None:
        self.probs = inside_unit(*floats(probs))
        self.logits = C.log(self.probs) - C.log1p(-self.probs)
        self.name, self.dtype = name or "Bernoulli", self.probs.dtype
        super().__init__(shape_of(self.probs))

    @property
    def mean(self) -> Tensor:
        return self.probs

    @property
    def variance(self) -> Tensor:
        return self.probs * (1 - self.probs)

    def sample(self, shape: Shape = ONCE) -> Tensor:
        return constant(fractions(self._extend_shape(shape), self.probs) < self.probs, self.probs)

    def rsample(self, shape: Shape = ONCE, temperature: float = 1.0) -> Tensor:
        """Draw logits whose sigmoids are relaxed samples. Those approach 0 and 1 as `temperature` falls."""
        draws = fractions(self._extend_shape(shape), self.probs)
        return (self.logits + C.log(draws) - C.log1p(-draws)) / temperature

    def cdf(self, value: Any) -> Tensor:
        """Return the probability of a draw that is at most `value`."""
        value = constant(value, self.probs)
        return C.where(value < 0, 0, C.where(value < 1, 1 - self.probs, 1))

    def log_prob(self, value: Any) -> Tensor:
        value = constant(value, self.probs)
        return value * C.log(self.probs) + (1 - value) * C.log1p(-self.probs)

    def entropy(self) -> Tensor:
        return -self.log_prob(self.probs)

    def kl_divergence(self, other: Bernoulli) -> Tensor:
        self._require_kind(other, Bernoulli)
        return self.log_prob(self.probs) - other.log_prob(self.probs)
