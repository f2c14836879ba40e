"""Trading time for memory: running a function again during backward, instead of keeping what it saved."""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Sequence
from typing import Any

from .._engine import eager
from .._engine.base.generator import default_generator
from .._engine.eager import EagerTensor, Record
from .._engine.ir.schema import capturing
from ..tensor._tensor import Tensor
from ..utils._nests import flatten


class _Run:
    """One recorded call of a function: its outputs on the tape, and the records that it added for them."""

    def __init__(self, call: Callable[[], Any]) -> None:
        self._start = Record("", [], []).time
        self.returned = call()
        values = (item._value for item in flatten(self.returned) if isinstance(item, Tensor))
        self.outputs = [*dict.fromkeys(v for v in values if v.needs_grad and self._is_inner(v.origin))]
        self.records: dict[Record, None] = {}
        # What the outputs were computed from. That includes parameters, which are not among the arguments.
        self.sources: dict[Any, None] = {}
        pending: list[Any] = [output.origin for output in self.outputs]
        while pending:
            source = pending.pop()
            if not self._is_inner(source):
                self.sources[source] = None
            elif source[0] not in self.records:
                self.records[source[0]] = None
                pending += [earlier for earlier in source[0].sources if earlier is not None]

    def _is_inner(self, source: Any) -> bool:
        return type(source) is tuple and source[0].time > self._start


def _version_of(value: EagerTensor) -> tuple[Any, int]:
    """This changes with a write in place, and with `x.data = y`."""
    return value.storage, value.storage.version


class _Recomputed(Record):
    survives_writes = _is_stale = False

    def __init__(self, call: Callable[[], Any], run: _Run, versions: dict[EagerTensor, Any]) -> None:
        super().__init__("recompute", [], run.outputs)
        # An enclosing recompute swaps `sources` for stand-ins while it goes through this record.
        self.sources, self._real_sources = [*run.sources], [*run.sources]
        self._call: Callable[[], Any] | None = call
        leaves = (source for source in self.sources if isinstance(source, EagerTensor))
        self._versions = {leaf: _version_of(leaf) for leaf in leaves} | versions
        for storage, _ in self._versions.values():
            storage.add_reader(self)

    def take_copy(self, copies: dict[int, Any]) -> None:
        """The function would not read a copy."""
        self._is_stale = True

    def backward(self, grads: list[Any], wanted: tuple[bool, ...]) -> Sequence[Any]:
        if self._call is None:
            raise RuntimeError(
                "recompute: an earlier backward pass freed the function's arguments. To go through a graph "
                "twice, pass retain_graph=True the first time."
            )
        if self._is_stale or any(_version_of(value) != version for value, version in self._versions.items()):
            raise RuntimeError(
                "recompute: an argument or parameter was changed in place, so a rerun differs."
            )
        run = _Run(self._call)
        if [output.type for output in run.outputs] != self.output_types:
            raise RuntimeError("recompute: the function gave other outputs when it ran again.")
        # Stand-in leaves end the inner walk here. The outer one goes on from the real sources.
        ends = {
            source: EagerTensor(None, self.output_types[0], needs_grad=True)
            for source, is_wanted in zip(self._real_sources, wanted, strict=True)
            if is_wanted
        }
        real = [(record, record.sources) for record in run.records]
        for record, sources in real:
            record.sources = [ends.get(source) if source in run.sources else source for source in sources]
        reached = [pair for pair in zip(run.outputs, grads, strict=True) if pair[1] is not None]
        is_recording = eager.is_recording()
        found = eager.gradients(
            [output for output, _ in reached],
            [*ends.values()],
            [grad for _, grad in reached],
            create_graph=is_recording,
            retain_graph=is_recording,
        )
        for record, sources in real:  # a second derivative goes through them
            record.sources = sources
        shares = dict(zip(ends, found, strict=True))
        return [shares.get(source) for source in self._real_sources]

    def release(self) -> None:
        self._call = None


def recompute(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Return `function(*args, **kwargs)`, but keep only the arguments for backward, which runs it again.

    It draws the same random numbers then, unless `preserve_rng_state=False`. `use_reentrant` is accepted,
    and changes nothing: parameters get their gradients either way.
    """
    preserves_rng_state = kwargs.pop("preserve_rng_state", True)
    kwargs.pop("use_reentrant", None)
    if not eager.is_recording() or capturing():  # a plan keeps what it needs
        return function(*args, **kwargs)
    settings, state = contextvars.copy_context(), default_generator.state
    values = (item._value for item in flatten([args, kwargs]) if isinstance(item, Tensor))
    versions = {value: _version_of(value) for value in values}

    def call_again() -> Any:
        current = default_generator.state
        if preserves_rng_state:
            default_generator.state = state
        try:
            return settings.copy().run(function, *args, **kwargs)
        finally:
            if preserves_rng_state:
                default_generator.state = current

    run = _Run(lambda: function(*args, **kwargs))
    if run.outputs:
        # As the outputs' new origin, it takes the place of the run's records, and so frees what they saved.
        _Recomputed(call_again, run, versions)
    return run.returned
