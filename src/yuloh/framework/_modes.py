"""Dynamic mode, in which ops run when they are called, and static mode, in which they build a program."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from contextvars import ContextVar
from typing import Any

from .._engine.ir.schema import capturing, stand_in
from ..device import set_device

static_mode = ExitStack()  # what `enable_static` has set up
naming_hooks: list[Callable[[Any, str], None]] = []  # each is told of a tensor's automatic name
# Set while a `full_graph=True` function has to run eagerly, so that it takes the paths that it would trace.
stands_for_graph = ContextVar("stands_for_graph", default=False)


def static_recorder() -> Any:
    """Return the tracer that is writing a static program, or None."""
    return tracer if getattr(tracer := capturing(), "is_static", False) else None


def in_dynamic_mode() -> bool:
    """Tell whether the mode is dynamic. As in Paddle, it is not under `jit.save` or `full_graph=True`."""
    return not stands_for_graph.get() if (tracer := capturing()) is None else tracer.stands_for_eager


def in_to_static_mode() -> bool:
    """Tell whether a function is being captured whole, by `jit.save` or with `full_graph=True`."""
    return not in_dynamic_mode() and static_recorder() is None


def disable_static(place: Any = None) -> None:
    """Select dynamic mode, and `place` if it is given."""
    if place is not None:
        set_device(place)
    if static_recorder():
        stand_in(None)
        static_mode.close()


def disable_signal_handler() -> None:
    """Leave signals to the program. yuloh never handles any, so there is nothing to undo."""
