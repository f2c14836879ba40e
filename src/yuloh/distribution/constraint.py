"""Conditions on the values of a random variable."""

from __future__ import annotations

from typing import Any

from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._tensors import sum_last


class Constraint:
    """A condition. Calling it tells for each event whether it holds."""

    def __call__(self, value: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} does not define __call__.")

    def check(self, value: Tensor) -> Tensor:
        """Tell for each event whether the condition holds."""
        return self(value)


class Real(Constraint):
    """Anything but NaN."""

    def __call__(self, value: Tensor) -> Tensor:
        return ~C.isnan(value)


class Range(Constraint):
    """From `lower` to `upper`, both included."""

    def __init__(self, lower: Any, upper: Any) -> None:
        self._lower, self._upper = lower, upper

    def __call__(self, value: Tensor) -> Tensor:
        return (value >= self._lower) & (value <= self._upper)


class Positive(Constraint):
    """0 or more."""

    def __call__(self, value: Tensor) -> Tensor:
        return value >= 0


class Simplex(Constraint):
    """Shares that add up to 1 along the last axis."""

    def __call__(self, value: Tensor) -> Tensor:
        return C.all(value >= 0, [-1]) & (C.abs(sum_last(value) - 1) < 1e-6)


real, positive, simplex = Real(), Positive(), Simplex()
