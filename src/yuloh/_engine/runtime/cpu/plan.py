"""A finished CPU plan: segments of native calls, with host steps between them."""

from __future__ import annotations

import array
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...base.addresses import address_of
from ...base.dtypes import Array
from ...eager import evaluate
from ...kernels.cpu import pool, runner
from ..planning.planner import HostStep
from ..planning.views import View
from .memory import Workspace, recycler
from .planner import CpuPlanner, Launch

_CHUNK_CYCLES = 12_000  # less work than this costs more to hand to another core than to do
_CHUNKS_PER_THREAD = 16
_SEGMENT_CYCLES = 3e8  # Python gets control about every tenth of a second, to see Ctrl-C


def chunk_count(items: int, cycles: float, threads: int) -> int:
    chunks = min(items, int(cycles / _CHUNK_CYCLES), threads * _CHUNKS_PER_THREAD)
    return chunks - chunks % threads if chunks > threads else max(chunks, 1)


class Segment(NamedTuple):
    start: int  # in bytes, within the table
    end: int


class CpuPlan:
    def __init__(self, planner: CpuPlanner, input_count: int, outputs: Sequence[View]) -> None:
        self._threads = planner.threads
        self._outputs = [_exportable(planner, view) for view in outputs]
        self._output_sizes: list[int] = []
        for view in self._outputs:
            if view.buffer.slot == 0 and view.buffer.constant is None:
                self._output_sizes.append(view.buffer.size)
                view.buffer.slot = input_count + len(self._output_sizes)
        self._arena_size = planner.place()
        self._first_constant = 1 + input_count + len(self._output_sizes)
        self._constant_bases = array.array("Q")
        self._constants: list[Array] = []
        self._steps: list[Segment | HostStep] = []
        table: list[int] = []
        cycles = 0.0
        for step in planner.steps:
            if isinstance(step, HostStep):
                self._steps.append(step)
                continue
            start = 8 * len(table)
            table += self._encode(planner, step)
            cycles += step.cycles
            if self._steps and isinstance(last := self._steps[-1], Segment) and cycles < _SEGMENT_CYCLES:
                self._steps[-1] = Segment(last.start, 8 * len(table))
            else:
                self._steps.append(Segment(start, 8 * len(table)))
                cycles = step.cycles
        self._table = np.array(table, np.int64)
        self._table_address: int = self._table.ctypes.data
        self._makers = [_maker(view) for view in self._outputs]
        self.size = self._table.nbytes + planner.constant_bytes

    def _encode(self, planner: CpuPlanner, launch: Launch) -> list[int]:
        words, mask = [], 0
        for position, word in enumerate(launch.words):
            if isinstance(word, View):
                mask |= 1 << position
                words.append(self._place_of(word))
            else:
                words.append(word)
        assert len(words) <= runner.MAX_ARGUMENTS
        chunks = chunk_count(launch.items, launch.cycles, self._threads)
        address = launch.kernel.address(planner.target, launch.variant)
        return [address, launch.items, chunks, len(words), mask, *words]

    def _place_of(self, view: View) -> int:
        buffer, offset = view.buffer, view.offset * view.dtype.itemsize
        if buffer.constant is None:
            return buffer.slot << runner.OFFSET_BITS | buffer.start + offset
        self._constants.append(buffer.constant)
        self._constant_bases.append(address_of(buffer.constant) + offset)
        return self._first_constant + len(self._constant_bases) - 1 << runner.OFFSET_BITS

    def run(self, inputs: Sequence[Array], context: Workspace) -> list[Array]:
        context.reserve(self._arena_size)
        memories = [context.memory, *inputs]
        bases = array.array("Q", [context.address, *map(address_of, inputs)])
        for size in self._output_sizes:
            memory, address = recycler.take(size)
            memories.append(memory)
            bases.append(address)
        bases += self._constant_bases
        table, bases_address = self._table_address, bases.buffer_info()[0]
        for step in self._steps:
            if isinstance(step, Segment):
                pool.run_table(table + step.start, table + step.end, bases_address, self._threads)
            else:
                _run_on_host(step, memories)
        return [make(memories) for make in self._makers]


def _run_on_host(step: HostStep, memories: Sequence[Array]) -> None:
    results = evaluate(step.op, step.op.map_inputs(lambda view: _maker(view)(memories), step.args))
    for view, result in zip(step.outputs, step.op.flat_results(results), strict=True):
        _maker(view)(memories)[...] = result


def _exportable(planner: CpuPlanner, view: View) -> View:
    """Return a view that is fit to outlive the run: one that does not keep a much larger buffer alive."""
    if view.data is not None or view.buffer.size <= 2 * view.size * view.dtype.itemsize:
        return view
    out = planner.allocate(view.shape, view.dtype)
    planner.copy(view, out)
    return out


def _maker(view: View) -> Callable[[Sequence[Array]], Array]:
    """Return a function that gives a view as an array, from the memory behind each base address."""
    shape, dtype, buffer = view.shape, view.dtype, view.buffer
    if view.data is not None:
        fixed = np.broadcast_to(view.data, shape)  # read-only
        return lambda memories: fixed
    if not view.size:
        return lambda memories: np.empty(shape, dtype)
    start = buffer.start + view.offset * dtype.itemsize
    strides = tuple([stride * dtype.itemsize for stride in view.strides])
    if buffer.size:  # the plan's own, and so plain bytes
        return lambda memories: np.ndarray(shape, dtype, memories[buffer.slot], start, strides)

    # An input or a constant may have gaps, and then NumPy will not take it as a buffer.
    def window(memories: Sequence[Array]) -> Array:
        memory = memories[buffer.slot] if buffer.constant is None else buffer.constant
        interface = {"data": (memory.ctypes.data + start, True), "shape": shape, "strides": strides}
        return np.asarray(_Window(memory, interface | {"typestr": f"|V{dtype.itemsize}", "version": 3})).view(
            dtype
        )

    return window


class _Window:
    def __init__(self, owner: Array, interface: dict[str, Any]) -> None:
        self.owner = owner
        self.__array_interface__ = interface
