"""A scale for each group of rows in each column of a weight."""

from __future__ import annotations

from typing import Any

from ...tensor._arguments import shape_of
from ...tensor._ops import C
from ...tensor._tensor import Tensor
from ..factory import ObserverFactory
from .abs_max import AbsmaxObserverLayer


class GroupWiseWeightObserver(ObserverFactory):
    """Gives each `group_size` elements of each of a matrix's columns their largest magnitude for a scale."""

    def __init__(self, quant_bits: int = 8, group_size: int = 128) -> None:
        super().__init__(quant_bits=quant_bits, group_size=group_size)

    def _get_class(self) -> Any:
        return GroupWiseWeightObserverLayer


class GroupWiseWeightObserverLayer(AbsmaxObserverLayer):
    """The observer that `GroupWiseWeightObserver` makes."""

    def __init__(self, layer: Any, quant_bits: int = 8, group_size: int = 128) -> None:
        super().__init__(layer, quant_bits)
        self.group_size = group_size

    def forward(self, inputs: Tensor) -> Tensor:
        if len(shape := shape_of(inputs)) != 2 or shape[0] % self.group_size:
            raise AssertionError(f"Groups of {self.group_size} rows do not divide a weight of shape {shape}.")
        groups = C.reshape(C.abs(C.share_data(inputs)), [-1, self.group_size, shape[1]])
        self._max = C.maximum(C.cast(C.max(groups, [1]), "float32"), 1e-8)
        return inputs

    def min_value(self) -> float:
        """Return the least magnitude."""
        return 0.0

    def max_value(self) -> Tensor | None:
        """Return the largest magnitudes, which are the scales."""
        return self._max
