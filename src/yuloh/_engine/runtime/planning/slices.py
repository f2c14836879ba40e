"""Plans the first layers of a network for a slice of the batch, and repeats that plan for each slice.

A slice's tensors stay in one core's cache from layer to layer, threads meet once and not after every layer,
and working memory does not grow with the batch. But each slice reads the weights again, so slicing stops
where they outgrow the tensors.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable

from ...ir import Node, TensorType, Value
from ...ir.schema import using
from ...ops.resize import RESIZE_OPS
from ...passes import FUSED
from .pieces import CompilePiece
from .planner import CannotPlan, HostStep, Planner
from .tasks import Task, Views, reads_of
from .views import Buffer, View

# These treat each entry along the first axis of their first input by itself.
_BY_SAMPLE = frozenset(
    {"conv2d", "conv3d", "conv2d_transpose", "conv3d_transpose", "int8_conv2d", "pool2d", "pool3d"}
    | {*RESIZE_OPS}
)
_ALONG_AXIS = frozenset({"concat", "split", "softmax"})

_MIN_TASKS = 3
_MOST_TENSORS = 18  # that go in and out: with the arena, the most that the `repeat` kernel has bases for
_SLICE_BYTES = 48 << 10  # of input, at least, so that a launch is worth its call
_GIVE_UP_BYTES = 2 << 20  # of weights beyond the tensors, since the best place to stop
_SHORT_LAUNCH_BYTES = 1 << 20  # threads share results below this size so badly that some may as well idle


def slicer_for(
    tasks: list[Task], results: list[Value], new_planner: Callable[[], Planner], finish: CompilePiece
) -> Slicer | None:
    count = len([*itertools.takewhile(_is_by_sample, tasks)])
    has_windows = any((task.head or task.node).op.name in _BY_SAMPLE for task in tasks[:count])
    return Slicer(tasks, count, results, new_planner, finish) if count >= _MIN_TASKS and has_windows else None


def _is_by_sample(task: Task) -> bool:
    return all(map(_keeps_samples_apart, filter(None, (task.head, task.node))))


def _keeps_samples_apart(node: Node) -> bool:
    operands = node.operands()
    if node.computed_attributes() or not all(
        isinstance(value.type, TensorType) for value in operands + node.outputs
    ):
        return False
    batched = [value for value in operands if value.data is None]
    if not batched or not node.outputs or (rank := node.outputs[0].ndim) < 2:
        return False
    if node.op is FUSED:
        return all(
            value.ndim == rank if value.data is None else value.data.ndim < rank or len(value.data) == 1
            for value in operands
        )
    if node.op.name in _ALONG_AXIS:
        return batched == operands and int(node.args["axis"]) % rank != 0
    return node.op.name in _BY_SAMPLE and batched == [node.args[node.op.inputs[0]]]


class Slicer:
    """The first `count` of a region's tasks keep samples apart."""

    def __init__(
        self,
        tasks: list[Task],
        count: int,
        results: list[Value],
        new_planner: Callable[[], Planner],
        finish: CompilePiece,
    ) -> None:
        self._tasks, self._new_planner, self._finish = tasks[:count], new_planner, finish
        self._last_reads = {value: index for index, task in enumerate(tasks) for value in task.reads}
        self._last_reads |= dict.fromkeys(results, len(tasks))
        self._reads = reads_of(self._tasks)

    def plan(self, planner: Planner, views: Views) -> int:
        """Schedule as many of the tasks as gain by it, add their results to `views`, and return how many."""
        inputs = [views[value] for value in self._reads]
        batch = inputs[0].shape[0] if inputs[0].ndim else 0
        if batch < 2 or any(
            view.data is not None or not view.size or (view.ndim, view.shape[0]) != (value.ndim, batch)
            for value, view in zip(self._reads, inputs, strict=True)
        ):
            return 0
        if any(min(view.strides) < 0 for view in inputs):  # A place cannot lie before its base address.
            return 0
        sample_bytes = max(view.size * view.dtype.itemsize for view in inputs) // batch
        least = -(-_SLICE_BYTES // sample_bytes)
        size = next((size for size in range(least, batch // 2 + 1) if batch % size == 0), batch)
        slices = batch // size
        idleness = -slices % planner.threads / slices
        if slices == 1 or idleness > (0.21 if sample_bytes * batch < _SHORT_LAUNCH_BYTES else 0.05):
            return 0

        inner = self._new_planner()
        inner.threads, inner.repeats = 1, slices
        own = {
            value: View((size, *view.shape[1:]), view.dtype, Buffer(slot=slot), view.strides)
            for slot, (value, view) in enumerate(zip(self._reads, inputs, strict=True), 1)
        }
        count = self._plan_while_it_pays(inner, own)
        made = [value for task in self._tasks[:count] for value in task.node.outputs]
        writes = [value for value in made if self._last_reads.get(value, 0) >= count]
        if count < _MIN_TASKS or len(inputs) + len(writes) > _MOST_TENSORS:
            return 0
        outputs = _each_in_a_buffer(inner, [own[value] for value in writes])
        plan = self._finish(inner, len(inputs), outputs)
        wholes = [planner.allocate((batch, *view.shape[1:]), view.dtype, _order(view)) for view in outputs]
        planner.repeat(plan, slices, inputs, wholes)
        planner.constant_bytes += inner.constant_bytes
        views.update(zip(writes, wholes, strict=True))
        return count

    def _plan_while_it_pays(self, planner: Planner, views: Views) -> int:
        """Plan the tasks up to where the bytes of their results most exceed those of their weights."""
        gain = best = count = steps = 0
        for index, task in enumerate(self._tasks):
            gain -= sum(value.data.nbytes for value in task.constants if value.data is not None)
            if gain < best - _GIVE_UP_BYTES:
                break
            start = len(planner.steps)
            try:
                with using(planner):
                    task.plan(planner, views)
            except (ValueError, CannotPlan):  # It is raised again for the whole batch, with the real shapes.
                break
            results = [views[value] for value in task.node.outputs]
            if not all(view.size for view in results) or HostStep in map(type, planner.steps[start:]):
                break
            gain += sum(view.size * view.dtype.itemsize for view in results)
            if gain > best:
                best, count, steps = gain, index + 1, len(planner.steps)
        del planner.steps[steps:]
        return count


def _order(view: View) -> list[int]:
    return [0, *(axis for axis in view.axis_order() if axis)]


def _each_in_a_buffer(planner: Planner, views: list[View]) -> list[View]:
    """Return the views with each filling a buffer of its own, so that slices can lie end to end."""
    results: list[View] = []
    for view in views:
        fills = view.buffer.slot == 0 and view.buffer.size == view.size * view.dtype.itemsize
        if not (fills and view.is_dense(_order(view))) or any(view.buffer is done.buffer for done in results):
            view = planner.copied(view, _order(view))
        results.append(view)
    return results
