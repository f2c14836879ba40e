"""Keeps a repeated plan's addresses from changing, since a recorded graph holds them."""

from __future__ import annotations

import threading
import weakref
from collections import deque
from collections.abc import Sequence
from typing import Any, TypeAlias

from ...base.dtypes import INT32, UINT8
from ...eager.device_array import Accelerator, Block, DeviceArray

Home: TypeAlias = tuple[Block, int]  # and where in the block a slot starts

_RECENT_RUNS = 4

_all: weakref.WeakSet[SteadyMemory] = weakref.WeakSet()


def release_steady_memory() -> None:
    """Give back what plans hold between runs. They take it again when they next run."""
    for memory in list(_all):
        memory.release()


class _Lease:
    """Keeps memory alive for the tensors that are in it. Once it is gone, so are they."""

    def __init__(self, block: Block) -> None:
        self.block = block

    def lend(self) -> None:
        self.block.memory.lend()


class SteadyMemory:
    """The memory of one plan's slots, held from run to run.

    Most inputs come back at the same address, and most results are dropped before the next run, so they are
    used in place. The few others, such as a new batch or a loss that the program keeps, go through a copy.
    """

    def __init__(
        self, gpu: Accelerator, sizes: dict[int, int], inputs: Sequence[int], most_copies: int
    ) -> None:
        """`sizes` has the bytes of the arena, which is slot 0, and of each result. `inputs` are slots too."""
        self._gpu, self._sizes, self._inputs, self._most_copies = gpu, sizes, inputs, most_copies
        self._copied: set[int] = set()
        self._addresses: dict[int, int] = {}  # of the inputs, last time
        self._blocks: dict[int, Block] = {}
        self._leases: dict[int, weakref.ref[_Lease]] = {}
        self.lock = threading.Lock()  # for a whole run
        _all.add(self)

    def release(self) -> None:
        self._addresses, self._blocks, self._leases = {}, {}, {}

    def enter(self, given: Sequence[Any]) -> dict[int, Block] | None:
        """Return the memory that kernels use for some slots, or None if this run is unlike the last."""
        before, self._addresses = self._addresses, {slot: given[slot - 1].address for slot in self._inputs}
        moved = {slot for slot, address in self._addresses.items() if before.get(slot, address) != address}
        # Another library may go on using what it was lent, on a stream of its own.
        kept = {slot for slot, block in self._blocks.items() if block.size and block.memory.is_lent}
        kept |= {slot for slot, lease in self._leases.items() if lease() is not None}
        if len(copied := self._copied | moved | kept) > self._most_copies:
            return None
        self._copied, self._leases = copied, {}
        blocks = {slot: block for slot, block in self._blocks.items() if slot not in kept}
        self._blocks = blocks  # first, so that a failed allocation leaves nothing here that a tensor has
        for slot in self._sizes.keys() - blocks.keys():
            blocks[slot] = self._gpu.allocate(self._sizes[slot])
        for slot in copied - self._sizes.keys():
            data = given[slot - 1]
            if slot not in blocks:
                blocks[slot] = self._gpu.allocate(len(data.span()))
            self._copy((data.base, data.offset), blocks[slot])
        return blocks

    def leave(self, blocks: dict[int, Block]) -> dict[int, Block]:
        """After the launches, return the memory that each result's tensors should have."""
        results = {}
        for slot in self._sizes.keys() - {0}:
            block = blocks[slot]
            if slot in self._copied or not block.size:
                results[slot] = self._gpu.allocate(block.size)
                self._copy((block, 0), results[slot])
            else:
                results[slot] = Block(block.device, block.address, block.size, lease := _Lease(block))
                self._leases[slot] = weakref.ref(lease)
        return results

    def _copy(self, source: Home, target: Block) -> None:
        dtype = UINT8 if (source[1] | target.size) % 4 else INT32
        shape, strides = (target.size // dtype.itemsize,), (dtype.itemsize,)
        self._gpu.copy(
            DeviceArray(source[0], shape, dtype, strides, source[1]),
            DeviceArray(target, shape, dtype, strides),
        )


class Recent:
    """A graph's last few runs. Only their plans hold memory, so shapes that come and go do not add it up."""

    def __init__(self) -> None:
        self._runs: deque[SteadyMemory] = deque()
        self._lock = threading.Lock()

    def has_seen(self, memory: SteadyMemory) -> bool:
        """Note a run, and tell whether it repeats one of them."""
        with self._lock:
            is_repeated = memory in self._runs
            self._runs.append(memory)
            if len(self._runs) > _RECENT_RUNS and (oldest := self._runs.popleft()) not in self._runs:
                oldest.release()
        return is_repeated
