"""Plans a region again at the cost of what has changed, as when a decoder's cache grows by a token.

The region is cut into pieces where its last two plans began or ceased to differ. Each piece is planned once
for each layout of its inputs, and the region's plan nests the pieces' plans. Pieces that do the same things
share theirs, so the attention of a decoder's layers is planned once for them all.

A piece is planned on the very layouts and known values that the whole region would give it. So the cuts
decide only how long planning takes: the launches are the same wherever they fall.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...base.dtypes import Array
from ...ir import Node, Value
from ...kernels.elements import Recipe
from .cache import PlanCache
from .planner import Planner
from .tasks import Task, Views, plan_tasks, reads_of
from .views import Buffer, View

# Finishes a plan that is to be nested. It gives the outputs' buffers the slots after the inputs', in order.
CompilePiece = Callable[[Any, int, Sequence[View]], Any]

MIN_TASKS = 12  # a shorter region is always planned whole
_MOST_CHANGED = 0.75  # of the tasks, for cutting to pay
_SHORT_RUN = 3  # tasks; fewer are planned again sooner than nested
_SMALL_BYTES = 512  # of a constant that is known by its contents, and not by its identity
_PATIENCE = 4  # plans in a row that steady pieces had to be planned for, before the cuts are given up


class _Piece(NamedTuple):
    tasks: list[Task]
    reads: list[Value]
    writes: list[Value]
    kind: int  # shared by the pieces that do the same things
    is_steady: bool


class _Planned(NamedTuple):
    plan: Any
    output_sizes: list[int]
    outputs: list[View]
    inputs: list[View]  # keeps alive the constants whose identities are in the key
    constant_bytes: int


class Replanner:
    """Plans a region's tasks, time after time. Threads may share it."""

    def __init__(
        self, tasks: list[Task], writes: list[Value], new_planner: Callable[[], Planner], finish: CompilePiece
    ) -> None:
        self._tasks, self._writes = tasks, writes
        self._new_planner, self._finish = new_planner, finish
        self._last_inputs: list[list[Hashable]] | None = None  # of each task, when last planned whole
        self._cut: tuple[list[_Piece], PlanCache[_Planned]] | None = None
        self._setbacks = 0

    def plan(self, planner: Planner, views: Views) -> None:
        """Schedule the tasks, and add the region's results to `views`."""
        if (cut := self._cut) is None:
            plan_tasks(planner, self._tasks, views)
            self._watch(views)
            return
        pieces, cache = cut
        has_held = True
        for piece in pieces:
            inputs = [views[value] for value in piece.reads]
            key = (piece.kind, *map(_layout, inputs))
            if (planned := cache.get(key)) is None:
                planned = self._plan_piece(piece, inputs)
                cache.put(key, planned, planned.plan.size + planned.constant_bytes)
                has_held &= not piece.is_steady
            views.update(zip(piece.writes, _nest(planner, planned, inputs), strict=True))
        self._setbacks = 0 if has_held else self._setbacks + 1
        if self._setbacks >= _PATIENCE:
            self._cut, self._setbacks = None, 0

    def _watch(self, views: Views) -> None:
        if None in views.values():  # a result that its op did not compute
            return
        inputs = [[_layout(views[value]) for value in task.reads] for task in self._tasks]
        last, self._last_inputs = self._last_inputs, inputs
        if last is not None:
            steady = [now == before for now, before in zip(inputs, last, strict=True)]
            changing_runs = sum(not is_steady for is_steady, _ in itertools.groupby(steady))
            if steady.count(False) + changing_runs <= _MOST_CHANGED * len(steady):
                self._cut, self._last_inputs = (_cut(self._tasks, steady, self._writes), PlanCache()), None

    def _plan_piece(self, piece: _Piece, inputs: list[View]) -> _Planned:
        planner, views, constants = self._new_planner(), {}, []
        for slot, (value, view) in enumerate(zip(piece.reads, inputs, strict=True), 1):
            if (constant := view.buffer.constant) is None:
                view = view.within(Buffer(slot=slot))
            elif not planner.is_weight(constant):
                planner.constant_bytes += constant.nbytes
            constants.append(view)
            views[value] = view
        plan_tasks(planner, piece.tasks, views)
        outputs = [views[value] for value in piece.writes]
        plan = self._finish(planner, len(inputs), outputs)
        own = {view.buffer.slot: view.buffer.size for view in outputs if view.buffer.slot > len(inputs)}
        return _Planned(plan, [*own.values()], outputs, constants, planner.constant_bytes)


def _nest(planner: Planner, planned: _Planned, inputs: list[View]) -> list[View]:
    """Schedule a piece's plan, and return its results."""
    buffers = planner.nest(planned.plan, inputs, planned.output_sizes)
    planner.constant_bytes += planned.constant_bytes
    return [view.within(buffers[view.buffer.slot]) if view.buffer.slot else view for view in planned.outputs]


def _layout(view: View) -> Hashable:
    """Return everything about a view that planning may depend on."""
    if (constant := view.buffer.constant) is None:
        return view.shape, view.strides, view.offset, view.dtype
    return view.shape, view.strides, view.offset, view.dtype, view.data is None, _contents(constant)


def _contents(data: Array) -> Hashable:
    if data.nbytes > _SMALL_BYTES:
        return id(data)
    return data.shape, data.strides, data.dtype, data.tobytes()


def _cut(tasks: list[Task], steady: list[bool], results: list[Value]) -> list[_Piece]:
    runs: list[tuple[bool, list[Task]]] = []
    for is_steady, pairs in itertools.groupby(zip(steady, tasks, strict=True), lambda pair: pair[0]):
        run = [task for _, task in pairs]
        # Weights would tell a piece from its likes in other layers.
        if len(run) < _SHORT_RUN and not any(map(_has_weights, run)):
            is_steady = False
        if runs and runs[-1][0] == is_steady:
            runs[-1][1].extend(run)
        else:
            runs.append((is_steady, run))
    pieces, needed = [], set(results)
    kinds: dict[Hashable, int] = {}
    for is_steady, run in reversed(runs):
        reads = reads_of(run)
        writes = [value for task in run for value in task.node.outputs if value in needed]
        needed.update(reads)
        kind = kinds.setdefault(_structure(run, reads, writes), len(kinds))
        pieces.append(_Piece(run, reads, writes, kind, is_steady))
    return pieces[::-1]


def _has_weights(task: Task) -> bool:
    return any(value.data is not None and value.data.nbytes > _SMALL_BYTES for value in task.constants)


def _structure(tasks: list[Task], reads: list[Value], writes: list[Value]) -> Hashable:
    """Return a key that is equal only for pieces that do the same things to their inputs."""
    numbers = {value: number for number, value in enumerate(reads)}

    def frozen(arg: Any) -> Any:
        if type(arg) is Value:
            return numbers.setdefault(arg, len(numbers)) if arg.data is None else (Value, _contents(arg.data))
        if type(arg) in (list, tuple):
            return type(arg), *map(frozen, arg)
        if arg is None or isinstance(arg, int | float | str | np.dtype | Recipe):
            return type(arg), repr(arg)  # as text, 0.0 differs from -0.0
        return type(arg), id(arg)

    def described(node: Node | None) -> Hashable:
        return node and (node.op, frozen([*node.args.items()]), frozen(node.results))

    return tuple([(described(task.head), described(task.node)) for task in tasks]), frozen(writes)
