"""Times the kernels inside plans.

Ordinary plans keep no description of their steps. While these probes are in use, each region has a twin that
plans the same steps again, notes what each is for, and has the native runner read the clock between them.
"""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable, Sequence
from time import perf_counter_ns
from typing import Any

import numpy as np

from ..base.addresses import address_of
from ..ir import Op
from ..kernels.cpu import clock, workers
from ..runtime import Session, interpreter
from ..runtime.cpu import CpuBackend
from ..runtime.cpu.planner import CpuPlanner, Launch
from ..runtime.planning.planner import Tail
from ..runtime.planning.regions import Plan, Region
from ..runtime.planning.views import View
from . import events
from .events import Event, Probe, Work
from .work import HOST, Origin, host_work, work_of

KERNEL, PLANNING, COMPILING = "Kernel", "Planning", "Compiling"


class _NotingPlanner(CpuPlanner):
    def __init__(self, fresh: CpuPlanner) -> None:
        vars(self).update(vars(fresh))
        self.started = perf_counter_ns()
        self.works: list[Work] = []
        self._origin = Origin()
        self._origins: dict[int, Origin] = {}

    def apply(self, op: Op, args: dict[str, Any], tail: Tail | None = None) -> Any:
        outer = self._origin
        self._origin = origin = Origin(op.name)
        op.map_inputs(origin.inputs.append, args)
        try:
            results = super().apply(op, args, tail)
        finally:
            self._origin = outer
        origin.outputs = list(results) if isinstance(results, tuple | list) else [results]
        return results

    def schedule(self, step: Any, views: Sequence[View]) -> None:
        self._origins[id(step)] = self._origin
        super().schedule(step, views)

    def place(self) -> int:
        """The steps are final by now, so put a reading of the clock before, between and after them."""
        size, steps = super().place(), self.steps
        self.works = [work_of(step, self._origins.get(id(step), Origin()), self) for step in steps]
        self.stamps = np.zeros((len(steps) + 1, 2), np.int64)
        first, *readings = (
            Launch(clock.read_clock, {}, 1, 0, [*clock.source(), address_of(stamp)]) for stamp in self.stamps
        )
        self.steps = [first, *(step for pair in zip(steps, readings, strict=True) for step in pair)]
        return size


class _TimedPlan:
    def __init__(self, plan: Plan, planner: _NotingPlanner) -> None:
        self._plan, self._works, self._stamps = plan, planner.works, planner.stamps
        self.size = plan.size + 512 * len(self._works)

    def run(self, inputs: Sequence[Any], context: Any) -> Sequence[Any]:
        results = self._plan.run(inputs, context)
        times, thread = (self._stamps[:, 0] * 10**9 + self._stamps[:, 1]).tolist(), events.thread_id()
        events.add(
            [
                Event(work.kernel, KERNEL, start, end, thread, work)
                for work, start, end in zip(self._works, times, times[1:], strict=False)
            ]
        )
        return results


class _TimedBackend:
    compile_piece = None  # each launch is timed, so regions are planned whole

    def __init__(self, backend: CpuBackend) -> None:
        self._backend = backend

    def __getattr__(self, name: str) -> Any:
        return getattr(self._backend, name)

    def planner(self) -> _NotingPlanner:
        return _NotingPlanner(self._backend.planner())

    def compile(self, planner: _NotingPlanner, input_count: int, outputs: Sequence[View]) -> _TimedPlan:
        plan = _TimedPlan(self._backend.compile(planner, input_count, outputs), planner)
        events.add_since(planner.started, "plan", PLANNING)
        return plan


class _Twins(threading.local):
    """A timed plan has one set of clock readings, so each thread has its own."""

    def __init__(self) -> None:
        self._regions: weakref.WeakKeyDictionary[Region, Region] = weakref.WeakKeyDictionary()

    def of(self, region: Region) -> Region:
        if not isinstance(region._backend, CpuBackend):
            return region
        if region not in self._regions:
            self._regions[region] = region.on(_TimedBackend(region._backend))
        return self._regions[region]


_twins = _Twins()


def _run_twin(run: Callable[..., Any]) -> Callable[..., Any]:
    return lambda region, data, context: run(_twins.of(region), data, context)


def _untimed_plan_like(plan_like: Callable[..., Plan | None]) -> Callable[..., Plan | None]:
    """Callers keep this plan after the recording ends, so it must be an ordinary one."""

    def find(region: Region, data: list[Any]) -> Plan | None:
        return plan_like(_twins.of(region), data) and (plan_like(region, data) or region._plan(data))

    return find


def _timed_node(run: Callable[..., Sequence[Any]]) -> Callable[..., Sequence[Any]]:
    def timed(step: Any, data: list[Any], context: Any) -> Sequence[Any]:
        start = perf_counter_ns()
        results = run(step, data, context)
        end, work = perf_counter_ns(), host_work(step.node.op.name, data, results)
        events.add([Event(HOST, KERNEL, start, end, events.thread_id(), work)])
        return results

    return timed


PROBES = (
    Probe(Region, "run", _run_twin),
    Probe(Region, "plan_like", _untimed_plan_like),
    Probe(Session, "takes_shortcuts", lambda _: False),
    Probe(interpreter._Reference, "run", _timed_node),
    events.span(workers, "compile_all", COMPILING, lambda sources, *_: f"compile {len(sources)} kernels"),
)
