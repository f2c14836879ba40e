"""Which ops run in which precision. An op in no list follows its widest input."""

from __future__ import annotations

from collections.abc import Iterable


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Products, which gain most and accumulate in float32 anyway.
WHITE = _names(
    "conv2d einsum flash_attn fused_rotary_position_embedding linear_v2 matmul max_pool2d_with_index"
)

# Ops that a GPU's tensor cores may do, in TF32 if they are left in float32.
PRODUCTS = (WHITE - {"fused_rotary_position_embedding", "max_pool2d_with_index"}) | _names(
    """
    addmm baddbmm bilinear bmm conv2d_transpose conv3d conv3d_transpose depthwise_conv2d
    depthwise_conv2d_transpose memory_efficient_attention mv
    """
)

# Ops whose gradients are scattered sums, which lose too much in half precision.
BLACK_AT_O2 = _names(
    "bicubic_interp bilinear_interp embedding linear_interp nearest_interp scatter trilinear_interp"
)

# Ops that overflow or lose small differences in half precision.
BLACK_AT_O1 = BLACK_AT_O2 | _names(
    """
    acos asin atanh cosh cross_entropy_with_softmax cumprod cumsum dist erfinv exp expm1 frobenius_norm
    group_norm layer_norm log log10 log2 log_softmax mean p_norm pow prod reciprocal rsqrt sinh softmax
    mean_cross_entropy softplus square sum tan tanh_shrink
    """
)

# These take float32 weights and statistics beside a half input, and answer in the input's dtype.
NORMS = _names("batch_norm instance_norm layer_norm sync_batch_norm")

# A cast would change what these mean.
EXEMPT = _names("assign cast empty_like full_like ones_like set_value set_value_with_tensor zeros_like")

# Programs' own lists mostly use Paddle 2's names, some of which stand for several of our ops.
_OTHER_NAMES = {
    "batch_norm": "batch_norm sync_batch_norm",
    "elementwise_add": "add",
    "elementwise_div": "divide",
    "elementwise_max": "maximum",
    "elementwise_min": "minimum",
    "elementwise_mul": "multiply",
    "elementwise_sub": "subtract",
    "hard_sigmoid": "hardsigmoid",
    "hard_swish": "hardswish",
    "lookup_table": "embedding",
    "matmul": "matmul linear_v2",
    "pnorm": "p_norm",
    "cross_entropy_with_softmax": "mean_cross_entropy",
    "softmax_with_cross_entropy": "cross_entropy_with_softmax mean_cross_entropy",
    "top_k": "topk",
}


def op_names(names: Iterable[str] | None) -> frozenset[str]:
    """Return our ops for the names in a custom list."""
    stems = [name.removeprefix("reduce_").removesuffix("_v2") for name in names or ()]
    return frozenset(names or ()).union(*(_OTHER_NAMES.get(stem, stem).split() for stem in stems))
