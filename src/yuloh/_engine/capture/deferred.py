"""`Deferred`: a step whose tape is made only if backward comes to it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .. import eager
from ..eager import EagerTensor, Record
from ..eager.tape import Saved
from ..ir import ops


class Deferred(Record):
    """`outputs` were computed off the tape. `function` gives the same from `inputs` on every call."""

    def __init__(
        self,
        name: str,
        function: Callable[[list[EagerTensor]], list[EagerTensor]],
        inputs: Sequence[EagerTensor],
        outputs: Sequence[EagerTensor],
    ) -> None:
        super().__init__(name, inputs, outputs)
        self._function, self._saved = function, [*map(Saved, inputs)]
        for saved in self._saved:
            saved.survives_writes = True

    def backward(self, grads: list[Any], wanted: tuple[bool, ...]) -> Sequence[Any]:
        creates_graph = eager.is_recording()
        inputs = [saved.restore(self) for saved in self._saved]
        # Only a second derivative needs them to stay on the caller's tape.
        inputs = [ops.assign(item) if creates_graph else EagerTensor(item.data, item.type) for item in inputs]
        sources = [item for item, is_wanted in zip(inputs, wanted, strict=True) if is_wanted]
        for item in sources:
            item.needs_grad = True
        with eager.recording(True):
            outputs = [
                out for out, grad in zip(self._function(inputs), grads, strict=True) if grad is not None
            ]
        given = [grad for grad in grads if grad is not None]
        shares = iter(eager.gradients(outputs, sources, given, create_graph=creates_graph, ends=sources))
        return [next(shares) if is_wanted else None for is_wanted in wanted]
