"""Events, and the recordings that collect them.

The code that is watched holds no hooks. While a recording is open, its *probes* stand in for some methods.
"""

from __future__ import annotations

import functools
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from time import perf_counter_ns
from typing import Any, NamedTuple


class Work(NamedTuple):
    """What one kernel launch or host step does."""

    kernel: str
    ops: str
    shapes: str
    flops: int = 0
    bytes: int = 0
    weight_bytes: int = 0  # among `bytes`
    weights: int = 0  # tells one layer's weights from another's
    threads: int = 1
    dot: str = ""  # how it multiplies integers, if it does: a key of INTEGER_DOTS
    integer_ops: int = 0  # among `flops`


class Event(NamedTuple):
    name: str
    category: str
    start: int  # by `perf_counter_ns`
    end: int
    thread: int
    work: Work | None = None
    shapes: str = ""
    flops: int = 0  # of an op, by its definition


class Probe:
    """Puts `wrap(original)` in place of `owner.name` while it is in use, and calls `changed` at each swap."""

    def __init__(
        self, owner: Any, name: str, wrap: Callable[[Any], Any], changed: Callable[[], None] | None = None
    ) -> None:
        self._owner, self._name, self._wrap, self._changed = owner, name, wrap, changed

    def attach(self) -> None:
        self._original = vars(self._owner)[self._name]
        self._put(self._wrap(self._original))

    def detach(self) -> None:
        self._put(self._original)

    def _put(self, value: Any) -> None:
        setattr(self._owner, self._name, value)
        if self._changed:
            self._changed()


_lock = threading.RLock()
_users = Counter[Probe]()
_open: list[Recording] = []


def attach(probes: Iterable[Probe]) -> None:
    with _lock:
        for probe in probes:
            if not _users[probe]:
                probe.attach()
            _users[probe] += 1


def detach(probes: Iterable[Probe]) -> None:
    """Undo one `attach`. A probe stays in place until its last user has gone."""
    with _lock:
        for probe in probes:
            _users[probe] -= 1
            if not _users[probe]:
                probe.detach()


class Recording:
    """Collects events between `open` and `close`: from every thread, or from the one that opened it."""

    def __init__(self, probes: Iterable[Probe], *, all_threads: bool = True) -> None:
        self.events: list[Event] = []
        self.thread_names: dict[int, str] = {}
        self._probes, self._all_threads = list(probes), all_threads
        self._thread: int | None = None

    def open(self) -> None:
        with _lock:
            self._thread = None if self._all_threads else thread_id()
            attach(self._probes)
            _open.append(self)

    def close(self) -> None:
        with _lock:
            if self not in _open:
                return
            _open.remove(self)
            detach(self._probes)

    def __enter__(self) -> Recording:
        self.open()
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def is_recording() -> bool:
    return bool(_open)


def thread_id() -> int:
    return threading.current_thread().native_id or 0


def add(events: Sequence[Event]) -> None:
    """Give this thread's events to the open recordings."""
    thread = threading.current_thread()
    for recording in tuple(_open):
        if recording._thread in (None, thread.native_id):
            recording.events += events
            recording.thread_names[thread.native_id or 0] = thread.name


def add_since(start: int, name: str, category: str) -> None:
    add([Event(name, category, start, perf_counter_ns(), thread_id())])


def span(owner: Any, method: str, category: str, name: Callable[..., str]) -> Probe:
    """Return a probe that makes an event of each call. `name` gets the call's positional arguments."""

    def wrap(original: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(original)
        def timed(*args: Any, **named: Any) -> Any:
            start = perf_counter_ns()
            try:
                return original(*args, **named)
            finally:
                add_since(start, name(*args), category)

        return timed

    return Probe(owner, method, wrap)


def _after_fork() -> None:
    """Nobody would read a forked child's events."""
    global _lock
    _lock = threading.RLock()
    for recording in tuple(_open):
        recording.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
