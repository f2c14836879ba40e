"""Which thread's data a predictor's handles show.

Threads may take turns, one feeding and another running or reading: then a handle shows what was put there
last. Or each may serve requests of its own: then it shows what that thread put there. No call says which, so
threads are taken to take turns until they are seen to overlap. From then on those threads are *apart*.
"""

from __future__ import annotations

import threading
import types
import weakref
from collections.abc import Hashable
from typing import Any

from .._engine.base.forking import fork_safe_lock


class _Party:
    """What other threads may know of a caller. It holds none of its data, which goes when the thread ends."""

    def __init__(self, caller: Caller) -> None:
        self.caller = weakref.ref(caller)
        self.is_apart = False


class _Request:
    """One setting of an input. It is open until a run has used it."""

    __slots__ = ("is_open", "party")

    def __init__(self, party: _Party) -> None:
        self.party, self.is_open = party, True


class Run:
    """The results of one run, which are none while it lasts or if it fails."""

    __slots__ = ("party", "results", "taken")

    def __init__(self, party: _Party) -> None:
        self.party = party
        self.results: dict[Hashable, Any] = {}
        self.taken: set[Hashable] = set()  # the parts that any thread has read


class Caller:
    """One thread's last settings and run."""

    def __init__(self) -> None:
        self.party = _Party(self)
        self.settings: dict[Hashable, tuple[Any, _Request]] = {}
        self.run: Run | None = None


class Callers:
    """The threads that use one predictor. Hold `lock` to change a setting or to run."""

    def __init__(self) -> None:
        self.lock = fork_safe_lock()
        self.running: _Party | None = None
        self._local: Any = threading.local()
        self._settings: dict[Hashable, tuple[Any, _Request]] = {}
        self._run: Run | None = None

    def merge(self) -> None:
        """Take all threads for one caller, for an owner that orders their calls itself."""
        self._local = types.SimpleNamespace()

    def current(self) -> Caller:
        try:
            return self._local.caller
        except AttributeError:
            caller = self._local.caller = Caller()
            return caller

    def arriving(self) -> Caller:
        """Return the caller, which is about to wait for the lock. Note if another is in a run."""
        caller = self.current()
        if (other := self.running) is not None and other is not caller.party and other.caller():
            other.is_apart = caller.party.is_apart = True
        return caller

    # Inputs

    def set(self, caller: Caller, key: Hashable, value: Any) -> None:
        self._settings[key] = caller.settings[key] = value, _Request(caller.party)

    def amend(self, caller: Caller, key: Hashable, value: Any) -> None:
        """Replace what the caller sees. Unlike `set`, this does not start a request."""
        if (seen := self._seen(caller, key)) is None:
            seen = None, _Request(caller.party)
            seen[1].is_open = False
        self._settings[key] = caller.settings[key] = value, seen[1]

    def get(self, caller: Caller, key: Hashable) -> Any:
        seen = self._seen(caller, key)
        return seen and seen[0]

    def use(self, caller: Caller, key: Hashable) -> Any:
        """Like `get`, for a run."""
        if (seen := self._seen(caller, key)) is None:
            return None
        value, request = seen
        if not request.is_open:
            return value
        if request is not (last := self._settings[key][1]):  # two requests were under way at once
            caller.party.is_apart = last.party.is_apart = True
        elif request.party is not caller.party and (feeder := request.party.caller()):
            feeder.run = None  # it wants this run's results, and no longer those of its own
        request.is_open = False
        return value

    def _seen(self, caller: Caller, key: Hashable) -> tuple[Any, _Request] | None:
        own, last, party = caller.settings.get(key), self._settings.get(key), caller.party
        if own is last or (own and (party.is_apart or (own[1].is_open and own[1].party is party))):
            return own
        return None if last and party.is_apart and last[1].party.is_apart else last

    # Outputs

    def start_run(self, caller: Caller) -> Run:
        run = self._run = caller.run = Run(caller.party)
        return run

    def run_seen(self, part: Hashable, name: str) -> Run | None:
        """Return the run whose results the caller means, given the `part` of them that it asks about."""
        caller = self.current()
        own, last = caller.run, self._run
        if own is last or last is None:
            return own
        if own is not None:
            self.arriving()
        if caller.party.is_apart:
            return own or (None if last.party.is_apart else last)
        is_bequeathed = last.party.caller() is None and not last.taken
        if own is None or part in own.taken or is_bequeathed:
            caller.run = None
            return last
        raise RuntimeError(
            f"Output {name!r} was not read after this thread's run, and another thread has run the predictor "
            "since. It is unclear whose result is wanted. Give each thread a clone(), or use run([arrays])."
        )

    def forget_run(self) -> None:
        caller = self.current()
        if run := caller.run or (None if caller.party.is_apart else self._run):
            run.results = {}
        caller.run = None
