"""Paddle 3's ops by name, from their declarations. A trailing underscore writes into the first input."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ._compat.op_calls import OWN_FORMS, SHOWN_RESULTS
from ._engine.ops import registry
from .device._places import CPUPlace, CUDAPlace
from .tensor._ops import C, in_place

_PLAIN_TYPES = {"bool": bool | np.bool_, "str": str}


def _attribute(op_name: str, parameter: inspect.Parameter, arg: Any) -> Any:
    """Check the type, which also catches an argument that was meant for a parameter that we lack."""
    wanted = str(parameter.annotation)
    if arg is not None and not isinstance(arg, _PLAIN_TYPES.get(wanted, object)):
        raise TypeError(f"{op_name}: {parameter.name} must be {wanted}, not {arg!r}.")
    if parameter.name == "axis" and wanted in ("IntArray", "tuple[int, ...]"):
        return [] if arg is None else [arg] if isinstance(arg, int) else arg
    return arg


def _bind(name: str) -> Callable[..., Any]:
    op, function = registry[name], getattr(C, name)
    parameters = [*inspect.signature(op.function).parameters.values()]

    def call(*args: Any, **named: Any) -> Any:
        place = args[-1] if args and isinstance(args[-1], CPUPlace | CUDAPlace) else None
        given = [*args] if place is None else [*args[:-1]]
        while len(given) > len(parameters) and given[-1] is None:  # some of Paddle's take a `name`
            given.pop()
        given[: len(parameters)] = [_attribute(name, *pair) for pair in zip(parameters, given, strict=False)]
        result = function(*given, **named)
        if shown := SHOWN_RESULTS.get(name):
            return result[0] if shown == 1 else result[:shown]
        return result if place is None or len(op.outputs) > 1 else result.to(place)

    call.__name__ = call.__qualname__ = name
    return call


def __getattr__(name: str) -> Callable[..., Any]:
    if name in OWN_FORMS:
        return OWN_FORMS[name]
    if not name.startswith("_") and name in registry:
        return globals().setdefault(name, _bind(name))
    if not name.startswith("_") and name[:-1] in registry and name[-1] == "_":
        plain = _bind(name[:-1])
        if len(registry[name[:-1]].outputs) == 1:
            return globals().setdefault(name, lambda *args, **named: in_place(name, plain, *args, **named))
    raise AttributeError(f"yuloh does not have the op {name!r}.")


def __dir__() -> list[str]:
    return sorted({*OWN_FORMS, *(op.name for op in registry.values())})
