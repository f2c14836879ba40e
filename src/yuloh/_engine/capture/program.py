"""`Program`: what a tracer saw, ready to run on real tensors and to take its place on the real tape."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np

from .. import eager
from ..base.forking import fork_safe_lock
from ..eager import EagerTensor, Record, placement
from ..ir import Node, Undecided, Value
from ..ir.schema import special_mode, tracing
from .cells import DATA, GRAD, GradOf, Home
from .lineage import Lineage, leaves_behind
from .outside import Stage
from .steps import Backward, NotRun, Step, own_copy, tensor_at
from .tracer import Tracer

_NOTHING = nullcontext()


def _draws(nodes: list[Node], but: list[Node]) -> list[Value]:
    """Return a result of each random op."""
    others = set(but)
    return [node.outputs[0] for node in nodes if node.op.random and node not in others]


def _retains_grad(tensor: EagerTensor) -> bool:
    hooks = tensor.origin[0].hooks.get(tensor.origin[1]) if tensor.origin else None
    return hooks is not None and hooks.keeper is not None


class Program:
    """Make it while the tracer is active. It serves any call whose arguments have the traced types."""

    def __init__(self, tracer: Tracer, outputs: Sequence[EagerTensor]) -> None:
        self._tracer, self._lock = tracer, fork_safe_lock()
        # An output is handed back from its home, or is the first of those outputs that are one tensor.
        self._made = [*dict.fromkeys(tensor for tensor in outputs if not tracer.is_outside(tensor))]
        self._outputs = [
            (None, tracer.home_of(tensor)) if tracer.is_outside(tensor) else (self._made.index(tensor), None)
            for tensor in outputs
        ]
        handed = [tracer.read(tensor.data) for tensor in self._made]
        self._end = len(tracer.body.nodes)
        tracer.stages[-1].end, tracer.stages[-1].writes = self._end, tracer.take_writes()
        self._taped = [
            number for number, tensor in enumerate(self._made) if tensor.needs_grad and tensor.origin
        ]
        self._flagged = [number for number, tensor in enumerate(self._made) if tensor.needs_grad]
        self._backwards: dict[tuple[bool, ...], Backward | None] = {}
        self._failures: dict[int, Exception] = {}
        if any(GRAD.__get__(tensor) is not None or _retains_grad(tensor) for tensor in self._made):
            raise Undecided("a tensor that keeps its gradient is returned or kept")
        needs = self._trace_backward() if self._taped else []
        with tracing(None):
            self._steps = self._compile(tracer, handed, needs)
        self._steps[0].is_first = True
        self._real = [tensor for tensor, home in tracer.homes.items() if home is tensor]
        self._states = self._current_states()
        self._argument_flags = [(home, t.needs_grad) for t, home in tracer.homes.items() if type(home) is int]
        self._written = [
            home for stage in tracer.stages for home, _ in stage.writes if type(home) is not GradOf
        ]
        self._places = self._current_places(tracer.arguments) if tracer.has_read_places else None
        tracer.arguments = [None] * len(tracer.arguments)

    def _trace_backward(self) -> list[Value]:
        homes, count = self._tracer.homes, len(self._taped)
        results = [self._made[number] for number in self._taped]
        self.lineage, used = Lineage(results), leaves_behind(results)
        self._single: dict[int, tuple[Backward, list[int]]] = {}
        self._leaves = [
            tensor
            for tensor, home in homes.items()
            if tensor in used and tensor.needs_grad and type(home) is not GradOf
        ]
        self._leaf_homes: list[Home] = [homes[tensor] for tensor in self._leaves]
        self._usable = (True,) * count
        try:
            self._full = self._backward_from(self._usable)
        except (RuntimeError, NotImplementedError):
            # Eager mode would raise this too, but only if backward is called: say, the tape is freed already.
            for position in range(count):
                try:
                    self._backward_from(tuple(other == position for other in range(count)))
                except (RuntimeError, NotImplementedError) as error:
                    self._failures[position] = error.with_traceback(None)
            self._usable = tuple(position not in self._failures for position in range(count))
            self._full = self._backward_from(self._usable)
        used = leaves_behind(
            [self._made[n] for n, flag in zip(self._taped, self._usable, strict=True) if flag]
        )
        if not all(tensor.needs_grad for tensor in used):
            raise Undecided("a tensor is frozen after it was used, and before its gradient is taken")
        if not used.isdisjoint(self._made):
            raise Undecided("a tensor that is made to need a gradient is returned with what depends on it")
        self._backwards[self._usable] = self._full
        return self._full.needs

    def _backward_from(self, given: tuple[bool, ...]) -> Backward:
        outputs = [self._made[number] for number, flag in zip(self._taped, given, strict=True) if flag]
        return Backward(self._tracer, self._end, outputs, self._leaves)

    def _compile(self, tracer: Tracer, handed: list[Value], needs: list[Value]) -> list[Step]:
        steps: list[Step] = []
        later = dict.fromkeys(needs)
        for stage, earlier in zip(tracer.stages[::-1], [*tracer.stages[-2::-1], Stage()], strict=True):
            nodes = tracer.body.nodes[earlier.end : stage.end]
            defined = {*stage.loads, *(value for node in nodes for value in node.outputs)}
            kept, given = [value for value in later if value in defined], [] if steps else handed
            step = Step(tracer, stage, nodes, kept, given)
            if unused := _draws(nodes, but=step.block.nodes):  # later draws follow on from these
                step = Step(tracer, stage, nodes, kept + unused, given)
            later.update(dict.fromkeys(step.block.args))
            steps.append(step)
        return [step for step in steps[::-1] if step.has_work or step is steps[0]]

    def _current_states(self) -> list[Any]:
        return [(tensor.type, tensor.needs_grad, tensor.origin) for tensor in self._real]

    def _current_places(self, args: Sequence[EagerTensor | None]) -> list[Any]:
        arrays = [DATA.__get__(tensor) for tensor in (*args, *self._real) if tensor is not None]
        return [placement.current(), *map(placement.device_of, arrays)]

    def holds(self, args: Sequence[EagerTensor]) -> bool:
        """Tell whether the real tensors that the function reached are still as they were traced."""
        if self._places and placement.opened and self._places != self._current_places(args):
            return False
        guards = self._tracer.grad_guards
        return self._current_states() == self._states and (
            not guards or all((tensor_at(home, args).grad is not None) == had for home, had in guards.items())
        )

    def is_safe(self, args: Sequence[EagerTensor]) -> bool:
        """Tell whether the trace took no tensors to be unrelated that are not, where that matters."""
        if targets := self._tracer.differentiated:
            is_derived = any(arg.origin and targets != {number} for number, arg in enumerate(args))
            if is_derived or len({*args, *self._real}) < len(args) + len(self._real):
                return False
        if not self._written and len(self._steps) == 1:
            return True
        storages = [tensor.storage for tensor in (*args, *self._real)]
        if len(set(storages)) == len(storages):
            return True
        changing = self._written if len(self._steps) == 1 else [*self._written, *self._real]
        return all(storages.count(tensor_at(home, args).storage) == 1 for home in changing)

    def run(self, args: Sequence[EagerTensor]) -> list[EagerTensor]:
        try:
            return self.attempt(args)
        except NotRun as stop:
            error = stop.__cause__ or stop
        raise error

    def attempt(self, args: Sequence[EagerTensor]) -> list[EagerTensor]:
        """As `run`, but raise NotRun for as long as the function could still be run eagerly instead."""
        if not self.is_safe(args):
            raise NotRun
        for home, needs_grad in self._argument_flags:
            args[home].needs_grad = needs_grad
        scope: dict[Value, Any] = {}
        viewed: list[Any] = []
        with _NOTHING if special_mode(None) is None else tracing(None):
            for step in self._steps[:-1]:
                step.run(args, scope, None)
            made = [*map(EagerTensor, self._steps[-1].run(args, scope, viewed))]
        for number in self._flagged:
            made[number].needs_grad = True
        if self._taped:
            leaves = [tensor_at(home, args) for home in self._leaf_homes]
            _Ran(self, leaves, [made[number] for number in self._taped], scope, viewed)
        return [tensor_at(home, args) if number is None else made[number] for number, home in self._outputs]

    def backward(
        self, scope: dict[Value, Any], grads: list[Any], types: list[Any]
    ) -> list[EagerTensor | None]:
        for position, failure in self._failures.items():
            if grads[position] is not None:
                raise type(failure)(*failure.args)
        given = tuple([grad is not None for grad in grads])
        with self._lock:
            if given not in self._backwards:
                with self._tracer.active():
                    partial = self._backward_from(given)
                self._backwards[given] = partial if set(self._full.needs).issuperset(partial.needs) else None
        if (backward := self._backwards[given]) is not None:
            return backward.run(scope, [grad.data for grad in grads if grad is not None])
        arrays = [
            np.zeros(*own) if grad is None else grad.data
            for grad, own, is_usable in zip(grads, types, self._usable, strict=True)
            if is_usable
        ]
        return self._full.run(scope, arrays)

    def backward_of_one(
        self, scope: dict[Value, Any], position: int, grad: EagerTensor
    ) -> tuple[list[EagerTensor | None], dict[int, EagerTensor | None]]:
        """Go back from one result, to the leaves and no further than the other results. Return both."""
        if failure := self._failures.get(position):
            raise type(failure)(*failure.args)
        with self._lock:
            if position not in self._single:
                earlier = self.lineage.inner_before(position)
                output, *ends = [self._made[self._taped[other]] for other in (position, *earlier)]
                with self._tracer.active():
                    backward = Backward(self._tracer, self._end, [output], self._leaves, ends)
                self._single[position] = backward, earlier
        backward, earlier = self._single[position]
        if not all(value in scope for value in backward.needs):
            raise NotImplementedError(
                "to_static: this gradient of one result by another can be taken only inside the function."
            )
        found, count = backward.run(scope, [grad.data]), len(self._leaves)
        return found[:count], dict(zip(earlier, found[count:], strict=True))


class _Ran(Record):
    """One run of a program, on the real tape."""

    gives_leaves_own_memory = True
    survives_writes = False

    def __init__(
        self,
        program: Program,
        inputs: list[EagerTensor],
        outputs: list[EagerTensor],
        scope: dict[Value, Any],
        viewed: list[EagerTensor],
    ) -> None:
        super().__init__("to_static", inputs, outputs)
        self._program, self.inner = program, program.lineage.inner
        self._reached = self._freed = 0  # a bit for each result
        self._scope: dict[Value, Any] | None = scope
        self._versions = [(tensor.storage, tensor.storage.version) for tensor in viewed]
        self._viewed = [tensor.data for tensor in viewed]
        for storage, _ in self._versions:
            storage.add_reader(self)

    def take_copy(self, copies: dict[int, Any]) -> None:
        """Copy all that looks into real tensors, since a step goes on to write the others."""
        if self._scope is None or self._is_stale():
            return
        for value, data in self._scope.items():
            if any(np.may_share_memory(data, real) for real in self._viewed):
                self._scope[value] = own_copy(data)
        self._versions, self._viewed = [], []

    def _is_stale(self) -> bool:
        return any(storage.version != version for storage, version in self._versions)

    def backward(self, grads: list[Any], wanted: tuple[bool, ...]) -> Sequence[Any]:
        self._reached = 0
        scope = self._saved_for([position for position, grad in enumerate(grads) if grad is not None])
        return self._program.backward(scope, grads, self.output_types)

    def backward_in_steps(
        self, complete: Callable[[int], Any], send: Callable[[int, Any], None]
    ) -> Sequence[Any]:
        self._reached = 0
        totals: list[Any] = [None] * len(self.sources)
        for position in reversed(self._program.lineage.order):
            if (grad := complete(position)) is None:
                continue
            shares, earlier = self._program.backward_of_one(self._saved_for([position]), position, grad)
            for other, share in earlier.items():
                send(other, share)
            for number, share in enumerate(shares):
                if share is not None:
                    totals[number] = share if totals[number] is None else totals[number] + share
        return totals

    def _saved_for(self, positions: list[int]) -> dict[Value, Any]:
        for position in positions:
            self._reached |= self._program.lineage.related[position]
        if self._scope is None or any(self._freed >> position & 1 for position in positions):
            raise RuntimeError(
                "to_static: an earlier backward pass freed what it saved. To go through a graph twice, pass "
                "retain_graph=True the first time."
            )
        if eager.is_recording():
            raise NotImplementedError(
                "to_static: a gradient that is taken from outside the function cannot be differentiated "
                "again. Call grad(..., create_graph=True) inside the function, or leave to_static off."
            )
        if self._is_stale():
            raise RuntimeError(
                "to_static: backward needs an argument or parameter that was changed in place after the "
                "function ran. Change a copy of it, or change it after backward."
            )
        return self._scope

    def release(self) -> None:
        """Results that share no step with those that backward went through can still have their turn."""
        self._freed |= self._reached
        if self._freed == (1 << len(self.output_types)) - 1:
            self._scope, self._viewed = None, []
