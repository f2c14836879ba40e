"""The Gumbel distribution."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._tensors import ONCE, Shape, aligned, constant
from .distribution import Distribution
from .transformed_distribution import TransformedDistribution
from .uniform import Uniform


class Gumbel(TransformedDistribution):
    """The limit of the largest of many draws, with its peak at `loc`."""

    def __init__(self, loc: Any, scale: Any) -> None:
        self.loc, self.scale = aligned(loc, scale)
        self.base_dist, self.transforms = Uniform(C.full_like(self.loc, 0), C.full_like(self.loc, 1)), ()
        super().__init__(self.base_dist, self.transforms)

    @property
    def mean(self) -> Tensor:
        return self.loc + self.scale * np.euler_gamma

    @property
    def variance(self) -> Tensor:
        return C.square(self.stddev)

    @property
    def stddev(self) -> Tensor:
        """The square root of the variance."""
        return self.scale * (math.pi / math.sqrt(6))

    def _shortfall(self, value: Any) -> Tensor:
        return (self.loc - constant(value, self.loc)) / self.scale

    def log_prob(self, value: Any) -> Tensor:
        shortfall = self._shortfall(value)
        return shortfall - C.exp(shortfall) - C.log(self.scale)

    def cdf(self, value: Any) -> Tensor:
        """Return the probability of a draw that is at most `value`."""
        return C.exp(-C.exp(self._shortfall(value)))

    def entropy(self) -> Tensor:
        return C.log(self.scale) + (1 + np.euler_gamma)

    def sample(self, shape: Shape = ONCE) -> Tensor:
        return Distribution.sample(self, shape)

    def rsample(self, shape: Shape = ONCE) -> Tensor:
        return self.loc - self.scale * C.log(-C.log(self.base_dist.rsample(shape)))
