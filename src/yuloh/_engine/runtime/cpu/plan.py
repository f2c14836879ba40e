"""A finished CPU plan: segments of native calls, with host steps between them."""

from __future__ import annotations

import array
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...base.addresses import address_of
from ...base.dtypes import Array
from ...base.forking import cached_property
from ...eager.parts import tuned_parts
from ...ir.checking import OP_FAULTS, blame
from ...kernels.cpu import pool, runner
from ...kernels.cpu.kernel import load_together
from ...kernels.cpu.repeating import repeat
from ..planning.planner import HostStep, Nested, Repeated
from ..planning.views import Buffer, Sizes, View
from .long_calls import run_in_parts
from .memory import Workspace, recycler
from .planner import CpuPlanner, Launch

_CHUNK_CYCLES = 12_000  # less work than this costs more to hand to another core than to do
_CHUNKS_PER_THREAD = 16
_SEGMENT_CYCLES = 3e8  # Python gets control about every tenth of a second, to see Ctrl-C
# A call that takes each thread longer is cut, at the cost of some idle threads. It must exceed a segment:
# then `repeat`, which finds its calls by its own place in the table, is never cut.
_PART_CYCLES = 1e9
_OBJECT_BYTES = 600  # that Python takes to describe an output or a step


def chunk_count(items: int, cycles: float, threads: int) -> int:
    chunks = min(items, int(cycles / _CHUNK_CYCLES), threads * _CHUNKS_PER_THREAD)
    return chunks - chunks % threads if chunks > threads else max(chunks, 1)


class Segment(NamedTuple):
    start: int  # in bytes, within the table
    end: int
    cycles: float


class CpuPlan:
    """Its slots are the arena, the inputs, the outputs that it allocates, and then constants."""

    def __init__(self, planner: CpuPlanner, input_count: int, outputs: Sequence[View]) -> None:
        self._threads = planner.threads
        self._outputs = outputs
        self._output_sizes: list[int] = []
        for view in outputs:
            if view.buffer.slot == 0 and view.buffer.constant is None:
                self._output_sizes.append(view.buffer.size)
                view.buffer.slot = input_count + len(self._output_sizes)
        self._arena_size = planner.place()
        self._first_constant = 1 + input_count + len(self._output_sizes)
        self._constant_bases = array.array("Q")
        self._constants: list[Any] = []  # what keeps those addresses valid
        self._steps: list[Segment | HostStep] = []
        self._table = array.array("q")
        self._places = array.array("q")  # which of the table's words are places
        for step in planner.steps:
            if isinstance(step, HostStep):
                self._steps.append(step)
            elif isinstance(step, Nested):
                self._inline(*step)
            elif isinstance(step, Repeated):
                self._repeat(planner, step)
            else:
                self._encode(planner, step)
        self._table_address = self._table.buffer_info()[0]
        words = len(self._table) + len(self._places) + 2 * len(self._constant_bases)
        self.size = 8 * words + planner.constant_bytes + _OBJECT_BYTES * (2 + len(outputs) + len(self._steps))

    @property
    def arena_size(self) -> int:
        return self._arena_size

    def _add_calls(self, start: int, end: int, cycles: float) -> None:
        last = self._steps[-1] if self._steps else None
        if type(last) is Segment and last.end == start and last.cycles + cycles < _SEGMENT_CYCLES:
            self._steps[-1] = Segment(last.start, end, last.cycles + cycles)
        else:
            self._steps.append(Segment(start, end, cycles))

    def _encode(self, planner: CpuPlanner, launch: Launch, chunks: int = 0) -> None:
        words: list[Any] = [*launch.words]
        assert len(words) <= runner.MAX_ARGUMENTS
        start, mask = len(self._table), 0
        for position in [position for position, word in enumerate(words) if type(word) is View]:
            mask |= 1 << position
            words[position] = self._place_of(words[position])
            self._places.append(start + runner.HEADER_WORDS + position)
        chunks = chunks or chunk_count(launch.items, launch.cycles, self._threads)
        function = self._function_of(planner, launch)
        self._table.fromlist([function, launch.items, chunks, len(words), mask, *words])
        self._add_calls(8 * start, 8 * len(self._table), launch.cycles)

    def _function_of(self, planner: CpuPlanner, launch: Launch) -> int:
        if (address := launch.kernel.loaded(planner.target, launch.variant)) is None:
            launches = [step for step in planner.steps if isinstance(step, Launch)]
            load_together(planner.target, [(step.kernel, step.variant) for step in launches])
            address = launch.kernel.address(planner.target, launch.variant)
        return address

    def _place_of(self, view: View) -> int:
        buffer, offset = view.buffer, view.offset * view.dtype.itemsize
        if buffer.constant is None:
            return buffer.slot << runner.OFFSET_BITS | buffer.start + offset
        self._constants.append(buffer.constant)
        self._constant_bases.append(address_of(buffer.constant) + offset)
        return self._first_constant + len(self._constant_bases) - 1 << runner.OFFSET_BITS

    def _inline(self, plan: CpuPlan, buffers: Sequence[Buffer]) -> None:
        """Append another plan's steps, its slots moved into `buffers` and among this plan's constants."""
        moves = [
            (buffer.slot - slot << runner.OFFSET_BITS) + buffer.start for slot, buffer in enumerate(buffers)
        ]
        start = self._append_table(plan, moves)
        for step in plan._steps:
            if isinstance(step, Segment):
                self._add_calls(8 * start + step.start, 8 * start + step.end, step.cycles)
            else:
                self._steps.append(_moved(step, buffers))

    def _append_table(self, plan: CpuPlan, moves: list[int]) -> int:
        """`moves` has what to add to the places in each slot before the constants. Returns the first word."""
        moves = [*moves, self._first_constant + len(self._constant_bases) - len(moves) << runner.OFFSET_BITS]
        start, (words, slots) = len(self._table), plan._slots_by_word
        self._table.frombytes((words + np.array([*moves, 0])[slots]).tobytes())
        self._constants.append(plan._constants)
        self._constant_bases += plan._constant_bases
        return start

    def _repeat(self, planner: CpuPlanner, step: Repeated) -> None:
        """Append another plan's table outside any segment, and then the calls that run it."""
        plan, slices, arenas, inputs, outputs = step
        slots = range(1 + len(inputs) + len(outputs))
        start = self._append_table(plan, [-1 - 2 * slot << runner.OFFSET_BITS for slot in slots])
        cycles = sum(segment.cycles for segment in plan._steps)
        at_once = max(int(_SEGMENT_CYCLES / cycles), 1) * self._threads
        for first in range(0, slices, at_once):
            words: list[View | int] = [len(self._table) - start, len(plan._table), len(slots)]
            words += [arenas, 0, plan.arena_size]
            for view in (*inputs, *outputs):
                stride = view.shape[0] // slices * view.strides[0]
                words += [view.restrided((), (), first * stride), stride * view.dtype.itemsize, 0]
            count = min(at_once, slices - first)
            self._encode(planner, Launch(repeat, {}, count, count * cycles, words), chunks=count)

    @cached_property
    def _slots_by_word(self) -> tuple[Array, Array]:
        """The table, and the slot of each word: -1 if it is no place, and the first one for all constants."""
        words, places = np.array(self._table), np.array(self._places)
        slots = np.full(len(words), -1)
        slots[places] = np.minimum(words[places] >> runner.OFFSET_BITS, self._first_constant)
        return words, slots

    @cached_property
    def _makers(self) -> list[Callable[[Sequence[Array]], Array]]:
        return [_maker(view) for view in self._outputs]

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
            if not isinstance(step, Segment):
                run_on_host(step, memories)
            elif step.cycles < _PART_CYCLES or not self._ran_in_parts(step, bases_address):
                pool.run_table(table + step.start, table + step.end, bases_address, self._threads)
        return [make(memories) for make in self._makers]

    def _ran_in_parts(self, segment: Segment, bases: int) -> bool:
        """A segment that is this long is a single call."""
        call = self._table[segment.start // 8 : segment.end // 8]
        return run_in_parts(call, _PART_CYCLES * self._threads / segment.cycles, bases, self._threads)


def run_on_host(step: HostStep, memories: Sequence[Array]) -> None:
    def read(view: View) -> Array:
        return array_of(view, memories) if view.data is None else view.data

    try:
        with tuned_parts():
            results = step.op.run_inferred(step.op.map_inputs(read, step.args), step.types)
    except OP_FAULTS as error:
        blame(step.op, step.args, error)
    for view, result in zip(step.outputs, step.op.flat_results(results), strict=True):
        array_of(view, memories)[...] = result


def _moved(step: HostStep, buffers: Sequence[Buffer]) -> HostStep:
    """Return a nested plan's step as it is in the outer plan, whose `buffers` its slots stand for."""

    def move(view: View) -> View:
        if view.buffer.constant is not None:
            return view
        outer = buffers[view.buffer.slot]
        buffer = Buffer(outer.size, slot=outer.slot)
        buffer.start = outer.start + view.buffer.start
        return view.within(buffer)

    return HostStep(step.op, step.op.map_inputs(move, step.args), [*map(move, step.outputs)], step.types)


def exportable(planner: CpuPlanner, view: View) -> View:
    """Return a view that is fit to outlive the run: one that does not keep a much larger buffer alive."""
    if view.data is not None or view.buffer.size <= 2 * view.size * view.dtype.itemsize:
        return view
    return planner.copied(view)


def _maker(view: View) -> Callable[[Sequence[Array]], Array]:
    """Return `array_of` for one view, with what can be done beforehand done."""
    shape, dtype, slot = view.shape, view.dtype, view.buffer.slot
    if view.data is not None:
        fixed = np.broadcast_to(view.data, shape)  # read-only
        return lambda memories: fixed
    if not (view.size and view.buffer.size):
        return functools.partial(array_of, view)
    start, strides = _in_bytes(view)
    return lambda memories: np.ndarray(shape, dtype, memories[slot], start, strides)


def array_of(view: View, memories: Sequence[Array]) -> Array:
    """Return a view as an array, given the memory behind each base address."""
    shape, dtype, buffer = view.shape, view.dtype, view.buffer
    if not view.size:
        return np.empty(shape, dtype)
    start, strides = _in_bytes(view)
    if buffer.size:  # the plan's own, and so plain bytes
        return np.ndarray(shape, dtype, memories[buffer.slot], start, strides)
    # An input or a constant may have gaps, and then NumPy will not take it as a buffer.
    memory = memories[buffer.slot] if buffer.constant is None else buffer.constant
    if (start, shape, strides, dtype) == (0, memory.shape, memory.strides, memory.dtype):
        whole = memory.view(np.ndarray)
        whole.setflags(write=False)
        return whole
    interface = {"data": (address_of(memory) + start, True), "shape": shape, "strides": strides}
    window = _Window(memory, interface | {"typestr": f"|V{dtype.itemsize}", "version": 3})
    return np.asarray(window).view(dtype)


def _in_bytes(view: View) -> tuple[int, Sizes]:
    """Return how far a view is from its base address, and its strides."""
    width = view.dtype.itemsize
    return view.buffer.start + view.offset * width, tuple([stride * width for stride in view.strides])


class _Window:
    def __init__(self, owner: Array, interface: dict[str, Any]) -> None:
        self.owner = owner
        self.__array_interface__ = interface
