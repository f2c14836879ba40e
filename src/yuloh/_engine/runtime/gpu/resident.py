"""Plans whose inputs and results stay on the device, for eager mode and captured functions."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ...base.dtypes import Array
from ...eager import evaluate
from ...eager.device_array import Block, DeviceArray
from ...ir import Node
from ...passes.fusion import fuse_reductions
from ...passes.rewriter import use_counts
from ..interpreter import Step
from ..planning.views import View
from .backend import GpuBackend
from .memory import bytes_under
from .plan import Segments, commands_of
from .planner import GpuPlanner
from .staged import step_on
from .steady import Recent, SteadyMemory

if TYPE_CHECKING:
    from .accelerator import Gpu

_SMALL = 64  # elements; a known result of this size may be part of a size computation, so the host keeps it
_FEW_LAUNCHES = 4  # fewer do not repay a graph
_MAX_GRAPHS = 4  # of one segment


class ResidentBackend(GpuBackend):
    keeps_results = True

    def __init__(self, gpu: Gpu, *, holds_memory: bool = False, tf32: bool = False) -> None:
        """With `holds_memory`, plans keep theirs while they recur. One that many layers share should not."""
        super().__init__(gpu.device, tf32=tf32)
        self.gpu, self._host_ops = gpu, gpu.host_ops
        self.recent = Recent() if holds_memory else None

    def specialise(self, block: Any) -> None:
        """Weights are inputs here, so there are none to join."""
        fuse_reductions(block, use_counts(block))

    def workspace(self) -> Any:
        return None

    def step_between(self, node: Node) -> Step | None:
        return step_on(self.gpu, node)

    def store(self, arrays: Sequence[Array]) -> tuple[Any, list[int]]:
        copies = [*map(self.gpu.upload, arrays)]
        return copies, [copy.address for copy in copies]

    def finish(self, planner: GpuPlanner, input_count: int, outputs: Sequence[View]) -> ResidentPlan:
        return ResidentPlan(self, planner, input_count, [_exported(planner, view) for view in outputs])


def _exported(planner: GpuPlanner, view: View) -> View:
    """Return a view that is no constant's memory, and does not keep a much larger buffer alive."""
    if view.data is not None and view.size <= _SMALL:
        return view
    if view.buffer.constant is None and view.buffer.size <= 2 * view.size * view.dtype.itemsize:
        return view
    return planner.copied(view)


class ResidentPlan(Segments):
    """Its slots are the arena, the inputs, and then the outputs and statuses that it allocates.

    A segment that has run at the same addresses before is replayed as one graph.
    """

    def __init__(
        self, backend: ResidentBackend, planner: GpuPlanner, input_count: int, outputs: Sequence[View]
    ) -> None:
        self._gpu, self._own_sizes = backend.gpu, list[int]()
        for view in (*outputs, *planner.statuses()):
            if view.buffer.slot == 0 and view.buffer.constant is None:
                self._own_sizes.append(view.buffer.size)
                view.buffer.slot = input_count + len(self._own_sizes)
        super().__init__(backend, planner, outputs)
        self._graphs: list[dict[tuple[int, ...], Any]] = [{} for _ in self._segments]
        self._sizes = {0: self._arena_size} | dict(enumerate(self._own_sizes, input_count + 1))
        self._used_slots = {*self._sizes, *self._input_slots}
        self._recent, self._steady, launches = backend.recent, None, len(self._segments[0].launches)
        if backend.recent and len(self._segments) == 1 and launches >= _FEW_LAUNCHES:
            read = [slot for slot in self._input_slots if slot <= input_count]
            self._steady = SteadyMemory(backend.gpu, self._sizes, read, _FEW_LAUNCHES + launches // 8)

    def run(self, inputs: Sequence[Any], context: Any) -> list[Any]:
        gpu = self._gpu
        given: list[Any] = [*inputs]
        for slot in self._input_slots:
            if slot <= len(given) and (
                type(data := given[slot - 1]) is not DeviceArray or data.device is not gpu
            ):
                given[slot - 1] = gpu.upload(np.asarray(data))
        if self._steady and self._recent and self._recent.has_seen(self._steady):
            with self._steady.lock:
                return self._run(given, self._steady.enter(given))
        return self._run(given, None)

    def _run(self, given: list[Any], steady: dict[int, Block] | None) -> list[Any]:
        gpu = self._gpu
        blocks = steady or {slot: gpu.allocate(size) for slot, size in self._sizes.items()}
        # Each slot's block, and where in it the slot starts.
        homes: dict[int, Any] = {
            slot: (data.base, data.offset) for slot, data in enumerate(given, 1) if type(data) is DeviceArray
        }
        used = homes | {slot: (block, 0) for slot, block in blocks.items()}
        bases = tuple(
            [
                used[slot][0].address + used[slot][1] if slot in self._used_slots else 0
                for slot in range(len(given) + len(self._sizes))
            ]
        )
        homes = used | homes

        def array(view: View) -> Any:
            if view.data is not None:
                return np.broadcast_to(view.data, view.shape)
            if not view.size:
                return DeviceArray.empty(gpu, view.shape, view.dtype)
            buffer, width = view.buffer, view.dtype.itemsize
            strides = tuple([stride * width for stride in view.strides])
            if buffer.constant is not None:
                span, before = bytes_under(buffer.constant)  # for a host step to read
                return np.ndarray(view.shape, view.dtype, span, before + view.offset * width, strides)
            block, start = homes[buffer.slot]
            is_writeable = not 0 < buffer.slot <= len(given) or given[buffer.slot - 1].is_writeable
            offset = start + buffer.start + view.offset * width
            return DeviceArray(block, view.shape, view.dtype, strides, offset, is_writeable)

        for segment, graphs in zip(self._segments, self._graphs, strict=True):
            commands = functools.partial(commands_of, segment, functools.partial(self.address_of, bases))
            if segment.feeds:
                gpu.write(self.address_of(bases, segment.feeds[0].words), segment.fed())
            if len(segment.launches) < _FEW_LAUNCHES:
                gpu.launch(commands())
            elif bases in graphs:
                graphs[bases] = graph = graphs.pop(bases) or gpu.record(commands())
                graph()
            else:
                gpu.launch(commands())
                if len(graphs) >= _MAX_GRAPHS:
                    graphs.pop(next(iter(graphs)), None)
                graphs[bases] = None
            if steady and self._steady:
                homes |= {slot: (block, 0) for slot, block in self._steady.leave(steady).items()}
            for check in segment.checks:
                gpu.check_later(array(check.status), check.inspect)
            if step := segment.host_step:
                results = evaluate(
                    step.op, step.op.map_inputs(lambda view: np.asarray(array(view)), step.args)
                )
                for view, result in zip(step.outputs, step.op.flat_results(results), strict=True):
                    array(view).assign(result)
        return [*map(array, self._outputs)]
