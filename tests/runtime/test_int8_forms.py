"""Which forms of quantisation reach the integer kernels, and which keep to floats."""

import numpy as np
import pytest

from tests.kernels.quantising import NONE, Recording, quantised, weight
from tests.support.compare import assert_same
from tests.support.programs import trace
from yuloh._engine.kernels.cpu.target import host
from yuloh._engine.ops import ops
from yuloh._engine.runtime import Session

RANDOM = np.random.RandomState(0)
IMAGE = RANDOM.standard_normal((2, 48, 2, 2)).astype(np.float32)
FILTER = RANDOM.standard_normal((48, 48, 1, 1)).astype(np.float32)
LEVELS = RANDOM.randint(-127, 128, (48, 48, 1, 1)).astype(np.int8)
MATRIX = RANDOM.randint(-127, 128, (192, 48)).astype(np.int8)
SCALE, SCALES = np.array([2.5], np.float32), RANDOM.uniform(0.5, 2, 48).astype(np.float32)


def trained(x):
    x = ops.fake_quantize_dequantize_moving_average_abs_max(x, SCALE, is_test=True)[0]
    return ops.conv2d(x, ops.fake_channel_wise_quantize_dequantize_abs_max(FILTER)[0])


def frozen(x):
    x = ops.fake_quantize_range_abs_max(x, SCALE, is_test=True)[0]
    return ops.fake_channel_wise_dequantize_max_abs(
        ops.conv2d(x, LEVELS.astype("f")), [ops.assign(SCALES), ops.assign(SCALE)], [8, 8]
    )


def normalised(x):
    result = ops.conv2d(quantised(x, SCALE), weight(LEVELS, 0, SCALES))
    return ops.batch_norm(result, SCALES, SCALES, -SCALES, SCALES, is_test=True)[0]


def shared(x):
    x = quantised(x, SCALE)
    return ops.conv2d(x, weight(LEVELS, 0, SCALES)) + x


def sixteen_bits(x):
    options = {"quant_axis": -1, "bit_length": 16, "qmin": -32768, "qmax": 32767}
    x = ops.dequantize_linear(ops.quantize_linear(x, SCALE, NONE, **options)[0], SCALE, NONE, **options)[0]
    return ops.conv2d(x, weight(LEVELS, 0, SCALES))


INTEGER = {
    "trained": trained,
    "frozen": frozen,
    "normalised": normalised,
    "shared": shared,
    "float_levels": lambda x: ops.conv2d(quantised(x, SCALE), weight(LEVELS.astype("f"), 0, SCALES)),
    "halves_away": lambda x: ops.conv2d(quantised(x, SCALE, round_type=1), weight(LEVELS, 0, SCALES)),
    "one_weight_scale": lambda x: ops.conv2d(
        quantised(x, SCALE), ops.dequantize_abs_max(LEVELS, SCALE, 127.0)
    ),
    "flattened": lambda x: ops.matmul(ops.flatten(quantised(x, SCALE), 1, -1), weight(MATRIX, 1, SCALES)),
}
FLOAT = {
    "sixteen_bits": sixteen_bits,
    "float_input": lambda x: ops.conv2d(x, weight(LEVELS, 0, SCALES)),
    "float_weight": lambda x: ops.conv2d(quantised(x, SCALE), FILTER),
    "scale_from_data": lambda x: ops.conv2d(ops.fake_quantize_dequantize_abs_max(x)[0], weight(LEVELS, 0)),
    "scales_by_input": lambda x: ops.conv2d(quantised(x, SCALE), weight(LEVELS, 1, SCALES)),
    "depthwise": lambda x: ops.conv2d(quantised(x, SCALE), weight(LEVELS[:, :1], 0, SCALES), groups=48),
}


def kernels_of(program, dot):
    """The program runs while a graph is built, so its weights stay nodes, as they are in a file."""
    backend, graph = Recording(1, host()._replace(dot=dot)), trace(program, IMAGE)
    assert_same(
        Session(graph, backend=backend).run([IMAGE])[0], Session(graph, reference=True).run([IMAGE])[0]
    )
    return backend.kernels()


@pytest.mark.parametrize("dot", ["pmaddubsw", "vpdpbusd"])
@pytest.mark.parametrize("name", INTEGER)
def test_form_runs_on_integers(name, dot):
    kernels = kernels_of(INTEGER[name], dot)
    assert "int8_gemm" in kernels and "gemm" not in kernels


@pytest.mark.parametrize("name", FLOAT)
def test_form_keeps_to_floats(name):
    assert "int8_gemm" not in kernels_of(FLOAT[name], "pmaddubsw")


def test_a_processor_without_a_dot_product_keeps_to_floats():
    assert "int8_gemm" not in kernels_of(trained, "")


def test_levels_pass_between_layers_without_a_kernel_of_their_own():
    def program(x):
        x = ops.relu(ops.conv2d(quantised(x, SCALE), weight(LEVELS, 0, SCALES)))
        return ops.conv2d(quantised(x, 4 * SCALE), weight(LEVELS, 0, SCALES))

    assert kernels_of(program, "pmaddubsw")[-2:] == ["int8_gemm", "int8_gemm"]


def test_reference_kernels_of_integer_layers_agree(monkeypatch, recwarn):
    monkeypatch.setenv("YULOH_DEBUG", "compare")
    for program in (normalised, INTEGER["flattened"]):
        Session(trace(program, IMAGE), backend=Recording(1, host()._replace(dot="vpdpbusd"))).run([IMAGE])
    assert not recwarn.list
