"""Switching the recording of ops on and off, for the current thread."""

from __future__ import annotations

import functools
import inspect
import threading
from collections.abc import Callable, Generator
from typing import Any

from .._engine.eager.tape import is_recording, recording, set_recording


def is_grad_enabled() -> bool:
    """Return whether ops are being recorded for backward."""
    return is_recording()


def _decorated(function: Callable[..., Any], enabled: bool) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*args: Any, **named: Any) -> Any:
        with recording(enabled):
            return function(*args, **named)

    @functools.wraps(function)
    def iterate(*args: Any, **named: Any) -> Generator[Any, Any, Any]:
        """The mode holds while the generator runs, and not while its caller does."""
        generator = function(*args, **named)
        resume, sent = generator.send, None
        while True:
            try:
                with recording(enabled):
                    produced = resume(sent)
            except StopIteration as stop:
                return stop.value
            try:
                resume, sent = generator.send, (yield produced)
            except BaseException as error:
                resume, sent = generator.throw, error

    return iterate if inspect.isgeneratorfunction(function) else call


class _Mode:
    _enabled: bool

    def __new__(cls, func: Any = None) -> Any:
        """Without parentheses, the class itself decorates a function."""
        return _decorated(func, cls._enabled) if callable(func) else super().__new__(cls)

    def __init__(self) -> None:
        self._previous: dict[int, list[bool]] = {}  # by thread

    def __enter__(self) -> None:
        self._previous.setdefault(threading.get_ident(), []).append(is_recording())
        set_recording(self._enabled)

    def __exit__(self, *error: object) -> None:
        # A generator that holds the context may be resumed by another thread.
        thread = own if (own := threading.get_ident()) in self._previous else [*self._previous][-1]
        set_recording(self._previous[thread].pop())
        if not self._previous[thread]:
            del self._previous[thread]

    def __call__(self, func: Callable[..., Any]) -> Callable[..., Any]:
        return _decorated(func, self._enabled)


class no_grad(_Mode):
    """A context or decorator in which nothing is recorded for backward."""

    _enabled = False


class enable_grad(_Mode):
    """A context or decorator in which ops are recorded, even inside `no_grad`."""

    _enabled = True


class set_grad_enabled:
    """Switch recording on or off at once. As a context, it switches back at the end."""

    def __init__(self, mode: bool) -> None:
        if not isinstance(mode, bool):
            raise TypeError(f"set_grad_enabled: mode must be True or False, not {mode!r}.")
        self._enabled, self._previous = mode, is_recording()
        set_recording(mode)

    def __enter__(self) -> None:
        set_recording(self._enabled)

    def __exit__(self, *error: object) -> None:
        set_recording(self._previous)

    def __call__(self, func: Callable[..., Any]) -> Callable[..., Any]:
        set_recording(self._previous)
        return _decorated(func, self._enabled)
