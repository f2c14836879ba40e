"""A session that times its kernels, and reports on them when it is dropped."""

from __future__ import annotations

import os
import weakref
from collections import defaultdict
from collections.abc import Sequence
from time import perf_counter_ns
from typing import Any

from ..base.forking import fork_safe_lock
from ..runtime import Session
from . import plans
from .events import Event, Recording
from .report import format_table
from .totals import Total, kernel_rows, label


class _Log:
    def __init__(self) -> None:
        self._runs = Total()
        self._kernels: dict[str, Total] = defaultdict(Total)
        self._preparing = 0
        self._lock, self._process = fork_safe_lock(), os.getpid()

    def add(self, run: Event, events: Sequence[Event]) -> None:
        with self._lock:
            self._runs.add(run)
            for event in events:
                if event.work:
                    self._kernels[label(event)].add(event)
                elif event.category == plans.PLANNING:
                    self._preparing += event.end - event.start

    def print(self) -> None:
        if not self._runs.calls or os.getpid() != self._process:
            return
        kernels = sorted(self._kernels.items(), key=lambda item: -item[1].time)
        print(f"Profiling Report\n{self._runs.calls} runs took {self._runs.time / 1e6:.3f} ms,", end=" ")
        print(f"of which planning and compiling took {self._preparing / 1e6:.3f} ms. Times are in ms.")
        print(format_table(kernel_rows(kernels, "ms"), range(8)), flush=True)


class _Reporter:
    """Clones share one. It prints the log when the last of them goes, or at exit."""

    def __init__(self) -> None:
        self.log = _Log()
        weakref.finalize(self, self.log.print)


class ProfiledSession:
    def __init__(self, session: Session, reporter: _Reporter | None = None) -> None:
        self._session, self._reporter = session, reporter or _Reporter()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._session, name)

    def run(self, args: Sequence[Any]) -> list[Any]:
        with Recording(plans.PROBES, all_threads=False) as recording:
            start = perf_counter_ns()
            results = self._session.run(args)
            self._reporter.log.add(Event("run", "", start, perf_counter_ns(), 0), recording.events)
        return results

    def clone(self) -> ProfiledSession:
        return ProfiledSession(self._session.clone(), self._reporter)
