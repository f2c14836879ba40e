"""Turns the kernel events of several runs into tables."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ..kernels.cpu import native
from . import roofline
from .events import Event, Work
from .work import HOST

RATE_TITLES = ("GFLOP/s", "GB/s", "roofline", "bound")


@dataclass
class Tally:
    """Sums over some launches, in one run."""

    calls: int = 0
    seconds: float = 0
    flops: int = 0
    bytes: int = 0
    integer_ops: int = 0  # among `flops`
    # The least time for those of them that arithmetic bounds, and for those that memory does.
    computing: float = 0
    moving: float = 0

    def rates(self) -> list[str]:
        """Return the cells under RATE_TITLES."""
        least, seconds = self.computing + self.moving, max(self.seconds, 1e-9)
        if not least:
            return ["-"] * len(RATE_TITLES)
        rates = [f"{amount / seconds / 1e9:.1f}" if amount else "-" for amount in (self.flops, self.bytes)]
        arithmetic = "integer" if 2 * self.integer_ops > self.flops else "FMA"
        return [*rates, f"{least / seconds:.0%}", arithmetic if self.computing > self.moving else "memory"]


class BestTimes:
    """Keeps each launch's best time. Launches that do the same work are matched between runs in order."""

    def __init__(self) -> None:
        self._best: dict[tuple[Work, int], int] = {}

    def add_run(self, events: Iterable[Event]) -> None:
        seen = Counter[Work]()
        for event in events:
            if event.work is not None:
                seen[event.work] += 1
                key, time = (event.work, seen[event.work]), event.end - event.start
                self._best[key] = min(self._best.get(key, time), time)

    def dots(self) -> list[str]:
        """Return the ways in which the launches multiply integers."""
        return sorted({work.dot for work, _ in self._best if work.dot})

    def tallies(self, group: Callable[[Work], tuple[str, ...]]) -> dict[tuple[str, ...], Tally]:
        """Sum the launches by `group`, slowest group first."""
        all_weights = sum({work.weights: work.weight_bytes for work, _ in self._best}.values())
        tallies: dict[tuple[str, ...], Tally] = defaultdict(Tally)
        for (work, _), time in self._best.items():
            tally = tallies[group(work)]
            tally.calls += 1
            tally.seconds += time / 1e9
            if work.kernel != HOST:
                try:
                    computing, moving = roofline.least_seconds(work, all_weights)
                except native.Unavailable:  # the kernels that measure the machine cannot be loaded
                    computing = moving = 0
                tally.flops += work.flops
                tally.integer_ops += work.integer_ops
                tally.bytes += work.bytes
                tally.computing += computing if computing > moving else 0
                tally.moving += 0 if computing > moving else moving
        return dict(sorted(tallies.items(), key=lambda item: -item[1].seconds))

    def format(self, most_rows: int | None = None) -> str:
        """Return a table of kernels with their ops and shapes, and a table of kinds."""
        kernels = self.tallies(lambda work: (work.kernel, work.ops, work.shapes))
        kinds = self.tallies(lambda work: (work.kernel,)) | self.tallies(lambda work: ("all",))
        total = math.fsum(tally.seconds for tally in kernels.values()) or 1

        def table(tallies: dict[tuple[str, ...], Tally], titles: Sequence[str], most: int | None) -> str:
            rows = [["ms", "share", "calls", *RATE_TITLES, *titles]]
            for names, tally in list(tallies.items())[:most]:
                times = [f"{tally.seconds * 1e3:.3f}", f"{tally.seconds / total:.1%}", str(tally.calls)]
                rows.append([*times, *tally.rates(), *map(shortened, names)])
            left_out = len(tallies) + 1 - len(rows)
            return format_table(rows, range(6)) + f"\n... and {left_out} more" * bool(left_out)

        return f"{table(kernels, ['kernel', 'ops', 'shapes'], most_rows)}\n\n{table(kinds, ['kernel'], None)}"


def shortened(text: str, width: int = 64) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def format_table(rows: Sequence[Sequence[str]], right_aligned: Sequence[int]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.rjust(width) if index in right_aligned else cell.ljust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )
