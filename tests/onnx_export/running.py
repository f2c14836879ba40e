"""Running exported models under ONNX Runtime, and making graphs of op samples."""

import importlib.metadata

import numpy as np
import onnx
import onnxruntime
import pytest

from yuloh._engine.base import dtypes
from yuloh._engine.eager import evaluate
from yuloh._engine.ir import Builder, Graph, Port, TensorType, ops, unknown
from yuloh._engine.ir.measuring import MeasuringBuilder

onnxruntime.disable_telemetry_events()

# What the last ONNX Runtime for Python 3.10, and the oldest onnx that yuloh allows, cannot do.
_OLD_LIMITS = {
    ("onnxruntime", (1, 23)): {
        "has no DeformConv": ["deformable_conv", "detection"],
        "lacks a float64 kernel": ["cos", "silu", "swish"],
        "treats NaN in its own way": ["argsort", "erf", "kthvalue", "topk"],
    },
    ("onnx", (1, 16)): {
        "has no opset 26": ["cumprod"],
        "infers a wrong shape for an empty backward slice": ["flip", "reverse"],
    },
}


def skip_if_too_old(name):
    for (package, last), limits in _OLD_LIMITS.items():
        version = importlib.metadata.version(package)
        for limit, names in limits.items():
            if name in names and tuple(map(int, version.split(".")[:2])) <= last:
                pytest.skip(f"{package} {version} {limit}")


def session_of(data):
    """Check a model, and return a function that runs it on a dict of inputs."""
    onnx.checker.check_model(data, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(data, options, providers=["CPUExecutionProvider"])
    return lambda inputs: session.run(None, inputs)


def opset_of(data):
    return onnx.load_from_string(data).opset_import[0].version


def op_types(data):
    return [node.op_type for node in onnx.load_from_string(data).graph.node]


def shapes_of(ports):
    return {
        port.name: [size.dim_param or size.dim_value for size in port.type.tensor_type.shape.dim]
        for port in ports
    }


def graph_of(function, **inputs):
    """Build a graph from a function of a builder and values. Each input is a shape with -1, and a dtype."""
    builder = MeasuringBuilder()
    with builder.active():
        args = [
            builder.argument(
                TensorType(tuple(unknown() if size < 0 else size for size in shape), np.dtype(dtype)), name
            )
            for name, (shape, dtype) in inputs.items()
        ]
        builder.block.results = list(function(builder, *args))
    ports = [Port(name, index, tuple(shape)) for index, (name, (shape, _)) in enumerate(inputs.items())]
    return Graph(
        builder.block, ports, [Port(f"out{index}", index) for index in range(len(builder.block.results))]
    )


def sample_graph(case, is_open):
    """Return a graph of one call whose tensors are all inputs, and their data.

    With `is_open`, every size above 1 is open. A size of 1 can decide a rank, and one of 0 a result.
    """
    builder, feeds = Builder(), {}

    def argument(data):
        if isinstance(data, list):
            return fill_array(map(argument, data))
        data = feeds[f"in{len(feeds)}"] = np.asarray(data)
        shape = tuple(unknown() if is_open and size > 1 else size for size in data.shape)
        value = builder.argument(TensorType(shape, data.dtype), f"in{len(feeds) - 1}")
        if data.dtype != dtypes.BFLOAT16:
            return value
        # NumPy cannot hand bfloat16 to ONNX Runtime.
        feeds[value.name], value.type = data.astype(np.float32), TensorType(shape, dtypes.FLOAT32)
        return ops.cast(value, dtypes.BFLOAT16)

    expected = evaluate(case.op, case.args)
    with builder.active():
        counts = [len(item) for name, item in zip(case.op.outputs, expected, strict=True) if name[-1] == "*"]
        builder.apply(case.op, case.op.map_inputs(argument, case.args), counts)
        pairs = []
        for value, data in zip(
            builder.block.nodes[-1].outputs, builder.block.nodes[-1].outputs_among(expected), strict=True
        ):
            if isinstance(data, list):
                pairs.append((ops.array_length(value), np.array([len(data)])))
                pairs += [(ops.array_read(value, index), item) for index, item in enumerate(data)]
            elif data is not None:
                is_bfloat = data.dtype == dtypes.BFLOAT16
                pairs.append((ops.cast(value, dtypes.FLOAT32) if is_bfloat else value, data))
    builder.block.results = [value for value, _ in pairs]
    inputs = [Port(name, index) for index, name in enumerate(feeds)]
    outputs = [Port(f"out{index}", index) for index in range(len(pairs))]
    return Graph(builder.block, inputs, outputs), feeds, [data for _, data in pairs]


def fill_array(items):
    array = ops.create_array()
    for item in items:
        array = ops.array_write(array, item, ops.array_length(array))
    return array
