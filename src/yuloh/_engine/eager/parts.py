"""Lets the tuned path into ops whose sizes depend on data, and which therefore have no plan.

Such an op's reference kernel does its costly work in a `Part`. The runtime gives the part a second version
with the very same results, which runs unless the reference path was asked for.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Generic, ParamSpec, TypeVar

from ..base.contexts import holding

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# Ops whose sizes are known, but whose reference kernels call parts too. Eager mode must enable them.
WITH_PARTS: set[str] = set()

_is_tuned = ContextVar("tuned parts", default=False)


class Part(Generic[_Arguments, _Result]):
    def __init__(self, reference: Callable[_Arguments, _Result]) -> None:
        self._reference = reference
        self._tuned: Callable[_Arguments, _Result | None] | None = None

    def tuned(self, function: Callable[_Arguments, _Result | None]) -> Callable[_Arguments, _Result | None]:
        """Register the tuned version. It returns None to leave a call to the reference."""
        self._tuned = function
        return function

    def __call__(self, *args: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        result = self._tuned(*args, **named) if self._tuned and _is_tuned.get() else None
        return self._reference(*args, **named) if result is None else result


def tuned_parts(enabled: bool = True) -> AbstractContextManager[None]:
    return holding(_is_tuned, enabled)
