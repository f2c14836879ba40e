"""Counts and durations of events, by name."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from .events import Event
from .report import shortened

UNITS = {"s": 1e9, "ms": 1e6, "us": 1e3, "ns": 1.0}
TITLES = ("Calls", "Total", "Avg", "Max", "Min", "Ratio")


@dataclass
class Total:
    calls: int = 0
    time: int = 0
    longest: int = 0
    shortest: float = math.inf
    flops: int = 0
    bytes: int = 0

    def add(self, event: Event) -> None:
        time = event.end - event.start
        self.calls += 1
        self.time += time
        self.longest, self.shortest = max(self.longest, time), min(self.shortest, time)
        self.flops += event.work.flops if event.work else event.flops
        self.bytes += event.work.bytes if event.work else 0

    @property
    def average(self) -> float:
        return self.time / self.calls

    def cells(self, whole: float, unit: str) -> list[str]:
        """Return the cells under TITLES."""
        times = (self.time, self.average, self.longest, self.shortest)
        return [
            str(self.calls),
            *(f"{time / UNITS[unit]:.3f}" for time in times),
            f"{self.time / (whole or 1):.1%}",
        ]

    def rates(self) -> list[str]:
        """Return GFLOP/s and GB/s."""
        return [f"{amount / (self.time or 1):.1f}" if amount else "-" for amount in (self.flops, self.bytes)]


def label(event: Event) -> str:
    if event.work:
        return f"{event.name}: {shortened(event.work.ops, 48)} {event.work.shapes}".rstrip()
    return f"{event.name} {event.shapes}".rstrip()


def kernel_rows(totals: Sequence[tuple[str, Total]], unit: str) -> list[list[str]]:
    whole = sum(total.time for _, total in totals)
    rows = [[*total.cells(whole, unit), *total.rates(), name] for name, total in totals]
    return [[*TITLES, "GFLOP/s", "GB/s", "Name"], *rows]
