"""Paddle 3's ops by name, from their declarations. A trailing underscore writes into the first input."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ._engine.ops import registry
from .device._places import CPUPlace, CUDAPlace
from .tensor._ops import C, in_place


def _bind(name: str) -> Callable[..., Any]:
    op, function = registry[name], getattr(C, name)

    def call(*args: Any, **named: Any) -> Any:
        place = args[-1] if args and isinstance(args[-1], CPUPlace | CUDAPlace) else None
        result = function(*(args if place is None else args[:-1]), **named)
        return result if place is None or len(op.outputs) > 1 else result.to(place)

    call.__name__ = call.__qualname__ = name
    return call


def __getattr__(name: str) -> Callable[..., Any]:
    if not name.startswith("_") and name in registry:
        return globals().setdefault(name, _bind(name))
    if not name.startswith("_") and name[:-1] in registry and name[-1] == "_":
        plain = _bind(name[:-1])
        if len(registry[name[:-1]].outputs) == 1:
            return globals().setdefault(name, lambda *args, **named: in_place(name, plain, *args, **named))
    raise AttributeError(f"yuloh does not have the op {name!r}.")


def __dir__() -> list[str]:
    return sorted(op.name for op in registry.values())
