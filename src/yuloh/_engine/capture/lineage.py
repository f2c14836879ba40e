"""How a captured function's results are related on the tape that was traced."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from ..eager import EagerTensor, Record


def _records_behind(results: list[EagerTensor]) -> set[Record]:
    records = set[Record]()
    pending: list[Any] = [tensor.origin for tensor in results]
    while pending:
        if type(source := pending.pop()) is tuple and source[0] not in records:
            records.add(source[0])
            pending += source[0].sources
    return records


def leaves_behind(results: list[EagerTensor]) -> set[EagerTensor]:
    sources = (source for record in _records_behind(results) for source in record.sources)
    return {source for source in sources if type(source) is EagerTensor}


class Lineage:
    """It names results by their positions.

    `order` has the oldest first. Other results were made from those in `inner`. `related` has, for each
    result, a bit for every result that shares a step with it.
    """

    def __init__(self, results: list[EagerTensor]) -> None:
        self._origins: list[Any] = [tensor.origin for tensor in results]
        self.order = sorted(range(len(results)), key=lambda position: self._origins[position][0].time)
        served: dict[Record, int] = defaultdict(int)
        for position, (record, _) in enumerate(self._origins):
            served[record] |= 1 << position
        used = set[Any]()
        for record in sorted(_records_behind(results), key=lambda record: -record.time):
            for source in record.sources:
                if type(source) is tuple:
                    served[source[0]] |= served[record]
                    used.add(source)
        self.inner = tuple(position for position in self.order if self._origins[position] in used)
        self.related = [0] * len(results)
        for group in set(served.values()):
            for position in range(len(results)):
                self.related[position] |= group if group >> position & 1 else 0

    def inner_before(self, position: int) -> list[int]:
        """Return the inner results that are older than this one. Of aliases, one stands for all."""
        earlier = self.order[: self.order.index(position)]
        return [*{self._origins[other]: other for other in earlier if other in self.inner}.values()]
