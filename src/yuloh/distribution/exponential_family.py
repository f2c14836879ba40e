"""Distributions whose log density is linear in their natural parameters."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._engine import eager
from ..autograd import enable_grad, grad
from ..tensor._gradients import detach, requires_grad_
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._tensors import aligned, sum_last
from .distribution import Distribution


class ExponentialFamily(Distribution):
    """Densities of the form `exp(<t(x), natural> - F(natural) + k(x))`.

    A subclass gets its entropy and divergence by defining `_natural_parameters`, `_log_normalizer` for `F`,
    and `_mean_carrier_measure`, the mean of `k`.
    """

    @property
    def _natural_parameters(self) -> Sequence[Tensor]:
        raise self._lacks("_natural_parameters")

    def _log_normalizer(self, *natural: Any, **named: Any) -> Tensor:
        raise self._lacks("_log_normalizer")

    @property
    def _mean_carrier_measure(self) -> Any:
        raise self._lacks("_mean_carrier_measure")

    def _tangent_at(self, point: Sequence[Any]) -> Tensor:
        """Return the value at `point` of the plane that touches `F` at the natural parameters."""
        own = aligned(*self._natural_parameters) if not self.event_shape else self._natural_parameters
        is_taped = eager.is_recording() and any(one._value.needs_grad for one in own)
        with enable_grad():
            # Copies, so that one parameter that was computed from another still counts as independent.
            leaves = [
                C.assign(one) if is_taped and one._value.needs_grad else requires_grad_(detach(one))
                for one in own
            ]
            height = self._log_normalizer(*leaves)
            slopes = grad(height, leaves, create_graph=is_taped)
        total = height if is_taped else detach(height)
        for start, end, slope in zip(own, point, slopes, strict=True):
            total = total + sum_last((end - start) * slope, start.ndim - height.ndim)
        return total

    def entropy(self) -> Tensor:
        return self._tangent_at([0] * len(self._natural_parameters)) - self._mean_carrier_measure
