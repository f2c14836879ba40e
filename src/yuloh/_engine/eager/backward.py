"""The walk back over the tape."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any, Protocol

import numpy as np

from ..base.forking import fork_safe_lock
from ..ir.schema import capturing, using
from . import placement
from .device_array import DeviceArray
from .tape import Record, recording, source_of
from .tensor import EagerTensor, Hooks

_ZERO = bytes(16)  # every element of a cleared gradient, which is read-only until `settle` copies it


class Watcher(Protocol):
    """Is told how each backward pass goes. One inside another, as in `recompute`, is part of that."""

    def started(self) -> None: ...

    def reached(self, leaf: EagerTensor) -> None: ...

    def finished(self, has_succeeded: bool) -> None: ...


# In the order in which they came, which is the same on every rank.
backward_watchers: weakref.WeakValueDictionary[int, Watcher] = weakref.WeakValueDictionary()
_accumulating = fork_safe_lock()  # threads may go back to the same leaf
_is_watched = ContextVar("is_watched", default=False)


def backward(
    outputs: Sequence[EagerTensor], output_grads: Sequence[EagerTensor], *, retain_graph: bool = False
) -> None:
    """Add to the `grad` of each leaf that the outputs depend on, and of tensors that keep theirs."""
    if tracer := capturing():
        tracer.check_backward(outputs, ())
    with recording(False), using(None):  # auto_cast does not reach gradient functions
        walk = _Walk(None, set(), set(), retain_graph)
        if not backward_watchers or tracer or _is_watched.get():
            return walk.run(outputs, output_grads)
        token, has_succeeded = _is_watched.set(True), False
        try:
            for watcher in _watchers():
                watcher.started()
            walk.run(outputs, output_grads)
            has_succeeded = True
        finally:
            _is_watched.reset(token)
            for watcher in _watchers():
                watcher.finished(has_succeeded)


def _watchers() -> list[Watcher]:
    return [*backward_watchers.values()]


def gradients(
    outputs: Sequence[EagerTensor],
    inputs: Sequence[EagerTensor],
    output_grads: Sequence[EagerTensor],
    *,
    create_graph: bool = False,
    retain_graph: bool = True,
    stop_at: Sequence[EagerTensor] = (),
    ends: Sequence[EagerTensor] = (),
) -> list[EagerTensor | None]:
    """Return the gradient of each input, or None where the outputs do not depend on it. No `grad` changes.

    No gradient reaches `stop_at`. One reaches `ends`, but neither their hooks nor what they were made from.
    """
    if tracer := capturing():
        tracer.check_backward(outputs, inputs)
    targets: dict[Any, Any] = {source_of(tensor): None for tensor in inputs}
    with recording(create_graph), using(None):
        blocked, last = ({source_of(tensor) for tensor in group} for group in (stop_at, ends))
        _Walk(targets, blocked, last, retain_graph).run(outputs, output_grads)
        found = [targets[source_of(tensor)] for tensor in inputs]
        return [None if grad is None else _own_copy(grad) for grad in found]


class _Walk:
    """With `targets`, fills in those sources' gradients, and visits only the records that lead to them."""

    def __init__(
        self, targets: dict[Any, Any] | None, blocked: set[Any], ends: set[Any], retain_graph: bool
    ) -> None:
        self._ends = ends
        self._targets, self._blocked, self._retain_graph = targets, blocked | {None}, retain_graph
        self._grads: dict[Any, Any] = {}
        self._leaf_uses: dict[EagerTensor, int] = {}

    def run(self, outputs: Sequence[EagerTensor], output_grads: Sequence[EagerTensor]) -> None:
        starts = [(source_of(output), grad) for output, grad in zip(outputs, output_grads, strict=True)]
        starts = [(source, grad) for source, grad in starts if source is not None]
        steps = self._plan([source for source, _ in starts])
        for source, grad in starts:
            self._send(source, grad)
        # Latest first: by a record's turn, everything that used its results has been handled.
        while steps:
            record, wanted = steps.pop()
            if record.inner and any(self._is_looked_at(record, position) for position in record.inner):
                shares = self._in_steps(record)
            else:
                grads = [
                    self._complete((record, position), record.hooks.get(position))
                    for position in range(len(record.output_types))
                ]
                if not any(wanted):
                    continue
                is_reached = any(grad is not None for grad in grads)
                shares = record.backward(grads, wanted) if is_reached else [None] * len(wanted)
            if not self._retain_graph:
                record.release()
            for source, is_wanted, share in zip(record.sources, wanted, shares, strict=True):
                if is_wanted:
                    self._send(source, share, is_own=record.gives_leaves_own_memory)

    def _is_looked_at(self, record: Record, position: int) -> bool:
        source = record, position
        return position in record.hooks or source in self._blocked or source in (self._targets or ())

    def _in_steps(self, record: Record) -> Sequence[Any]:
        def send(position: int, grad: Any) -> None:
            if (record, position) not in self._blocked:
                self._send((record, position), grad)

        return record.backward_in_steps(
            lambda position: self._complete((record, position), record.hooks.get(position)), send
        )

    def _plan(self, starts: list[Any]) -> list[tuple[Record, tuple[bool, ...]]]:
        """Return the records that lie before `starts`, oldest first, with which of their inputs matter."""
        records: set[Record] = set()
        pending = list(starts)
        while pending:
            source = pending.pop()
            if type(source) is tuple and source[0] not in records:
                records.add(source[0])
                pending += [earlier for earlier in source[0].sources if earlier not in self._blocked]
        steps, useful = [], set[Record]()
        for record in sorted(records, key=lambda record: record.time):
            wanted = tuple(
                [
                    source not in self._blocked and self._leads_to_target(source, useful)
                    for source in record.sources
                ]
            )
            if any(wanted) or any((record, position) in (self._targets or ()) for position in record.inner):
                useful.add(record)
            steps.append((record, wanted))
            starts += [source for source, is_wanted in zip(record.sources, wanted, strict=True) if is_wanted]
        for source in starts:
            if type(source) is not tuple:
                self._leaf_uses[source] = self._leaf_uses.get(source, 0) + 1
        return steps

    def _leads_to_target(self, source: Any, useful: set[Record]) -> bool:
        return (
            self._targets is None
            or source in self._targets
            or (type(source) is tuple and source[0] in useful)
        )

    def _send(self, source: Any, grad: Any, *, is_own: bool = False) -> None:
        is_own = is_own and grad is not None and type(source) is EagerTensor and source.hooks is None
        if grad is not None:
            self._grads[source] = self._grads[source] + grad if source in self._grads else grad
        if type(source) is not tuple:
            self._leaf_uses[source] -= 1
            if not self._leaf_uses[source]:
                grad = self._complete(source, source.hooks)
                if grad is not None and self._targets is None:
                    accumulate(source, grad, may_keep=is_own)
                    for watcher in _watchers() if _is_watched.get() else ():
                        watcher.reached(source)

    def _complete(self, source: Any, hooks: Hooks | None) -> Any:
        grad = self._grads.pop(source, None)
        if self._ends and self._targets is not None and source in self._ends:
            self._targets[source] = grad
            return None
        if grad is not None and hooks is not None:
            for function in list(hooks.functions.values()):
                given = _own_copy(grad)
                returned = function(given)
                grad = given if returned is None else returned
            if self._targets is None and hooks.keeper and (keeper := hooks.keeper()) is not None:
                accumulate(keeper, grad)
        if self._targets is not None and source in self._targets:
            self._targets[source] = grad
        return grad


def _own_copy(grad: Any) -> Any:
    """Gradients in flight share memory. One that a program can reach must not."""
    copy = EagerTensor(grad.data.copy(order="C"), grad.type)
    copy.needs_grad, copy.origin = grad.needs_grad, grad.origin
    return grad if grad.needs_grad and grad.origin is None else copy


def clear(grad: EagerTensor) -> None:
    """Make a gradient and its aliases zero. It gives up its memory, and the next gradient replaces it."""
    if tracer := capturing():
        tracer.overwrite(grad, 0)
        return
    data = grad.data
    grad.storage.announce_write()
    if grad.is_shared:
        data.fill(0)
        grad._storage, grad.is_shared = None, False
    if device := placement.device_of(data):
        grad.data = DeviceArray(device.zeros, data.shape, data.dtype, (0,) * data.ndim, 0, False)
    else:
        grad.data = np.ndarray(data.shape, data.dtype, _ZERO, 0, (0,) * data.ndim)


def accumulate(tensor: EagerTensor, grad: EagerTensor, *, may_keep: bool = False) -> None:
    """Add to a tensor's `grad`. With `may_keep`, nothing else has the memory of `grad`."""
    if tracer := capturing():
        tracer.accumulate(tensor, grad)
        return
    data, device = grad.data, None
    if placement.opened:
        data = placement.placed(data, device := placement.device_of(tensor.data))
    with _accumulating:
        if (old := tensor.grad) is None or old.data.base is (device.zeros if device else _ZERO):
            is_kept = (may_keep or data is not grad.data) and data.flags.c_contiguous
            tensor.grad = EagerTensor(data if is_kept else data.copy(order="C"), grad.type)
            return
        old.storage.announce_write()
        if type(old.data) is DeviceArray:
            total: Any = EagerTensor(old.data) + EagerTensor(data)
            old.data.assign(total.data)
        else:
            np.add(old.data, data, out=old.data, casting="unsafe")
