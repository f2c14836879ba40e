"""A program's own events, and reading a trace back."""

from __future__ import annotations

import copy
import os
from contextlib import ContextDecorator
from time import perf_counter_ns

from .._engine.profiling import chrome, events
from ._enums import TracerEventType
from ._result import ProfilerResult


class RecordEvent(ContextDecorator):
    """Names a stretch of the program in the trace. Use `with`, a decorator, or `begin` and `end`.

    It does nothing unless a `Profiler` is recording.
    """

    def __init__(self, name: str, event_type: TracerEventType = TracerEventType.PythonUserDefined) -> None:
        self.name, self.event_type = name, event_type
        self._start: int | None = None

    def begin(self) -> None:
        """Start the event."""
        if events.is_recording():
            self._start = perf_counter_ns()

    def end(self) -> None:
        """End the event, if it has begun."""
        if self._start is not None:
            events.add_since(self._start, str(self.name), self.event_type.name)
            self._start = None

    def __enter__(self) -> RecordEvent:
        self.begin()
        return self

    def __exit__(self, *error: object) -> None:
        self.end()

    def _recreate_cm(self) -> RecordEvent:
        """A decorated function may call itself, or run on several threads, so each call has its own event."""
        return copy.copy(self)


def in_profiler_mode() -> bool:
    """Tell whether a profiler is collecting events."""
    return events.is_recording()


def load_profiler_result(filename: str | os.PathLike[str]) -> ProfilerResult:
    """Read a trace that `Profiler.export` or `export_chrome_tracing` wrote."""
    return ProfilerResult(*chrome.read(filename))


def switch_job_schedule_profiler(
    model: object, iter_id: int, start: int, end: int, exit_after_prof: bool = True
) -> None:
    """Refuse to trace the jobs of a static pipeline in steps `start` to `end`. Other steps need nothing."""
    if start <= iter_id < end:
        raise NotImplementedError("yuloh has no static pipeline whose jobs it could trace. Use a Profiler.")
