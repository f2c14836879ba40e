"""Dropout with a residual."""

from __future__ import annotations

from ....nn.layer._function_layer import FunctionLayer
from ....tensor._tensor import Tensor
from ..functional import fused_dropout_add


class FusedDropoutAdd(FunctionLayer, calls=fused_dropout_add, inputs=2):
    """Gives `dropout(x) + y`."""

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        return self._call(x, y)
