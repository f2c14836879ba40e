"""What a file needs to know of an op, beyond its declaration."""

from __future__ import annotations

import functools
from typing import NamedTuple

from ...ir import Op
from .binding import COMPUTABLE, LOD_INPUTS, annotations_of


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Paddle 3 has no such op, or no kernel for it on a CPU, or one that needs a LoD.
NOT_IN_PADDLE = _names("""
    wrap_index check_labels check_bounds mean_cross_entropy round_half_away dropout_mask rnn_scan
    conv_filter_grad pool_grad interp_grad mean_cross_entropy_grad rnn_scan_back align_at_axis
    matmul_with_flatten flatten_to_matrix drop_axes at_least_1d arange_like_start open_backward_ends zeros
    ones zeros_like ones_like empty empty_like view_shape conv2d_transpose_bias flash_attn
    flash_attn_unpadded memory_efficient_attention fused_softmax_mask fused_softmax_mask_upper_triangle
    fused_rotary_position_embedding rms_norm fused_rms_norm_ext fast_rms_norm fused_rms_norm_quant
    fused_bias_residual_layernorm sync_batch_norm data_norm lrn moving_average_abs_max_scale
    density_prior_box iou_similarity locality_aware_nms legacy_generate_proposals mark_no_detections
    attention attention_grad drifting drift_rate pinv lstm_unit top_p_sampling reserve_words
    deformable_taps deformable_taps_grad roi_align_grad roi_pool_grad psroi_pool_grad yolo_loss_slope
    as_strided index_select_strided tensor_unfold view_dtype dequantize_linear assign_value
""")
NEED_LOD = _names("""
    lod_to_counts counts_to_lod lod_reset with_lod_at lod_at lod_if_it_fits join_lods count_sequences
    beam_search beam_search_decode sequence_expand sequence_expand_as sequence_concat sequence_reverse
    sequence_pad sequence_unpad sequence_reshape sequence_slice sequence_enumerate sequence_erase
    sequence_pool sequence_softmax sequence_conv row_conv im2sequence lstm gru
""")

_KIND_BY_ANNOTATION = {
    "bool": "bool",
    "int": "i32",
    "float": "f32",
    "str": "str",
    "DType": "dtype",
    "tuple[int, ...]": "[i32]",
    "Sizes": "[i32]",
    "Sequence[int]": "[i32]",
    "Sequence[float]": "[f32]",
}
# The attributes that format version 4 stores otherwise. An IntArray or Scalar that is not here is an operand.
_OTHER_KINDS = {
    "i64": """embedding.padding_idx fft_c2r.last_dim_size histogram.bins kthvalue.k
        nll_loss.ignore_index repeat_interleave.output_size
        repeat_interleave_with_tensor_index.output_size""",
    "[i64]": """all.axis any.axis amax.axis amin.axis expand_as.target_shape
        fft_c2c.axes fft_c2r.axes fft_r2c.axes full_int_array.value lp_pool2d.strides lp_pool2d.paddings
        pool2d.strides pool2d.paddings pool3d.kernel_size pool3d.strides pool3d.paddings roll.axis
        set_value.axes set_value.decrease_axes set_value.none_axes set_value.shape set_value_with_tensor.axes
        set_value_with_tensor.decrease_axes set_value_with_tensor.none_axes slice.axes slice.infer_flags
        slice.decrease_axis std.axis var.axis variance.axis""",
    "f32": "pow.y scale.bias",
    "f64": """full.value full_batch_size_like.value group_norm.epsilon leaky_relu.negative_slope logit.eps
        pad3d.pad_value softplus.beta softplus.threshold std.correction var.correction""",
    "[f64]": """set_value.values nearest_interp.scale linear_interp.scale
        bilinear_interp.scale bicubic_interp.scale trilinear_interp.scale""",
    "intarray": "full.shape lp_pool2d.kernel_size median.axis nanmedian.axis",
}
_KINDS = {name: kind for kind, names in _OTHER_KINDS.items() for name in names.split()}
_TAKE_A_PLACE = _names("""
    arange eye full full_batch_size_like full_int_array full_like linspace logspace range_v2
    tril_indices triu_indices uniform gaussian truncated_gaussian_random randint randperm
""")


class Signature(NamedTuple):
    operands: tuple[str, ...]  # the tensor inputs, and then the attributes that a file gives as tensors
    attributes: dict[str, str]  # each one's kind, as `encoding.attribute` takes it
    takes_place: bool


@functools.cache
def signature_of(op: Op) -> Signature:
    operands, attributes = [name for name in op.inputs if name not in LOD_INPUTS], {}
    for name, parameter in op.parameters.items():
        if kind := _KINDS.get(f"{op.name}.{name}"):
            attributes[name] = kind
        elif parameter.kind in COMPUTABLE:
            operands.append(name)
        elif not parameter.is_input:
            attributes[name] = _KIND_BY_ANNOTATION[annotations_of(op)[name]]
    return Signature(tuple(operands), attributes, op.name in _TAKE_A_PLACE)
