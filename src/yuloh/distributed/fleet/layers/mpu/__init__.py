"""Tensor parallelism: its layers, exchanges and random numbers."""

from . import mp_layers, mp_ops, random
from .mp_layers import ColumnParallelLinear, ParallelCrossEntropy, RowParallelLinear, VocabParallelEmbedding
from .random import RNGStatesTracker, dropout, get_rng_state_tracker, model_parallel_random_seed

__all__ = [
    "ColumnParallelLinear",
    "ParallelCrossEntropy",
    "RNGStatesTracker",
    "RowParallelLinear",
    "VocabParallelEmbedding",
    "dropout",
    "get_rng_state_tracker",
    "model_parallel_random_seed",
    "mp_layers",
    "mp_ops",
    "random",
]
