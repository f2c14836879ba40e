"""The settings that a `DistributedStrategy` has, with Paddle's defaults."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any


class Options(SimpleNamespace):
    """An entry of `hybrid_configs` whose own settings are attributes."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in vars(self):
            raise AttributeError(f"There is no option {name!r} here, only {', '.join(vars(self))}.")
        super().__setattr__(name, value)


def _all(value: Any, names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), value)


_TENSOR = Options(
    **_all(True, "sync_param need_broadcast_data"),
    **_all(False, "sync_grad sync_moment mp_async_allreduce mp_skip_c_identity recompute_allgather"),
    **_all(False, "mp_fused_linear_param_grad_add sp_async_reduce_scatter"),
    sync_mode="broadcast",
)
_PIPELINE = Options(
    **_all(False, "dp_comm_overlap delay_scale_loss enable_timer sharding_comm_overlap profiling"),
    **_all(False, "release_gradients overlap_p2p_comm clear_every_step_cache best_unbalanced_scheduler"),
    **_all(False, "enable_offload_queue enable_dynamic_shape use_dualpipev"),
    **_all(False, "forward_backward_overlap_scheduler sync_param sync_moment"),
    use_batch_p2p_comm=True,
    sync_mode="broadcast",
)
_SHARDING = Options(
    **_all(False, "tensor_fusion comm_overlap split_param release_gradients free_grads_in_comm"),
    **_all(True, "fuse_optimizer use_reduce_avg"),
    enable_fuse_optimizer_states=False,
    accumulate_steps=1,
    comm_buffer_size_MB=256,
    offload_opt_buffer_size=-1,
)

SETTINGS: dict[str, Any] = {
    **_all(False, "adam_d2sum adaptive_localsgd amp asp auto auto_search dgc elastic fp16_allreduce"),
    **_all(False, "cudnn_batchnorm_spatial_persistent cudnn_exhaustive_search find_unused_parameters"),
    **_all(False, "fuse_grad_merge gradient_merge heter_ccl_mode is_fl_ps_mode is_with_coordinator lamb"),
    **_all(False, "lars localsgd pipeline qat recompute semi_auto sharding sync_batch_norm tensor_parallel"),
    **_all(True, "a_sync fuse_all_reduce_ops split_data sync_nccl_allreduce without_graph_optimization"),
    **_all(1, "hierarchical_allreduce_inter_nranks nccl_comm_num"),
    "use_hierarchical_allreduce": False,
    "conv_workspace_size_limit": 512,
    "fuse_grad_size_in_MB": 32,
    "fuse_grad_size_in_num": 8,
    "last_comm_group_size_MB": 1.0,
    "sync_param_name": ["embedding", "layer_norm", ".b_"],
    "hybrid_parallel_order": ["dp", "pp", "sharding", "sep", "cp", "mp"],
    "hybrid_configs": {
        "dp_degree": -1,
        **_all(1, "mp_degree pp_degree sharding_degree sep_degree ep_degree moe_sharding_degree"),
        **_all(1, "cp_degree cp_sharding_degree"),
        **_all(False, "enable_optimizer_timer split_norm_comm"),
        "mp_configs": _TENSOR,
        "pp_configs": _PIPELINE,
        "sharding_configs": _SHARDING,
    },
    "pipeline_configs": {
        **_all(1, "micro_batch_size accumulate_steps"),
        **_all(True, "p2p_cache_shape enable_partial_send_recv"),
        "schedule_mode": "1F1B",
    },
    "tensor_parallel_configs": {"tensor_parallel_degree": 1, "tensor_init_seed": -1},
    "gradient_scale_configs": {"scale_strategy": "avg", "scale_gradient": False},
    # Paddle reads each of the rest only if its switch is on. They take any entry, and are never read here.
    **_all(None, "a_sync_configs adaptive_localsgd_configs amp_configs dgc_configs gradient_merge_configs"),
    **_all(None, "lamb_configs lars_configs localsgd_configs qat_configs recompute_configs sharding_configs"),
}
