"""Memory for plans: the arena for what lives within a run, and recycled blocks for the results."""

from __future__ import annotations

import threading
import weakref
from collections import OrderedDict

import numpy as np

from ...base.addresses import address_of
from ...base.dtypes import Array
from ..planning.storage import aligned_empty

_SMALL = 1 << 17  # the C library keeps smaller blocks itself


class Workspace:
    """The arena that one session's plans take turns in."""

    _RECENT_SHRINKS = 16

    def __init__(self) -> None:
        self._resize(0)
        self._needs = [0]  # the largest request between each call of shrink and the next

    def _resize(self, size: int) -> None:
        self.memory = aligned_empty(0)  # free the old block before taking the new one
        # The address comes first, so that Ctrl-C or a fork cannot leave the new size with the old address.
        self.address = address_of(memory := aligned_empty(size))
        self.memory = memory

    def reserve(self, size: int) -> None:
        self._needs[-1] = max(self._needs[-1], size)
        if size > self.memory.size:
            self._resize(size + size // 4)

    def shrink(self) -> int:
        """Free the arena if nothing ran since the last call, or if it has long been much too large.

        Fresh pages are slow, so a program that calls this after every run keeps the arena that it needs.
        """
        is_idle = self._needs[-1] == 0
        is_oversized = self.memory.size > 2 * max(self._needs)
        self._needs = [*self._needs[1 - self._RECENT_SHRINKS :], 0]
        if not (is_idle or is_oversized):
            return 0
        freed = self.memory.size + recycler.clear()
        self._resize(0)
        return freed


class _Lease:
    """Lends a block to the arrays made from it. When the last of them goes, the block can be lent again."""

    __slots__ = ("__array_interface__", "__weakref__", "_block")

    def __init__(self, block: Array, address: int) -> None:
        self._block = block
        self.__array_interface__ = {
            "data": (address, False),
            "shape": block.shape,
            "typestr": "|u1",
            "version": 3,
        }


class _Recycler:
    """Large blocks go back to the system when freed, and faulting them in again costs more than most kernels.

    Idle blocks are dropped, oldest first, so that all blocks together stay near the most ever in use at once.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._lent: dict[weakref.ref[_Lease], tuple[Array, int]] = {}
        # Filled without the lock as leases die, and by no Python code: Ctrl-C is lost in a finaliser.
        self._returned: list[weakref.ref[_Lease]] = []
        self._idle: OrderedDict[int, list[tuple[Array, int]]] = OrderedDict()
        self._idle_bytes = self._lent_bytes = self._most_lent = 0

    def take(self, size: int) -> tuple[Array, int]:
        """Return at least `size` bytes, and their address."""
        if size < _SMALL or not self._lock.acquire(blocking=False):
            block = np.empty(size, np.uint8)
            return block, address_of(block)
        try:
            step = 1 << size.bit_length() - 4
            block, address = self._take(-(-size // step) * step)
        finally:
            self._lock.release()
        lease = _Lease(block, address)
        self._lent[weakref.ref(lease, self._returned.append)] = block, address
        return np.asarray(lease), address

    def _take(self, size: int) -> tuple[Array, int]:
        self._collect()
        if self._idle.get(size):
            self._idle_bytes -= size
            self._lent_bytes += size
            return self._idle[size].pop()
        self._drop_idle(max(self._most_lent, self._lent_bytes + size) * 5 // 4 - self._lent_bytes - size)
        block = aligned_empty(size)
        self._lent_bytes += size
        return block, address_of(block)

    def _collect(self) -> None:
        self._most_lent = max(self._most_lent, self._lent_bytes)
        while self._returned:
            size = (entry := self._lent.pop(self._returned.pop()))[0].size
            self._idle.setdefault(size, []).append(entry)
            self._idle.move_to_end(size)
            self._idle_bytes += size
            self._lent_bytes -= size

    def _drop_idle(self, allowed: int) -> None:
        while self._idle_bytes > allowed:
            size, entries = next(iter(self._idle.items()))
            if entries:
                del entries[0]
                self._idle_bytes -= size
            else:
                del self._idle[size]

    def clear(self) -> int:
        """Free the idle blocks, and return how many bytes they held."""
        if not self._lock.acquire(blocking=False):
            return 0
        try:
            self._collect()
            freed, self._most_lent = self._idle_bytes, 0
            self._drop_idle(0)
        finally:
            self._lock.release()
        return freed


recycler = _Recycler()
