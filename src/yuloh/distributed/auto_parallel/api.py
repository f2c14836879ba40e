"""Tensors spread over a mesh. None of this is supported."""

from .._refusals import AUTO_PARALLEL, refused_class, refused_function

DistAttr = refused_class("DistAttr", AUTO_PARALLEL, lambda mesh, sharding_specs: None)
DistModel = refused_class(
    "DistModel",
    AUTO_PARALLEL,
    lambda layer, loader, loss=None, optimizer=None, strategy=None, metrics=None, input_spec=None: None,
)
ProcessMesh = refused_class(
    "ProcessMesh", AUTO_PARALLEL, lambda mesh=None, dim_names=None, shape=None, process_ids=None: None
)
ShardingStage1 = refused_class("ShardingStage1", AUTO_PARALLEL, lambda sharding_mesh_dim, mesh=None: None)
ShardingStage2 = refused_class("ShardingStage2", AUTO_PARALLEL, lambda sharding_mesh_dim, mesh=None: None)
ShardingStage3 = refused_class("ShardingStage3", AUTO_PARALLEL, lambda sharding_mesh_dim, mesh=None: None)
Strategy = refused_class("Strategy", AUTO_PARALLEL, lambda config=None: None)
dtensor_from_fn = refused_function(
    "dtensor_from_fn", AUTO_PARALLEL, lambda fn, mesh, placements, *args, **kwargs: None
)
dtensor_from_local = refused_function("dtensor_from_local", AUTO_PARALLEL)
get_mesh = refused_function("get_mesh", AUTO_PARALLEL)
local_map = refused_function(
    "local_map",
    AUTO_PARALLEL,
    lambda func, out_placements, in_placements=None, process_mesh=None, reshard_inputs=False: None,
)
moe_global_mesh_tensor = refused_function("moe_global_mesh_tensor", AUTO_PARALLEL)
moe_sub_mesh_tensors = refused_function("moe_sub_mesh_tensors", AUTO_PARALLEL)
reshard = refused_function("reshard", AUTO_PARALLEL, lambda dist_tensor, mesh, placements: None)
set_mesh = refused_function("set_mesh", AUTO_PARALLEL, lambda mesh: None)
shard_dataloader = refused_function(
    "shard_dataloader",
    AUTO_PARALLEL,
    lambda dataloader, meshes, input_keys=None, shard_dims=None, is_dataset_splitted=False, dense_tensor_idx=None: (  # noqa: E501
        None
    ),
)
shard_layer = refused_function(
    "shard_layer",
    AUTO_PARALLEL,
    lambda layer, process_mesh, shard_fn=None, input_fn=None, output_fn=None: None,
)
shard_optimizer = refused_function(
    "shard_optimizer", AUTO_PARALLEL, lambda optimizer, shard_fn=None, gradient_accumulation_steps=1: None
)
shard_scaler = refused_function("shard_scaler", AUTO_PARALLEL, lambda scaler: None)
shard_tensor = refused_function(
    "shard_tensor",
    AUTO_PARALLEL,
    lambda data, mesh, placements, dtype=None, place=None, stop_gradient=None: None,
)
split_mesh = refused_function("split_mesh", AUTO_PARALLEL)
to_distributed = refused_function(
    "to_distributed",
    AUTO_PARALLEL,
    lambda model, optimizer, dataloader, device_num, node_num=1, config=None: None,
)
to_static = refused_function(
    "to_static",
    AUTO_PARALLEL,
    lambda layer, loader=None, loss=None, optimizer=None, strategy=None, input_spec=None: None,
)
unshard_dtensor = refused_function("unshard_dtensor", AUTO_PARALLEL, lambda dist_tensor: None)


def in_auto_parallel_align_mode() -> bool:
    """Return False: nothing is computed differently so as to match auto-parallel results."""
    return False
