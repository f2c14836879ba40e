"""How much device memory tensors hold, and when memory that another library shares may be let go."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any

from .device import Device, Event, Queue

_MAX_LENT_BYTES = 1 << 28  # that lie unused before the whole device is waited for
_MAX_LENT = 1024


class Lease:
    """Keeps a block valid. Its end may come at any moment, even inside a recording, so it calls no driver."""

    __slots__ = ("_ledger", "is_borrowed", "is_lent", "memory", "size")

    def __init__(self, ledger: Ledger, memory: Any, size: int, is_borrowed: bool = False) -> None:
        self._ledger, self.memory, self.size = ledger, memory, size
        self.is_borrowed, self.is_lent = is_borrowed, False

    def lend(self) -> None:
        self.is_lent = True

    def __del__(self) -> None:
        ledger = self._ledger
        if not self.is_borrowed:
            ledger.allocated -= self.size
        if self.is_lent:
            ledger.lent.append(self.memory)
            ledger.lent_bytes += self.size
        elif self.is_borrowed:
            ledger.dropped.append(self.memory)


class Ledger:
    """Call it under the queue's lock.

    Our own memory is reused at once, since later work is behind earlier work in the one queue. Borrowed
    memory goes back to its owner when the queue has passed its last use. Lent memory may be in use on any
    stream, so it is kept until the whole device has been waited for.
    """

    def __init__(self, device: Device, queue: Queue, drop_caches: Callable[[], None]) -> None:
        self._device, self._queue, self._drop_caches = device, queue, drop_caches
        self.allocated = self.most_allocated = self._most_reserved = self.lent_bytes = 0
        self.lent: deque[Any] = deque()
        self.dropped: deque[Any] = deque()  # borrowed, and without an event so far
        self._leaving: deque[tuple[Event, list[Any]]] = deque()

    def allocate(self, size: int) -> Lease:
        if self.dropped or self._leaving:
            self._give_back()
        if self.lent_bytes > _MAX_LENT_BYTES or len(self.lent) > _MAX_LENT:
            self.release()
        try:
            memory = self._queue.allocate(size)
        except MemoryError:
            memory = None
        if memory is None:
            self.trim()
            memory = self._queue.allocate(size)
        self.allocated += size
        self.most_allocated = max(self.most_allocated, self.allocated)
        return Lease(self, memory, size)

    def _give_back(self) -> None:
        if owners := _taken(self.dropped):
            self._leaving.append((self._queue.mark(), owners))
        while self._leaving and self._leaving[0][0].done:
            self._leaving.popleft()

    def release(self) -> None:
        """Wait for the queue, and let go of all shared memory that no tensor has."""
        self.lent_bytes, lent, owners = 0, _taken(self.lent), _taken(self.dropped)
        try:
            self._queue.wait()
            if lent:
                self._device.wait()
        except BaseException:  # such as Ctrl-C
            self.lent += lent
            self.dropped += owners
            raise
        self._leaving.clear()

    def trim(self) -> None:
        """Hand all idle memory back to the driver."""
        self._drop_caches()
        self.release()
        self.most_reserved()
        self._device.trim()

    def most_reserved(self, *, reset: bool = False) -> int:
        """The pool grows until it is trimmed, so its peak need only be noted then."""
        self._most_reserved = max(self._device.reserved(), 0 if reset else self._most_reserved)
        return self._most_reserved


def _taken(items: deque[Any]) -> list[Any]:
    """Empty a deque that a collection may add to meanwhile."""
    return [items.popleft() for _ in range(len(items))]
