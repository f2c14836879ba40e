"""The time of each step, and how much of it was spent waiting for a DataLoader."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

from .._engine.profiling.events import Probe
from .._engine.profiling.report import format_table
from ..io.reader import _Pass

_WARM_UP_STEPS = 10


@dataclass
class _Steps:
    count: int = 0
    samples: int = 0
    reading: float = 0
    seconds: float = 0
    extremes: dict[str, tuple[float, float]] = field(default_factory=dict)

    def add(self, seconds: float, reading: float, samples: int) -> None:
        self.count += 1
        self.samples += samples
        self.reading += reading
        self.seconds += seconds
        for name, value in (("reader_cost", reading), ("batch_cost", seconds), ("ips", samples / seconds)):
            most, least = self.extremes.get(name, (value, value))
            self.extremes[name] = max(most, value), min(least, value)

    def averages(self) -> dict[str, float]:
        reader = {"reader_cost": self.reading / self.count} if self.reading else {}
        return reader | {"batch_cost": self.seconds / self.count, "ips": self.samples / self.seconds}


class Timer:
    def __init__(self) -> None:
        self._probe = Probe(_Pass, "__next__", self._time_reads)
        self._recent, self._warm_up, self._rest = _Steps(), _Steps(), _Steps()
        self._counts_samples = False
        self._reading = 0.0

    def start(self) -> None:
        self._probe.attach()
        self._thread, self._step_start = threading.get_ident(), perf_counter()

    def stop(self) -> None:
        self._probe.detach()

    def _time_reads(self, read: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def timed(batches: Any) -> Any:
            start = perf_counter()
            try:
                return read(batches)
            finally:
                if threading.get_ident() == self._thread:
                    self._reading += perf_counter() - start

        return timed

    def step(self, samples: int | None) -> None:
        now = perf_counter()
        self._counts_samples = samples is not None
        for steps in (self._recent, self._warm_up if self._warm_up.count < _WARM_UP_STEPS else self._rest):
            steps.add(max(now - self._step_start, 1e-9), self._reading, 1 if samples is None else samples)
        self._step_start, self._reading = now, 0

    def recent(self, unit: str) -> str:
        """Describe the steps since the last call."""
        steps, self._recent = self._recent, _Steps()
        if not steps.count:
            return ""
        *costs, (_, speed) = steps.averages().items()
        text = "".join(f" {name}: {seconds:.5f} s" for name, seconds in costs)
        return f"{text} ips: {speed:.3f} {self._unit(unit)}"

    def summary(self) -> str:
        """Describe the steps after the warm-up, or all of them if there were no more."""
        steps = self._rest if self._rest.count else self._warm_up
        if not steps.count:
            return ""
        lines = ["Perf Summary", f"Time Unit: s, IPS Unit: {self._unit('samples')}"]
        if steps.reading:
            lines.append(f"Reader Ratio: {steps.reading / steps.seconds:.3%}")
        rows = [
            [name, *(f"{value:.5f}" for value in (average, *steps.extremes[name]))]
            for name, average in steps.averages().items()
        ]
        return "\n".join([*lines, format_table([["", "avg", "max", "min"], *rows], (1, 2, 3))])

    def _unit(self, samples: str) -> str:
        return f"{samples if self._counts_samples else 'steps'}/s"
