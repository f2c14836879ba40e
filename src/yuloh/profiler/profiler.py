"""`Profiler`, and the schedules and handlers that it takes."""

from __future__ import annotations

import os
import socket
import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import ClassVar, Literal

from .._engine.profiling import events
from .._engine.profiling.totals import UNITS
from ._enums import ProfilerState, ProfilerTarget, SortedKeys, SummaryView
from ._result import ProfilerResult, check_format
from ._summary import UTILISATION, Summary
from ._timer import Timer

_RECORDING = (ProfilerState.RECORD, ProfilerState.RECORD_AND_RETURN)


def make_scheduler(
    *, closed: int, ready: int, record: int, repeat: int = 0, skip_first: int = 0
) -> Callable[[int], ProfilerState]:
    """Return the state for each step: after `skip_first`, cycles of `closed`, `ready` and `record` steps.

    There are `repeat` cycles, or no end of them if it is 0. Each gives one trace.
    """
    if min(closed, ready, repeat, skip_first) < 0 or record < 1:
        raise AssertionError("make_scheduler: record must be 1 or more, and no other count may be negative.")
    period = closed + ready + record

    def state(step: int) -> ProfilerState:
        cycle, place = divmod(step - skip_first, period)
        if cycle < 0 or 0 < repeat <= cycle or place < closed:
            return ProfilerState.CLOSED
        if place < closed + ready:
            return ProfilerState.READY
        return ProfilerState.RECORD if place < period - 1 else ProfilerState.RECORD_AND_RETURN

    return state


def export_chrome_tracing(dir_name: str, worker_name: str | None = None) -> Callable[[Profiler], None]:
    """Return an `on_trace_ready` that writes each trace to a new file in `dir_name`, which is made now."""
    Path(dir_name).mkdir(parents=True, exist_ok=True)

    def write(profiler: Profiler) -> None:
        worker = worker_name or f"host_{socket.gethostname()}pid_{os.getpid()}"
        name = f"{worker}_time_{datetime.now():%Y_%m_%d_%H_%M_%S_%f}.paddle_trace.json"
        profiler.export(os.path.join(dir_name, name))

    return write


def export_protobuf(dir_name: str, worker_name: str | None = None) -> Callable[[Profiler], None]:
    """Refuse: traces are written only in Chrome's format."""
    raise NotImplementedError("yuloh does not write traces as protobuf. Use export_chrome_tracing.")


def _to_default_folder(profiler: Profiler) -> None:
    export_chrome_tracing("./profiler_log/")(profiler)


class Profiler:
    """Records events between `start` and `stop`, or within `with`. Call `step` after each step of the work.

    `scheduler` is a function from a step's number to its state, or a range of steps (first, stop). By default
    every step is recorded. Each finished trace goes to `on_trace_ready`, or else to ./profiler_log. With
    `timer_only`, nothing is recorded but the time of each step.
    """

    _running: ClassVar[Profiler | None] = None

    def __init__(
        self,
        *,
        targets: Iterable[ProfilerTarget] | None = None,
        scheduler: Callable[[int], ProfilerState] | tuple[int, int] | None = None,
        on_trace_ready: Callable[[Profiler], None] | None = None,
        record_shapes: bool = False,
        profile_memory: bool = False,
        timer_only: bool = False,
        emit_nvtx: bool = False,
        custom_device_types: Sequence[str] = (),
        with_flops: bool = False,
    ) -> None:
        refused = {
            "profile_memory": profile_memory,
            "emit_nvtx": emit_nvtx,
            "custom_device_types": custom_device_types,
        }
        for name, value in refused.items():
            if value:
                raise NotImplementedError(
                    f"Profiler: {name} is not supported. It records time on the CPU only."
                )
        for target in set(targets or ()) - {ProfilerTarget.CPU}:
            warnings.warn(f"Profiler: {target} cannot be profiled, so only the CPU is.", stacklevel=2)
        self.targets = {ProfilerTarget.CPU}
        self.scheduler = _as_scheduler(scheduler)
        self.on_trace_ready = on_trace_ready or _to_default_folder
        self.record_shapes, self.with_flops, self.timer_only = record_shapes, with_flops, timer_only
        self.profile_memory, self.emit_nvtx = profile_memory, emit_nvtx
        self.step_num = 0
        self.previous_state, self.current_state = ProfilerState.CLOSED, self.scheduler(0)
        self.profiler_result: ProfilerResult | None = None
        self._timer = Timer()
        self._recording: events.Recording | None = None

    def __enter__(self) -> Profiler:
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def start(self) -> None:
        """Begin the first step."""
        if Profiler._running is not None:
            raise RuntimeError("A Profiler is already running. Stop it before starting one.")
        Profiler._running = self
        self._timer.start()
        self._begin_step()

    def stop(self) -> None:
        """End the last step, and hand over the trace if one is being recorded."""
        if not self._is_running("stop"):
            return
        try:
            self._end_step()
            self._close(keep=self.current_state in _RECORDING)
        finally:
            self._timer.stop()
            Profiler._running = None
        if self.timer_only and (text := self._timer.summary()):
            print(text)

    def step(self, num_samples: int | None = None) -> None:
        """End one step and begin the next. `num_samples` makes `step_info` count samples, not steps."""
        if not self._is_running("step"):
            return
        self._timer.step(num_samples)
        if self.timer_only:
            return
        self._end_step()
        self.step_num += 1
        self.previous_state, self.current_state = self.current_state, self.scheduler(self.step_num)
        if self.previous_state is not ProfilerState.RECORD:
            self._close(keep=self.previous_state is ProfilerState.RECORD_AND_RETURN)
        elif self.current_state not in _RECORDING:
            warnings.warn(
                "The schedule left RECORD without RECORD_AND_RETURN, so the trace is lost.", stacklevel=2
            )
            self._close(keep=False)
        self._begin_step()

    def step_info(self, unit: str | None = None) -> str:
        """Return the average wait for data, time and speed of the steps since the last call."""
        return self._timer.recent(unit or "samples")

    def export(self, path: str = "", format: str = "json") -> None:
        """Write the latest finished trace, if there is one, in Chrome's format."""
        check_format(format)
        if self.profiler_result is not None:
            self.profiler_result.save(path)

    def summary(
        self,
        sorted_by: SortedKeys = SortedKeys.CPUTotal,
        op_detail: bool = True,
        thread_sep: bool = False,
        time_unit: Literal["s", "ms", "us", "ns"] = "ms",
        views: SummaryView | list[SummaryView] | None = None,
    ) -> None:
        """Print tables of the latest finished trace. `op_detail` lists each op's parts under it."""
        if time_unit not in UNITS:
            raise ValueError(f"time_unit must be one of {list(UNITS)}, not {time_unit!r}.")
        if self.profiler_result is not None:
            summary = Summary(
                self.profiler_result, sorted_by, op_detail, thread_sep, time_unit, self.with_flops
            )
            chosen = (
                [views] if isinstance(views, SummaryView) else list(SummaryView) if views is None else views
            )
            print(*summary.tables(chosen), sep="\n\n")

    def _is_running(self, method: str) -> bool:
        """As in Paddle, a profiler with nothing to record may be stepped or stopped when it is not."""
        if Profiler._running is self:
            return True
        if self.timer_only or self.current_state is ProfilerState.CLOSED:
            return False
        raise RuntimeError(f"This Profiler is not running. Call start before {method}.")

    def _begin_step(self) -> None:
        # A READY step records too, and its events are dropped. That makes the timed plans beforehand.
        if self._recording is None and not self.timer_only and self.current_state is not ProfilerState.CLOSED:
            from ._probes import all_probes

            self._recording = events.Recording(
                all_probes(with_shapes=self.record_shapes, with_flops=self.with_flops)
            )
            self._recording.open()
            self._opened = time.perf_counter(), time.process_time()
        self._step_start = time.perf_counter_ns()

    def _end_step(self) -> None:
        if self._recording is not None:
            events.add_since(self._step_start, f"ProfileStep#{self.step_num}", "ProfileStep")

    def _close(self, *, keep: bool) -> None:
        recording, self._recording = self._recording, None
        if recording is None:
            return
        recording.close()
        if keep:
            busy = (time.process_time() - self._opened[1]) / (time.perf_counter() - self._opened[0])
            extra = {UTILISATION: f"{busy / (os.cpu_count() or 1):f}"}
            self.profiler_result = ProfilerResult(recording.events, recording.thread_names, extra)
            self.on_trace_ready(self)


def _as_scheduler(given: object) -> Callable[[int], ProfilerState]:
    if callable(given):
        return given
    if given is None:
        return lambda step: ProfilerState.RECORD
    if not isinstance(given, tuple | list):
        raise TypeError(f"scheduler must be a function or a range of steps (first, stop), not {given!r}.")
    if len(given) != 2 or given[1] <= max(given[0], 0):
        raise AssertionError(f"A scheduler's range is (first, stop) with at least one step, not {given}.")
    first, stop = max(given[0], 0), given[1]
    return make_scheduler(closed=max(first - 1, 0), ready=min(first, 1), record=stop - first, repeat=1)
