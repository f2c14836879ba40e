"""Runs a block one step at a time. With the default steps, that is the reference path."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from .. import ops  # noqa: F401  (declares the ops)
from ..eager import evaluate, placement
from ..eager.device_array import on_host
from ..ir import IF, WHILE, Block, Node, Value
from ..ir.checking import OP_FAULTS, blame
from .foresight import StepLimit


class Step(Protocol):
    """Computes the data of `writes` from the data of `reads`. No value in `reads` is a constant."""

    reads: list[Value]
    writes: list[Value]

    def run(self, data: list[Any], context: Any) -> Sequence[Any]: ...


def reference_steps(block: Block) -> list[Step]:
    return [node_step(node, reference_steps) for node in block.nodes]


def node_step(node: Node, make_steps: Callable[[Block], list[Step]]) -> Step:
    """Return a step that runs one node on the host. `make_steps` prepares its nested blocks."""
    return _ControlFlow(node, make_steps) if node.blocks else _Reference(node)


def variables(values: Sequence[Value]) -> list[Value]:
    """Return those of `values` that are not constants, once each."""
    return [value for value in dict.fromkeys(values) if value.data is None]


class Interpreter:
    """A block, ready to run. Each value is dropped after its last use."""

    def __init__(self, block: Block, make_steps: Callable[[Block], list[Step]] = reference_steps) -> None:
        self.args, self.results = block.args, block.results
        self.steps = make_steps(block)
        last_use = {
            value: index for index, step in enumerate(self.steps) for value in (*step.reads, *step.writes)
        }
        self._expiring: list[list[Value]] = [[] for _ in self.steps]
        for value in last_use.keys() - set(block.results):
            self._expiring[last_use[value]].append(value)

    def run(
        self, args: Sequence[Any], context: Any = None, outer: dict[Value, Any] | None = None
    ) -> list[Any]:
        scope = dict(outer or {})
        scope.update(zip(self.args, args, strict=True))
        for step, expiring in zip(self.steps, self._expiring, strict=True):
            scope.update(
                zip(step.writes, step.run([scope[value] for value in step.reads], context), strict=True)
            )
            for value in expiring:
                del scope[value]
        return [_data_of(value, scope) for value in self.results]


def _data_of(value: Value, scope: dict[Value, Any]) -> Any:
    """A constant is read-only, so that no caller takes it, or a view of it, for a result of its own."""
    if (data := value.data) is None:
        return scope[value]
    if isinstance(data, np.ndarray) and data.flags.writeable:
        data = data.view()
        data.flags.writeable = False
    return data


def run_node(node: Node, data_of: Callable[[Value], Any]) -> list[Any]:
    """Run a node with reference kernels, and return the data of its outputs."""
    args = node.map_args(data_of)
    try:
        for name in node.computed_attributes():
            args[name] = node.op.attribute_from_data(name, args[name])
        return node.outputs_among(evaluate(node.op, args))
    except OP_FAULTS as error:
        blame(node.op, args, error)


class _Reference:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.reads, self.writes = variables(node.operands()), node.outputs

    def run(self, data: list[Any], context: Any) -> Sequence[Any]:
        scope = dict(zip(self.reads, on_host(data) if placement.opened else data, strict=True))
        return run_node(self.node, lambda value: _data_of(value, scope))


class _ControlFlow:
    def __init__(self, node: Node, make_steps: Callable[[Block], list[Step]]) -> None:
        self.node = node
        self.reads, self.writes = variables(node.reads()), node.outputs
        self.blocks = [Interpreter(block, make_steps) for block in node.blocks]

    def run(self, data: list[Any], context: Any) -> Sequence[Any]:
        scope = dict(zip(self.reads, data, strict=True))
        args = self.node.map_args(lambda value: _data_of(value, scope))
        if self.node.op is IF:
            return self.blocks[0 if self._holds(args["cond"]) else 1].run([], context, scope)
        assert self.node.op is WHILE
        return self._loop(args["cond"], args["values"], context, scope)

    def _loop(self, cond: Any, values: list[Any], context: Any, scope: dict[Value, Any]) -> list[Any]:
        limit = StepLimit(self.node.blocks[0], lambda part, state: Interpreter(part).run(state, None, scope))
        while self._holds(cond):
            limit.admit(values)
            cond, *values = self.blocks[0].run(values, context, scope)
        return values

    def _holds(self, cond: Any) -> bool:
        if cond is None or isinstance(cond, list):
            raise ValueError(f"{self.node.op.name}: the condition must be a tensor.")
        if np.size(cond) != 1:
            raise ValueError(
                f"{self.node.op.name}: the condition must be one value, but has shape {list(np.shape(cond))}."
            )
        return bool(cond.item())
