"""The forms of convolution, pooling, resizing, norms and recurrent layers."""

from __future__ import annotations

from typing import Any

from ....base.dtypes import FLOAT32, INT32, UINT8
from ....ir import TensorType, Value, known, unknown
from ....ops.windows import pool_window, split_shape
from ...program_writer import Typed
from .forms import Spelling, constant, form, is_computed, literal, require


def _layout(data_format: str, rank: int) -> str:
    axes = "DHW"[-max(rank, 2) :]
    return f"N{axes}C" if data_format.endswith("C") else f"NC{axes}"


def _plain(settings: dict[str, Any]) -> dict[str, Any]:
    return {
        name: [*map(int, item)] if isinstance(constant(name, item), tuple) else item
        for name, item in settings.items()
    }


@form(
    *("conv2d", "depthwise_conv2d", "conv3d"),
    *("conv2d_transpose", "depthwise_conv2d_transpose", "conv3d_transpose"),
)
def convolution(
    s: Spelling, filter: Value, data_format: str, input: Any = None, x: Any = None, **settings: Any
) -> None:
    name = s.node.op.name
    sizes = settings.pop("output_size", None)
    attrs = _plain(settings) | {"data_format": _layout(data_format, 3 if "3d" in name else 2)}
    if name == "conv3d_transpose":
        attrs["data_format"] = _layout(data_format, 2)
    if sizes is not None:
        attrs["output_size"] = s.items(sizes) if is_computed(sizes) else [*map(int, sizes)]
    inputs = {"Input": input if x is None else x, "Filter": filter}
    s.emit(name, inputs, "Output", use_cudnn=not name.startswith("depthwise"), **attrs)


def _windows_are_whole(x: Value, kernel_size: Any, data_format: str, settings: dict[str, Any]) -> bool:
    """A window's size counts as much padding after the input as there is before it, and no more."""
    if settings["adaptive"] or settings["global_pooling"] or is_computed(kernel_size):
        return True
    window = pool_window(x, kernel_size, data_format=data_format, **settings)
    for size, taps, stride, _, before, after, count in zip(
        split_shape(x.shape, data_format)[2], *window, strict=True
    ):
        if known(size, before, count):
            if (count - 1) * stride + taps > size + 2 * before:
                return False
        elif not known(before, after) or after + (stride - 1) * settings["ceil_mode"] > before:
            return False
    return True


@form("pool2d", "pool3d")
def pool(s: Spelling, x: Value, kernel_size: Any, data_format: str, **settings: Any) -> None:
    name = s.node.op.name
    attrs = _plain(settings) | {"data_format": _layout(data_format, int(name[4]))}
    require(name == "pool2d" or not is_computed(kernel_size), "with a computed kernel_size")
    require(
        settings["pooling_type"] != "max" or not settings["adaptive"], "that is adaptive and takes maxima"
    )
    if s.version == 1 and settings["pooling_type"] == "avg" and not settings["exclusive"]:
        # 1.x divides every sum by the whole window.
        require(
            _windows_are_whole(x, kernel_size, data_format, settings), "with windows that may be cut short"
        )
    sizes = s.items(kernel_size) if is_computed(kernel_size) else [*map(int, kernel_size)]
    s.emit(name, {"X": x}, ksize=sizes, use_cudnn=not settings["adaptive"], **attrs)


@form("max_pool2d_with_index", "max_pool3d_with_index")
def max_pool_with_index(
    s: Spelling, x: Value, kernel_size: Any, strides: Any, paddings: Any, global_pooling: bool, adaptive: bool
) -> None:
    attrs = _plain({"ksize": kernel_size, "strides": strides, "paddings": paddings})
    s.emit(s.node.op.name, {"X": x}, "Out Mask", global_pooling=global_pooling, adaptive=adaptive, **attrs)


@form(*(f"{method}_interp" for method in ("nearest", "linear", "bilinear", "bicubic", "trilinear")))
def interpolate(
    s: Spelling,
    x: Value,
    out_size: Any,
    size_tensor: Any,
    scale_tensor: Any,
    data_format: str,
    scale: tuple[float, ...],
    interp_method: str,
    **settings: Any,
) -> None:
    name, rank = f"{interp_method}_interp", x.ndim - 2
    require(rank < 3 or interp_method != "nearest" or s.version == 2, "of a volume")
    axes, inputs = ("out_d", "out_h", "out_w")[-rank:], dict[str, Any](X=x)
    if is_computed(size_tensor) or size_tensor:
        out_size, scale_tensor, scale = size_tensor, None, ()
    if is_computed(out_size) or out_size:
        # Beside OutSize, a scale still spaces the cells.
        is_scaled = scale_tensor is not None or bool(scale)
        require(s.version == 2 or not is_scaled, "with both sizes and scales")
        if is_scaled:
            inputs["OutSize"] = s.vector(out_size)
        elif is_computed(out_size):
            inputs |= s.int_array(out_size, "OutSize", "SizeTensor")[0]
        numbers = [-1] * rank if is_computed(out_size) else map(int, out_size)
        settings |= zip(axes, numbers, strict=True)
    if is_computed(scale_tensor):
        inputs["Scale"] = s.vector(scale_tensor, FLOAT32)
    elif scale_tensor:
        scale = scale_tensor
    factors: Any = [*map(float, scale)] * (rank if len(scale) == 1 else 1)
    if s.version == 1:
        # 1.x steps by the ratio of the sizes, which is the scale's only if that is whole.
        is_plain = len({*factors}) < 2 and (settings["align_corners"] or all(map(float.is_integer, factors)))
        require(is_plain and "Scale" not in inputs, "with these scales")
        factors = factors[0] if factors else 0.0
    attrs = settings | {"interp_method": interp_method, "data_layout": _layout(data_format, 2)}
    s.emit(
        name + "_v2" * (s.version == 2),
        inputs,
        scale=Typed("float32" + "s" * (s.version == 2), factors),
        **attrs,
    )


@form("batch_norm", "sync_batch_norm")
def batch_norm(
    s: Spelling,
    x: Value,
    mean: Value,
    variance: Value,
    scale: Any,
    bias: Any,
    data_format: str,
    **settings: Any,
) -> None:
    is_fixed = settings["use_global_stats"] or (settings["is_test"] and not settings["trainable_statistics"])
    require(is_fixed, "in training mode")
    if scale is None or bias is None:
        scale = literal([1] * mean.size, mean.dtype) if scale is None else scale
        bias = literal([0] * mean.size, mean.dtype) if bias is None else bias
    inputs = {"X": x, "Mean": mean, "Variance": variance, "Scale": scale, "Bias": bias}
    # The statistics must be written where they are read, though here they do not change.
    outputs = {"Y": s.out, "MeanOut": mean, "VarianceOut": variance}
    outputs |= {slot: Value(mean.type) for slot in ("SavedMean", "SavedVariance")}
    settings |= {name: float(settings[name]) for name in ("momentum", "epsilon")}
    s.emit("batch_norm", inputs, outputs, data_layout=_layout(data_format, 2), **settings)


@form("dropout")
def dropout(s: Spelling, x: Value, p: Any, is_test: bool, mode: str, seed: int, fix_seed: bool) -> None:
    attrs = {"is_test": bool(is_test), "seed": seed, "fix_seed": bool(fix_seed)}
    outputs = {"Out": s.out, "Mask": Value(x.type and TensorType(x.shape, UINT8))}
    s.emit(
        "dropout",
        {"X": x},
        outputs,
        dropout_prob=float(constant("p", p)),
        dropout_implementation=mode,
        **attrs,
    )


@form("rnn")
def rnn(
    s: Spelling,
    x: Value,
    pre_state: list[Value],
    weight_list: list[Value],
    sequence_length: Value | None,
    dropout_state_in: Value | None,
    dropout_prob: float,
    **settings: Any,
) -> None:
    require(sequence_length is None or sequence_length.dtype == INT32, "with wide lengths")
    lengths = None if sequence_length is None else s.vector(sequence_length)
    inputs = {"Input": x, "PreState": pre_state, "WeightList": weight_list, "SequenceLength": lengths}
    outputs = {"Out": s.out, "State": s.node.results[2]}
    outputs |= {slot: Value(TensorType((unknown(),), UINT8)) for slot in ("DropoutState", "Reserve")}
    s.emit("rnn", inputs, outputs, dropout_prob=float(dropout_prob), **settings)


@form("quantize_linear", "dequantize_linear")
def linear_quantization(
    s: Spelling, x: Value, scale: Value, zero_point: Any, qmin: int, qmax: int, **settings: Any
) -> None:
    half = 2 ** (settings["bit_length"] - 1)
    require((qmin, qmax) == (-half, half - 1), f"with the range {qmin} to {qmax}")
    require(settings["is_test"] and zero_point is not None, "in training mode")
    attrs = {name: item for name, item in settings.items() if name not in ("in_accum", "in_state")}
    attrs |= {"qmin": qmin, "qmax": qmax}  # Paddle 2 goes by the bit length, and Paddle 3 by these
    s.emit(s.node.op.name, {"X": x, "Scale": scale, "ZeroPoint": zero_point}, "Y", **attrs)


@form("unpool")
def unpool(s: Spelling, x: Value, indices: Value, output_size: Any, padding: Any, **settings: Any) -> None:
    require(settings["data_format"] == "NCHW", "with channels last")
    require(indices.dtype == INT32, "with wide indices")
    inputs = {"X": x, "Indices": indices}
    attrs = _plain(settings | {"paddings": padding, "output_size": tuple(s.out.shape[2:])})
    s.emit("unpool", inputs, unpooling_type="max", **attrs)


@form("fake_quantize_moving_average_abs_max", "fake_quantize_dequantize_moving_average_abs_max")
def moving_average_quantization(
    s: Spelling,
    x: Value,
    in_scale: Value,
    in_accum: Any,
    in_state: Any,
    moving_rate: float,
    bit_length: int,
    is_test: bool,
) -> None:
    require(is_test, "in training mode")
    attrs = {"moving_rate": float(moving_rate), "bit_length": bit_length, "is_test": True}
    s.emit(s.node.op.name, {"X": x, "InScale": in_scale}, "Out ~OutScale", **attrs)
