"""The Laplace distribution."""

from __future__ import annotations

import math
from typing import Any

from ..tensor._arguments import shape_of
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._draws import fractions
from ._tensors import ONCE, Shape, aligned, constant
from .distribution import Distribution


class Laplace(Distribution):
    """A density in proportion to `exp(-abs(x - loc) / scale)`."""

    def __init__(self, loc: Any, scale: Any) -> None:
        self.loc, self.scale = aligned(loc, scale)
        super().__init__(shape_of(self.loc))

    @property
    def mean(self) -> Tensor:
        return self.loc

    @property
    def stddev(self) -> Tensor:
        """The square root of the variance."""
        return math.sqrt(2) * self.scale

    @property
    def variance(self) -> Tensor:
        return 2 * C.square(self.scale)

    def log_prob(self, value: Any) -> Tensor:
        return -C.abs(constant(value, self.loc) - self.loc) / self.scale - C.log(2 * self.scale)

    def entropy(self) -> Tensor:
        return 1 + C.log(2 * self.scale)

    def cdf(self, value: Any) -> Tensor:
        """Return the probability of a draw that is at most `value`."""
        offset = (constant(value, self.loc) - self.loc) / self.scale
        return 0.5 - 0.5 * C.sign(offset) * C.expm1(-C.abs(offset))

    def icdf(self, value: Any) -> Tensor:
        """Return the point whose `cdf` is `value`."""
        offset = constant(value, self.loc) - 0.5
        return self.loc - self.scale * C.sign(offset) * C.log1p(-2 * C.abs(offset))

    def rsample(self, shape: Shape = ONCE) -> Tensor:
        return self.icdf(fractions(self._extend_shape(shape), self.loc))

    def kl_divergence(self, other: Laplace) -> Tensor:
        self._require_kind(other, Laplace)
        distance = C.abs(self.loc - other.loc)
        mean_distance = distance + self.scale * C.exp(-distance / self.scale)
        return mean_distance / other.scale + C.log(other.scale / self.scale) - 1
