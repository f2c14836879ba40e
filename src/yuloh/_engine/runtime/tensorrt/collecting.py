"""Notes the shapes that a session's inputs have, in a file that TensorRT's ranges can be read from."""

from __future__ import annotations

import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...formats.shape_ranges import ShapeRange, write_ranges
from ...ir import Port
from ..session import Session


class Tally:
    """The file is rewritten whenever a range changes, so it is right however the process ends."""

    def __init__(self, inputs: Sequence[Port], path: Path) -> None:
        if not path.parent.is_dir():
            raise ValueError(f"collect_shape_range_info: there is no folder {path.parent} for {path.name}.")
        self._inputs, self._path, self._lock = inputs, path, threading.Lock()
        self._counts: dict[tuple[str, int], Counter[int]] = defaultdict(Counter)
        self._written: dict[str, ShapeRange] = {}

    def add(self, args: Sequence[Any]) -> None:
        with self._lock:
            ranges = {port.name: self._counted(port.name, args[port.index].shape) for port in self._inputs}
            if ranges != self._written:
                write_ranges(self._path, ranges)
                self._written = ranges

    def _counted(self, name: str, shape: tuple[int, ...]) -> ShapeRange:
        axes = [self._counts[name, axis] for axis in range(len(shape))]
        for counts, size in zip(axes, shape, strict=True):
            counts[size] += 1
        usual = tuple(counts.most_common(1)[0][0] for counts in axes)
        return ShapeRange(tuple(map(min, axes)), tuple(map(max, axes)), usual)


class CollectingSession:
    def __init__(self, session: Session, tally: Tally) -> None:
        self._session, self._tally = session, tally

    def run(self, args: Sequence[Any]) -> list[Any]:
        results = self._session.run(args)
        self._tally.add(args)
        return results

    def clone(self) -> CollectingSession:
        return CollectingSession(self._session.clone(), self._tally)

    def shrink(self) -> int:
        return self._session.shrink()
