"""A frozen model: its tables of calls, and the kernels and constants that they name."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...base.errors import ExportError
from ...ir import Graph, TensorType
from ...kernels.cpu.kernel import Kernel
from ...kernels.cpu.runner import OFFSET_BITS
from ...kernels.cpu.target import Target
from ..cpu import CpuBackend
from ..planning.pieces import CompilePiece
from ..planning.planner import CannotPlan
from ..planning.views import Buffer, View, dense_strides
from ..session import optimised
from . import arithmetic, lines, moving  # noqa: F401  (they register the stand-ins)
from .planner import INPUTS, OUTPUTS, Check, FrozenPlanner, Shared
from .tables import Constants, FrozenPlan, Kernels, Table
from .unrolling import Unroller

# A plan has scratch memory for so many threads, and cuts its work for them. Fewer may run it, but not more.
THREAD_COUNTS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 256)


class ShapePlan(NamedTuple):
    inputs: Sequence[TensorType]
    outputs: list[tuple[TensorType, int]]  # each with its start in the slot OUTPUTS
    outputs_size: int
    tables: list[Table]  # one for each thread count


@dataclasses.dataclass
class Program:
    """`setup` runs once, to fill the slot MADE. `stored` is the slot STORED."""

    target: Target
    thread_counts: Sequence[int]
    kernels: list[tuple[Kernel, dict[str, Any]]]
    plans: list[ShapePlan]
    stored: Constants
    planned_size: int  # of the start of `stored`, which is all that the plans read
    setup: list[Table]
    made_size: int
    checks: list[Check]  # a status of 1 names the first


def freeze(
    graph: Graph,
    input_sets: Sequence[Sequence[TensorType]],
    target: Target,
    thread_counts: Sequence[int] = THREAD_COUNTS,
) -> Program:
    """Plan the graph for each set of its inputs' types. ExportError names the ops that stand in the way."""
    shared, kernels = Shared(target), Kernels()
    stored, plans = Constants(shared), []
    backend = _Backend(shared, functools.partial(FrozenPlan, kernels, stored))
    unroller = Unroller(optimised(graph.body, backend), backend)
    for inputs in input_sets:
        tables = []
        for threads in thread_counts:
            planner = FrozenPlanner(shared, threads)
            with contextlib.suppress(CannotPlan):
                outputs, size = _plan(graph, unroller, planner, inputs)
            if shared.refused:
                raise ExportError("a compiled library", shared.refused)
            plan = FrozenPlan(kernels, stored, planner, INPUTS - 1 + len(inputs), [])
            _check_size(max(plan.arena_size, size))
            tables.append(plan.table())
        plans.append(ShapePlan(inputs, outputs, size, tables))
    planned_size = stored.size
    setup = [FrozenPlan(kernels, stored, maker, INPUTS - 1, []).table() for maker in shared.makers]
    return Program(
        target,
        thread_counts,
        kernels.listed,
        plans,
        stored,
        planned_size,
        setup,
        shared.made_size,
        [*shared.checks],
    )


class _Backend(CpuBackend):
    def __init__(self, shared: Shared, compile_piece: CompilePiece) -> None:
        super().__init__(1, shared.target)
        self._shared, self.compile_piece = shared, compile_piece

    def planner(self) -> FrozenPlanner:
        return FrozenPlanner(self._shared, 1)


def _check_size(size: int) -> None:
    if size >> OFFSET_BITS:
        raise ValueError(f"These shapes need over {1 << OFFSET_BITS - 40} TiB of memory.")


def _plan(
    graph: Graph, unroller: Unroller, planner: FrozenPlanner, inputs: Sequence[TensorType]
) -> tuple[list[tuple[TensorType, int]], int]:
    args: list[Any] = [[] for _ in graph.body.args]  # what is not an input is an input's LoD, which is empty
    for slot, (port, (shape, dtype)) in enumerate(zip(graph.inputs, inputs, strict=True), INPUTS):
        _check_size(math.prod(shape) * dtype.itemsize)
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
