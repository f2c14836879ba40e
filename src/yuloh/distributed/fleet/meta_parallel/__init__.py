"""Parallel layers, and the wrappers that run a model made of them."""

import importlib as _importlib
from typing import Any as _Any

from . import parallel_layers, pipeline_parallel
from .parallel_layers import (
    ColumnParallelLinear,
    LayerDesc,
    LocalSharedLayerDesc,
    ParallelCrossEntropy,
    PipelineLayer,
    RNGStatesTracker,
    RowParallelLinear,
    SharedLayerDesc,
    VocabParallelEmbedding,
    get_rng_state_tracker,
    model_parallel_random_seed,
)
from .pipeline_parallel import PipelineParallel, PipelineParallelWithInterleave
from .tensor_parallel import ShardingParallel, TensorParallel

__all__ = [
    "ColumnParallelLinear",
    "LayerDesc",
    "LocalSharedLayerDesc",
    "ParallelCrossEntropy",
    "PipelineLayer",
    "PipelineParallel",
    "PipelineParallelWithInterleave",
    "RNGStatesTracker",
    "RowParallelLinear",
    "ShardingParallel",
    "SharedLayerDesc",
    "TensorParallel",
    "VocabParallelEmbedding",
    "get_rng_state_tracker",
    "model_parallel_random_seed",
    "parallel_layers",
    "pipeline_parallel",
]


def __getattr__(name: str) -> _Any:
    if name != "sharding":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _importlib.import_module(f"{__name__}.sharding")
