"""The wrappers of a model that runs in one stage."""

from __future__ import annotations

from typing import Any

from ....nn import Layer
from ..._layer_wrapper import LayerWrapper
from ..base.distributed_strategy import DistributedStrategy
from ..base.topology import HybridCommunicateGroup
from ..utils import hybrid_parallel_util as agreeing


class MetaParallelBase(LayerWrapper):
    """Gives each copy of a weight the value of the first. The hybrid optimizer averages the gradients."""

    def __init__(
        self, layers: Layer, hcg: HybridCommunicateGroup, strategy: DistributedStrategy | None = None
    ) -> None:
        super().__init__(layers, "meta_parallel_base")
        self._hcg, self._strategy = hcg, strategy or DistributedStrategy()
        agreeing.broadcast_mp_parameters(layers, hcg)
        agreeing.broadcast_sharding_parameters(layers, hcg)
        agreeing.broadcast_dp_parameters(layers, hcg)


class ShardingParallel(MetaParallelBase):
    """A model whose optimizer's state is shared out among its replicas."""


class TensorParallel(MetaParallelBase):
    """A tensor-parallel model. With `need_broadcast_data`, a group takes its first rank's inputs."""

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        if self._strategy.hybrid_configs["mp_configs"].need_broadcast_data:
            inputs, kwargs = agreeing.broadcast_input_data(self._hcg, *inputs, **kwargs)
        return self._layers(*inputs, **kwargs)
