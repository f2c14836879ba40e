"""Text made from traced values: it is printed when the graph runs, or refused."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from ..._engine.ir import Undecided
from ..._engine.ir.schema import capturing
from ..._engine.ir.sizes import Symbol
from ...tensor._capturing import defer
from ...utils._nests import flatten, map_structure
from .values import Opaque, is_traced


def shown(value: Any) -> Any:
    """Return a value that is about to become text."""
    for item in flatten(value):
        if type(item) is Symbol:
            raise Undecided("a size that is known only at run time is turned into text")
        if isinstance(item, Opaque):
            item.refuse()
    return value


class _Unknown:
    def __format__(self, spec: str) -> str:
        return "?"

    def __repr__(self) -> str:
        return "?"

    def __index__(self) -> int:
        return -1


def described(value: Any) -> Any:
    """Return a value for the message of an exception, which need not be exact."""
    if not any(map(is_traced, flatten(value))):
        return value
    return map_structure(lambda item: _Unknown() if is_traced(item) else item, value)


class _Later(NamedTuple):
    render: Callable[..., str]
    values: tuple[Any, ...]


def later(function: Any, render: Callable[..., str], *values: Any) -> Any:
    """Return an f-string that is an argument of `function`, which is probably `print`."""
    if function is print and any(map(is_traced, flatten(values))):
        return _Later(render, values)
    return render(*shown(values))


def _print(*items: Any, **named: Any) -> None:
    print(*[item.render(*item.values) if type(item) is _Later else item for item in items], **named)


def print_(*items: Any, **named: Any) -> None:
    tracer = capturing()
    if tracer.scope is tracer.root and not any(map(is_traced, flatten(items))):
        print(*shown(items), **named)
    elif tracer.taping:
        for item in flatten(items):
            if isinstance(item, Opaque):
                item.refuse()
        defer(_print, items, named)
