"""The LKJ distribution over Cholesky factors of correlation matrices."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..autograd import no_grad
from ..tensor._arguments import dtype_of, shape_of
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._draws import normals
from ._tensors import ONCE, Shape, constant, expanded, floats, require_positive, sum_last
from .beta import Beta
from .distribution import Distribution


class LKJCholesky(Distribution):
    """Lower factors of `dim` by `dim` correlation matrices, with density `det ** (concentration - 1)`.

    The two values of `sample_method`, "onion" and "cvine", are two ways to draw from the same distribution.
    """

    def __init__(self, dim: int = 2, concentration: Any = 1.0, sample_method: str = "onion") -> None:
        if not isinstance(dim, int):
            raise TypeError(f"LKJCholesky: dim must be an int, not {dim!r}.")
        if dim < 2:
            raise ValueError(f"LKJCholesky: dim must be at least 2, but is {dim}.")
        if sample_method not in ("onion", "cvine"):
            raise ValueError(f"LKJCholesky: sample_method must be 'onion' or 'cvine', not {sample_method!r}.")
        (self.concentration,) = floats(concentration)
        require_positive("LKJCholesky", concentration=self.concentration)
        self.dim, self.sample_method, self.dtype = dim, sample_method, self.concentration.dtype
        super().__init__(shape_of(self.concentration), (dim, dim))

    def _steps(self) -> Tensor:
        """Return 1, 2, ... for the rows after the first."""
        return constant(np.arange(1, self.dim), self.concentration)

    def _shapes(self) -> Tensor:
        """Return the beta parameter that belongs to each of `_steps`."""
        return C.unsqueeze(self.concentration, [-1]) + (self.dim - 1 - self._steps()) / 2

    def _onion(self, shape: Shape) -> Tensor:
        """Give each row a direction and a length, and leave the rest of its unit length to the diagonal."""
        squares = Beta(self._steps() / 2, self._shapes()).rsample(shape)
        squares = C.concat([C.full_like(squares[..., :1], 0), squares], -1)
        directions = C.tril(normals(self._extend_shape(shape), squares), -1)
        norms = sum_last(C.square(directions))
        lengths = C.sqrt(squares / C.where(norms > 0, norms, 1))
        return directions * C.unsqueeze(lengths, [-1]) + C.diag_embed(C.sqrt(1 - squares))

    def _cvine(self, shape: Shape) -> Tensor:
        """Draw partial correlations, each of which takes its share of what remains of its row."""
        by_column = C.unsqueeze(self._shapes(), [-2])
        by_column = expanded(by_column, [*self.batch_shape, self.dim, self.dim - 1])
        partial = C.tril(2 * Beta(by_column, by_column).rsample(shape) - 1, -1)
        remaining = C.cumprod(C.sqrt(1 - C.square(partial)), -1)
        ones = C.full_like(partial[..., :1], 1)
        shares = C.concat([partial, 0 * ones], -1) + C.eye(self.dim, self.dim, dtype_of(ones))
        return shares * C.concat([ones, remaining], -1)

    def sample(self, sample_shape: Shape = ONCE) -> Tensor:
        with no_grad():
            return self._onion(sample_shape) if self.sample_method == "onion" else self._cvine(sample_shape)

    def log_prob(self, value: Any) -> Tensor:
        diagonal = C.diagonal(constant(value, self.concentration), 0, -2, -1)[..., 1:]
        shapes, halves = self._shapes(), self._steps() / 2
        log_areas = halves * math.log(math.pi) + C.lgamma(shapes) - C.lgamma(shapes + halves)
        return sum_last((2 * shapes - 2) * C.log(diagonal) - log_areas)
