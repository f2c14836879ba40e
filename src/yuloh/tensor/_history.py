"""`grad_fn`: a look at the steps that backward would take from a tensor."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .._engine.eager import EagerTensor
from .._engine.eager.tape import source_of
from ._declare import getter
from ._tensor import Tensor


@dataclass(frozen=True, eq=False)
class GradNode:
    """One step of backward: through an op, or into a leaf's `grad`."""

    _step: Any

    def name(self) -> str:
        """Return a name such as "MatmulGradNode", or "GradNodeAccumulation" for a leaf."""
        if isinstance(self._step, EagerTensor):
            return "GradNodeAccumulation"
        return "".join(word[:1].upper() + word[1:] for word in self._step.name.split("_")) + "GradNode"

    def node_ptr(self) -> int:
        """Return a number that tells this step from any other that exists."""
        return id(self._step)

    @property
    def next_functions(self) -> list[GradNode | None]:
        """The step that follows for each input, or None if it gets no gradient."""
        return [None] if isinstance(self._step, EagerTensor) else [*map(_node, self._step.sources)]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GradNode) and self._step is other._step

    def __hash__(self) -> int:
        return id(self._step)


def _node(source: Any) -> GradNode | None:
    return None if source is None else GradNode(source[0] if isinstance(source, tuple) else source)


@getter
def grad_fn(self: Tensor) -> GradNode | None:
    """The first step of backward from here, or None if the tensor needs no gradient."""
    return _node(source_of(self._value))
