"""The uniform distribution."""

from __future__ import annotations

import math
from typing import Any

from ..tensor._arguments import shape_of
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._draws import fractions
from ._tensors import ONCE, Shape, aligned, common_shape, constant, floats
from .distribution import Distribution


class Uniform(Distribution):
    """Numbers spread evenly between `low` and `high`."""

    def __init__(self, low: Any, high: Any, name: str | None = None) -> None:
        self.low, self.high = (floats if isinstance(low, Tensor) else aligned)(low, high)
        self.name, self.dtype = name or "Uniform", self.low.dtype
        super().__init__(common_shape(shape_of(self.low), shape_of(self.high)))

    @property
    def mean(self) -> Tensor:
        return (self.low + self.high) / 2

    @property
    def variance(self) -> Tensor:
        return C.square(self.high - self.low) / 12

    def sample(self, shape: Shape = ONCE, seed: int = 0) -> Tensor:
        """As `rsample`. A `seed` other than 0 always gives the same samples."""
        return self.low + (self.high - self.low) * fractions(self._extend_shape(shape), self.low, seed)

    def rsample(self, shape: Shape = ONCE) -> Tensor:
        return Uniform.sample(self, shape)

    def _is_inside(self, value: Any) -> Tensor:
        value = constant(value, self.low)
        return constant((self.low < value) & (value < self.high), self.low)

    def prob(self, value: Any) -> Tensor:
        """Return the density, which is 0 at both ends and beyond them."""
        return self._is_inside(value) / (self.high - self.low)

    probs = prob

    def log_prob(self, value: Any) -> Tensor:
        return C.log(self._is_inside(value)) - self.entropy()

    def entropy(self) -> Tensor:
        return C.log(self.high - self.low)

    def kl_divergence(self, other: Uniform) -> Tensor:
        self._require_kind(other, Uniform)
        is_covered = (other.low <= self.low) & (self.high <= other.high)
        return C.where(is_covered, other.entropy() - self.entropy(), math.inf)
