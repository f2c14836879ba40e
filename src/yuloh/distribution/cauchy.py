"""The Cauchy distribution."""

from __future__ import annotations

import math
from typing import Any

from ..tensor._arguments import shape_of
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._draws import fractions
from ._tensors import ONCE, Shape, aligned, constant
from .distribution import Distribution


class Cauchy(Distribution):
    """A heavy-tailed bell around `loc`, half of which lies within `scale`. It has no moments."""

    def __init__(self, loc: Any, scale: Any, name: str | None = None) -> None:
        self.loc, self.scale = aligned(loc, scale)
        self.name, self.dtype = name or "Cauchy", self.loc.dtype
        super().__init__(shape_of(self.loc))

    @property
    def mean(self) -> Tensor:
        """Raises ValueError."""
        raise ValueError("The mean of a Cauchy distribution is undefined.")

    @property
    def variance(self) -> Tensor:
        """Raises ValueError."""
        raise ValueError("The variance of a Cauchy distribution is undefined.")

    @property
    def stddev(self) -> Tensor:
        """Raises ValueError."""
        raise ValueError("The standard deviation of a Cauchy distribution is undefined.")

    def sample(self, shape: Shape = ONCE, name: str | None = None) -> Tensor:
        return super().sample(shape)

    def rsample(self, shape: Shape = ONCE, name: str | None = None) -> Tensor:
        return self.loc + self.scale * C.tan(math.pi * (fractions(self._extend_shape(shape), self.loc) - 0.5))

    def _standardised(self, value: Any) -> Tensor:
        return (constant(value, self.loc) - self.loc) / self.scale

    def log_prob(self, value: Any) -> Tensor:
        return -C.log1p(C.square(self._standardised(value))) - C.log(math.pi * self.scale)

    def cdf(self, value: Any) -> Tensor:
        """Return the probability of a draw that is at most `value`."""
        return C.atan(self._standardised(value)) / math.pi + 0.5

    def entropy(self) -> Tensor:
        return C.log(4 * math.pi * self.scale)

    def kl_divergence(self, other: Cauchy) -> Tensor:
        self._require_kind(other, Cauchy)
        spread = C.square(self.scale + other.scale) + C.square(self.loc - other.loc)
        return C.log(spread / (4 * self.scale * other.scale))
