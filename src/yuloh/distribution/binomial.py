"""The binomial distribution."""

from __future__ import annotations

from typing import Any

from ..tensor._arguments import shape_of
from ..tensor._gradients import detach
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._counts import counts_up_to, expectation, log_binomial
from ._tensors import ONCE, Shape, aligned, constant, expanded, inside_unit
from .distribution import Distribution


class Binomial(Distribution):
    """The number of successes in `total_count` trials that each succeed with the probability `probs`."""

    def __init__(self, total_count: Any, probs: Any) -> None:
        self.total_count, self.probs = aligned(total_count, probs)
        self.dtype = self.probs.dtype
        super().__init__(shape_of(self.probs))

    @property
    def mean(self) -> Tensor:
        return self.total_count * self.probs

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.probs)

    def sample(self, shape: Shape = ONCE) -> Tensor:
        trials, probs = (
            expanded(detach(one), self._extend_shape(shape)) for one in (self.total_count, self.probs)
        )
        return constant(C.binomial(trials, probs), probs)

    def _log_prob(self, value: Tensor) -> Tensor:
        return log_binomial(value, self.total_count, inside_unit(self.probs))

    def log_prob(self, value: Any) -> Tensor:
        return constant(self._log_prob(constant(value, self.probs)), self.probs)

    def entropy(self) -> Tensor:
        log_probs = self._log_prob(counts_up_to(self.total_count))
        return constant(expectation(log_probs, -log_probs), self.probs)

    def kl_divergence(self, other: Binomial) -> Tensor:
        self._require_kind(other, Binomial)
        counts = counts_up_to(aligned(self.total_count, other.total_count)[0])
        log_probs = self._log_prob(counts)
        return constant(expectation(log_probs, log_probs - other._log_prob(counts)), self.probs)
