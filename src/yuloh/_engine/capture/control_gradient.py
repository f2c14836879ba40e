"""The gradient of a branch or loop. Backward runs the node again eagerly, and goes through that tape."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import eager
from ..eager import EagerTensor, Record
from ..ir import Node, Op, TensorType, Undecided, Value
from ..ir.schema import tracing
from ..ops.declare import Array
from .replay import replay_node

if TYPE_CHECKING:
    from .tracer import Tracer


class _Task:
    """Which of a node's `reads` want a gradient, and which of its outputs have one."""

    def __init__(self, node: Node, reads: list[Value], wanted: list[int], outputs: list[int]) -> None:
        self.node, self.reads, self.wanted, self.outputs = node, reads, wanted, outputs


def _rerun(inputs: list[Array], grads: list[Array], task: _Task) -> list[Array]:
    with tracing(None), eager.recording(True):
        tensors = [EagerTensor(data) for data in inputs]
        leaves = [tensors[index] for index in task.wanted]
        for leaf in leaves:
            leaf.needs_grad = True
        outputs = replay_node(task.node, dict(zip(task.reads, tensors, strict=True)))
        found = eager.gradients(
            [outputs[index] for index in task.outputs], leaves, [*map(EagerTensor, grads)]
        )
    return [
        np.zeros_like(leaf.data) if grad is None else grad.data
        for leaf, grad in zip(leaves, found, strict=True)
    ]


def _gradient_types(inputs: list[TensorType], task: _Task) -> list[TensorType]:
    return [inputs[index] for index in task.wanted]


CONTROL_GRAD = Op("control_flow_grad", _rerun, _gradient_types, outputs=("out*",))


class ControlRecord(Record):
    def __init__(self, tracer: Tracer, node: Node, positions: list[int], outputs: list[EagerTensor]) -> None:
        reads = set(node.reads())
        entering = {value: tensor for value, tensor in tracer.entering.items() if value in reads}
        super().__init__(node.op.name, [*entering.values()], outputs)
        self._tracer, self._node, self._positions, self._entering = tracer, node, positions, [*entering]
        is_random = any(inner.op.random for block in node.blocks for inner in block.walk())
        self._is_repeatable = not is_random and not tracer.hides_gradient

    def backward(self, grads: list[Any], wanted: tuple[bool, ...]) -> Sequence[Any]:
        if not self._is_repeatable or eager.is_recording():
            raise Undecided(
                "backward through a branch or loop on a tensor cannot be captured if that has random ops or "
                "a PyLayer, or for a second derivative"
            )
        variables = (value for value in self._node.reads() if value.data is None)
        reads = [*dict.fromkeys([*self._entering, *variables])]
        given = {
            position: grad for position, grad in zip(self._positions, grads, strict=True) if grad is not None
        }
        task = _Task(self._node, reads, [index for index, flag in enumerate(wanted) if flag], [*given])
        shares = iter(CONTROL_GRAD([*map(self._tracer.tensor_of, reads)], [*given.values()], task))
        return [next(shares) if flag else None for flag in wanted]
