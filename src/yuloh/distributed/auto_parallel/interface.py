"""Annotations for auto-parallel programs. They are not supported."""

from .._refusals import AUTO_PARALLEL, refused_function

create_mesh = refused_function("create_mesh", AUTO_PARALLEL)
get_mesh = refused_function("get_mesh", AUTO_PARALLEL)
recompute = refused_function("recompute", AUTO_PARALLEL)
shard_op = refused_function("shard_op", AUTO_PARALLEL)
shard_tensor = refused_function(
    "shard_tensor",
    AUTO_PARALLEL,
    lambda data, mesh, placements, dtype=None, place=None, stop_gradient=None: None,
)
