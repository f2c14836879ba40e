"""Calls that act outside a captured function, and so must really be made each time that it runs."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from .._engine.ir.schema import capturing
from .._engine.ir.sizes import Symbol
from ..utils._nests import flatten, map_structure
from ._tensor import Tensor, wrap

Function = TypeVar("Function", bound=Callable[..., None])


def defer(function: Callable[..., Any], args: Any, named: Any, *, drops_grads: bool = False) -> None:
    """During capture, have the call made on each run, with real tensors and sizes in place of traced ones."""
    tracer = capturing()

    def is_traced(item: Any) -> bool:
        if isinstance(item, Tensor):
            return not tracer.is_outside(item._value) or tracer.home_of(item._value) is not item._value
        return type(item) is Symbol

    traced = {id(item): item for item in flatten([args, named]) if is_traced(item)}
    values = [
        item._value if isinstance(item, Tensor) else tracer.size_as_tensor(item) for item in traced.values()
    ]

    def call(*reals: Any) -> None:
        found = {
            key: wrap(real) if isinstance(item, Tensor) else real.data.item()
            for (key, item), real in zip(traced.items(), reals, strict=True)
        }
        own_args, own_named = (
            map_structure(lambda item: found.get(id(item), item), [args, named]) if found else (args, named)
        )
        function(*own_args, **own_named)

    tracer.effect(call, values, drops_grads=drops_grads)


def really_called(*, drops_grads: bool = False) -> Callable[[Function], Function]:
    """Declare that a function returns nothing, and changes what capture cannot follow."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def call(*args: Any, **named: Any) -> None:
            if capturing():
                defer(function, args, named, drops_grads=drops_grads)
            else:
                function(*args, **named)

        return cast(Function, call)

    return decorate
