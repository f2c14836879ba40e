"""What a 1.x program may hold, taking 1.8 as the release. It errs towards refusing."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from ....base.dtypes import INEXACT, INT64
from ....ir import TensorType, Value
from ....ir.sizes import differ, same
from ...program_writer import Typed
from ...type_codes import code_of

if TYPE_CHECKING:
    from .forms import Step

# 1.x has no 0-D tensors. These ops give the same numbers when one has the shape [1] instead.
_RANK_BLIND = """
    abs acos asin atan brelu cast ceil clip cos elu erf exp floor gelu hard_shrink hard_sigmoid hard_swish
    leaky_relu log log1p logical_not logsigmoid pow reciprocal relu relu6 rsqrt scale selu sigmoid sign sin
    softshrink softsign sqrt square stanh swish tanh tanh_shrink thresholded_relu elementwise_add
    elementwise_div elementwise_floordiv elementwise_max elementwise_min elementwise_mod elementwise_mul
    elementwise_pow elementwise_sub equal not_equal less_than less_equal greater_than greater_equal
    logical_and logical_or logical_xor assign alias fill_constant fill_any_like reshape2 size mean range slice
    reduce_all reduce_any reduce_max reduce_mean reduce_min reduce_prod reduce_sum assert
"""
_OTHERS = """
    affine_channel affine_grid anchor_generator arg_max arg_min argsort batch_norm bilinear_interp
    bilinear_tensor_product box_clip box_coder concat conv2d conv2d_transpose conv3d conv3d_transpose
    create_array crf_decoding ctc_align cumsum deformable_conv deformable_conv_v1 density_prior_box
    depthwise_conv2d depthwise_conv2d_transpose dropout expand fake_channel_wise_dequantize_max_abs
    fake_dequantize_max_abs fake_quantize_abs_max fake_quantize_moving_average_abs_max
    fake_quantize_dequantize_moving_average_abs_max gather gather_nd gather_tree gaussian_random grid_sampler
    group_norm gru gru_unit im2sequence instance_norm layer_norm locality_aware_nms lod_array_length lod_of
    lod_reset lookup_table_v2 lrn lstm matmul max_pool2d_with_index max_pool3d_with_index maxout
    multiclass_nms multiplex nearest_interp one_hot_v2 pad pixel_shuffle pool2d pool3d prelu prior_box
    psroi_pool read_from_array reverse roi_align roi_pool row_conv scatter scatter_nd_add sequence_concat
    sequence_conv sequence_enumerate sequence_erase sequence_expand sequence_expand_as sequence_mask
    sequence_pad sequence_pool sequence_reshape sequence_reverse sequence_slice sequence_softmax
    sequence_unpad shape shard_index shuffle_channel softmax split squeeze2 stack strided_slice temporal_shift
    tensor_array_to_tensor top_k transpose2 trilinear_interp unfold uniform_random unsqueeze2 unstack
    where_index write_to_array yolo_box
"""

# Attributes that came later. 1.x would ignore them, so each must have the value that it works by.
_LATER_ATTRIBUTES: dict[str, dict[str, Any]] = {
    **{
        name: {"keepdims": False, "flatten": False, "dtype": code_of(INT64)}
        for name in ("arg_max", "arg_min")
    },
    **{name: {"data_format": "NCHW"} for name in ("pixel_shuffle", "prelu", "temporal_shift")},
    **{f"{name}_transpose": {"output_padding": []} for name in ("conv2d", "conv3d", "depthwise_conv2d")},
    "affine_grid": {"align_corners": True},
    "cumsum": {"flatten": False},
    "fake_channel_wise_dequantize_max_abs": {"quant_axis": 0, "x_num_col_dims": 1},
    "gather": {"axis": 0},
    "grid_sampler": {"mode": "bilinear", "padding_mode": "zeros", "align_corners": True},
    "roi_align": {"aligned": False},
    "yolo_box": {"scale_x_y": 1.0, "iou_aware": False},
}
_LATER_INPUTS = frozenset({"Axis", "RoisNum", "ValueTensor"})
_OPS = frozenset((_RANK_BLIND + _OTHERS).split())


def _shapes(values: Iterable[Value]) -> list[tuple[int, ...]]:
    return [value.shape for value in values if isinstance(value.type, TensorType)]


def stretch_each_other(*values: Value) -> bool:
    if len(shapes := _shapes(values)) < 2:
        return False
    rank = max(map(len, shapes))
    x, y = ([same(size, 1) for size in (1,) * (rank - len(shape)) + shape] for shape in shapes)
    return any(map(bool.__gt__, x, y)) and any(map(bool.__lt__, x, y))


def _centres_one_cell(step: Step) -> bool:
    (x,), (out,) = step.inputs["X"], step.writes()
    if step.attrs["align_corners"] or step.attrs["align_mode"] or out.type is None:
        return False
    return any(same(count, 1) and not same(size, 1) for size, count in zip(x.shape, out.shape, strict=True))


def _is_steep(step: Step) -> bool:
    return bool(step.attrs["alpha"].value > 1)


# Calls that 1.8 runs, but to another result.
_OTHER_RESULTS: dict[str, tuple[str, Callable[[Step], bool]]] = {
    **dict.fromkeys(
        ("logical_and", "logical_or", "logical_xor"),
        ("that broadcasts both inputs", lambda step: stretch_each_other(*step.reads())),
    ),
    "exp": ("of integers", lambda step: any(x.type and x.dtype not in INEXACT for x in step.reads())),
    "leaky_relu": ("with a slope above 1", _is_steep),
    "trilinear_interp": ("to one centred cell", _centres_one_cell),
    "yolo_box": (
        "on a grid that is not square",
        lambda step: any(differ(*s[2:]) for s in _shapes(step.reads()) if s[2:]),
    ),
}


def refusal(step: Step) -> str | None:
    if step.type not in _OPS:
        return ""
    for name, allowed in _LATER_ATTRIBUTES.get(step.type, {}).items():
        given = step.attrs.get(name, allowed)
        given = given.value if isinstance(given, Typed) else given
        if given != allowed and not (allowed == [] and not any(given)):
            return f"with {name}={given!r}"
    if step.type in _OTHER_RESULTS and _OTHER_RESULTS[step.type][1](step):
        return _OTHER_RESULTS[step.type][0]
    if later := _LATER_INPUTS & step.inputs.keys():
        return f"with the input {min(later)}"
    if len(step.reads()) > sum(map(len, step.inputs.values())):
        return "with a computed attribute"
    if step.type not in _RANK_BLIND.split() and any(map(is_scalar, [*step.reads(), *step.writes()])):
        return "of a 0-D tensor"
    return None


def respell(step: Step) -> Step:
    """Change, in place, the attributes that 1.8 would misread, to others that every release reads alike."""
    attrs = step.attrs
    if attrs.get("str_value") in ("inf", "-inf", "nan"):  # it would parse these as 0
        attrs["str_value"] = ""
    elif step.type == "unsqueeze2" and len(step.inputs) > 1:  # it prefers the attribute to the input
        attrs["axes"] = Typed("int32s", [])
    elif step.type == "transpose2" and isinstance(axes := attrs["axis"], Typed):
        attrs["axis"] = Typed("int32s", [axis % len(axes.value) for axis in axes.value])
    elif step.type.startswith("reduce_") and [len(attrs["dim"])] == [*map(len, _shapes(step.reads()))]:
        attrs["reduce_all"] = True  # with every axis listed, it leaves the result unset
    return step


def is_scalar(value: Value) -> bool:
    return isinstance(value.type, TensorType) and value.ndim == 0
