"""Cuts a block into regions: runs of nodes whose every size follows from the sizes that come in.

A region is planned once for each set of input shapes. Control flow, tensor arrays and ops whose sizes
depend on data run between regions, on the host.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, Protocol

import numpy as np

from ...eager.device_array import DeviceArray, on_host
from ...eager.parts import tuned_parts
from ...ir import ArrayType, Block, Node, Op, Value
from ...ir.schema import Kind
from ...kernels.cpu import native
from ...passes import FUSED
from ...passes.rewriter import use_counts
from ..interpreter import Interpreter, Step, node_step, variables
from . import pieces
from .cache import PlanCache
from .planner import SHAPE_OPS, CannotPlan, Lowerings, Planner
from .slices import slicer_for
from .tasks import Views, plan_tasks, tasks_for
from .views import Buffer, View, strides_of

_KEY_BYTES = 320  # that Python takes for each input's entry in a key


class Plan(Protocol):
    size: int  # bytes that it keeps alive

    def run(self, inputs: Sequence[Any], context: Any) -> Sequence[Any]: ...


class Workspace(Protocol):
    """The memory that plans run in. It is their `context`."""

    def shrink(self) -> int: ...


class Backend(Protocol):
    lowerings: Lowerings
    keeps_results: bool  # its plans take and give data on its device

    @property
    def compile_piece(self) -> pieces.CompilePiece | None:
        """None if its plans cannot be nested."""
        ...

    def prepare(self, block: Block) -> Block:
        """Return the block that the shared passes should start from."""
        ...

    def specialise(self, block: Block) -> None:
        """Apply, in place, the rewrites that pay only on this back end."""
        ...

    def planner(self) -> Planner: ...

    def workspace(self) -> Workspace: ...

    def note_host_op(self, op: Op) -> None:
        """Learn that the op will run by its reference kernel."""
        ...

    def step_between(self, node: Node) -> Step | None:
        """Return a step of its own for a node whose sizes or attributes depend on data, if it has one."""
        ...

    def compile(self, planner: Any, input_count: int, outputs: Sequence[View]) -> Plan:
        """Finish a plan. The buffers of its inputs have the slots from 1 on."""
        ...


class Partitioner:
    """Makes the steps of one graph's blocks. With `singly`, each region is one kernel's worth of nodes."""

    def __init__(self, root: Block, backend: Backend, *, singly: bool = False) -> None:
        self._backend, self._singly = backend, singly
        self._uses = use_counts(root)
        # Values that follow from sizes and constants alone, and so can be computed when planning.
        self._from_sizes: set[Value] = set()
        for node in root.walk():
            is_plannable = not (_needs_host(node) or node.op.random)
            if is_plannable and (node.op.name in SHAPE_OPS or all(map(self._is_from_sizes, node.operands()))):
                self._from_sizes.update(node.outputs)

    def _is_from_sizes(self, value: Value) -> bool:
        return value.data is not None or value in self._from_sizes

    def steps(self, block: Block) -> list[Step]:
        runs: list[Node | list[Node]] = []
        for node in block.nodes:
            from_data = [value for value in _values_needed(node) if not self._is_from_sizes(value)]
            lowering = self._backend.lowerings.get(node.op.name)
            # A heavy op is worth a plan for each size that the data gives it. A light one is not.
            if _needs_host(node) or (from_data and not (lowering and lowering.takes_tail)):
                runs.append(node)
            elif runs and isinstance(runs[-1], list) and not from_data and self._may_extend(runs[-1], node):
                runs[-1].append(node)
            else:
                runs.append([node])
        return [self._region(run) if isinstance(run, list) else self._between(run) for run in runs]

    def _between(self, node: Node) -> Step:
        if not _needs_host(node) and (own := self._backend.step_between(node)):
            return own
        if not node.blocks:
            self._backend.note_host_op(node.op)
        step = node_step(node, self.steps)
        return _WithTunedParts(step) if node.op.data_dependent and not node.blocks else step

    def _may_extend(self, nodes: list[Node], node: Node) -> bool:
        return not self._singly or self._head_of(node, _positions(nodes)) is not None

    def _head_of(self, node: Node, nodes: dict[Node, int]) -> Node | None:
        """Return the last of `nodes` whose kernel could finish with the elementwise `node`."""
        if node.op is not FUSED:
            return None
        heads = [
            head
            for value in node.args["inputs"]
            if (head := value.producer) and self._uses[value] == 1 and head in nodes
            if (lowering := self._backend.lowerings.get(head.op.name)) and lowering.takes_tail
        ]
        return max(heads, key=nodes.__getitem__, default=None)

    def _region(self, nodes: list[Node]) -> Region:
        inner = use_counts(Block(nodes=nodes))
        outputs = [value for node in nodes for value in node.outputs if self._uses[value] > inner[value]]
        needed: set[Value] = set()
        for node in reversed(nodes):
            needed.update(_values_needed(node))
            if node.op.name not in SHAPE_OPS and not needed.isdisjoint(node.outputs):
                needed.update(node.operands())
        positions = _positions(nodes)
        heads = {node: head for node in nodes if (head := self._head_of(node, positions))}
        return Region(nodes, outputs, needed, heads, self._backend)


class _WithTunedParts:
    def __init__(self, step: Step) -> None:
        self.reads, self.writes, self._step = step.reads, step.writes, step

    def run(self, data: list[Any], context: Any) -> Sequence[Any]:
        with tuned_parts():
            return self._step.run(data, context)


def _positions(nodes: list[Node]) -> dict[Node, int]:
    return {node: position for position, node in enumerate(nodes)}


def _needs_host(node: Node) -> bool:
    return bool(node.blocks or node.op.mutates or has_arrays(node))


def has_arrays(node: Node) -> bool:
    """Tell whether a node takes or gives a tensor array."""
    op = node.op
    takes_one = any(
        op.parameters[name].kind is Kind.TENSOR_ARRAY and node.args[name] is not None for name in op.inputs
    )
    return takes_one or any(isinstance(value.type, ArrayType) for value in node.outputs)


def _values_needed(node: Node) -> list[Value]:
    """Return the operands whose values, and not only shapes, planning the node needs."""
    if node.op.data_dependent:
        return node.operands()
    args = [node.args[name] for name in node.computed_attributes()]
    return [
        item for arg in args for item in (arg if isinstance(arg, tuple) else [arg]) if isinstance(item, Value)
    ]


def _splits_elements(data: Any) -> bool:
    """A complex field of a record is aligned, yet its strides need not be whole elements, as a view's are."""
    return any(stride % data.dtype.itemsize for stride in data.strides)


class Region:
    """A step that runs nodes by a plan. `heads` pairs fused nodes with the nodes that they are tails of."""

    def __init__(
        self,
        nodes: list[Node],
        outputs: list[Value],
        needed: set[Value],
        heads: dict[Node, Node],
        backend: Backend,
    ) -> None:
        self.nodes = nodes
        self.reads = variables(Block(nodes=nodes).free_values())
        self.writes = outputs
        self._by_value = [value in needed for value in self.reads]
        self._tasks, self._backend = tasks_for(nodes, heads), backend
        self._plans = PlanCache[Plan]()
        self._replanner = self._slicer = None
        if backend.compile_piece:
            self._slicer = slicer_for(self._tasks, outputs, backend.planner, backend.compile_piece)
        if backend.compile_piece and len(self._tasks) >= pieces.MIN_TASKS:
            self._replanner = pieces.Replanner(self._tasks, outputs, backend.planner, backend.compile_piece)

    def plan_into(self, planner: Planner, views: Views) -> None:
        """Schedule the nodes as part of a larger plan, and add their results to `views`."""
        done = self._slicer.plan(planner, views) if self._slicer else 0
        plan_tasks(planner, self._tasks[done:], views)

    def on(self, backend: Backend) -> Region:
        """Return the same region for another back end, with no plans yet."""
        needed = {value for value, by_value in zip(self.reads, self._by_value, strict=True) if by_value}
        heads = {task.node: task.head for task in self._tasks if task.head}
        return Region(self.nodes, self.writes, needed, heads, backend)

    def plan_like(self, data: Sequence[Any]) -> Plan | None:
        """Return the plan that has just run on `data`, if it serves all data of those shapes and strides."""
        return None if any(self._by_value) else self._plans.get(self._key(data))

    def _key(self, data: Sequence[Any]) -> Hashable:
        pairs = zip(data, self._by_value, strict=True)
        return tuple(
            [(item.shape, item.strides, item.dtype, by_value and item.tobytes()) for item, by_value in pairs]
        )

    def run(self, data: list[Any], context: Any) -> Sequence[Any]:
        if not all(isinstance(item, np.ndarray) for item in data):
            if not all(isinstance(item, np.ndarray | DeviceArray) for item in data):
                return self.run_reference(data)
            data = data if self._backend.keeps_results else on_host(data)
        data = [item if item.flags.aligned and min((0, *item.strides)) >= 0 else item.copy() for item in data]
        key = self._key(data)
        if (plan := self._plans.get(key)) is not None:
            return plan.run(data, context)
        if any(map(_splits_elements, data)):
            return self.run([item.copy() if _splits_elements(item) else item for item in data], context)
        try:
            plan = self._plan(data)
            results = plan.run(data, context)  # its first run may still load the thread pool's code
        except CannotPlan:
            for node in self.nodes:
                if node.op is not FUSED:
                    self._backend.note_host_op(node.op)
            return self.run_reference(data)
        except native.Unavailable:
            native.available()
            return self.run_reference(data)
        self._plans.put(key, plan, plan.size + _KEY_BYTES * len(data))
        return results

    def run_reference(self, data: list[Any]) -> Sequence[Any]:
        return Interpreter(Block(self.reads, self.nodes, self.writes)).run(data)

    def _plan(self, data: list[Any]) -> Plan:
        planner = self._backend.planner()
        views: Views = {}
        for slot, (value, item, by_value) in enumerate(zip(self.reads, data, self._by_value, strict=True), 1):
            if by_value:
                views[value] = planner.constant(np.array(item))
            else:
                views[value] = View(item.shape, item.dtype, Buffer(slot=slot), strides_of(item))
        if self._slicer and (done := self._slicer.plan(planner, views)):
            plan_tasks(planner, self._tasks[done:], views)
        elif self._replanner:
            self._replanner.plan(planner, views)
        else:
            plan_tasks(planner, self._tasks, views)
        return self._backend.compile(planner, len(data), [views[value] for value in self.writes])
