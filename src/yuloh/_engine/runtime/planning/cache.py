"""Keeps the plans that were used last, within a budget of memory."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

from ...base.forking import fork_safe_lock

Item = TypeVar("Item")

_BYTES = 4 << 20
# Plans that hold large constants, such as prior boxes, get more, so that a few dozen shapes can take turns.
_FEW, _BYTES_FOR_FEW = 64, 32 << 20


class PlanCache(Generic[Item]):
    """Threads may share it."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, tuple[Hashable, Item, int]] = OrderedDict()
        self._lock = fork_safe_lock()
        self.size = 0

    def get(self, key: Hashable) -> Item | None:
        with self._lock:
            if (entry := self._entries.get(key)) is None:
                return None
            self._entries.move_to_end(entry[0])  # the stored key is found without comparing
        return entry[1]

    def put(self, key: Hashable, item: Item, size: int) -> None:
        with self._lock:
            if self._entries.setdefault(key, entry := (key, item, size)) is entry:
                self.size += size
            while (count := len(self._entries)) > 1 and self.size > (
                _BYTES if count > _FEW else _BYTES_FOR_FEW
            ):
                self.size -= self._entries.popitem(last=False)[1][2]
