"""The layers that `QAT` and `PTQ` put in place of those with weights."""

from .conv import QuantedConv2D
from .linear import QuantedLinear

__all__ = ["QuantedConv2D", "QuantedLinear"]
