"""One scale for a whole tensor."""

from __future__ import annotations

from typing import Any

from ...nn.quant._parts import abs_max
from ...tensor._ops import C
from ...tensor._tensor import Tensor
from ..base_observer import BaseObserver
from ..factory import ObserverFactory


class AbsmaxObserver(ObserverFactory):
    """Takes the largest magnitude that it has seen for the scale."""

    def __init__(self, quant_bits: int = 8) -> None:
        super().__init__(quant_bits=quant_bits)

    def _get_class(self) -> Any:
        return AbsmaxObserverLayer


class AbsmaxObserverLayer(BaseObserver):
    """The observer that `AbsmaxObserver` makes. Its scale is None until it has seen an input."""

    def __init__(self, layer: Any, quant_bits: int = 8) -> None:
        super().__init__()
        self._quant_bits = quant_bits
        self._max: Any = None

    def forward(self, input: Tensor) -> Tensor:
        largest = C.cast(abs_max(input), "float32")
        self._max = largest if self._max is None else C.maximum(self._max, largest)
        return input

    def bit_length(self) -> int:
        return self._quant_bits

    def quant_axis(self) -> int:
        return -1

    def cal_thresholds(self) -> None:
        """Do nothing, as the scale is always up to date."""

    def scales(self) -> Tensor | None:
        return self._max

    def zero_points(self) -> Tensor | None:
        return None if self._max is None else C.full_like(self._max, 0)
