"""The compiled parts of a `Program`: a step for each stage that was traced, and its backward passes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from .. import eager
from ..eager import EagerTensor
from ..eager.backward import accumulate
from ..ir import Block, Node, Undecided, Value
from ..passes.rewriter import remove_dead_nodes
from ..runtime.compiled import OWN, SHARED, Compiled, Workspaces
from ..runtime.updates import overwrite_all
from .cells import GradOf
from .control_gradient import Reach
from .outside import Stage
from .tracer import Tracer

_workspaces = Workspaces()


class NotRun(Exception):
    """A program could not run, and has changed nothing. The cause is the error, if there was one."""


def tensor_at(home: Any, args: Sequence[EagerTensor]) -> Any:
    """Return the real tensor that a `Home` stands for in this call."""
    if type(home) is EagerTensor:
        return home
    return args[home] if type(home) is int else tensor_at(home.owner, args).grad


def _block(nodes: list[Node], results: list[Value]) -> Block:
    """Return the block that computes `results`. Its arguments are the values that it reads and lacks."""
    block = Block([], nodes, results)
    remove_dead_nodes(block)
    block.args = [value for value in block.free_values() if value.data is None]
    return block


def own_copy(data: Any) -> Any:
    return data.copy(order="K" if min(data.strides, default=1) > 0 else "C")


class Step:
    """A stage, compiled. `kept` are the values that it must leave for later."""

    def __init__(
        self, tracer: Tracer, stage: Stage, nodes: list[Node], kept: list[Value], handed: list[Value]
    ) -> None:
        self.stage = stage
        grads = [value for _, value in stage.grads]
        self._reach = Reach(nodes if tracer.stands_for_eager else [], grads)
        read = {home.owner for home in tracer.cells if type(home) is GradOf}
        self._is_read = [home in read for home, _ in stage.grads]  # so it has to exist
        given = [value for value in stage.operands if isinstance(value, Value)]
        own = grads + self._reach.flags + given + handed
        # What is kept comes first. So a result that must have memory of its own is never the one shared.
        self.block = _block(nodes, [*kept, *(value for _, value in stage.writes), *own])
        self.kept, self._first_own = kept, len(self.block.results) - len(own)
        self.sources = [stage.loads.get(value, value) for value in self.block.args]
        self._compiled = Compiled(self.block, _workspaces) if self.block.results or self.block.nodes else None
        self.is_first = False
        self._flags = [pair for pair in stage.flags.items() if pair[0].needs_grad != pair[1]]
        self.has_work = self._compiled is not None or stage.call is not None
        written = {home for home, _ in stage.writes}
        changes_any = stage.call is not None or bool(stage.grads)
        self._changing = {
            number for number, source in enumerate(self.sources) if changes_any or source in written
        }

    def run(
        self, args: Sequence[EagerTensor], scope: dict[Value, Any], viewed: list[Any] | None
    ) -> list[Any]:
        """Return the arrays for the caller. `viewed` gets the tensors that `scope` looks into."""
        stage, results = self.stage, list[Any]()
        if self._compiled is not None:
            arrays = [
                scope[source] if type(source) is Value else tensor_at(source, args).data
                for source in self.sources
            ]
            try:
                results, owners = self._compiled.run(arrays)
            except Exception as error:
                if self.is_first:
                    raise NotRun from error
                raise
            for position, owner in enumerate(owners):
                if owner == OWN or (owner == SHARED and position < self._first_own):
                    continue
                if position >= len(self.kept) or owner in self._changing or viewed is None:
                    results[position] = own_copy(results[position])
                elif type(source := self.sources[owner]) is not Value:
                    viewed.append(tensor_at(source, args))
        supply = iter(results)
        if self.kept:
            scope.update(zip(self.kept, supply, strict=False))
        if stage.writes:
            overwrite_all((tensor_at(home, args), next(supply)) for home, _ in stage.writes)
        if stage.grads:
            pairs = [(tensor_at(home, args), EagerTensor(next(supply))) for home, _ in stage.grads]
            if flags := [next(supply) for _ in self._reach.flags]:
                absent = self._reach.absent([grad.data for _, grad in pairs], flags)
                pairs = [pair for at, pair in enumerate(pairs) if self._is_read[at] or not absent[at]]
            _leave_grads(pairs)
        if stage.call is not None:
            operands = [
                EagerTensor(next(supply)) if type(item) is Value else tensor_at(item, args)
                for item in stage.operands
            ]
            with _flagged(self._flags) if self._flags else _NOTHING:
                stage.call(*operands)
        return list(supply)


_NOTHING = nullcontext()


@contextmanager
def _flagged(flags: list[tuple[EagerTensor, bool]]) -> Iterator[None]:
    """An optimizer must find parameters frozen or not as they were at that point of the function."""
    old = [(tensor, tensor.needs_grad) for tensor, _ in flags]
    try:
        for tensor, flag in flags:
            tensor.needs_grad = flag
        yield
    finally:
        for tensor, flag in old:
            tensor.needs_grad = flag


def _leave_grads(pairs: list[tuple[EagerTensor, EagerTensor]]) -> None:
    onward = []
    for tensor, grad in pairs:
        if tensor.origin is None and tensor.hooks is None:
            accumulate(tensor, grad, may_keep=True)
        else:
            onward.append((tensor, grad))
    if onward:
        eager.backward([tensor for tensor, _ in onward], [grad for _, grad in onward], retain_graph=True)


class Backward:
    """The gradients of `leaves`, and of the results in `ends`, when just `outputs` have one."""

    def __init__(
        self,
        tracer: Tracer,
        start: int,
        outputs: list[EagerTensor],
        leaves: list[EagerTensor],
        ends: Sequence[EagerTensor] = (),
    ) -> None:
        stages = len(tracer.stages)
        self.grads = [Value(tensor.type) for tensor in outputs]
        tracer.body.args += self.grads
        with tracer.leaving_hooks():
            found = eager.gradients(
                outputs, [*leaves, *ends], [*map(tracer.tensor_of, self.grads)], ends=ends
            )
        self.is_reached = [grad is not None for grad in found]
        results = [tracer.read(grad.data) for grad in found if grad is not None]
        if len(tracer.stages) != stages or tracer.has_writes():
            raise Undecided("a hook or a PyLayer's backward acts outside the function")
        nodes = tracer.body.nodes[start:]
        self._reach = Reach(nodes if tracer.stands_for_eager else [], results)
        self.block = _block(nodes, results + self._reach.flags)
        self.needs = [value for value in self.block.args if value not in set(self.grads)]
        self._compiled: Compiled | None = None

    def run(self, scope: dict[Value, Any], grads: list[Any]) -> list[EagerTensor | None]:
        self._compiled = self._compiled or Compiled(self.block, _workspaces)
        scope = scope | dict(zip(self.grads, grads, strict=True))
        results, owners = self._compiled.run([scope[value] for value in self.block.args])
        found: list[Any] = [
            EagerTensor(data if owner == OWN else own_copy(data))
            for data, owner in zip(results, owners, strict=True)
        ]
        if count := len(self._reach.flags):
            absent = self._reach.absent(results[:-count], results[-count:])
            found = [None if is_absent else grad for grad, is_absent in zip(found, absent, strict=False)]
        supply = iter(found)
        return [next(supply) if is_reached else None for is_reached in self.is_reached]
