"""Student's t distribution."""

from __future__ import annotations

import math
from typing import Any

from ..tensor._arguments import converted, shape_of
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._draws import gammas, normals
from ._tensors import ONCE, Shape, aligned, constant, require_positive
from .distribution import Distribution


class StudentT(Distribution):
    """A bell around `loc` of width `scale`, whose tails are the heavier the smaller `df` is."""

    def __init__(self, df: Any, loc: Any, scale: Any, name: str | None = None) -> None:
        self.df, self.loc, self.scale = aligned(df, loc, scale)
        require_positive("StudentT", df=self.df, scale=self.scale)
        self.name = name or "StudentT"
        super().__init__(shape_of(self.df))

    @property
    def mean(self) -> Tensor:
        """`loc`, or NaN where `df` is at most 1."""
        return C.where(self.df > 1, self.loc, math.nan)

    @property
    def variance(self) -> Tensor:
        """It is infinite where `df` is at most 2, and NaN where that is at most 1."""
        finite = C.square(self.scale) * self.df / C.where(self.df > 2, self.df - 2, 1)
        return C.where(self.df > 1, C.where(self.df > 2, finite, math.inf), math.nan)

    def sample(self, shape: Shape = ONCE) -> Tensor:
        """As `rsample`."""
        return self.rsample(shape)

    def rsample(self, shape: Shape = ONCE) -> Tensor:
        shape, half = self._extend_shape(shape), self.df / 2
        spread = constant(C.rsqrt(gammas(shape, half)), half) * C.sqrt(half)
        return self.loc + self.scale * spread * normals(shape, self.loc)

    def _log_area(self) -> Tensor:
        half = converted(self.df, "float64") / 2  # the two log gammas nearly cancel
        ratio = constant(C.lgamma(half) - C.lgamma(half + 0.5), self.df)
        return C.log(self.scale) + C.log(math.pi * self.df) / 2 + ratio

    def entropy(self) -> Tensor:
        half = converted(self.df, "float64") / 2
        return self._log_area() + constant((half + 0.5) * (C.digamma(half + 0.5) - C.digamma(half)), self.df)

    def log_prob(self, value: Any) -> Tensor:
        offset = (constant(value, self.loc) - self.loc) / self.scale
        return -(self.df + 1) / 2 * C.log1p(C.square(offset) / self.df) - self._log_area()
