"""Tables of calls that hold no address: kernels are numbered, and constants lie end to end."""

from __future__ import annotations

import hashlib
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...base.addresses import address_of
from ...base.dtypes import Array
from ...kernels.cpu.kernel import Kernel
from ...kernels.cpu.runner import ARGUMENT_COUNT, HEADER_WORDS, OFFSET_BITS, PLACE_MASK
from ..cpu.plan import CpuPlan, Segment
from ..cpu.planner import CpuPlanner, Launch
from ..planning.views import View
from .planner import STORED, ModelBuffer, Shared

_LINE = 64


class Table(NamedTuple):
    """Calls in the runner's form, but with each kernel's number where its address belongs."""

    words: Array
    segments: list[tuple[int, int]]  # the stretches of words to run. Calls between them are run by others.
    arena_size: int


class Kernels:
    def __init__(self) -> None:
        self.listed: list[tuple[Kernel, dict[str, Any]]] = []
        self._numbers: dict[Hashable, int] = {}

    def number_of(self, kernel: Kernel, variant: dict[str, Any]) -> int:
        number = self._numbers.setdefault((kernel, *variant.items()), len(self.listed))
        if number == len(self.listed):
            self.listed.append((kernel, variant))
        return number


class Constants:
    """Lays arrays' memory end to end. Equal contents are kept once."""

    def __init__(self, shared: Shared) -> None:
        self.pieces: list[tuple[int, Array]] = []  # where each starts, and its bytes
        self.size = 0
        self._shared = shared
        self._by_digest: dict[bytes, int] = {}
        self._by_weight: dict[int, int] = {}

    def offset_of(self, data: Array) -> int:
        """Return where the first element of `data` lies."""
        if (offset := self._by_weight.get(id(data))) is None:
            offset = self._add(data) if data.size else 0
            if id(data) in self._shared.weights:  # which keeps it alive
                self._by_weight[id(data)] = offset
        return offset

    def _add(self, data: Array) -> int:
        lowest = data[(*(slice(None, None, -1 if stride < 0 else 1) for stride in data.strides), None)]
        span = sum((size - 1) * stride for size, stride in zip(lowest.shape, lowest.strides, strict=True))
        elements = np.lib.stride_tricks.as_strided(
            lowest.view(f"V{data.itemsize}"), (span // data.itemsize + 1,), (data.itemsize,)
        )
        memory = elements.view(np.uint8)
        digest = hashlib.sha256(memory.data).digest()
        if digest not in self._by_digest:
            self._by_digest[digest] = self.size
            self.pieces.append((self.size, memory))
            self.size += memory.size + -memory.size % _LINE
        return self._by_digest[digest] + address_of(data) - address_of(lowest)


class FrozenPlan(CpuPlan):
    """It is never run. Where a predictor's plan has the address of a constant, this has its final place."""

    def __init__(
        self,
        kernels: Kernels,
        constants: Constants,
        planner: CpuPlanner,
        inputs: int,
        outputs: Sequence[View],
    ) -> None:
        self._kernels, self._stored = kernels, constants
        super().__init__(planner, inputs, outputs)

    def _function_of(self, planner: CpuPlanner, launch: Launch) -> int:
        return self._kernels.number_of(launch.kernel, launch.variant)

    def _place_of(self, view: View) -> int:
        buffer, offset = view.buffer, view.offset * view.dtype.itemsize
        if buffer.constant is not None:
            place = STORED << OFFSET_BITS | self._stored.offset_of(buffer.constant) + offset
        elif isinstance(buffer, ModelBuffer):
            place = super()._place_of(view)
        else:
            return super()._place_of(view)
        self._constant_bases.append(place)
        return self._first_constant + len(self._constant_bases) - 1 << OFFSET_BITS

    def table(self) -> Table:
        words, start = np.array(self._table, np.int64), 0
        while start < len(words):
            mask, count = int(words[start + PLACE_MASK]), int(words[start + ARGUMENT_COUNT])
            start += HEADER_WORDS
            for position in (start + bit for bit in range(mask.bit_length()) if mask >> bit & 1):
                if (number := (words[position] >> OFFSET_BITS) - self._first_constant) >= 0:
                    words[position] = self._constant_bases[number]
            start += count
        segments = [(step.start // 8, step.end // 8) for step in self._steps if isinstance(step, Segment)]
        assert len(segments) == len(self._steps)
        return Table(words, segments, self.arena_size)
