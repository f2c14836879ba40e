"""The continuous Bernoulli distribution."""

from __future__ import annotations

from typing import Any

from ..tensor._arguments import converted, shape_of
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._draws import fractions
from ._tensors import ONCE, Shape, constant, floats, inside_unit
from .distribution import Distribution


class ContinuousBernoulli(Distribution):
    """Numbers from 0 to 1, with a density in proportion to `probs ** x * (1 - probs) ** (1 - x)`.

    The closed forms are 0 / 0 where `probs` is a half, so between `lims` series take their place.
    """

    def __init__(self, probs: Any, lims: tuple[float, float] = (0.499, 0.501)) -> None:
        self.probs = inside_unit(*floats([probs] if isinstance(probs, int | float) else probs))
        self.lims, self.dtype = constant(lims, self.probs), self.probs.dtype
        super().__init__(shape_of(self.probs))

    def _logits(self) -> tuple[Tensor, Tensor, Tensor]:
        """Return where the closed forms hold, the logits in float64, and those with 1 everywhere else."""
        is_far = (self.probs <= self.lims[0]) | (self.probs > self.lims[1])
        probs = converted(self.probs, "float64")
        logits = C.log(probs) - C.log1p(-probs)
        return is_far, logits, C.where(is_far, logits, 1)

    @property
    def mean(self) -> Tensor:
        is_far, near, far = self._logits()
        series = 0.5 + near / 12 - near**3 / 720
        return constant(C.where(is_far, -1 / C.expm1(-far) - 1 / far, series), self.probs)

    @property
    def variance(self) -> Tensor:
        is_far, near, far = self._logits()
        series = 1 / 12 - near**2 / 240 + near**4 / 6048
        return constant(C.where(is_far, far**-2 - (2 * C.sinh(far / 2)) ** -2, series), self.probs)

    def rsample(self, shape: Shape = ONCE) -> Tensor:
        return self.icdf(fractions(self._extend_shape(shape), self.probs))

    def log_prob(self, value: Any) -> Tensor:
        is_far, near, far = self._logits()
        log_area = C.where(is_far, C.log(C.expm1(far) / far), near / 2 + near**2 / 24 - near**4 / 2880)
        return constant(constant(value, near) * near - log_area, self.probs)

    def entropy(self) -> Tensor:
        return -self.log_prob(self.mean)

    def cdf(self, value: Any) -> Tensor:
        """Return the probability of a draw that is at most `value`."""
        is_far, near, far = self._logits()
        x = C.clip(constant(value, near), 0.0, 1.0)
        series = x - near * x * (1 - x) / 2
        return constant(C.where(is_far, C.expm1(far * x) / C.expm1(far), series), self.probs)

    def icdf(self, value: Any) -> Tensor:
        """Return the point whose `cdf` is `value`."""
        is_far, near, far = self._logits()
        share = constant(value, near)
        series = share + near * share * (1 - share) / 2
        return constant(C.where(is_far, C.log1p(share * C.expm1(far)) / far, series), self.probs)

    def kl_divergence(self, other: ContinuousBernoulli) -> Tensor:
        self._require_kind(other, ContinuousBernoulli)
        return self.log_prob(self.mean) - other.log_prob(self.mean)
