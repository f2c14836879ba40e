"""`Loaded`: a model's graph as a function of eager tensors, with live tensors for its parameters."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from .. import eager
from ..base.dtypes import INEXACT
from ..base.forking import fork_safe_lock
from ..eager import EagerTensor, placement
from ..ir import Block, Graph, Node, TensorType, Undecided, Value, ops
from ..ir.schema import capturing, special_mode
from ..runtime import Session
from ..runtime.compiled import Workspaces
from .deferred import Deferred
from .program import Program
from .replay import Storing, replay
from .steps import NotRun
from .tracer import Tracer

_BATCH_NORMS = ("batch_norm", "sync_batch_norm")
_RANDOM_IN_TRAINING = ("dropout", "rnn", "rrelu")
_MAX_PROGRAMS = 16

_workspaces = Workspaces()


def trained_names(graph: Graph) -> set[str]:
    """Return the parameters that a gradient can reach, apart from statistics and those marked as frozen."""
    reached, statistics = set(graph.body.results), set()
    for node in reversed(graph.body.nodes):
        if not node.op.is_constant and any(value in reached and _is_inexact(value) for value in node.outputs):
            if node.blocks:
                reached.update(node.reads())
            else:
                node.op.map_inputs(reached.add, node.args)
    for node in graph.body.walk():
        if node.op.name in _BATCH_NORMS:
            statistics |= {node.args["mean"], node.args["variance"]}
    constants = (value for value in reached - statistics if value.data is not None and _is_inexact(value))
    return {value.name for value in constants if value.name} - graph.frozen


def _is_inexact(value: Value) -> bool:
    return not isinstance(value.type, TensorType) or value.dtype in INEXACT


def copied(block: Block, values: dict[Value, Value], make: Callable[..., Node] = Node) -> Block:
    """Return a block of new nodes, in which the keys of `values` are replaced."""

    def fresh(value: Value) -> Value:
        values[value] = Value(value.type, name=value.name)
        return values[value]

    copy = Block([*map(fresh, block.args)])
    for node in block.nodes:
        args = node.map_args(lambda value: values.get(value, value))
        blocks = tuple(copied(nested, values, make) for nested in node.blocks)
        copy.nodes.append(make(node.op, args, node.op.map_results(fresh, node.results), blocks))
    copy.results = [values.get(value, value) for value in block.results]
    return copy


def _training_node(op: Any, args: dict[str, Any], *rest: Any) -> Node:
    # A batch norm with use_global_stats keeps its stored statistics in training too.
    if op.name in _BATCH_NORMS and not args["use_global_stats"]:
        return Storing(op, args | {"is_test": False}, *rest, stores={"mean": 1, "variance": 2})
    return Node(op, args | {"is_test": False} if op.name in _RANDOM_IN_TRAINING else args, *rest)


class Loaded:
    """Each call takes the fastest way that is right for it.

    On the CPU, without gradients, and while the weights stay as they are, that is the predictor's: they are
    folded and packed once. Otherwise the ops are replayed, and a kind of call that comes again is captured.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._named = [value for value in graph.body.free_values() if value.name and value.data is not None]
        self._blocks = {False: graph.body}
        self._programs: dict[Any, Program | bool] = {}  # True: seen once. False: it cannot be captured.
        self._frozen: _Frozen | None = None
        self._lock = fork_safe_lock()

    @cached_property
    def _defers_tape(self) -> bool:
        """A tape through tensor arrays takes a slow replay, and most calls in eval mode never use theirs."""
        nodes = [*self.graph.body.walk()]
        is_random = any(node.op.random and not node.args.get("is_test") for node in nodes)
        return not is_random and any(node.op.name == "array_write" for node in nodes)

    def __deepcopy__(self, memo: Any) -> Loaded:
        return Loaded(self.graph)

    def with_weights(self, weights: Mapping[str, EagerTensor]) -> Graph | None:
        """Return the graph with these weights' present values, or None if a shape or dtype has changed."""
        if any(weights[str(value.name)].type != value.type for value in self._named):
            return None
        values = {
            old: Value(old.type, np.array(weights[str(old.name)].data, order="C"), old.name)
            for old in self._named
        }
        frozen = frozenset(name for name, tensor in weights.items() if not tensor.needs_grad)
        return Graph(copied(self.graph.body, values), self.graph.inputs, self.graph.outputs, frozen)

    def run(
        self, inputs: Sequence[EagerTensor], weights: Mapping[str, EagerTensor], training: bool
    ) -> list[EagerTensor]:
        """Take a tensor for each input port, and return one for each output port."""
        tensors = [weights[str(value.name)] for value in self._named]
        if capturing() or special_mode(None):
            return self._replay(inputs, tensors, training)
        is_taped = eager.is_recording() and any(tensor.needs_grad for tensor in (*inputs, *tensors))
        # On a GPU, comparing the weights would mean copying them all to the host.
        is_on_gpu = placement.opened and placement.device_among(item.data for item in (*inputs, *tensors))
        if is_taped and not training and self._defers_tape:
            with eager.recording(False):
                outputs = self.run(inputs, weights, training)
            count = len(inputs)
            Deferred(
                "a loaded model",
                lambda given: self._replay(given[:count], given[count:], training),
                [*inputs, *tensors],
                outputs,
            )
            return outputs
        if not training and not is_taped and not is_on_gpu and (frozen := self._unchanged(tensors)):
            return frozen.run(inputs)
        if program := self._program(inputs, tensors, training):
            with suppress(NotRun):
                return program.run(inputs)
        return self._replay(inputs, tensors, training)

    def _replay(
        self, inputs: Sequence[EagerTensor], tensors: list[EagerTensor], training: bool
    ) -> list[EagerTensor]:
        if training not in self._blocks:
            self._blocks[training] = copied(self.graph.body, {}, _training_node)
        args = _arguments(self.graph, inputs, ops.create_array)
        results = replay(self._blocks[training], args, dict(zip(self._named, tensors, strict=True)))
        outputs = [results[port.index] for port in self.graph.outputs]
        given = {*inputs, *tensors}
        return [ops.assign(tensor) if tensor in given else tensor for tensor in outputs]

    def _unchanged(self, tensors: list[EagerTensor]) -> _Frozen | None:
        """Return the frozen graph, unless the weights have changed since the last call that asked for it."""
        if any(tensor.type != value.type for tensor, value in zip(tensors, self._named, strict=True)):
            return None
        frozen = self._frozen
        if frozen is not None and frozen.has(tensors):
            return frozen
        self._frozen = _Frozen(self.graph, self._named, tensors)
        return self._frozen if frozen is None else None

    def _program(self, inputs: Sequence[EagerTensor], tensors: list[EagerTensor], training: bool) -> Any:
        key = (training, eager.is_recording(), *tensors, *[(item.type, item.needs_grad) for item in inputs])
        with self._lock:
            program = self._programs.pop(key, None)
            if program is None:
                self._programs[key] = True
            elif program is True or (program and not program.holds(inputs)):
                self._programs[key] = self._capture(inputs, tensors, training)
            else:
                self._programs[key] = program
            found = self._programs[key]
            if len(self._programs) > _MAX_PROGRAMS:
                del self._programs[next(iter(self._programs))]
        return found if isinstance(found, Program) else None

    def _capture(self, inputs: Sequence[EagerTensor], tensors: list[EagerTensor], training: bool) -> Any:
        tracer = Tracer(taping=True)
        try:
            with tracer.active():
                args = [tracer.argument(tensor.type, real=tensor) for tensor in inputs]
                return Program(tracer, self._replay(args, tensors, training))
        except (Undecided, NotImplementedError, ValueError):  # a replay raises it again if it is a real fault
            return False


def _arguments(graph: Graph, inputs: Sequence[Any], no_lod: Callable[[], Any]) -> list[Any]:
    given = {port.index: item for port, item in zip(graph.inputs, inputs, strict=True)}
    return [given[index] if index in given else no_lod() for index in range(len(graph.body.args))]


class _Frozen:
    """The graph with a copy of the weights. Not every write to a tensor is counted, so they are compared."""

    def __init__(self, graph: Graph, named: list[Value], tensors: list[EagerTensor]) -> None:
        self._graph, self._named = graph, named
        self._copies = [bytearray(tensor.data.tobytes()) for tensor in tensors]
        self._session: Session | None = None

    def has(self, tensors: list[EagerTensor]) -> bool:
        pairs = zip(self._copies, tensors, strict=True)
        return all(copy == np.ascontiguousarray(tensor.data) for copy, tensor in pairs)

    def run(self, inputs: Sequence[EagerTensor]) -> list[EagerTensor]:
        if self._session is None:
            values = {
                value: Value(value.type, np.frombuffer(copy, value.dtype).reshape(value.shape), value.name)
                for value, copy in zip(self._named, self._copies, strict=True)
            }
            self._session = Session(Graph(copied(self._graph.body, values), [], []))
        results = self._session.run(
            _arguments(self._graph, [item.data for item in inputs], list), _workspaces.workspace
        )
        # A result may be a view of an input or a weight.
        return [EagerTensor(np.array(results[port.index], order="C")) for port in self._graph.outputs]
