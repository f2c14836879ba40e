"""Training on many processes and machines."""

import importlib as _importlib
import typing as _typing

from .._absent import explain_absent_names as _explain_absent_names
from . import launch
from ._collectives import (
    P2POp,
    ReduceOp,
    all_gather,
    all_reduce,
    alltoall,
    alltoall_single,
    barrier,
    batch_isend_irecv,
    broadcast,
    gather,
    irecv,
    isend,
    recv,
    reduce,
    reduce_scatter,
    scatter,
    send,
    wait,
)
from ._groups import (
    ParallelEnv,
    destroy_process_group,
    get_backend,
    get_group,
    get_rank,
    get_world_size,
    init_parallel_env,
    is_available,
    is_initialized,
    new_group,
)
from ._objects import (
    all_gather_object,
    broadcast_object_list,
    recv_object_list,
    scatter_object_list,
    send_object_list,
)
from ._spawning import spawn
from .parallel import DataParallel

if _typing.TYPE_CHECKING:
    from ._names import *

__all__ = [
    "DataParallel",
    "P2POp",
    "ParallelEnv",
    "ReduceOp",
    "all_gather",
    "all_gather_object",
    "all_reduce",
    "alltoall",
    "alltoall_single",
    "barrier",
    "batch_isend_irecv",
    "broadcast",
    "broadcast_object_list",
    "destroy_process_group",
    "gather",
    "get_backend",
    "get_group",
    "get_rank",
    "get_world_size",
    "init_parallel_env",
    "irecv",
    "is_available",
    "is_initialized",
    "isend",
    "launch",
    "new_group",
    "recv",
    "recv_object_list",
    "reduce",
    "reduce_scatter",
    "scatter",
    "scatter_object_list",
    "send",
    "send_object_list",
    "spawn",
    "wait",
]

# These load on first use, as a program that only asks for its rank needs none of them.
_LAZY_MODULES = ("auto_parallel", "checkpoint", "collective", "communication", "fleet", "io", "sharding")
_LAZY_NAMES = {
    "_gloo": ("gloo_barrier", "gloo_init_parallel_env", "gloo_release"),
    "_unsupported": ("create_nccl_config", "restart_process_group", "shutdown_process_group", "split"),
    "auto_parallel.api": (
        *("DistAttr", "DistModel", "ProcessMesh", "ShardingStage1", "ShardingStage2", "ShardingStage3"),
        *("Strategy", "dtensor_from_fn", "get_mesh", "in_auto_parallel_align_mode", "local_map", "reshard"),
        *("set_mesh", "shard_dataloader", "shard_layer", "shard_optimizer", "shard_scaler", "shard_tensor"),
        *("to_distributed", "to_static", "unshard_dtensor"),
    ),
    "auto_parallel.intermediate.parallelize": (
        *("ColWiseParallel", "ContextParallel", "ConvParallel", "PrepareContextParallel", "parallelize"),
        *("PrepareLayerInput", "PrepareLayerOutput", "RowWiseParallel", "SequenceParallelBegin"),
        *("SequenceParallelDisable", "SequenceParallelEnable", "SequenceParallelEnd", "SplitPoint"),
    ),
    "auto_parallel.local_layer": ("LocalLayer",),
    "auto_parallel.placement_type": ("Partial", "Placement", "ReduceType", "Replicate", "Shard"),
    "checkpoint": ("load_merged_state_dict", "load_state_dict", "save_state_dict"),
    "communication": ("stream",),
    "fleet._parameter_server": (
        *("CountFilterEntry", "InMemoryDataset", "ProbabilityEntry", "QueueDataset", "ShowClickEntry"),
    ),
    "fleet.base.topology": ("ParallelMode",),
    "sharding": ("group_sharded_parallel",),
}
__all__ += ["fleet", "io", *(name for names in _LAZY_NAMES.values() for name in names)]


def __getattr__(name: str) -> _typing.Any:
    if name in _LAZY_MODULES:
        return _importlib.import_module(f"{__name__}.{name}")
    for module, names in _LAZY_NAMES.items():
        if name in names:
            return globals().setdefault(name, getattr(_importlib.import_module(f"{__name__}.{module}"), name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


_explain_absent_names(globals())
