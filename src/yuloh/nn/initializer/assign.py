"""Starting from given values."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._engine import eager
from ..._engine.base.dtypes import Array
from ..._engine.eager import placement
from ...tensor._declare import aliases
from ...tensor._ops import rebind
from ...tensor._tensor import Tensor
from .initializer import Initializer


class NumpyArrayInitializer(Initializer):
    """Copies an array."""

    def __init__(self, value: Array) -> None:
        self._value = value

    @aliases(param="var")
    def forward(self, var: Tensor, block: Any = None) -> None:
        target = var._value
        if self._value.shape == target.shape:
            eager.overwrite(target, self._value)
        else:
            data = self._value.astype(target.dtype, order="C")
            rebind(var, eager.EagerTensor(placement.placed(data, placement.device_of(target.data))))


class Assign(NumpyArrayInitializer):
    """Copies an array, a list or a tensor. The parameter takes its shape, and keeps its own dtype."""

    def __init__(self, value: Any, name: str | None = None) -> None:
        if not isinstance(value, np.ndarray | list | tuple | Tensor):
            raise TypeError(f"Assign: value is {value!r}, but must be an array, a list or a tensor.")
        super().__init__(np.array(value._value.data if isinstance(value, Tensor) else value))
