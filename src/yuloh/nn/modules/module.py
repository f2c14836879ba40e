"""`Layer`, under PyTorch's name."""

from ..layer.layers import Layer as Module

__all__ = ["Module"]
