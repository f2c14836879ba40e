"""Tensors spread over a mesh. None of this is supported."""

from .._refusals import AUTO_PARALLEL, refused_class, refused_function

DistAttr = refused_class("DistAttr", AUTO_PARALLEL)
DistModel = refused_class("DistModel", AUTO_PARALLEL)
ProcessMesh = refused_class("ProcessMesh", AUTO_PARALLEL)
ShardingStage1 = refused_class("ShardingStage1", AUTO_PARALLEL)
ShardingStage2 = refused_class("ShardingStage2", AUTO_PARALLEL)
ShardingStage3 = refused_class("ShardingStage3", AUTO_PARALLEL)
Strategy = refused_class("Strategy", AUTO_PARALLEL)
dtensor_from_fn = refused_function("dtensor_from_fn", AUTO_PARALLEL)
dtensor_from_local = refused_function("dtensor_from_local", AUTO_PARALLEL)
get_mesh = refused_function("get_mesh", AUTO_PARALLEL)
local_map = refused_function("local_map", AUTO_PARALLEL)
moe_global_mesh_tensor = refused_function("moe_global_mesh_tensor", AUTO_PARALLEL)
moe_sub_mesh_tensors = refused_function("moe_sub_mesh_tensors", AUTO_PARALLEL)
reshard = refused_function("reshard", AUTO_PARALLEL)
set_mesh = refused_function("set_mesh", AUTO_PARALLEL)
shard_dataloader = refused_function("shard_dataloader", AUTO_PARALLEL)
shard_layer = refused_function("shard_layer", AUTO_PARALLEL)
shard_optimizer = refused_function("shard_optimizer", AUTO_PARALLEL)
shard_scaler = refused_function("shard_scaler", AUTO_PARALLEL)
shard_tensor = refused_function("shard_tensor", AUTO_PARALLEL)
split_mesh = refused_function("split_mesh", AUTO_PARALLEL)
to_distributed = refused_function("to_distributed", AUTO_PARALLEL)
to_static = refused_function("to_static", AUTO_PARALLEL)
unshard_dtensor = refused_function("unshard_dtensor", AUTO_PARALLEL)


def in_auto_parallel_align_mode() -> bool:
    """Return False: nothing is computed differently so as to match auto-parallel results."""
    return False
