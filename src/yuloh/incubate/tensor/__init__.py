"""Experimental functions on tensors."""

from . import manipulation as manipulation
from .math import segment_max, segment_mean, segment_min, segment_sum

__all__ = ["segment_max", "segment_mean", "segment_min", "segment_sum"]
