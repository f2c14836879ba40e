"""Joining a job as a fleet, and what a worker can ask about it."""

from __future__ import annotations

import math
import os
from typing import Any

from ..._engine.ranks import environment
from ...framework._modes import static_recorder
from .._collectives import barrier
from .._groups import ParallelEnv, get_rank, get_world_size, init_parallel_env, is_initialized
from .._refusals import PARAMETER_SERVER, refuse
from . import _parameter_server
from .base import topology
from .base.distributed_strategy import DistributedStrategy
from .base.role_maker import PaddleCloudRoleMaker
from .base.topology import CommunicateTopology, HybridCommunicateGroup
from .base.util_factory import UtilBase
from .layers.mpu.random import model_parallel_random_seed
from .meta_optimizers.dygraph_optimizer import HybridParallelOptimizer
from .utils.log_util import set_log_level


def _grid(strategy: DistributedStrategy) -> CommunicateTopology:
    order, size = strategy.hybrid_parallel_order, get_world_size()
    degrees = {axis: max(strategy.hybrid_configs[f"{axis}_degree"], 1) for axis in topology._AXES}
    others = math.prod(degrees.values()) // degrees["dp"]
    if strategy.hybrid_configs["dp_degree"] < 0:
        degrees["dp"] = max(size // others, 1)
    needed = {axis for axis, degree in degrees.items() if degree > 1}
    if len(set(order)) < len(order) or not needed <= set(order) <= set(degrees):
        raise ValueError(
            f"The order {order} must name each axis with a degree above 1 once, out of {', '.join(degrees)}."
        )
    order = [*order, *(axis for axis in ("dp", "pp", "sharding", "mp") if axis not in order)]
    return CommunicateTopology([topology._AXES[axis] for axis in order], [degrees[axis] for axis in order])


class Fleet:
    """A job's state. The functions of the module `fleet` are the methods of its one instance."""

    _hcg: HybridCommunicateGroup  # toolkits test for this attribute to see whether `init` has run
    _user_defined_strategy: DistributedStrategy

    def __init__(self) -> None:
        self._role_maker: PaddleCloudRoleMaker | None = None
        self._is_collective = False
        self.user_defined_optimizer: Any = None
        self.util = UtilBase()

    def init(
        self,
        role_maker: PaddleCloudRoleMaker | None = None,
        is_collective: bool = False,
        strategy: DistributedStrategy | None = None,
        log_level: int | str = "INFO",
    ) -> Fleet:
        """Join the job, and make the groups that `strategy.hybrid_configs` describes."""
        if role_maker is None and not is_collective:
            refuse("fleet.init(is_collective=False)", PARAMETER_SERVER)
        if role_maker is not None and not isinstance(role_maker, PaddleCloudRoleMaker):
            raise ValueError(f"fleet.init: role_maker is a {type(role_maker).__name__}, not a role maker.")
        strategy = strategy or DistributedStrategy()
        strategy._check()
        set_log_level(log_level)
        init_parallel_env()
        self._hcg = HybridCommunicateGroup(_grid(strategy))
        self._role_maker, self._is_collective = role_maker or PaddleCloudRoleMaker(True), True
        self._user_defined_strategy = strategy
        if self._hcg.get_model_parallel_world_size() > 1:
            seed = strategy.tensor_parallel_configs["tensor_init_seed"]
            model_parallel_random_seed(None if seed == -1 else seed)
        return self

    def get_hybrid_communicate_group(self) -> HybridCommunicateGroup:
        """Return this rank's groups."""
        if self._role_maker is None:
            raise AttributeError("There are no hybrid groups yet. Call fleet.init first.")
        return self._hcg

    def get_hybrid_parallel_topology(self) -> CommunicateTopology:
        """Return the grid of ranks."""
        return self.get_hybrid_communicate_group().topology()

    def distributed_optimizer(self, optimizer: Any, strategy: DistributedStrategy | None = None) -> Any:
        """Return an optimizer whose step combines the ranks' gradients. A lone process gets its own back."""
        groups = self.get_hybrid_communicate_group()
        self._user_defined_strategy = strategy = strategy or self._user_defined_strategy
        strategy._check()
        self.user_defined_optimizer = optimizer
        if groups.nranks == 1:
            return optimizer
        if static_recorder():
            refuse("fleet.distributed_optimizer", "static programs cannot be trained on several ranks")
        return HybridParallelOptimizer(optimizer, groups, strategy)

    def worker_index(self) -> int:
        """Return this process's number in the job."""
        return get_rank()

    def worker_num(self) -> int:
        """Return how many ranks the job has."""
        return get_world_size()

    def is_first_worker(self) -> bool:
        """Return whether this is rank 0."""
        return get_rank() == 0

    def is_worker(self) -> bool:
        """Return True: every rank trains."""
        return True

    def is_server(self) -> bool:
        """Return False: there are no parameter servers."""
        return False

    def is_coordinator(self) -> bool:
        """Return False: there is no federated learning."""
        return False

    def all_reduce(self, input: Any, mode: str = "sum") -> Any:
        """Return the "sum", "min", "max" or "mean" of the ranks' numbers or arrays."""
        return self.util.all_reduce(input, mode)

    def local_rank(self) -> int:
        """Return this process's number among those on its machine."""
        names = ("PADDLE_LOCAL_RANK", "MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID")
        return environment.number(names, 0)

    rank_in_node = local_rank

    def node_num(self) -> int:
        """Return how many machines the launcher listed."""
        return int(os.environ.get("PADDLE_NNODES", 1))

    def worker_endpoints(self, to_string: bool = False) -> list[str] | str:
        """Return the ranks' addresses as the launcher listed them. Nothing listens at them."""
        endpoints = ParallelEnv().trainer_endpoints
        return ",".join(endpoints) if to_string else endpoints

    def barrier_worker(self) -> None:
        """Wait until every rank has come here."""
        if is_initialized():
            barrier()


for _name, _method in _parameter_server.METHODS.items():
    setattr(Fleet, _name, _method)

fleet = Fleet()
