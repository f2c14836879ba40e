"""What quantising layers share: frozen scales, and the options of the layers that they stand in for."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._engine.base import dtypes
from ..._engine.eager import overwrite
from ...tensor._arguments import converted, dtype_of
from ...tensor._ops import C
from ...tensor._tensor import Tensor
from ...utils import unique_name
from .._parameters import ParamAttr
from ..initializer import Assign
from ..layer.layers import Layer

_WINDOW = ("_stride", "_padding", "_dilation", "_groups", "_data_format", "_padding_mode")


def frozen(layer: Layer, name: str, value: Any, dtype: Any = "float32") -> Any:
    """Return a parameter that is saved with the layer, but not trained."""
    data = np.array(converted(value, dtypes.FLOAT64) if isinstance(value, Tensor) else value, np.float64)
    attr = ParamAttr(unique_name.generate(name), Assign(data), trainable=False)
    return layer.create_parameter(list(data.shape), attr, dtype)


def store(parameter: Tensor, value: Tensor) -> None:
    overwrite(parameter._value, converted(value, dtype_of(parameter))._value.data)


class MovingScale(Layer):
    """A layer whose scale is a decaying mean of its inputs' largest magnitudes."""

    def _keep_scale(self, prefix: str, moving_rate: float, scale: float, state: float, dtype: Any) -> None:
        self._moving_rate = moving_rate
        self._scale = frozen(self, f"{prefix}.scale", [scale], dtype)
        self._state = frozen(self, f"{prefix}.state", [state], dtype)
        self._accum = frozen(self, f"{prefix}.accum", [state], dtype)

    def _observe(self, x: Tensor) -> None:
        if not self.training:
            return
        largest = converted(abs_max(x), dtype_of(self._accum))
        state, accum = self._moving_rate * self._state + 1, self._moving_rate * self._accum + largest
        for parameter, value in ((self._scale, accum / state), (self._state, state), (self._accum, accum)):
            store(parameter, value)

    def _round_trip(self, x: Tensor, bits: int) -> Tensor:
        self._observe(x)
        return C.fake_quantize_dequantize_moving_average_abs_max(
            x, self._scale, bit_length=bits, is_test=True
        )[0]


def abs_max(x: Tensor) -> Tensor:
    return C.max(C.abs(C.share_data(x)))


def adopt(layer: Any, original: Any) -> None:
    """Give `layer` the parameters of a linear or convolution layer, and its options."""
    layer.weight, layer.bias = original.weight, original.bias
    for name in (*_WINDOW, "_reversed_padding_repeated_twice", "output_padding", "name"):
        if hasattr(original, name):
            setattr(layer, name, getattr(original, name))
