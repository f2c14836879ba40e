"""Errors that tell a name which Paddle has and yuloh lacks from a misspelt one.

The table of those names is read only once one is asked for.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any


def _message(module: str, name: str) -> str | None:
    if name.startswith("_"):
        return None
    from .table import MODULES, NAMES, VERSION

    path = module.partition(".")[2]
    owner = f"paddle.{path}".rstrip(".")
    if name in NAMES.get(path, "").split():
        return f"Paddle {VERSION} has {owner}.{name}, but yuloh does not. See docs/api-coverage.md."
    if name in MODULES.get(path, "").split():
        return (
            f"Paddle {VERSION} has the module {owner}.{name}, but yuloh does not. What you need may be in "
            f"{owner} itself. See docs/api-coverage.md."
        )
    return None


def _is_importing_from(frame: FrameType | None) -> bool:
    import opcode

    return frame is not None and frame.f_code.co_code[frame.f_lasti] == opcode.opmap.get("IMPORT_FROM")


def explain_absent_names(namespace: dict[str, Any], load: Callable[[str], Any] | None = None) -> None:
    """Give a module these errors. It calls this last. `load`, or its own `__getattr__`, is asked first."""
    module, load = namespace["__name__"], load or namespace.get("__getattr__")

    def __getattr__(name: str) -> Any:
        try:
            if load is None:
                raise AttributeError(f"module {module!r} has no attribute {name!r}")
            return load(name)
        except AttributeError:
            if (message := _message(module, name)) is None:
                raise
        # `from ... import` would replace an AttributeError with words of its own.
        raise (ImportError if _is_importing_from(sys._getframe().f_back) else AttributeError)(message)

    namespace["__getattr__"] = __getattr__


def explain_absent_module(name: str) -> None:
    """Raise if Paddle has this module, which yuloh lacks."""
    package, _, module = name.rpartition(".")
    if message := _message(package, module):
        raise ModuleNotFoundError(message, name=name)
