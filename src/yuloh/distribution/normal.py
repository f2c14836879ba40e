"""The normal distribution."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .._engine.base import dtypes
from ..tensor._arguments import dtype_of, shape_of
from ..tensor._conversions import to_tensor
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._draws import normals
from ._tensors import ONCE, Shape, aligned, common_shape, constant, expanded, floats
from .distribution import Distribution


class Normal(Distribution):
    """The bell curve with mean `loc` and standard deviation `scale`.

    A complex `loc` gives the circular complex normal distribution, whose variance is `scale ** 2`.
    """

    def __init__(self, loc: Any, scale: Any, name: str | None = None) -> None:
        is_tensor = isinstance(loc, Tensor)
        self._is_complex = dtype_of(loc) in dtypes.COMPLEXES if is_tensor else np.iscomplexobj(loc)
        if self._is_complex:
            self.loc = loc if is_tensor else to_tensor(loc)
            self.scale = constant(scale, C.real(self.loc))
        else:
            self.loc, self.scale = (floats if is_tensor else aligned)(loc, scale)
        self.name, self.dtype = name or "Normal", self.loc.dtype
        super().__init__(common_shape(shape_of(self.loc), shape_of(self.scale)))

    @property
    def mean(self) -> Tensor:
        return self.loc

    @property
    def variance(self) -> Tensor:
        return C.square(self.scale)

    def sample(self, shape: Shape = ONCE, seed: int = 0) -> Tensor:
        """As `rsample`. A `seed` other than 0 always gives the same samples."""
        return self.loc + constant(self.scale, self.loc) * normals(self._extend_shape(shape), self.loc, seed)

    def rsample(self, shape: Shape = ONCE) -> Tensor:
        return Normal.sample(self, shape)

    def entropy(self) -> Tensor:
        log_scale = expanded(C.log(self.scale), self.batch_shape)
        if self._is_complex:
            return 2 * log_scale + (1 + math.log(math.pi))
        return log_scale + (1 + math.log(2 * math.pi)) / 2

    def _squared_distance(self, value: Tensor) -> Tensor:
        offset = value - self.loc
        return C.square((C.abs(offset) if self._is_complex else offset) / self.scale)

    def log_prob(self, value: Any) -> Tensor:
        distance = self._squared_distance(constant(value, self.loc))
        if self._is_complex:
            return constant(-distance - 2 * C.log(self.scale) - math.log(math.pi), self.loc)
        return -0.5 * distance - C.log(self.scale) - math.log(2 * math.pi) / 2

    def kl_divergence(self, other: Normal) -> Tensor:
        self._require_kind(other, Normal)
        if self._is_complex != other._is_complex:
            raise ValueError("Normal.kl_divergence: one distribution is complex, and the other is real.")
        ratio = C.square(self.scale / other.scale)
        doubled = ratio + other._squared_distance(self.loc) - 1 - C.log(ratio)
        return constant(doubled, self.loc) if self._is_complex else 0.5 * doubled
