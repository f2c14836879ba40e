"""Marking a place in a model where an activation is to be quantised."""

from __future__ import annotations

from typing import Any

from ...tensor._tensor import Tensor
from ..layer.layers import Layer


class Stub(Layer):
    """Passes its input on. Quantising replaces it with `observer`, or the configured activation quanter."""

    def __init__(self, observer: Any = None) -> None:
        super().__init__()
        self._observer = observer

    def forward(self, input: Tensor) -> Tensor:
        return input


class QuanterStub(Layer):
    """What a `Stub` becomes in a quantised model."""

    def __init__(self, layer: Stub, q_config: Any) -> None:
        super().__init__()
        factory = q_config.activation if layer._observer is None else layer._observer
        self._observer = None if factory is None else factory._instance(layer)

    def forward(self, input: Tensor) -> Tensor:
        return input if self._observer is None else self._observer(input)
