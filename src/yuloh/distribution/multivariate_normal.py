"""The multivariate normal distribution."""

from __future__ import annotations

import math
from typing import Any

from ..tensor._arguments import dtype_of, ndim_of, shape_of
from ..tensor._matrices import cholesky, triangular_solve
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ..tensor.manipulation import matrix_transpose
from ._draws import normals
from ._tensors import ONCE, Shape, common_shape, constant, expanded, floats, sum_last
from .distribution import Distribution


def _factor_of_inverse(precision: Tensor) -> Tensor:
    """Return the Cholesky factor of the inverse. Reversing both axes makes an upper factor lower."""
    upper = C.flip(cholesky(C.flip(precision, [-2, -1])), [-2, -1])
    return C.tril(C.inverse(matrix_transpose(upper)), 0)


class MultivariateNormal(Distribution):
    """Normal vectors with mean `loc`. Give their covariance, its inverse, or its lower Cholesky factor."""

    def __init__(
        self, loc: Any, covariance_matrix: Any = None, precision_matrix: Any = None, scale_tril: Any = None
    ) -> None:
        forms = {
            "covariance_matrix": covariance_matrix,
            "precision_matrix": precision_matrix,
            "scale_tril": scale_tril,
        }
        given = [name for name, matrix in forms.items() if matrix is not None]
        if len(given) != 1:
            raise ValueError(
                f"MultivariateNormal needs exactly one of {', '.join(forms)}, but got {len(given)}."
            )
        loc, matrix = floats(loc, forms[given[0]])
        loc = loc if ndim_of(loc) else C.reshape(loc, [1])
        event = shape_of(loc)[-1:]
        if shape_of(matrix)[-2:] != event * 2:
            raise ValueError(
                f"MultivariateNormal: for this loc, the shape of {given[0]} must end in "
                f"{event * 2}, but is {shape_of(matrix)}."
            )
        super().__init__(common_shape(shape_of(loc)[:-1], shape_of(matrix)[:-2]), event)
        self.loc, self.dtype = expanded(loc, self._extend_shape(())), loc.dtype
        whole = expanded(matrix, [*self.batch_shape, *event * 2])
        self.covariance_matrix, self.precision_matrix, self.scale_tril = (
            whole if name in given else None for name in forms
        )
        if covariance_matrix is not None:
            matrix = cholesky(matrix)
        self._factor = matrix if precision_matrix is None else _factor_of_inverse(matrix)

    @property
    def mean(self) -> Tensor:
        return self.loc

    @property
    def variance(self) -> Tensor:
        return expanded(sum_last(C.square(self._factor)), shape_of(self.loc))

    def rsample(self, shape: Shape = ONCE) -> Tensor:
        draws = normals([*self._extend_shape(shape), 1], self.loc)
        return self.loc + C.squeeze(C.matmul(self._factor, draws), [-1])

    def _whitened(self, columns: Tensor) -> Tensor:
        # One inverse serves any number of values, where solving for each would factor again.
        identity = C.eye(*self.event_shape * 2, dtype_of(self.loc))
        inverse = triangular_solve(self._factor, expanded(identity, shape_of(self._factor)), upper=False)
        return C.matmul(inverse, columns)

    def _squared_distance(self, value: Tensor) -> Tensor:
        return sum_last(C.square(self._whitened(C.unsqueeze(value - self.loc, [-1]))), 2)

    def _log_volume(self) -> Tensor:
        return sum_last(C.log(C.diagonal(self._factor, 0, -2, -1)))

    def log_prob(self, value: Any) -> Tensor:
        distance = self._squared_distance(constant(value, self.loc))
        return -0.5 * (distance + self.event_shape[0] * math.log(2 * math.pi)) - self._log_volume()

    def entropy(self) -> Tensor:
        standard = self.event_shape[0] * (1 + math.log(2 * math.pi)) / 2
        return expanded(self._log_volume() + standard, self.batch_shape)

    def kl_divergence(self, other: MultivariateNormal) -> Tensor:
        self._require_kind(other, MultivariateNormal)
        if self.event_shape != other.event_shape:
            raise ValueError(
                f"kl_divergence: the event shapes {self.event_shape} and {other.event_shape} differ."
            )
        trace = sum_last(C.square(other._whitened(self._factor)), 2)
        doubled = trace + other._squared_distance(self.loc) - self.event_shape[0]
        return other._log_volume() - self._log_volume() + 0.5 * doubled
