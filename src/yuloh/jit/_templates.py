"""Making, on each run, what a traced function returned or stored: the same objects around real tensors."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

from .._engine.capture import Tracer
from .._engine.eager import EagerTensor
from .._engine.ir import Undecided
from .._engine.ir.sizes import Symbol
from ..tensor._tensor import Tensor, wrap
from ._arguments import is_plain_tensor
from ._holders import ATOMS, MISSING
from ._syntax.values import kind_of
from ._watching import Watch, is_traced

# Takes the handles of a run: its inputs, and then its outputs.
Template = Callable[[list[Tensor]], Any]


class Unrepeatable(Undecided):
    """The call did what a later one may not do again, such as making a sublayer on first use."""


class Templates:
    """`outputs` gathers the traced tensors that the templates need."""

    def __init__(self, tracer: Tracer, watch: Watch, inputs: Sequence[Tensor]) -> None:
        self._tracer, self._watch = tracer, watch
        self._handles = [*inputs]
        self._numbers = {id(handle): number for number, handle in enumerate(inputs)}
        self.outputs: list[EagerTensor] = []

    def has_traced(self, value: Any) -> bool:
        return any(map(is_traced, self._watch.leaves(value)))

    def of(self, value: Any) -> Template:
        kind = type(value)
        if is_traced(value) and id(value) not in self._watch.found:
            return self._of_traced(value)
        if kind in ATOMS or value is MISSING or id(value) in self._watch.found or isinstance(value, Tensor):
            return lambda made: value
        if kind in (tuple, list):
            parts = [*map(self.of, value)]
            return lambda made: kind([part(made) for part in parts])
        if kind is dict and ATOMS.issuperset(map(type, value)):
            entries = [(key, self.of(item)) for key, item in value.items()]
            return lambda made: {key: part(made) for key, part in entries}
        return self._of_object(value)

    def _of_traced(self, value: Any) -> Template:
        if id(value) not in self._numbers:
            if kind_of(value) is Tensor and not is_plain_tensor(value):
                raise Unrepeatable("it keeps or returns a new parameter, or a tensor with added attributes")
            held = self._tracer.size_as_tensor(value) if type(value) is Symbol else value
            self.outputs.append(held._value if isinstance(held, Tensor) else held)
            self._numbers[id(value)] = len(self._handles)
            self._handles.append(value)
        number = self._numbers[id(value)]
        if kind_of(value) in (bool, int, float):
            return lambda made: made[number]._value.data.item()
        return itemgetter(number) if isinstance(value, Tensor) else lambda made: made[number]._value

    def _of_object(self, value: Any) -> Template:
        parts = {id(leaf): self.of(leaf) for leaf in self._watch.leaves(value)}

        def build(made: list[Tensor]) -> Any:
            return copy.deepcopy(value, {key: part(made) for key, part in parts.items()})

        blanks = {id(leaf): wrap(None) if is_traced(leaf) else leaf for leaf in self._watch.leaves(value)}
        try:
            is_made_anew = not self.has_traced(copy.deepcopy(value, blanks))
        except (TypeError, copy.Error):
            is_made_anew = False
        if not is_made_anew:
            raise Unrepeatable(f"it keeps or returns a {type(value).__name__}, which cannot be copied")
        return build
