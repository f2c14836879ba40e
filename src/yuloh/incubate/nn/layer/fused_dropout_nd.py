"""Dropout along chosen axes."""

from __future__ import annotations

from ....nn import functional as F
from ....nn.layer._function_layer import FunctionLayer


class FusedDropout(FunctionLayer, calls=F.dropout, operand="input", takes="p axis mode name"):
    """The same as `nn.Dropout`."""
