"""The arguments that the functions which make tensors have in common."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

from .._engine.base.dtypes import DType
from .._engine.eager import placement
from ..device._places import CUDAPinnedPlace, find_device
from ..framework._dtypes import default_dtype, engine_dtype
from ._ops import store
from ._placing import moved_to
from ._tensor import Tensor, wrap

Maker = Callable[..., Tensor]

_PLACEMENT = {"out": None, "device": None, "requires_grad": False, "pin_memory": False}


def dtype_or(spec: Any, fallback: DType | None = None) -> DType:
    """Return the dtype that was asked for, else `fallback`, else the default dtype."""
    if spec is not None:
        return engine_dtype(spec)
    return default_dtype() if fallback is None else fallback


def placed(*, without: tuple[str, ...] = (), last: str = "") -> Callable[[Maker], Maker]:
    """Add the keywords `out`, `device`, `requires_grad` and `pin_memory`, less those in `without`.

    `last` is a parameter that Paddle 3 lists at the end. Its position in Paddle 2 still works.
    """
    keywords = {name: default for name, default in _PLACEMENT.items() if name not in without}

    def decorate(function: Maker) -> Maker:
        @functools.wraps(function)
        def placing(*args: Any, **named: Any) -> Tensor:
            given = {name: named.pop(name) for name in keywords.keys() & named.keys()}
            place = CUDAPinnedPlace() if given.get("pin_memory") else given.get("device")
            if given.get("pin_memory") and given.get("device") is not None:
                find_device(given["device"], function.__name__)
            if place is None:
                made = function(*args, **named)
            else:
                with placement.on(find_device(place, function.__name__)):
                    made = function(*args, **named)
                made = wrap(moved_to(place, made._value, function.__name__))
            tensor = store(given.get("out"), made)
            if given.get("requires_grad"):
                tensor._value.needs_grad = True
            return tensor

        signature = inspect.signature(function)
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
            for name, default in keywords.items()
        ]
        own = {parameter.name: parameter for parameter in (*signature.parameters.values(), *added)}
        if last:
            own[last] = own.pop(last).replace(kind=inspect.Parameter.KEYWORD_ONLY)
        vars(placing)["__signature__"] = signature.replace(parameters=[*own.values()])
        return placing

    return decorate
