"""Products, normalisation, recurrent layers and quantisation."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...base.dtypes import FLOAT32, FLOATS, INT8, INT32, at_least_float32
from ...ir import Op, TensorType, Value, ops
from ...ir.sizes import same
from ...ops.windows import channels_first, in_layout
from .nodes import as_dtype, constant, emit, opset
from .table import maps

# The ONNX op, where each of its gates is among Paddle's, and its attributes for one direction.
_CELLS: dict[str, tuple[str, tuple[int, ...], dict[str, Any]]] = {
    "LSTM": ("LSTM", (0, 3, 1, 2), {}),
    "GRU": ("GRU", (1, 0, 2), {"linear_before_reset": 1}),
    "RNN_TANH": ("RNN", (0,), {"activations": ["Tanh"]}),
    "RNN_RELU": ("RNN", (0,), {"activations": ["Relu"]}),
}


@maps("matmul")
def matmul(x: Value, y: Value, transpose_x: bool, transpose_y: bool, out: TensorType) -> Value:
    if same(x.size, 0) or same(y.size, 0):
        return ops.full(out.shape, 0, out.dtype)

    if x.ndim > y.ndim == 1:  # ONNX Runtime mistakes a vector that meets a transposed matrix
        return ops.squeeze(ops.matmul(x, ops.unsqueeze(y, 1), transpose_x), -1)
    if y.ndim > x.ndim == 1:
        return ops.squeeze(ops.matmul(ops.unsqueeze(x, 0), y, False, transpose_y), -2)

    # A transposed weight is not folded, because it may be used as it is elsewhere, and would be stored twice.
    def swapped(matrices: Value) -> Value:
        order = [*range(matrices.ndim - 2), matrices.ndim - 1, matrices.ndim - 2]
        shape = tuple(matrices.shape[axis] for axis in order)
        return emit("Transpose", matrices, perm=order, out=TensorType(shape, matrices.dtype))

    x = swapped(x) if transpose_x and x.ndim > 1 else x
    return emit("MatMul", x, swapped(y) if transpose_y and y.ndim > 1 else y, out=out)


def _scale_and_bias(scale: Any, bias: Any, shape: tuple[int, ...], dtype: Any) -> list[Value]:
    return [
        ops.full(shape, default, dtype) if given is None else as_dtype(ops.reshape(given, shape), dtype)
        for given, default in ((scale, 1), (bias, 0))
    ]


@maps("batch_norm")
def batch_norm(
    x: Any, mean: Value, variance: Value, scale: Any, bias: Any, data_format: str, **args: Any
) -> Any:
    is_frozen = args["use_global_stats"] or (args["is_test"] and not args["trainable_statistics"])
    if not is_frozen or x.dtype != mean.dtype or same(x.size, 0):
        return None
    x, statistics = channels_first(x, data_format), [ops.flatten(item, 0, -1) for item in (mean, variance)]
    affine = _scale_and_bias(scale, bias, (mean.size,), x.dtype)
    out = emit("BatchNormalization", x, *affine, *statistics, epsilon=float(args["epsilon"]))
    return in_layout(out, data_format), mean, variance, None, None, None


@maps("layer_norm")
def layer_norm(x: Value, scale: Any, bias: Any, epsilon: float, begin_norm_axis: int) -> Any:
    axis = begin_norm_axis % max(x.ndim, 1)
    wide, axes = as_dtype(x, at_least_float32(x.dtype)), tuple(range(axis, x.ndim))
    mean = ops.mean(wide, axes, True)
    centred = wide - mean
    variance = ops.mean(ops.pow(centred, 2), axes, True)
    factor, shift = _scale_and_bias(scale, bias, x.shape[axis:], wide.dtype)
    if opset.get() >= 17 and wide.dtype == FLOAT32 and x.ndim and (scale is not None or bias is not None):
        out = emit("LayerNormalization", wide, factor, shift, axis=axis, epsilon=float(epsilon))
    else:
        out = centred / ops.sqrt(variance + epsilon)
        out = out if scale is None else out * factor
        out = out if bias is None else out + shift
    return out, *(ops.squeeze(item, axes) for item in (mean, variance))


@maps("instance_norm")
def instance_norm(op: Op, x: Value, scale: Any, bias: Any, epsilon: float) -> Any:
    if x.ndim == 2 or x.dtype != FLOAT32 or same(x.size, 0):
        return None
    out = emit(
        "InstanceNormalization",
        x,
        *_scale_and_bias(scale, bias, x.shape[1:2], x.dtype),
        epsilon=float(epsilon),
    )
    return out, *op.function(x, scale, bias, epsilon)[1:]


@maps("rnn")
def rnn(
    x: Value, pre_state: list[Value], weight_list: list[Value], sequence_length: Any, mode: str, **args: Any
) -> Any:
    if same(x.size, 0):
        return None
    op_type, gates, attributes = _CELLS[mode]
    directions, size, half = 1 + args["is_bidirec"], args["hidden_size"], len(weight_list) // 2
    attributes = {
        name: value * directions if name == "activations" else value for name, value in attributes.items()
    }
    attributes |= {"hidden_size": size, "direction": "bidirectional" if directions == 2 else "forward"}
    rows = np.concatenate([np.arange(size, dtype=np.int64) + gate * size for gate in gates])
    lengths = None
    if sequence_length is not None:
        lengths = as_dtype(ops.clip(sequence_length, 0, x.shape[0]), INT32)

    def stacked(first: int) -> Value:
        return ops.stack([ops.gather(weight_list[first + 2 * one], rows) for one in range(directions)], 0)

    last: list[list[Value]] = [[] for _ in pre_state]
    for layer in range(args["num_layers"]):
        if layer and args["dropout_prob"] and not args["is_test"]:
            x = ops.dropout(x, None, args["dropout_prob"], False, "upscale_in_train", args["seed"], True)[0]
        at = 2 * layer * directions
        weights = stacked(at), stacked(at + 1), ops.concat([stacked(half + at), stacked(half + at + 1)], 1)
        firsts = [ops.slice(state, [0], [at // 2], [at // 2 + directions]) for state in pre_state]
        types = [
            TensorType((x.shape[0], directions, x.shape[1], size), x.dtype),
            *(one.type for one in firsts),
        ]
        steps, *states = emit(op_type, x, *weights, lengths, *firsts, out=types, **attributes)
        x = (
            ops.flatten(ops.transpose(steps, (0, 2, 1, 3)), 2, 3)
            if directions == 2
            else ops.squeeze(steps, [1])
        )
        for collected, state, first in zip(last, states, firsts, strict=True):
            # ONNX Runtime gives zeros for an empty sequence.
            collected.append(
                state if lengths is None else ops.where(ops.unsqueeze(lengths > 0, 1), state, first)
            )
    return x, None, [ops.concat(states, 0) for states in last], None


def _steps(
    scale: Value, quant_axis: int, qmax: int, only_observer: bool
) -> tuple[Value, Value, int | None] | None:
    """Return the step, zero point and axis with which ONNX's int8 ops quantise alike, if they do."""
    if (
        only_observer
        or qmax != 127
        or scale.dtype != FLOAT32
        or scale.data is None
        or scale.data.min() <= 1e-30
    ):
        return None
    if quant_axis >= 0 and opset.get() < 13:
        return None
    step = np.asarray(scale.data.reshape(() if quant_axis < 0 else -1) / np.float32(127))
    return constant(step), constant(np.zeros(step.shape, INT8)), None if quant_axis < 0 else quant_axis


@maps("quantize_linear")
def quantize(x: Value, scale: Value, quant_axis: int, qmax: int, only_observer: bool, **args: Any) -> Any:
    steps = _steps(scale, quant_axis, qmax, only_observer)
    if steps is None or args["round_type"] != 0 or not args["is_test"] or x.dtype != FLOAT32:
        return None
    return (
        emit("QuantizeLinear", x, *steps[:2], axis=steps[2], out=TensorType(x.shape, INT8)),
        None,
        None,
        scale,
    )


@maps("dequantize_linear", widens=False)
def dequantize(x: Value, scale: Value, quant_axis: int, qmax: int, only_observer: bool) -> Any:
    """Paddle keeps the levels in floats. Runtimes look for int8 that comes straight from QuantizeLinear."""
    if x.producer and x.producer.args.get("op_type") == "Cast" and x.dtype in FLOATS:
        x = x.producer.operands()[0] if x.producer.operands()[0].dtype == INT8 else x
    elif x.data is not None and np.array_equal(x.data, np.clip(np.rint(x.data), -128, 127)):
        x = Value(TensorType(x.shape, INT8), x.data.astype(INT8), x.name)
    steps = _steps(scale, quant_axis, qmax, only_observer)
    if steps is None or x.dtype != INT8:
        return None
    return (
        emit("DequantizeLinear", x, *steps[:2], axis=steps[2], out=TensorType(x.shape, FLOAT32)),
        None,
        None,
        None,
    )
