"""The base of the initializers, and what they share."""

from __future__ import annotations

import math
from typing import Any

from ..._engine import eager
from ..._engine.base import dtypes
from ..._engine.base.dtypes import Array, DType
from ..._engine.eager import placement
from ...tensor._declare import aliases
from ...tensor._tensor import Tensor

__all__ = ["Initializer", "calculate_gain", "set_global_initializer"]

Shape = tuple[int, ...]

_overrides: dict[str, Initializer | None] = {"weight": None, "bias": None}

_CONVOLUTIONS = [f"conv{rank}d{kind}" for rank in "123" for kind in ("", "_transpose")]
_CONVOLUTIONS += [f"conv_transpose{rank}d" for rank in "123"]
_GAINS: dict[str, float] = dict.fromkeys(["sigmoid", "linear", *_CONVOLUTIONS], 1)
_GAINS |= {"tanh": 5 / 3, "relu": math.sqrt(2), "selu": 3 / 4}


class Initializer:
    """Calling one on a tensor replaces the tensor's elements. A subclass overrides `forward`."""

    def __call__(self, param: Tensor, block: Any = None) -> Any:
        return self.forward(param, block)

    @aliases(param="var")
    def forward(self, var: Tensor, block: Any = None) -> Any:
        """Write the first values into `var`."""
        target = var._value
        is_half = target.dtype in (dtypes.FLOAT16, dtypes.BFLOAT16)
        with placement.on(None):  # `_values` works in NumPy
            values = self._values(target.shape, dtypes.FLOAT32 if is_half else target.dtype)
        eager.overwrite(target, values)

    def _values(self, shape: Shape, dtype: DType) -> Array:
        raise NotImplementedError(f"{type(self).__name__} does not define forward.")

    def _compute_fans(self, var: Tensor) -> tuple[int, int]:
        return _fans(var._value.shape)


def _fans(shape: Shape) -> tuple[int, int]:
    """Return a weight's fan in and fan out. A matrix is [in, out], but a filter is [out, in, ...]."""
    if len(shape) <= 2:
        return (shape[0], shape[-1]) if shape else (1, 1)
    taps = math.prod(shape[2:])
    return shape[1] * taps, shape[0] * taps


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """Return the factor on a weight's deviation that suits an activation. `param` is leaky_relu's slope."""
    if param is not None and not isinstance(param, int | float):
        raise AssertionError(f"calculate_gain: param is {param!r}, but must be a number.")
    if nonlinearity == "leaky_relu":
        return math.sqrt(2 / (1 + (0.01 if param is None else param) ** 2))
    if nonlinearity not in _GAINS:
        raise ValueError(f"calculate_gain: {nonlinearity!r} is not leaky_relu, {', '.join(_GAINS)}.")
    return _GAINS[nonlinearity]


def set_global_initializer(weight_init: Initializer | None, bias_init: Initializer | None = None) -> None:
    """Replace every layer's default initializers. A ParamAttr's still comes first, and None restores them."""
    for given in (weight_init, bias_init):
        if given is not None and not isinstance(given, Initializer):
            raise TypeError(f"set_global_initializer: {given!r} is not an initializer.")
    _overrides.update(weight=weight_init, bias=bias_init)
