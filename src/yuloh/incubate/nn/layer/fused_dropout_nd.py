"""Dropout along chosen axes."""

from __future__ import annotations

from ....nn import functional as F
from ....nn.layer._function_layer import FunctionLayer
from ....tensor._tensor import Tensor


class FusedDropout(FunctionLayer, calls=F.dropout, takes="p axis mode name"):
    """The same as `nn.Dropout`."""

    def forward(self, input: Tensor) -> Tensor:
        return self._call(input)
