"""The decorators that make a function public, and a method of Tensor."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from numbers import Integral
from typing import Any, TypeVar, cast

import numpy as np

from .._engine.ir.sizes import Symbol
from ._ops import in_place as _in_place
from ._ops import require_changeable
from ._tensor import Tensor

Function = TypeVar("Function", bound=Callable[..., Any])
Member = TypeVar("Member")

FUNCTIONS: dict[str, Callable[..., Any]] = {}


def aliases(**names: str) -> Callable[[Function], Function]:
    """Accept other names for keyword arguments: `@aliases(input="x", dim="axis")`."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def renaming(*args: Any, **named: Any) -> Any:
            if named and not names.keys().isdisjoint(named):
                renamed = {names.get(name, name): arg for name, arg in named.items()}
                if len(renamed) != len(named):
                    raise ValueError(
                        f"{function.__name__}: an argument is given under two names: {', '.join(named)}."
                    )
                named = renamed
            return function(*args, **named)

        return cast(Function, renaming)

    return decorate


def other_form(form: Callable[..., Any], suits: Callable[..., bool]) -> Callable[[Function], Function]:
    """Hand a call over to `form` if `suits(args, named)`: some functions take PyTorch's order too."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def choosing(*args: Any, **named: Any) -> Any:
            return (form if suits(args, named) else function)(*args, **named)

        return cast(Function, choosing)

    return decorate


def axis_is_second(args: tuple[Any, ...], named: dict[str, Any]) -> bool:
    return len(args) > 1 and isinstance(args[1], int | np.integer)


def spread_sizes(position: int = 0) -> Callable[[Function], Function]:
    """Accept the shape at `position` as separate arguments too: `zeros(2, 3)`."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def gathering(*args: Any, **named: Any) -> Any:
            if len(args) > position + 1 and all(
                isinstance(arg, Integral | Tensor | Symbol) for arg in args[position:]
            ):
                args = (*args[:position], list(args[position:]))
            return function(*args, **named)

        return cast(Function, gathering)

    return decorate


def called(name: str) -> Callable[[Function], Function]:
    """Give a function a public name that would hide a builtin in its module."""

    def rename(function: Function) -> Function:
        function.__name__ = function.__qualname__ = name
        return function

    return rename


def in_place_form(
    function: Callable[..., Tensor], name: str | None = None, prepare: Callable[..., None] | None = None
) -> Callable[..., Tensor]:
    """Return the function `name_`, which writes its result into its first argument.

    `prepare` gets the same arguments first, and may give that tensor the result's shape.
    """
    name = f"{name or function.__name__}_"

    signature = inspect.signature(function)
    parameters = [
        item for item in signature.parameters.values() if (item.name, item.kind) != ("out", item.KEYWORD_ONLY)
    ]
    first = parameters[0].name

    def change(*args: Any, **named: Any) -> Tensor:
        if not args:
            if (given := next((key for key in (first, "x", "input") if key in named), None)) is None:
                raise TypeError(f"{name}: the tensor to change, {first}, is missing.")
            args = (named.pop(given),)
        if prepare:
            require_changeable(name, args[0])
            prepare(*args, **named)
        return _in_place(name, function, *args, **named)

    change.__name__ = change.__qualname__ = name
    change.__module__ = __package__
    vars(change)["__signature__"] = signature.replace(parameters=parameters)
    change.__doc__ = f"As `{name[:-1]}`, but the result replaces the elements of `x`, which is returned."
    return change


def public(*other_names: str, method: bool = True, in_place: bool = False) -> Callable[[Function], Function]:
    """Export a function from `yuloh.tensor` and `yuloh`, under its own name and any others.

    With `method` it is a method of Tensor too. With `in_place`, each name also gets its form ending in `_`.
    """

    def declare(function: Function) -> Function:
        for name in (function.__name__, *other_names):
            forms = {name: function} | ({f"{name}_": in_place_form(function, name)} if in_place else {})
            FUNCTIONS.update(forms)
            for form_name, form in forms.items() if method else ():
                setattr(Tensor, form_name, form)
        return function

    return declare


def method(function: Member, name: str | None = None) -> Member:
    """Make a function, or a property, a member of Tensor only."""
    named: Any = function.fget if isinstance(function, property) else function
    setattr(Tensor, name or named.__name__, function)
    return function


def getter(function: Function) -> Function:
    """Make a function a read-only property of Tensor."""
    method(property(function))
    return function
