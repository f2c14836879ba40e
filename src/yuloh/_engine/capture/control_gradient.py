"""The gradient of a branch or loop. Backward runs the node again eagerly, and goes through that tape."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import eager
from ..base.dtypes import BOOL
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
    shares = [
        np.zeros_like(leaf.data) if grad is None else grad.data
        for leaf, grad in zip(leaves, found, strict=True)
    ]
    return shares + [np.array(grad is not None) for grad in found]


def _gradient_types(inputs: list[TensorType], task: _Task) -> list[TensorType]:
    """Each gradient, and then for each whether the path that was taken led to it."""
    return [inputs[index] for index in task.wanted] + [TensorType((), BOOL)] * len(task.wanted)


CONTROL_GRAD = Op("control_flow_grad", _rerun, _gradient_types, outputs=("out*",))


class Reach:
    """Tells gradients that are zero only because a branch was not taken. Eager mode leaves none there.

    Once the graph has computed `flags`, `absent` says which of `grads` are such.
    """

    def __init__(self, nodes: list[Node], grads: list[Value]) -> None:
        behind: dict[Value, set[Value]] = {}
        for node in nodes:
            if node.op is CONTROL_GRAD:
                flags = node.outputs[len(node.outputs) // 2 :]
                behind.update(zip(node.outputs, ({flag} for flag in flags), strict=False))
            elif behind and (found := set[Value]().union(*(behind.get(value, ()) for value in node.reads()))):
                behind.update(dict.fromkeys(node.outputs, found))
        self._behind = [behind.get(value, set()) for value in grads]
        self.flags = [*set[Value]().union(*self._behind)]

    def absent(self, grads: Sequence[Array], flags: Sequence[Array]) -> list[bool]:
        taken = {value for value, flag in zip(self.flags, flags, strict=True) if flag}
        return [
            bool(behind) and taken.isdisjoint(behind) and not np.any(grad)
            for behind, grad in zip(self._behind, grads, strict=True)
        ]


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
