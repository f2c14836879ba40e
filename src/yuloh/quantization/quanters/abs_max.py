"""Simulated quantisation with a moving scale."""

from __future__ import annotations

from typing import Any

from ...nn.quant._parts import MovingScale
from ...tensor._tensor import Tensor
from ..base_quanter import BaseQuanter
from ..factory import QuanterFactory


class FakeQuanterWithAbsMaxObserver(QuanterFactory):
    """Rounds to levels that span a mean of the largest magnitudes in training, decaying by `moving_rate`."""

    def __init__(
        self, moving_rate: float = 0.9, bit_length: int = 8, dtype: Any = "float32", name: str | None = None
    ) -> None:
        super().__init__(name=name, moving_rate=moving_rate, bit_length=bit_length, dtype=dtype)

    def _get_class(self) -> Any:
        return FakeQuanterWithAbsMaxObserverLayer


class FakeQuanterWithAbsMaxObserverLayer(BaseQuanter, MovingScale):
    """The quanter that `FakeQuanterWithAbsMaxObserver` makes. Gradients pass straight through it."""

    def __init__(
        self,
        layer: Any,
        name: str | None = None,
        moving_rate: float = 0.9,
        bit_length: int = 8,
        dtype: Any = "float32",
    ) -> None:
        super().__init__()
        self._bit_length = bit_length
        self._keep_scale(name or "quant_dequant", moving_rate, 0.001, 1, dtype)

    def forward(self, input: Tensor) -> Tensor:
        return self._round_trip(input, self._bit_length)

    def bit_length(self) -> int:
        return self._bit_length

    def quant_axis(self) -> int:
        return -1

    def scales(self) -> Tensor:
        return self._scale

    def zero_points(self) -> None:
        return None
