"""Watching the activations of a layer that has no quantised form."""

from __future__ import annotations

from typing import Any

from ..nn import Layer
from ..tensor._tensor import Tensor


class ObserveWrapper(Layer):
    """`observed`, with `observer` applied to its input, or without `observe_input` to its result."""

    def __init__(self, observer: Layer, observed: Layer, observe_input: bool = True) -> None:
        super().__init__()
        self._observer, self._observed, self._observe_input = observer, observed, observe_input

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        if not self._observe_input:
            return self._observer(self._observed(*inputs, **kwargs))
        # Ids and masks have no scale, and further inputs would disturb that of the first.
        if inputs and isinstance(inputs[0], Tensor) and inputs[0].is_floating_point():
            inputs = (self._observer(inputs[0]), *inputs[1:])
        return self._observed(*inputs, **kwargs)
