"""Calls that act outside a captured function, and so must really be made each time that it runs."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from .._engine.ir.schema import capturing
from .._engine.ir.sizes import Symbol
from ..framework._modes import static_recorder
from ..utils._nests import flatten, map_structure
from ._tensor import Tensor, wrap

Function = TypeVar("Function", bound=Callable[..., None])

_converters: list[Callable[[Any], Any]] = [lambda function: function]


def set_converter(converter: Callable[[Any], Any]) -> None:
    """Let `jit`, which lies above layers, say how their Python code is made fit for capture."""
    _converters[0] = converter


def traceable(function: Any) -> Any:
    """Return what to call in place of a function that may be the user's, so that capture can follow it."""
    return _converters[0](function) if capturing() else function


def with_control_flow(function: Callable[..., Any]) -> Callable[..., Any]:
    """Declare that a function of ours branches or loops on tensors. Capture then converts it too."""
    vars(function)["_has_control_flow"] = True

    @functools.wraps(function, updated=())
    def call(*args: Any, **named: Any) -> Any:
        return traceable(function)(*args, **named)

    return call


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
    """Declare that a method returns nothing, and changes what capture cannot follow."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def call(*args: Any, **named: Any) -> Any:
            if not (tracer := capturing()):
                return function(*args, **named)
            tracer.receivers.append(args[0])
            return defer(function, args, named, drops_grads=drops_grads)

        vars(call)["_is_never_traced"] = True
        return cast(Function, call)

    return decorate


def refuse_capture(reason: str) -> None:
    """Call this before reading state that calls which are really made may change."""
    if (tracer := capturing()) and not static_recorder():
        raise tracer.refusal(reason)
