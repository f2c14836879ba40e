# Written by `make api`. Do not edit.
# mypy: ignore-errors
import builtins as _builtins
import typing as _typing

import numpy as _numpy

from yuloh.framework._dtypes import dtype as _dtype
from yuloh.tensor._tensor import Tensor as _Tensor

from yuloh.distributed.auto_parallel.intermediate.parallelize import ColWiseParallel as ColWiseParallel
from yuloh.distributed.auto_parallel.intermediate.parallelize import ContextParallel as ContextParallel
from yuloh.distributed.auto_parallel.intermediate.parallelize import ConvParallel as ConvParallel
from yuloh.distributed.fleet._parameter_server import CountFilterEntry as CountFilterEntry
from yuloh.distributed.parallel import DataParallel as DataParallel
from yuloh.distributed.auto_parallel.api import DistAttr as DistAttr
from yuloh.distributed.auto_parallel.api import DistModel as DistModel
from yuloh.distributed.fleet._parameter_server import InMemoryDataset as InMemoryDataset
from yuloh.distributed.auto_parallel.local_layer import LocalLayer as LocalLayer
from yuloh.distributed._collectives import P2POp as P2POp
from yuloh.distributed._groups import ParallelEnv as ParallelEnv
from yuloh.distributed.fleet.base.topology import ParallelMode as ParallelMode
from yuloh.distributed.auto_parallel.placement_type import Partial as Partial
from yuloh.distributed.auto_parallel.placement_type import Placement as Placement
from yuloh.distributed.auto_parallel.intermediate.parallelize import PrepareContextParallel as PrepareContextParallel
from yuloh.distributed.auto_parallel.intermediate.parallelize import PrepareLayerInput as PrepareLayerInput
from yuloh.distributed.auto_parallel.intermediate.parallelize import PrepareLayerOutput as PrepareLayerOutput
from yuloh.distributed.fleet._parameter_server import ProbabilityEntry as ProbabilityEntry
from yuloh.distributed.auto_parallel.api import ProcessMesh as ProcessMesh
from yuloh.distributed.fleet._parameter_server import QueueDataset as QueueDataset
from yuloh.distributed._collectives import ReduceOp as ReduceOp
from yuloh.distributed.auto_parallel.placement_type import ReduceType as ReduceType
from yuloh.distributed.auto_parallel.placement_type import Replicate as Replicate
from yuloh.distributed.auto_parallel.intermediate.parallelize import RowWiseParallel as RowWiseParallel
from yuloh.distributed.auto_parallel.intermediate.parallelize import SequenceParallelBegin as SequenceParallelBegin
from yuloh.distributed.auto_parallel.intermediate.parallelize import SequenceParallelDisable as SequenceParallelDisable
from yuloh.distributed.auto_parallel.intermediate.parallelize import SequenceParallelEnable as SequenceParallelEnable
from yuloh.distributed.auto_parallel.intermediate.parallelize import SequenceParallelEnd as SequenceParallelEnd
from yuloh.distributed.auto_parallel.placement_type import Shard as Shard
from yuloh.distributed.auto_parallel.api import ShardingStage1 as ShardingStage1
from yuloh.distributed.auto_parallel.api import ShardingStage2 as ShardingStage2
from yuloh.distributed.auto_parallel.api import ShardingStage3 as ShardingStage3
from yuloh.distributed.fleet._parameter_server import ShowClickEntry as ShowClickEntry
from yuloh.distributed.auto_parallel.intermediate.parallelize import SplitPoint as SplitPoint
from yuloh.distributed.auto_parallel.api import Strategy as Strategy
from yuloh.distributed._collectives import all_gather as all_gather
from yuloh.distributed._objects import all_gather_object as all_gather_object
from yuloh.distributed._collectives import all_reduce as all_reduce
from yuloh.distributed._collectives import alltoall as alltoall
from yuloh.distributed._collectives import alltoall_single as alltoall_single
from yuloh.distributed import auto_parallel as auto_parallel
from yuloh.distributed._collectives import barrier as barrier
from yuloh.distributed._collectives import batch_isend_irecv as batch_isend_irecv
from yuloh.distributed._collectives import broadcast as broadcast
from yuloh.distributed._objects import broadcast_object_list as broadcast_object_list
from yuloh.distributed import checkpoint as checkpoint
from yuloh.distributed import collective as collective
from yuloh.distributed import communication as communication
from yuloh.distributed._unsupported import create_nccl_config as create_nccl_config
from yuloh.distributed._groups import destroy_process_group as destroy_process_group
from yuloh.distributed.auto_parallel.api import dtensor_from_fn as dtensor_from_fn
from yuloh.distributed import fleet as fleet
from yuloh.distributed._collectives import gather as gather
from yuloh.distributed._groups import get_backend as get_backend
from yuloh.distributed._groups import get_group as get_group
from yuloh.distributed.auto_parallel.api import get_mesh as get_mesh
from yuloh.distributed._groups import get_rank as get_rank
from yuloh.distributed._groups import get_world_size as get_world_size
from yuloh.distributed._gloo import gloo_barrier as gloo_barrier
from yuloh.distributed._gloo import gloo_init_parallel_env as gloo_init_parallel_env
from yuloh.distributed._gloo import gloo_release as gloo_release
from yuloh.distributed.sharding import group_sharded_parallel as group_sharded_parallel
from yuloh.distributed.auto_parallel.api import in_auto_parallel_align_mode as in_auto_parallel_align_mode
from yuloh.distributed._groups import init_parallel_env as init_parallel_env
from yuloh.distributed import io as io
from yuloh.distributed._collectives import irecv as irecv
from yuloh.distributed._groups import is_available as is_available
from yuloh.distributed._groups import is_initialized as is_initialized
from yuloh.distributed._collectives import isend as isend
from yuloh.distributed import launch as launch
from yuloh.distributed.checkpoint._loading import load_merged_state_dict as load_merged_state_dict
from yuloh.distributed.checkpoint._loading import load_state_dict as load_state_dict
from yuloh.distributed.auto_parallel.api import local_map as local_map
from yuloh.distributed._groups import new_group as new_group
from yuloh.distributed.auto_parallel.intermediate.parallelize import parallelize as parallelize
from yuloh.distributed._collectives import recv as recv
from yuloh.distributed._objects import recv_object_list as recv_object_list
from yuloh.distributed._collectives import reduce as reduce
from yuloh.distributed._collectives import reduce_scatter as reduce_scatter
from yuloh.distributed.auto_parallel.api import reshard as reshard
from yuloh.distributed._unsupported import restart_process_group as restart_process_group
from yuloh.distributed.checkpoint._saving import save_state_dict as save_state_dict
from yuloh.distributed._collectives import scatter as scatter
from yuloh.distributed._objects import scatter_object_list as scatter_object_list
from yuloh.distributed._collectives import send as send
from yuloh.distributed._objects import send_object_list as send_object_list
from yuloh.distributed.auto_parallel.api import set_mesh as set_mesh
from yuloh.distributed.auto_parallel.api import shard_dataloader as shard_dataloader
from yuloh.distributed.auto_parallel.api import shard_layer as shard_layer
from yuloh.distributed.auto_parallel.api import shard_optimizer as shard_optimizer
from yuloh.distributed.auto_parallel.api import shard_scaler as shard_scaler
from yuloh.distributed.auto_parallel.api import shard_tensor as shard_tensor
from yuloh.distributed import sharding as sharding
from yuloh.distributed._unsupported import shutdown_process_group as shutdown_process_group
from yuloh.distributed._spawning import spawn as spawn
from yuloh.distributed._unsupported import split as split
from yuloh.distributed.communication import stream as stream
from yuloh.distributed.auto_parallel.api import to_distributed as to_distributed
from yuloh.distributed.auto_parallel.api import to_static as to_static
from yuloh.distributed.auto_parallel.api import unshard_dtensor as unshard_dtensor
from yuloh.distributed._collectives import wait as wait

__all__ = [
    'ColWiseParallel',
    'ContextParallel',
    'ConvParallel',
    'CountFilterEntry',
    'DataParallel',
    'DistAttr',
    'DistModel',
    'InMemoryDataset',
    'LocalLayer',
    'P2POp',
    'ParallelEnv',
    'ParallelMode',
    'Partial',
    'Placement',
    'PrepareContextParallel',
    'PrepareLayerInput',
    'PrepareLayerOutput',
    'ProbabilityEntry',
    'ProcessMesh',
    'QueueDataset',
    'ReduceOp',
    'ReduceType',
    'Replicate',
    'RowWiseParallel',
    'SequenceParallelBegin',
    'SequenceParallelDisable',
    'SequenceParallelEnable',
    'SequenceParallelEnd',
    'Shard',
    'ShardingStage1',
    'ShardingStage2',
    'ShardingStage3',
    'ShowClickEntry',
    'SplitPoint',
    'Strategy',
    'all_gather',
    'all_gather_object',
    'all_reduce',
    'alltoall',
    'alltoall_single',
    'auto_parallel',
    'barrier',
    'batch_isend_irecv',
    'broadcast',
    'broadcast_object_list',
    'checkpoint',
    'collective',
    'communication',
    'create_nccl_config',
    'destroy_process_group',
    'dtensor_from_fn',
    'fleet',
    'gather',
    'get_backend',
    'get_group',
    'get_mesh',
    'get_rank',
    'get_world_size',
    'gloo_barrier',
    'gloo_init_parallel_env',
    'gloo_release',
    'group_sharded_parallel',
    'in_auto_parallel_align_mode',
    'init_parallel_env',
    'io',
    'irecv',
    'is_available',
    'is_initialized',
    'isend',
    'launch',
    'load_merged_state_dict',
    'load_state_dict',
    'local_map',
    'new_group',
    'parallelize',
    'recv',
    'recv_object_list',
    'reduce',
    'reduce_scatter',
    'reshard',
    'restart_process_group',
    'save_state_dict',
    'scatter',
    'scatter_object_list',
    'send',
    'send_object_list',
    'set_mesh',
    'shard_dataloader',
    'shard_layer',
    'shard_optimizer',
    'shard_scaler',
    'shard_tensor',
    'sharding',
    'shutdown_process_group',
    'spawn',
    'split',
    'stream',
    'to_distributed',
    'to_static',
    'unshard_dtensor',
    'wait',
]
