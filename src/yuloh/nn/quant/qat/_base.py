"""A layer with one weight and one input, each of which may have a quanter."""

from __future__ import annotations

from typing import Any

from ....tensor._tensor import Tensor
from ...layer.layers import Layer
from .._parts import adopt
from ..format import ConvertibleQuantedLayer


class QuantedLayer(ConvertibleQuantedLayer):
    def __init__(self, layer: Layer, q_config: Any) -> None:
        super().__init__()
        adopt(self, layer)
        self.weight_quanter, self.activation_quanter = (
            None if factory is None else factory._instance(layer)
            for factory in (q_config.weight, q_config.activation)
        )

    def _operands(self, input: Tensor) -> tuple[Tensor, Tensor]:
        x = input if self.activation_quanter is None else self.activation_quanter(input)
        return x, self.weight if self.weight_quanter is None else self.weight_quanter(self.weight)

    def weights_to_quanters(self) -> list[tuple[str, str]]:
        return [("weight", "weight_quanter")]

    def activation_quanters(self) -> list[str]:
        return ["activation_quanter"]
