"""Recomputation, and the pieces that hybrid training is made of."""

from ..recompute.recompute import recompute
from . import hybrid_parallel_util, log_util, mix_precision_utils, sequence_parallel_utils, timer_helper

__all__ = [
    "hybrid_parallel_util",
    "log_util",
    "mix_precision_utils",
    "recompute",
    "sequence_parallel_utils",
    "timer_helper",
]
