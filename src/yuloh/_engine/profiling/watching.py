"""Calling functions after each eager op, with its name, its inputs and its results."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from ..eager import EAGER, EagerTensor
from ..eager.calls import Call
from ..eager.dispatch import Eager
from ..ir import TensorType
from ..ir.schema import using
from .eager import NO_SHORTCUTS
from .events import Probe, attach, detach

Watcher = Callable[[str, list[EagerTensor], list[EagerTensor]], None]

_watchers: dict[str, Watcher] = {}
_is_inside = ContextVar("inside a watched op", default=False)  # its parts, and a watcher's ops, are not shown


def _watched(finish: Callable[..., Any]) -> Callable[..., Any]:
    def finish_and_show(mode: Eager, call: Call, inputs: list[EagerTensor], outputs: Any) -> Any:
        if mode is not EAGER or _is_inside.get():
            return finish(mode, call, inputs, outputs)
        token = _is_inside.set(True)
        try:
            returned = finish(mode, call, inputs, outputs)
            results = call.op.flat_results(call.op.pack(returned))
            with using(None):
                for watcher in list(_watchers.values()):
                    watcher(call.op.name, _tensors(inputs), _tensors(results))
            return returned
        finally:
            _is_inside.reset(token)

    return finish_and_show


def _tensors(values: list[Any]) -> list[EagerTensor]:
    return [value for value in values if isinstance(value.type, TensorType)]


_PROBES = [Probe(Eager, "_finish", _watched), NO_SHORTCUTS]


def watch(role: str, watcher: Watcher | None) -> None:
    """Set the watcher for a role, or remove it. With none, ops cost nothing more."""
    was_on = bool(_watchers)
    if watcher is None:
        _watchers.pop(role, None)
    else:
        _watchers[role] = watcher
    if bool(_watchers) != was_on:
        (attach if _watchers else detach)(_PROBES)
