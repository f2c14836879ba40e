"""Ways of exporting functions in bulk: those that are one op and nothing else, and those of other modules."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any

from ._arguments import takes_out, usual_aliases
from ._declare import FUNCTIONS, public
from ._ops import C
from ._promotion import alike
from ._tensor import Tensor

TensorFunction = Callable[..., Tensor]


def _export(function: Any, names: str, doc: str, *, in_place: bool, out: bool) -> TensorFunction:
    name, *other_names = names.split()
    function.__name__ = function.__qualname__ = name
    function.__doc__ = doc
    function.__module__ = __package__  # where pickle will look for it
    function = usual_aliases(takes_out(function) if out else function)
    return public(*other_names, in_place=in_place)(function)


def unary(names: str, doc: str, *, in_place: bool = True, out: bool = True) -> TensorFunction:
    """Export a function of one tensor under `names`. Its op has the first name."""
    apply = getattr(C, names.split()[0])

    def function(x: Tensor, name: str | None = None) -> Tensor:
        return apply(x)

    return _export(function, names, doc, in_place=in_place, out=out)


def binary(
    names: str, doc: str, *, inexact: bool = False, in_place: bool = True, out: bool = True
) -> TensorFunction:
    """As `unary`, for two operands that are broadcast and brought to one dtype."""
    apply = getattr(C, names.split()[0])

    def function(x: Tensor, y: Any, name: str | None = None) -> Tensor:
        return apply(*alike(x, y, inexact=inexact))

    return _export(function, names, doc, in_place=in_place, out=out)


def forwarding(module: str, *parts: str, also: str = "") -> Callable[[str], Any]:
    """Return the `__getattr__` by which one of Paddle's modules offers the functions of its private parts.

    `also` lists the functions that Paddle keeps in the module, and yuloh in none of those parts.
    """

    def find(name: str) -> Any:
        if name in also.split():
            return FUNCTIONS.get(name) or getattr(importlib.import_module("..linalg", __package__), name)
        for part in () if name.startswith("_") else (module.rpartition(".")[2], *parts):
            home = vars(importlib.import_module(f"{__package__}.{part}"))
            function = FUNCTIONS.get(name.removesuffix("_"))
            if name in FUNCTIONS and any(function is member for member in home.values()):
                return FUNCTIONS[name]
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find
