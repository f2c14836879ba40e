"""Recomputation, and the pieces that hybrid training is made of."""

from .._parameter_server import DistributedInfer
from ..recompute.recompute import recompute
from . import fs, hybrid_parallel_util, log_util, mix_precision_utils, sequence_parallel_utils, timer_helper
from .fs import HDFSClient, LocalFS

__all__ = [
    "DistributedInfer",
    "HDFSClient",
    "LocalFS",
    "fs",
    "hybrid_parallel_util",
    "log_util",
    "mix_precision_utils",
    "recompute",
    "sequence_parallel_utils",
    "timer_helper",
]
