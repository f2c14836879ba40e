"""Training large models: data, tensor and pipeline parallelism and sharding, in any combination."""

from . import auto, base, layers, meta_optimizers, meta_parallel, model, recompute, scaler, utils
from ._parameter_server import METHODS as _REFUSED
from ._parameter_server import (
    InMemoryDataset,
    MultiSlotDataGenerator,
    MultiSlotStringDataGenerator,
    QueueDataset,
)
from .base.distributed_strategy import DistributedStrategy
from .base.role_maker import PaddleCloudRoleMaker, Role, UserDefinedRoleMaker
from .base.topology import CommunicateTopology, HybridCommunicateGroup
from .base.util_factory import UtilBase
from .fleet import Fleet, fleet
from .model import distributed_model
from .scaler import distributed_scaler
from .utils.log_util import get_log_level_code, get_log_level_name, set_log_level

init = fleet.init
get_hybrid_communicate_group = fleet.get_hybrid_communicate_group
distributed_optimizer = fleet.distributed_optimizer
worker_index = rank = fleet.worker_index
worker_num = nranks = world_size = fleet.worker_num
is_first_worker, is_worker, is_server = fleet.is_first_worker, fleet.is_worker, fleet.is_server
local_rank = rank_in_node = fleet.local_rank
node_num, worker_endpoints, barrier_worker = fleet.node_num, fleet.worker_endpoints, fleet.barrier_worker
util, all_reduce, is_coordinator = fleet.util, fleet.all_reduce, fleet.is_coordinator
globals().update({name: getattr(fleet, name) for name in _REFUSED})

__all__ = [
    "CommunicateTopology",
    "DistributedStrategy",
    "Fleet",
    "HybridCommunicateGroup",
    "InMemoryDataset",
    "MultiSlotDataGenerator",
    "MultiSlotStringDataGenerator",
    "PaddleCloudRoleMaker",
    "QueueDataset",
    "Role",
    "UserDefinedRoleMaker",
    "UtilBase",
    "auto",
    "base",
    "distributed_model",
    "distributed_scaler",
    "get_log_level_code",
    "get_log_level_name",
    "layers",
    "meta_optimizers",
    "meta_parallel",
    "model",
    "recompute",
    "scaler",
    "set_log_level",
    "utils",
]
