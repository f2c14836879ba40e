"""Choosing the wrapper for a model."""

from __future__ import annotations

from ...nn import Layer
from ..parallel import DataParallel
from .base.topology import ParallelMode
from .fleet import fleet
from .meta_parallel import PipelineLayer, PipelineParallel, ShardingParallel, TensorParallel


def distributed_model(model: Layer) -> Layer:
    """Wrap a model for the fleet's kinds of parallelism, and give its replicas the same weights.

    A `PipelineLayer` gets `train_batch` even with one stage.
    """
    if not isinstance(model, Layer):
        raise AssertionError(f"distributed_model needs a Layer, not {type(model).__name__}.")
    groups, strategy = fleet.get_hybrid_communicate_group(), fleet._user_defined_strategy
    strategy._check()
    mode = groups.get_parallel_mode()
    if mode == ParallelMode.PIPELINE_PARALLEL or isinstance(model, PipelineLayer):
        return PipelineParallel(model, groups, strategy)
    if mode == ParallelMode.TENSOR_PARALLEL:
        return TensorParallel(model, groups, strategy=strategy)
    if mode == ParallelMode.SHARDING_PARALLEL:
        return ShardingParallel(model, groups, strategy=strategy)
    if mode is None:
        return model
    return DataParallel(
        model,
        comm_buffer_size=strategy.fuse_grad_size_in_MB,
        last_comm_buffer_size=strategy.last_comm_group_size_MB,
        find_unused_parameters=strategy.find_unused_parameters,
        group=groups.get_data_parallel_group(),
    )
