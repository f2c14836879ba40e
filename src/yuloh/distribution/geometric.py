"""The geometric distribution."""

from __future__ import annotations

from numbers import Integral
from typing import Any

from ..tensor._arguments import shape_of
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._draws import fractions
from ._tensors import ONCE, Shape, constant, floats, weighted_log
from .distribution import Distribution


class Geometric(Distribution):
    """The number of failures before a success, when each trial succeeds with the probability `probs`."""

    def __init__(self, probs: Any) -> None:
        (self.probs,) = floats(probs)
        super().__init__(shape_of(self.probs))

    @property
    def mean(self) -> Tensor:
        return 1 / self.probs - 1

    @property
    def variance(self) -> Tensor:
        return self.mean / self.probs

    @property
    def stddev(self) -> Tensor:
        """The square root of the variance."""
        return C.sqrt(self.variance)

    def _count(self, k: Any) -> Tensor:
        if not isinstance(k, Integral | Tensor):
            raise TypeError(f"Geometric: k must be an int or a Tensor, not {k!r}.")
        return constant(k, self.probs)

    def pmf(self, k: Any) -> Tensor:
        """Return the probability of exactly `k` failures."""
        return C.exp(self.log_pmf(k))

    def log_pmf(self, k: Any) -> Tensor:
        """Return the logarithm of `pmf`."""
        return weighted_log(self._count(k), 1 - self.probs) + C.log(self.probs)

    def log_prob(self, value: Any) -> Tensor:
        return self.log_pmf(value)

    def rsample(self, shape: Shape = ONCE) -> Tensor:
        """Draw samples that are on the tape. They are whole numbers, so their gradient is 0."""
        return C.floor(C.log(fractions(self._extend_shape(shape), self.probs)) / C.log1p(-self.probs))

    def entropy(self) -> Tensor:
        return -weighted_log(self.mean, 1 - self.probs) - C.log(self.probs)

    def cdf(self, k: Any) -> Tensor:
        """Return the probability of at most `k` failures."""
        return 1 - (1 - self.probs) ** (self._count(k) + 1)

    def kl_divergence(self, other: Geometric) -> Tensor:
        """Return, as Paddle does, the divergence of one trial. That of the counts is this over `probs`."""
        self._require_kind(other, Geometric)
        p, q = self.probs, other.probs
        return weighted_log(p, p / q) + weighted_log(1 - p, (1 - p) / (1 - q))
