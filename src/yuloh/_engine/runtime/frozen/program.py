"""A frozen model: its tables of calls, and the kernels and constants that they name."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...base.addresses import address_of
from ...base.dtypes import Array
from ...base.errors import ExportError
from ...ir import Graph, TensorType
from ...kernels.cpu import runner
from ...kernels.cpu.kernel import Kernel
from ...kernels.cpu.target import Target
from ..cpu import CpuBackend
from ..cpu.plan import chunk_count
from ..planning.planner import CannotPlan
from ..planning.views import Buffer, View, dense_strides
from ..session import optimised
from . import arithmetic, lines, moving  # noqa: F401  (they register the stand-ins)
from .planner import INPUTS, OUTPUTS, STORED, Check, FrozenPlanner, Shared
from .unrolling import Unroller

# A plan has scratch memory for so many threads, and cuts its work for them. Fewer may run it, but not more.
THREAD_COUNTS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 256)

_LINE = 64


class Table(NamedTuple):
    """Calls in the runner's form, but with each kernel's number where its address belongs."""

    words: Array
    arena_size: int


class ShapePlan(NamedTuple):
    inputs: Sequence[TensorType]
    outputs: list[tuple[TensorType, int]]  # each with its start in the slot OUTPUTS
    outputs_size: int
    tables: list[Table]  # one for each thread count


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


@dataclasses.dataclass
class Program:
    """`setup` runs once, with `sources` in the slot STORED, to fill MADE. `plans` have `stored` there."""

    target: Target
    thread_counts: Sequence[int]
    kernels: list[tuple[Kernel, dict[str, Any]]]
    plans: list[ShapePlan]
    stored: Constants
    setup: Table
    sources: Constants
    made_size: int
    checks: list[Check]  # a status of 1 names the first


def freeze(
    graph: Graph,
    input_sets: Sequence[Sequence[TensorType]],
    target: Target,
    thread_counts: Sequence[int] = THREAD_COUNTS,
) -> Program:
    """Plan the graph for each set of its inputs' types. ExportError names the ops that stand in the way."""
    backend, shared, encoder = CpuBackend(1, target), Shared(target), _Encoder()
    unroller = Unroller(optimised(graph.body, backend), backend)
    stored, sources, plans = Constants(shared), Constants(shared), []
    for inputs in input_sets:
        tables = []
        for threads in thread_counts:
            planner = FrozenPlanner(shared, threads)
            with contextlib.suppress(CannotPlan):
                outputs, size = _plan(graph, unroller, planner, inputs)
            if shared.refused:
                raise ExportError("a compiled library", shared.refused)
            tables.append(encoder.table([planner], stored))
        plans.append(ShapePlan(inputs, outputs, size, tables))
    setup = encoder.table(shared.makers, sources)
    return Program(
        target,
        thread_counts,
        encoder.kernels,
        plans,
        stored,
        setup,
        sources,
        shared.made_size,
        [*shared.checks],
    )


def _plan(
    graph: Graph, unroller: Unroller, planner: FrozenPlanner, inputs: Sequence[TensorType]
) -> tuple[list[tuple[TensorType, int]], int]:
    args: list[Any] = [[] for _ in graph.body.args]  # what is not an input is an input's LoD, which is empty
    for slot, (port, (shape, dtype)) in enumerate(zip(graph.inputs, inputs, strict=True), INPUTS):
        args[port.index] = View(shape, dtype, Buffer(slot=slot), dense_strides(shape))
    try:
        results = unroller.plan(planner, args)
    except (ValueError, IndexError) as error:
        if planner.shared.refused:
            raise CannotPlan from error
        given = "; ".join(f"{port.name} is {type}" for port, type in zip(graph.inputs, inputs, strict=True))
        raise ValueError(f"The model cannot run when {given}. {error}") from error
    outputs, size = [], 0
    for port in graph.outputs:
        view = results[port.index]
        if not isinstance(view, View) or (port.lod_index is not None and results[port.lod_index]):
            kind = "has a LoD" if isinstance(view, View) else "is a tensor array"
            raise NotImplementedError(
                f"Output {port.name!r} {kind}, but a compiled library gives plain tensors."
            )
        outputs.append((view.type, size))
        size = planner.move(view, OUTPUTS, size)
    return outputs, size


class _Encoder:
    def __init__(self) -> None:
        self.kernels: list[tuple[Kernel, dict[str, Any]]] = []
        self._numbers: dict[Hashable, int] = {}

    def table(self, planners: Sequence[FrozenPlanner], constants: Constants) -> Table:
        """Join finished plans, which take turns in the arena."""
        words: list[int] = []
        arena_size = max((planner.place() for planner in planners), default=0)
        for planner in planners:
            for kernel, variant, items, cycles, arguments in planner.steps:
                number = self._numbers.setdefault((kernel, *variant.items()), len(self.kernels))
                if number == len(self.kernels):
                    self.kernels.append((kernel, variant))
                mask = sum(1 << position for position, word in enumerate(arguments) if type(word) is View)
                words += [number, items, chunk_count(items, cycles, planner.threads), len(arguments), mask]
                words += [_place(word, constants) if type(word) is View else word for word in arguments]
        return Table(np.array(words, np.int64), arena_size)


def _place(view: View, constants: Constants) -> int:
    buffer, offset = view.buffer, view.offset * view.dtype.itemsize
    if buffer.constant is None:
        return buffer.slot << runner.OFFSET_BITS | buffer.start + offset
    return STORED << runner.OFFSET_BITS | constants.offset_of(buffer.constant) + offset
