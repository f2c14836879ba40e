"""The optimizer of a model that is spread over ranks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .....tensor import Tensor
from .....tensor._tensor import wrap
from ...._collectives import ReduceOp, all_reduce, broadcast
from ...._gradients import gradient_of
from ...._groups import Group
from ..._wrappers import OptimizerWrapper, innermost
from ...base.distributed_strategy import DistributedStrategy
from ...base.topology import HybridCommunicateGroup, ParallelMode
from ...utils.hybrid_parallel_util import fused_allreduce_gradients, obtain_optimizer_parameters_list
from ._clipping import HybridParallelClipGrad, clip_across_ranks
from .dygraph_sharding_optimizer import DygraphShardingOptimizer, DygraphShardingOptimizerV2, _Sharding

__all__ = ["HybridParallelClipGrad", "HybridParallelOptimizer", "obtain_optimizer_parameters_list"]


def _equalize(tensors: Iterable[Tensor], group: Group, mode: str) -> None:
    for tensor in tensors:
        if mode == "broadcast":
            broadcast(tensor, group.ranks[0], group)
        else:
            all_reduce(tensor, ReduceOp.AVG, group)


class HybridParallelOptimizer(OptimizerWrapper):
    """Averages gradients over replicas, clips them by the whole model's norm, and steps.

    With only data parallelism it leaves the averaging to `DataParallel`.
    """

    def __init__(
        self, optimizer: Any, hcg: HybridCommunicateGroup, strategy: DistributedStrategy | None
    ) -> None:
        self._hcg, self._strategy = hcg, strategy or DistributedStrategy()
        self._use_dp_mode = hcg.get_parallel_mode() == ParallelMode.DATA_PARALLEL
        self._dp_enable = hcg.get_data_parallel_world_size() > 1 and not self._use_dp_mode
        self._sharding_enable, self._sep_enable = hcg.get_sharding_parallel_world_size() > 1, False
        if isinstance(optimizer, HybridParallelOptimizer):
            optimizer = optimizer._inner_opt
        if self._sharding_enable and not isinstance(optimizer, _Sharding):
            splits = self._strategy.hybrid_configs["sharding_configs"].split_param
            optimizer = (DygraphShardingOptimizerV2 if splits else DygraphShardingOptimizer)(optimizer, hcg)
        super().__init__(optimizer)
        clip_across_ranks(optimizer, hcg)

    def step(self) -> None:
        """Combine the ranks' gradients, and update the parameters."""
        parameters = self._all_parameters()
        if self._sharding_enable:
            self._inner_opt.reduce_gradients(parameters, self._hcg)
        if self._dp_enable:
            fused_allreduce_gradients(parameters, self._hcg)
        self._step(parameters)

    def _step(self, parameters_list: list[Tensor]) -> None:
        """Step with gradients that have been combined, and keep the model group's copies from drifting."""
        group, options = self._hcg.get_model_parallel_group(), self._strategy.hybrid_configs["mp_configs"]
        copies = [
            parameter
            for parameter in (parameters_list if group.nranks > 1 else ())
            if parameter._value.needs_grad
            and not getattr(parameter, "is_distributed", False)
            and any(word in parameter.name for word in self._strategy.sync_param_name)
        ]
        if options.sync_grad:
            grads = (wrap(grad) for grad in map(gradient_of, copies) if grad is not None)
            _equalize(grads, group, options.sync_mode)
        self._inner_opt.step()
        self._keep_equal(copies, group, options)
        options = self._strategy.hybrid_configs["pp_configs"]
        for parameter in parameters_list if options.sync_param or options.sync_moment else ():
            if stages := vars(parameter).get("_sharing_stages"):
                self._keep_equal([parameter], stages, options)

    def _keep_equal(self, parameters: list[Tensor], group: Group, options: Any) -> None:
        if options.sync_param:
            _equalize(parameters, group, options.sync_mode)
        shares = self._inner_opt._shares if self._sharding_enable else {item: item for item in parameters}
        found = (innermost(self)._states.get(shares.get(parameter)) for parameter in parameters)
        for state in filter(None, found):
            if options.sync_param and state.master is not None:
                _equalize([state.master], group, options.sync_mode)
            if options.sync_moment:
                _equalize(map(wrap, state.tensors), group, options.sync_mode)
