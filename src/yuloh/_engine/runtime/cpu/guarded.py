"""Plans for `YULOH_DEBUG=guard`. They have the usual steps and arena, and make one guarded call at a time."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from ...base.dtypes import Array
from ...ir import Op
from ...kernels.cpu import guard, pool
from ...kernels.cpu.target import Target
from ...kernels.elements import Epilogue, Formula
from ..planning.planner import HostStep, Nested, Repeated, Tail
from ..planning.views import Buffer, View
from .memory import Workspace
from .plan import CpuPlan, array_of, chunk_count, run_on_host
from .planner import CpuPlanner, Launch

_STEP_BYTES = 2000  # that Python takes to keep a step and its views


class GuardedPlanner(CpuPlanner):
    """Notes which op each step is for."""

    def __init__(self, weights: dict[Hashable, Any], target: Target, threads: int) -> None:
        super().__init__(weights, target, threads)
        self.origins: dict[int, str] = {}

    def apply(self, op: Op, args: dict[str, Any], tail: Tail | None = None) -> Any:
        shapes: list[list[int]] = []
        op.map_inputs(lambda view: shapes.append([*view.shape]), args)
        start = len(self.steps)
        results = super().apply(op, args, tail)
        self.origins.update({id(step): f" for {op.name} on shapes {shapes}" for step in self.steps[start:]})
        return results


class GuardedPlan(CpuPlan):
    def __init__(self, planner: CpuPlanner, input_count: int, outputs: Sequence[View]) -> None:
        super().__init__(planner, input_count, outputs)
        self._planned, self._target = [*planner.steps], planner.target
        self._origins: dict[int, str] = getattr(planner, "origins", {})
        self.size += _STEP_BYTES * len(self._planned)

    def run(self, inputs: Sequence[Array], context: Workspace) -> list[Array]:
        context.reserve(self._arena_size)
        memories = [context.memory, *inputs, *(np.empty(size, np.uint8) for size in self._output_sizes)]
        self._run_in(memories)
        return [make(memories) for make in self._makers]

    def _run_in(self, memories: Sequence[Array]) -> None:
        poisoned: set[Buffer] = set()

        def memory_of(buffer: Buffer) -> Array:
            """The plan's own buffers are poisoned when it first comes to them."""
            if buffer.constant is not None:
                return buffer.constant
            if buffer.slot and not buffer.size:  # an input
                return memories[buffer.slot]
            memory = memories[buffer.slot][buffer.start : buffer.start + buffer.size]
            if buffer not in poisoned:
                poisoned.add(buffer)
                guard.poison(memory)
            return memory

        for step in self._planned:
            if isinstance(step, HostStep):
                for view in step.outputs:
                    memory_of(view.buffer)
                run_on_host(step, memories)
            elif isinstance(step, Nested):
                step.plan._run_in([*map(memory_of, step.buffers)])
            elif isinstance(step, Repeated):
                arena = memory_of(step.arenas.buffer)[: step.plan.arena_size]
                inputs = [np.split(array_of(view, memories), step.slices) for view in step.inputs]
                outputs = [np.split(memory_of(view.buffer), step.slices) for view in step.outputs]
                for parts in zip(*inputs, *outputs, strict=True):
                    step.plan._run_in([arena, *parts])
            else:
                views = [word for word in step.words if type(word) is View]
                self._launch(step, [_pointer(view, memory_of(view.buffer)) for view in views])

    def _launch(self, launch: Launch, pointers: list[guard.Pointer]) -> None:
        function = launch.kernel.address(self._target, launch.variant)
        chunks = chunk_count(launch.items, launch.cycles, self._threads)

        def call(addresses: list[int]) -> None:
            supply = iter(addresses)
            words: list[Any] = [next(supply) if type(word) is View else word for word in launch.words]
            pool.run_call(function, launch.items, chunks, words, self._threads)

        guard.run(_name(launch) + self._origins.get(id(launch), ""), pointers, call)


def _pointer(view: View, memory: Array) -> guard.Pointer:
    return guard.pointer_to(memory, view.offset * view.dtype.itemsize, is_writable=view.buffer.size > 0)


def _name(launch: Launch) -> str:
    formulas = [item.formula if isinstance(item, Epilogue) else item for item in launch.variant.values()]
    fused = [step.op for item in formulas if isinstance(item, Formula) for step in item.recipe.steps]
    return " + ".join([f"kernel {launch.kernel.name}", *fused])
