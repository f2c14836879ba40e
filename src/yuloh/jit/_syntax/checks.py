"""Conditions that the graph checks as it runs, and the exceptions that pass through converted code."""

from __future__ import annotations

import re
from contextlib import AbstractContextManager
from contextvars import ContextVar
from types import TracebackType
from typing import Any

from ..._engine.base.contexts import holding
from ..._engine.ir import Undecided, ops
from .values import UNDEFINED, Maybe, truth

_is_catching = ContextVar("is_catching", default=False)


def require(test: Any, what: str) -> None:
    ops.check_condition(test._value, None, what)


def require_no_error(test: Any, error: BaseException) -> None:
    """Have the graph fail unless `test` holds, where the function would raise `error`."""
    if _is_catching.get():
        raise Undecided("an exception that depends on a tensor is raised where it may be caught")
    require(test, f"the condition that avoids {error!r}")


def raised(error: Any) -> Any:
    """Mark the operand of a `raise` statement. In a branch on a tensor, it becomes a check."""
    if isinstance(error, type) and issubclass(error, Exception):
        error = error()
    if isinstance(error, Exception) and not isinstance(error, Undecided):
        vars(error)["_is_deliberate"] = True
    return error


def is_deliberate(error: BaseException) -> bool:
    return "_is_deliberate" in vars(error)


def read(value: Any, name: str) -> Any:
    """Return a variable's value. If a path leaves it without one, the graph checks that it has one."""
    if type(value) is not Maybe:
        return value
    lack = "is assigned" if value.absent is UNDEFINED else "is not None"
    if (present := truth(value.present)) is not True:
        require(value.present if present is False else present, f"'{name} {lack}'")
    return value.value


def catching() -> AbstractContextManager[None]:
    return holding(_is_catching, True)


class Locals:
    """A function's branches are nested functions, where an unbound local would give a plain NameError."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self._names = names

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: Any, error: BaseException | None, traceback: TracebackType | None) -> None:
        found = re.search(r"free variable '(\w+)'", str(error)) if kind is NameError else None
        if found and found[1] in self._names:
            message = f"cannot access local variable '{found[1]}' where it is not associated with a value"
            raise UnboundLocalError(message).with_traceback(traceback) from None
