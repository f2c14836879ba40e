"""Paddle's fused functions. Here they are compositions, so they run on every device and have gradients."""

from ...._absent import explain_absent_names as _explain_absent_names
from ._attention import (
    cudnn_flash_attention,
    fused_dot_product_attention,
    fused_partial_rope,
    fused_rotary_position_embedding,
    variable_length_memory_efficient_attention,
)
from ._decoding import blha_get_max_len, block_multihead_attention, masked_multihead_attention
from ._dense import (
    cross_entropy_with_softmax_bwd_w_downcast,
    embedding_grad_add_to_,
    fused_bias_act,
    fused_dropout_add,
    fused_linear,
    fused_linear_activation,
    fused_matmul_bias,
    swiglu,
)
from ._experts import (
    batched_gemm,
    build_src_rank_and_local_expert_id,
    cal_aux_loss,
    fused_swiglu_weighted_bwd,
    int_bincount,
    moe_combine,
)
from ._norms import fast_ln, fast_rms_norm, fused_layer_norm, fused_rms_norm, fused_rms_norm_ext
from .fused_transformer import (
    fused_bias_dropout_residual_layer_norm,
    fused_feedforward,
    fused_multi_head_attention,
    fused_multi_transformer,
)

__all__ = [
    "batched_gemm",
    "blha_get_max_len",
    "block_multihead_attention",
    "build_src_rank_and_local_expert_id",
    "cal_aux_loss",
    "cross_entropy_with_softmax_bwd_w_downcast",
    "cudnn_flash_attention",
    "embedding_grad_add_to_",
    "fast_ln",
    "fast_rms_norm",
    "fused_bias_act",
    "fused_bias_dropout_residual_layer_norm",
    "fused_dot_product_attention",
    "fused_dropout_add",
    "fused_feedforward",
    "fused_layer_norm",
    "fused_linear",
    "fused_linear_activation",
    "fused_matmul_bias",
    "fused_multi_head_attention",
    "fused_multi_transformer",
    "fused_partial_rope",
    "fused_rms_norm",
    "fused_rms_norm_ext",
    "fused_rotary_position_embedding",
    "fused_swiglu_weighted_bwd",
    "int_bincount",
    "masked_multihead_attention",
    "moe_combine",
    "swiglu",
    "variable_length_memory_efficient_attention",
]


_explain_absent_names(globals())
