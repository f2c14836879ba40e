"""The log-normal distribution."""

from __future__ import annotations

from typing import Any

from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._tensors import constant
from .normal import Normal
from .transform import ExpTransform
from .transformed_distribution import TransformedDistribution


class LogNormal(TransformedDistribution):
    """Numbers whose logarithm is normal, with mean `loc` and standard deviation `scale`."""

    def __init__(self, loc: Any, scale: Any) -> None:
        self._normal = Normal(loc, scale)
        self.loc, self.scale = self._normal.loc, self._normal.scale
        super().__init__(self._normal, [ExpTransform()])

    @property
    def mean(self) -> Tensor:
        return C.exp(self.loc + self._normal.variance / 2)

    @property
    def variance(self) -> Tensor:
        return C.expm1(self._normal.variance) * C.square(self.mean)

    def log_prob(self, value: Any) -> Tensor:
        return super().log_prob(constant(value, self.loc))

    def entropy(self) -> Tensor:
        return self._normal.entropy() + self.loc

    def kl_divergence(self, other: LogNormal) -> Tensor:
        self._require_kind(other, LogNormal)
        return self._normal.kl_divergence(other._normal)
