"""Places a plan's buffers in one block of memory."""

from __future__ import annotations

import bisect
import heapq
import sys
from collections.abc import Iterable

from .views import Buffer

ALIGNMENT = 256
_WORTH_SAVING = 1 << 20  # bytes
_MOST_OVERLAPS = 1 << 21  # for the tighter layout, whose time and memory follow their number


def place_buffers(buffers: Iterable[Buffer]) -> int:
    """Give each buffer a start at which it meets no other while it lives, and return the arena's size."""
    ordered = sorted(buffers, key=lambda buffer: buffer.first_use)
    size = _place_in_order(ordered)
    if size > 4 * _WORTH_SAVING and _overlaps(ordered) < _MOST_OVERLAPS + 64 * len(ordered):
        starts, tighter = _largest_first(ordered)
        if tighter <= size - _WORTH_SAVING:
            for buffer, start in zip(ordered, starts, strict=True):
                buffer.start = start
            return tighter
    return size


def _length(buffer: Buffer) -> int:
    return -(-buffer.size // ALIGNMENT) * ALIGNMENT


def _lowest_gap(length: int, taken: list[tuple[int, int]]) -> int:
    """`taken` has starts and ends, in order."""
    start = 0
    for taken_start, taken_end in taken:
        if start + length <= taken_start:
            break
        if taken_end > start:
            start = taken_end
    return start


def _place_in_order(ordered: list[Buffer]) -> int:
    """This is quick, but a small buffer that lives long may split the room that a later, large one needs."""
    live: list[tuple[int, int, int]] = []  # a heap of last use, start and end
    edges = [0, sys.maxsize]  # the start and the end of each gap, in order
    size = 0
    for buffer in ordered:
        while live and live[0][0] < buffer.first_use:
            _free(edges, *heapq.heappop(live)[1:])
        buffer.start = 0
        if length := _length(buffer):
            at = next(at for at in range(0, len(edges), 2) if edges[at + 1] - edges[at] >= length)
            buffer.start, end = edges[at], edges[at] + length
            edges[at : at + 2] = [end, edges[at + 1]] if end < edges[at + 1] else []
            heapq.heappush(live, (buffer.last_use, buffer.start, end))
            size = max(size, end)
    return size


def _free(edges: list[int], start: int, end: int) -> None:
    """Add a gap. An edge that it shares with a neighbour goes, which joins the two."""
    for edge in (start, end):
        if edges[at := bisect.bisect_left(edges, edge)] == edge:
            del edges[at]
        else:
            edges.insert(at, edge)


def _overlaps(ordered: list[Buffer]) -> int:
    """Count the pairs of buffers that live at the same time."""
    firsts = [buffer.first_use for buffer in ordered]
    return sum(bisect.bisect(firsts, buffer.last_use) - index - 1 for index, buffer in enumerate(ordered))


def _largest_first(ordered: list[Buffer]) -> tuple[list[int], int]:
    """Return the starts and the size that come of placing large buffers before small ones."""
    neighbours: list[list[int]] = []  # those that live at the same time
    live: list[int] = []
    for index, buffer in enumerate(ordered):
        live = [other for other in live if ordered[other].last_use >= buffer.first_use]
        neighbours.append(live[:])
        for other in live:
            neighbours[other].append(index)
        live.append(index)
    spans: dict[int, tuple[int, int]] = {}
    for index in sorted(range(len(ordered)), key=lambda index: -ordered[index].size):
        length = _length(ordered[index])
        start = _lowest_gap(length, sorted([spans[other] for other in neighbours[index] if other in spans]))
        spans[index] = start, start + length
    return [spans[index][0] for index in range(len(ordered))], max(end for _, end in spans.values())
