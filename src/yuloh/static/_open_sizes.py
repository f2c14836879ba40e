"""How an open size looks to a static program's own code, which expects Paddle's -1.

The size stays a symbol, so arithmetic on it is right and it never becomes a constant. Only the comparisons
that ask whether it is open get an answer, and yuloh's own code does not get even that.
"""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .._engine.ir.sizes import Symbol
from ..framework._modes import static_recorder
from ..tensor import _shapes

_PACKAGE = __name__.partition(".")[0] + "."
_TESTS_OF_OPENNESS = {"eq": (-1,), "ne": (-1,), "lt": (0, 1), "ge": (0, 1), "le": (-1, 0), "gt": (-1, 0)}


def _is_asked_by_the_program() -> bool:
    frame: Any = sys._getframe(2)
    if frame.f_globals is vars(_shapes):  # two shapes are being compared
        frame = frame.f_back
    return not frame.f_globals.get("__name__", "").startswith(_PACKAGE)


def _comparison(name: str) -> Callable[[Symbol, Any], Any]:
    usual, test, numbers = getattr(Symbol, f"__{name}__"), getattr(operator, name), _TESTS_OF_OPENNESS[name]

    def compare(size: Symbol, other: Any) -> Any:
        is_test = type(other) is int and other in numbers and not size.is_float and not size.is_data
        if is_test and static_recorder() and _is_asked_by_the_program():
            return test(-1, other)
        return usual(size, other)

    return compare


@contextmanager
def like_minus_one() -> Iterator[None]:
    methods: dict[str, Any] = {f"__{name}__": _comparison(name) for name in _TESTS_OF_OPENNESS}
    methods |= {"__repr__": lambda size: "-1", "__format__": lambda size, style: format(-1, style)}
    usual = {name: getattr(Symbol, name) for name in methods}
    for name, method in methods.items():
        setattr(Symbol, name, method)
    try:
        yield
    finally:
        for name, method in usual.items():
            setattr(Symbol, name, method)
