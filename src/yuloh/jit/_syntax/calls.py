"""Finds the Python function behind a callable, and gives its converted twin."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import CellType, FunctionType, MethodType
from typing import Any

from ..._engine.ir import Undecided
from ..._engine.ir.schema import capturing
from ...utils._nests import flatten
from . import runtime
from .aliases import checking_copies
from .compiling import converted_code
from .nodes import RUNTIME
from .ownership import is_users
from .state import watches
from .substitutes import substitute
from .values import Opaque

Function = Callable[..., Any]
_RUNTIME_CELL = CellType(runtime)


def converted(function: Function) -> Function:
    """Return a callable that does the same, and that can be captured. It converts what it calls in turn."""

    @functools.wraps(function, updated=())
    def call(*args: Any, **named: Any) -> Any:
        with checking_copies():
            returned = followed(function)(*args, **named)
        for item in flatten(returned):
            if isinstance(item, Opaque):
                item.refuse()
        return returned

    return call


def followed(function: Any) -> Any:
    """Return what converted code calls in place of `function`."""
    if capturing() and (found := substitute(function)) is not None:
        return found
    kind = type(function)
    if kind is FunctionType:
        return _twin(function)
    if kind is MethodType:
        inner = followed(function.__func__)
        return function if inner is function.__func__ else MethodType(inner, function.__self__)
    if kind is functools.partial:
        return functools.partial(followed(function.func), *function.args, **function.keywords)
    # A layer converts its own hooks and `forward`.
    method = next((vars(base)["__call__"] for base in kind.__mro__ if "__call__" in vars(base)), None)
    if type(method) is FunctionType and not isinstance(function, type):
        return MethodType(_twin(method), function)
    return function


def _twin(function: FunctionType) -> Function:
    marks, code = vars(function), function.__code__
    if "_not_to_static" in marks:
        return function
    if "_has_control_flow" not in marks and not is_users(function.__globals__.get("__name__")):
        return function
    for watch in watches.get():
        watch.add_globals(function)
    if RUNTIME in code.co_freevars:
        return function
    new = converted_code(code, function.__globals__)
    if isinstance(new, str):
        return _explaining(function, new)
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True)) | {RUNTIME: _RUNTIME_CELL}
    closure = tuple(cells[name] for name in new.co_freevars)
    twin = FunctionType(new, function.__globals__, function.__name__, function.__defaults__, closure)
    twin.__kwdefaults__, twin.__qualname__ = function.__kwdefaults__, function.__qualname__
    return twin


def _explaining(function: FunctionType, reason: str) -> Function:
    def call(*args: Any, **named: Any) -> Any:
        try:
            return function(*args, **named)
        except Undecided as error:
            error.args = (f"{error} (control flow in {function.__name__} was not converted: {reason})",)
            raise

    return call
