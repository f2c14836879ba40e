"""A finished GPU plan: segments of launches, with host steps between them."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from ...base.dtypes import Array
from ...eager import evaluate
from ..planning.planner import HostStep
from ..planning.views import Buffer, View
from .device import Address, Command, Device, Queue
from .memory import Workspace, aligned, bytes_under, download
from .planner import Check, Feed, GpuPlanner, Launch, LibraryCall


class Resources(Protocol):
    """What a model's plans share."""

    device: Device

    def functions(self, launches: Sequence[Launch]) -> list[Any]: ...

    def weight_addresses(self, weights: Sequence[Array]) -> list[int]: ...

    def store(self, arrays: Sequence[Array]) -> tuple[Any, list[int]]: ...


class Segment(NamedTuple):
    launches: list[Launch | LibraryCall]
    functions: list[Any]
    checks: list[Check]
    feeds: list[Feed]
    host_step: HostStep | None  # what follows it

    def fed(self) -> Array:
        """Return the bytes that the launches need first, at the first feed's address."""
        return np.concatenate([feed.produce() for feed in self.feeds]).view(np.uint8)


class Segments:
    """What every kind of plan has: its segments, the size of its arena, and its constants on the device."""

    def __init__(self, resources: Resources, planner: GpuPlanner, outputs: Sequence[View]) -> None:
        self._outputs, steps = outputs, list(planner.steps)
        planner.schedule(None, [*outputs, *planner.statuses()])  # these are read last
        self._arena_size = planner.place()

        launches = [step for step in steps if isinstance(step, Launch | LibraryCall)]
        functions = iter(resources.functions([step for step in launches if isinstance(step, Launch)]))
        self._segments = [Segment([], [], [], [], None)]
        for step in steps:
            last = self._segments[-1]
            if isinstance(step, Launch | LibraryCall):
                last.launches.append(step)
                last.functions.append(next(functions) if isinstance(step, Launch) else step.routine)
            elif isinstance(step, Check):
                last.checks.append(step)
            elif isinstance(step, Feed):
                last.feeds.append(step)
            else:
                self._segments[-1:] = [last._replace(host_step=step), Segment([], [], [], [], None)]

        views = [word for launch in launches for word in launch.words if type(word) is View]
        fetched = [*self._outputs]
        for step in steps:
            if isinstance(step, HostStep):
                step.op.map_inputs(fetched.append, step.args)
        views += [view for view in fetched if view.data is None]
        self._input_slots = sorted({view.buffer.slot for view in views} - {0})
        self._store_constants(resources, planner, [view.buffer for view in views])

    def _store_constants(self, resources: Resources, planner: GpuPlanner, buffers: list[Buffer]) -> None:
        constants = {id(item.constant): item.constant for item in buffers if item.constant is not None}
        weights = [data for data in constants.values() if planner.is_weight(data)]
        own = [data for data in constants.values() if not planner.is_weight(data)]
        addresses = resources.weight_addresses(weights)
        if own:
            self._memory, own_addresses = resources.store(own)
            addresses += own_addresses
        self._constant_addresses = dict(zip(map(id, weights + own), addresses, strict=True))
        self.size = 2 * planner.constant_bytes + 256 * len(planner.steps)

    def address_of(self, bases: Any, view: View) -> Address:
        """`bases` has the address of each slot."""
        buffer, offset = view.buffer, view.offset * view.dtype.itemsize
        if buffer.constant is not None:
            return Address(self._constant_addresses[id(buffer.constant)] + offset)
        return Address(bases[buffer.slot] + buffer.start + offset)


class GpuPlan(Segments):
    """Inputs are copied in and outputs out. So addresses are fixed, and a repeated segment is one graph."""

    def __init__(self, resources: Resources, planner: GpuPlanner, outputs: Sequence[View]) -> None:
        super().__init__(
            resources, planner, [view if view.data is not None else planner.dense(view) for view in outputs]
        )

    def run(self, inputs: Sequence[Array], context: Workspace) -> list[Array]:
        spans = [bytes_under(inputs[slot - 1])[0] for slot in self._input_slots]
        *starts, size = itertools.accumulate([self._arena_size, *(aligned(span.size) for span in spans)])
        base, queue = context.reserve(size), context.queue
        bases = {0: base} | {slot: base + at for slot, at in zip(self._input_slots, starts, strict=True)}
        replays = context.bindings.setdefault(self, {})
        address_of = functools.partial(self.address_of, bases)

        def fetch(view: View) -> Array:
            return download(queue, view, 0 if view.data is not None else address_of(view))

        try:
            for slot, span in zip(self._input_slots, spans, strict=True):
                queue.upload(bases[slot], span)
            for index, segment in enumerate(self._segments):
                if segment.feeds:
                    queue.send(address_of(segment.feeds[0].words), segment.fed())
                if segment.launches:
                    if index not in replays:
                        replays[index] = _Replay(commands_of(segment, address_of))
                    replays[index](queue)
                statuses = [fetch(check.status) for check in segment.checks]
                if step := segment.host_step:
                    args = step.op.map_inputs(fetch, step.args)
                else:
                    results = [fetch(view) for view in self._outputs]
                queue.wait()
                for check, status in zip(segment.checks, statuses, strict=True):
                    check.inspect(status)
                if step:
                    results = step.op.flat_results(evaluate(step.op, args))
                    for view, result in zip(step.outputs, results, strict=True):
                        dense = np.ascontiguousarray(result, view.dtype)
                        queue.upload(address_of(view), bytes_under(dense)[0])
                        queue.wait()
        except BaseException:
            queue.wait()  # nothing may still be using memory that is about to be freed
            raise
        return results


def commands_of(segment: Segment, address_of: Callable[[View], Address]) -> list[Command]:
    return [
        Command(
            function,
            launch.blocks if type(launch) is Launch else 0,
            launch.kernel.threads(launch.variant) if type(launch) is Launch else 0,
            [address_of(word) if isinstance(word, View) else word for word in launch.words],
        )
        for launch, function in zip(segment.launches, segment.functions, strict=True)
    ]


class _Replay:
    """Launches commands one by one the first time, since many shapes never recur, and then as a graph."""

    def __init__(self, commands: list[Command]) -> None:
        self._commands = commands
        self._has_run = False
        self._graph: Callable[[], None] | None = None

    def __call__(self, queue: Queue) -> None:
        if self._has_run:
            self._graph = self._graph or queue.record(self._commands)
            self._graph()
        else:
            queue.launch(self._commands)
            self._has_run = True
