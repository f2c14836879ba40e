"""Descriptions of random variables, which serve as the domains of transforms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..tensor._arguments import ndim_of, shape_of
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from . import constraint as _constraints


class Variable:
    """A kind of value: whether it is discrete, how many axes an event has, and what it must satisfy."""

    def __init__(self, is_discrete: bool = False, event_rank: int = 0, constraint: Any = None) -> None:
        self._is_discrete, self._event_rank, self._constraint = is_discrete, event_rank, constraint

    @property
    def is_discrete(self) -> bool:
        """Whether the values can be counted."""
        return self._is_discrete

    @property
    def event_rank(self) -> int:
        """The number of last axes that make up one event."""
        return self._event_rank

    def constraint(self, value: Tensor) -> Tensor:
        """Tell for each event whether it is allowed."""
        return self._constraint(value)


class Real(Variable):
    """Any real numbers."""

    def __init__(self, event_rank: int = 0) -> None:
        super().__init__(False, event_rank, _constraints.real)


class Positive(Variable):
    """Numbers that are not negative."""

    def __init__(self, event_rank: int = 0) -> None:
        super().__init__(False, event_rank, _constraints.positive)


class Independent(Variable):
    """`base`, with `reinterpreted_batch_rank` more axes in each event."""

    def __init__(self, base: Variable, reinterpreted_batch_rank: int) -> None:
        self._base, self._added = base, reinterpreted_batch_rank
        super().__init__(base.is_discrete, base.event_rank + reinterpreted_batch_rank)

    def constraint(self, value: Tensor) -> Tensor:
        allowed = self._base.constraint(value)
        if ndim_of(allowed) < self._added:
            raise ValueError(f"An event has {self.event_rank} axes, but value has shape {shape_of(value)}.")
        return C.all(allowed, [*range(-self._added, 0)]) if self._added else allowed


class Stack(Variable):
    """One of `vars` for each slice along `axis`."""

    def __init__(self, vars: Sequence[Variable], axis: int = 0) -> None:
        self._vars, self._axis = vars, axis
        rank = max(one.event_rank for one in vars)
        super().__init__(any(one.is_discrete for one in vars), rank + (-rank <= axis < 0))

    def constraint(self, value: Tensor) -> Tensor:
        pairs = zip(self._vars, C.unbind(value, self._axis), strict=True)
        return C.stack([one.constraint(part) for one, part in pairs], self._axis)


real, positive = Real(), Positive()
