"""What the CPU kernels of Paddle 2.6.2 can take."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ....base.dtypes import DType
from ....ir import TensorType

if TYPE_CHECKING:
    from .forms import Step

# By NumPy's letters for dtypes. Any other op takes float32 and float64.
_OPS_BY_DTYPES = {
    "FD": "as_real fft_c2c fft_c2r imag real",
    "f": "im2sequence lrn quantize_linear row_conv",
    "fdB": "bilinear_interp linear_interp nearest_interp trilinear_interp",
    "fdBe": "bilinear_interp_v2 linear_interp_v2 trilinear_interp_v2",
    "fdFD": (
        "acos acosh angle asin asinh atan atanh cos cosh fold hard_swish isclose logsigmoid mean "
        "sigmoid silu sin sinh softplus softsign stanh tan tanh"
    ),
    "fdb": "dequantize_linear",
    "fdbe": "lookup_table_v2",
    "fde": "bicubic_interp_v2 erf",
    "fdi": "roi_align roi_pool",
    "fdil": (
        "argsort bincount clip cummax cummin diag_embed elementwise_fmax elementwise_fmin "
        "elementwise_heaviside elementwise_max elementwise_min elementwise_mod elementwise_pow "
        "graph_send_recv histogram kthvalue linspace logspace masked_select mode nanmedian pow "
        "randperm range reduce_max reduce_min reduce_prod repeat_interleave scatter searchsorted "
        "sequence_concat sequence_expand sequence_expand_as sequence_mask sequence_pad "
        "sequence_reshape sequence_slice sequence_unpad square top_k_v2 trunc unique "
        "unique_consecutive where"
    ),
    "fdil?": "equal_all expand reduce_all reduce_any",
    "fdil?B": "reverse",
    "fdil?BbFD": "shape",
    "fdil?Bbe": "share_data",
    "fdil?BbhFD": "elementwise_div gather_nd",
    "fdil?Bbhe": "equal greater_equal greater_than less_equal less_than not_equal",
    "fdil?BbheFD": (
        "concat diagonal expand_v2 fill_constant flatten_contiguous_range reduce_sum reshape2 "
        "scale set_value slice split squeeze2 stack strided_slice transpose2 unsqueeze2"
    ),
    "fdil?BheFD": "fill_any_like size",
    "fdil?FD": "elementwise_mul flip reduce_mean tile",
    "fdil?b": "assign_value",
    "fdil?bhFD": "logical_and logical_not logical_or logical_xor",
    "fdil?eFD": "tril_triu",
    "fdil?h": "where_index",
    "fdilB": "gather put_along_axis scatter_nd_add sequence_reverse take_along_axis",
    "fdilBbh": "sign",
    "fdilBbhe": "elementwise_floordiv",
    "fdilBe": "nearest_interp_v2",
    "fdilBh": "arg_max arg_min",
    "fdilFD": (
        "abs conj cumprod dot frame index_sample index_select matmul_v2 multiplex overlap_add pad "
        "pad3d roll unstack"
    ),
    "fdile": (
        "atan2 diag_v2 eye index_add isfinite_v2 isinf_v2 isnan_v2 lod_reset log log10 log1p log2 "
        "segment_pool"
    ),
    "fdileFD": "exp expm1 kron sum trace",
    "fdilh": "cumsum",
    "fdilhFD": "elementwise_add elementwise_sub",
    "il": (
        "ctc_align gather_tree one_hot_v2 randint sequence_enumerate sequence_erase shard_index "
        "tril_indices triu_indices"
    ),
    "il?Bbh": "bitwise_and bitwise_not bitwise_or bitwise_xor",
}
_LETTERS = {name: letters for letters, names in _OPS_BY_DTYPES.items() for name in names.split()}
_TAKE_ANY = frozenset(
    [
        "alias",
        "assert",
        "assign",
        "cast",
        "create_array",
        "lod_array_length",
        "lod_of",
        "read_from_array",
        "tensor_array_to_tensor",
        "write_to_array",
    ]
)
# The first of these that a step has picks its kernel.
_KEY_SLOTS = ("W", "X", "x", "X1", "Input", "Logits", "Condition", "SortedSequence", "Ids")

# The ops that are right on a tensor without elements.
TAKE_EMPTY = _TAKE_ANY | {"concat", "shape", "size"}


def supported(step_type: str) -> list[DType]:
    return [np.dtype("int64" if letter == "l" else letter) for letter in _LETTERS.get(step_type, "fd")]


def unsupported_dtype(step: Step) -> DType | None:
    if step.type in _TAKE_ANY:
        return None
    keys = [step.inputs[slot][0] for slot in _KEY_SLOTS if slot in step.inputs]
    is_maker = step.type in ("fill_constant", "gaussian_random", "uniform_random", "randint", "linspace")
    key = (keys or ([] if is_maker else [item[0] for item in step.inputs.values()]) or step.writes())[0]
    return key.dtype if isinstance(key.type, TensorType) and key.dtype not in supported(step.type) else None


def limit_on(step: Step) -> str | None:
    """Say why Paddle 2.6.2 would reject a step, or compute something else."""
    attrs = {name: getattr(attr, "value", attr) for name, attr in step.attrs.items()}
    if (
        step.type in ("layer_norm", "batch_norm", "instance_norm", "group_norm")
        and attrs["epsilon"] > 0.00100001
    ):
        return "with an epsilon above 0.001"
    if step.type == "histogram" and "Weight" in step.inputs:
        return "with weights"
    if step.type == "grid_sampler" and attrs["mode"] == "nearest" and step.inputs["X"][0].ndim == 5:
        return "of a volume's nearest cells"
    if step.type == "p_norm" and step.inputs["X"][0].ndim == 0:
        return "of a 0-D tensor"
    if step.type in ("linear_interp_v2", "trilinear_interp_v2") and _centres_a_lone_cell(step):
        return "to one centred cell"
    pairs = zip(attrs.get("output_padding", ()), attrs.get("strides", ()), strict=False)
    return "with an output_padding of a stride or more" if any(a >= b for a, b in pairs) else None


def _centres_a_lone_cell(step: Step) -> bool:
    sizes = [step.attrs[name] for name in ("out_d", "out_h", "out_w")]
    return 1 in sizes and step.attrs["align_mode"] == 0 and not step.attrs["align_corners"]
