"""Names of Paddle's that programs import, but whose work yuloh does not do."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, NoReturn

AUTO_PARALLEL = "the auto-parallel API is not supported. Use fleet's hybrid_configs and parallel layers"
PARAMETER_SERVER = "parameter-server mode is not supported. Use fleet.init(is_collective=True)"


def refuse(name: str, reason: str) -> NoReturn:
    raise NotImplementedError(f"{name}: {reason}.")


def refused_function(
    name: str, reason: str, takes: Callable[..., Any] | None = None
) -> Callable[..., NoReturn]:
    """`takes` has the parameters to show."""

    def refused(*args: Any, **kwargs: Any) -> NoReturn:
        refuse(name, reason)

    refused.__name__ = refused.__qualname__ = name
    refused.__doc__ = f"Raise an error, as {reason}."
    if takes:
        vars(refused)["__signature__"] = inspect.signature(takes)
    return refused


def refused_class(
    name: str, reason: str, takes: Callable[..., Any] | None = None, base: type = object
) -> Any:
    """Return a class that may be derived from and tested for, but has no instances."""
    body = {"__init__": refused_function(name, reason), "__doc__": f"Cannot be made, as {reason}."}
    shown = {"__signature__": inspect.signature(takes)} if takes else {}
    return type(name, (base,), {**body, **shown, "__module__": __package__})
