"""The two ways to run a part of a program: as a session, or replayed with a tape for its gradients."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._engine import capture, eager
from .._engine.capture.loaded import copied
from .._engine.capture.replay import replay_node
from .._engine.eager import EagerTensor, placement
from .._engine.ir import Block, Graph, Node, Undecided, Value, ops
from .._engine.runtime import Session
from ..tensor._parameter import EagerParamBase
from ..tensor._tensor import wrap
from ._actions import GRADIENTS, STORE, UPDATE, Differentiation, Update

_MAX_SHAPES = 32
_TREATMENT = ("optimize_attr", "regularizer", "need_clip", "_has_sparse_gradient")


@dataclass
class Part:
    """`block` takes the feeds. After it has run, the variables in `stores` get their new values."""

    block: Block
    stores: dict[Value, Value]
    declared: dict[Value, EagerParamBase]


class Forward:
    """A part without gradients. Weights that were loaded and never changed are compiled in as constants."""

    def __init__(self, part: Part, holders: Mapping[Value, EagerParamBase]) -> None:
        self._part, self._holders = part, holders
        self._build()

    def _build(self) -> None:
        # A loaded weight is read-only, so whatever changes it must first give it other memory.
        arrays = {load: holder._value.data for load, holder in self._holders.items()}
        fixed = {
            load: data
            for load, data in arrays.items()
            if isinstance(data, np.ndarray) and not data.flags.writeable
        }
        self._fixed = [(self._holders[load]._value, data) for load, data in fixed.items()]
        self._read = [holder._value for load, holder in self._holders.items() if load not in fixed]
        block, stores = self._part.block, self._part.stores
        args = [*block.args, *(load for load in arrays if load not in fixed)]
        constants = {load: Value(load.type, data, load.name) for load, data in fixed.items()}
        body = copied(Block(args, block.nodes, [*block.results, *stores.values()]), constants)
        graph = Graph(body, [], [])
        self._run = gpu.session(graph) if (gpu := placement.current()) else Session(graph).run

    def run(self, feeds: list[Any]) -> list[Any]:
        if any(tensor.data is not data for tensor, data in self._fixed):
            self._build()
        results = [*map(_own, self._run([*feeds, *(tensor.data for tensor in self._read)]))]
        count = len(self._part.block.results)
        for load, data in zip(self._part.stores, results[count:], strict=True):
            eager.overwrite(self._holders[load]._value, data)
        return results[:count]


def _own(data: Any) -> Any:
    return [*map(_own, data)] if isinstance(data, list) else np.array(data, order="C")


class Training:
    """A part with gradients. For each shape of the feeds it is captured or, failing that, run eagerly."""

    def __init__(self, part: Part, holders: Mapping[Value, EagerParamBase]) -> None:
        self._part, self._holders = part, holders
        self._programs: dict[Any, capture.Program | None] = {}
        nodes = part.block.nodes
        tasks = [node.args["task"] for node in nodes if node.op is GRADIENTS]
        self._leaves = {value for task in tasks for value in task.inputs}
        self._differentiated = {value for task in tasks for value in task.path}
        for load in self._leaves.intersection(holders):
            holders[load].trainable = True
        for update in (node.args["task"] for node in nodes if node.op is UPDATE):
            for load in update.parameters:
                if holders[load] is not part.declared[load]:
                    _treat_alike(update.optimizer, holders[load], part.declared[load])

    def run(self, feeds: list[Any]) -> list[Any]:
        args = [
            EagerTensor(placement.placed(data, placement.current()), needs_grad=value in self._leaves)
            for value, data in zip(self._part.block.args, feeds, strict=True)
        ]
        key = repr([tensor.type for tensor in args])
        with eager.recording(True):
            if key not in self._programs or ((known := self._programs[key]) and not known.holds(args)):
                if len(self._programs) >= _MAX_SHAPES:
                    del self._programs[next(iter(self._programs))]
                self._programs[key] = self._capture(args)
            program = self._programs[key]
            return [_own(tensor.data) for tensor in (program.run(args) if program else self._replay(args))]

    def _capture(self, args: list[EagerTensor]) -> capture.Program | None:
        tracer = capture.Tracer(taping=True)
        try:
            with tracer.active():
                results = self._replay([tracer.argument(tensor.type, real=tensor) for tensor in args])
                return capture.Program(tracer, [tracer.tensor_of(tracer.read(item.data)) for item in results])
        except Undecided:
            return None

    def _replay(self, args: Sequence[EagerTensor]) -> list[EagerTensor]:
        block = self._part.block
        scope = {load: holder._value for load, holder in self._holders.items()}
        scope.update(zip(block.args, args, strict=True))
        for value in self._leaves:
            if value.data is not None and value not in scope:
                scope[value] = EagerTensor(value.data.copy(), needs_grad=True)
        for node in block.nodes:
            for value, tensor in zip(node.outputs, self._run_node(node, scope), strict=True):
                tensor.needs_grad |= value in self._leaves
                scope[value] = tensor
        for load, value in self._part.stores.items():
            eager.overwrite(scope[load], _tensor(value, scope).data)
        return [_tensor(value, scope) for value in block.results]

    def _run_node(self, node: Node, scope: dict[Value, EagerTensor]) -> list[EagerTensor]:
        if node.op is GRADIENTS:
            return _differentiate(node.args["task"], scope, not self._differentiated.isdisjoint(node.outputs))
        if node.op is UPDATE:
            update: Update = node.args["task"]
            pairs = zip(update.parameters, update.grads, strict=True)
            update.optimizer.apply_gradients([(self._holders[p], wrap(_tensor(g, scope))) for p, g in pairs])
            return []
        if node.op is STORE:
            load, value = node.args["values"]
            eager.overwrite(scope[load], _tensor(value, scope).data)
            return []
        outputs = replay_node(node, scope)
        if not (node.op.view_of or node.op.is_composite or node.blocks):
            return outputs
        # A result must not change when a parameter is updated.
        stored = [scope[value].data for value in node.reads() if value in self._holders]
        return [
            ops.assign(tensor) if any(_shares(tensor.data, data) for data in stored) else tensor
            for tensor in outputs
        ]


def _shares(first: Any, second: Any) -> bool:
    if isinstance(second, np.ndarray):
        return isinstance(first, np.ndarray) and np.may_share_memory(first, second)
    return first.memory is second.memory


def _tensor(value: Value, scope: Mapping[Value, EagerTensor]) -> EagerTensor:
    return scope[value] if value in scope else EagerTensor(np.array(value.data))


def _differentiate(
    task: Differentiation, scope: Mapping[Value, EagerTensor], again: bool
) -> list[EagerTensor]:
    inputs = [scope[value] for value in task.inputs]
    grads = eager.gradients(
        [_tensor(value, scope) for value in task.targets],
        inputs,
        [_tensor(value, scope) for value in task.target_grads],
        create_graph=again,
        stop_at=[scope[value] for value in task.blocked if value in scope],
    )
    with eager.recording(False):
        return [ops.zeros_like(x) if grad is None else grad for x, grad in zip(inputs, grads, strict=True)]


def _treat_alike(optimizer: Any, holder: EagerParamBase, declared: EagerParamBase) -> None:
    """Have an optimizer treat a scope's copy of a parameter as it would the parameter."""
    vars(holder).update({key: vars(declared)[key] for key in _TREATMENT if key in vars(declared)})
    for group in optimizer._param_groups if optimizer._is_grouped() else ():
        if declared in (members := set(group["params"])) and holder not in members:
            group["params"].append(holder)
