"""The Poisson distribution."""

from __future__ import annotations

import math
from typing import Any

from ..tensor._arguments import shape_of
from ..tensor._gradients import detach
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._counts import counts_up_to, expectation, wide
from ._tensors import ONCE, Shape, constant, expanded, floats, weighted_log
from .distribution import Distribution


class Poisson(Distribution):
    """The number of independent events in a span that holds `rate` of them on average."""

    def __init__(self, rate: Any) -> None:
        (self.rate,) = floats([rate] if isinstance(rate, int | float) else rate)
        self.dtype = self.rate.dtype
        super().__init__(shape_of(self.rate))

    @property
    def mean(self) -> Tensor:
        return self.rate

    @property
    def variance(self) -> Tensor:
        return self.rate

    def sample(self, shape: Shape = ONCE) -> Tensor:
        return C.poisson(expanded(detach(self.rate), self._extend_shape(shape)))

    def _log_prob(self, value: Tensor) -> Tensor:
        counts, rate = C.maximum(wide(value), 0), wide(self.rate)
        return C.where(value < 0, -math.inf, weighted_log(counts, rate) - rate - C.lgamma(counts + 1))

    def log_prob(self, value: Any) -> Tensor:
        return constant(self._log_prob(constant(value, self.rate)), self.rate)

    def entropy(self) -> Tensor:
        # Counts beyond this bound have a probability below float64's precision.
        log_probs = self._log_prob(counts_up_to(self.rate + 10 * C.sqrt(self.rate) + 20))
        return constant(expectation(log_probs, -log_probs), self.rate)

    def kl_divergence(self, other: Poisson) -> Tensor:
        self._require_kind(other, Poisson)
        return weighted_log(self.rate, self.rate / other.rate) - self.rate + other.rate
