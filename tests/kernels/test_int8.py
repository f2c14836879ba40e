"""Integer kernels against exact sums, on seeded random shapes and in every target's form."""

import os

import numpy as np
import pytest

from tests.kernels.drawing import SEEDS, VECTORS, Draw
from tests.kernels.quantising import Recording, quantised, weight
from tests.support.compare import assert_same
from tests.support.programs import trace
from yuloh._engine.kernels import lang
from yuloh._engine.kernels.cpu import compiler
from yuloh._engine.kernels.cpu.kernel import SIGNATURE
from yuloh._engine.kernels.cpu.target import describe, host
from yuloh._engine.ops import ops
from yuloh._engine.runtime import Session

# An instruction that this processor lacks runs as plain arithmetic, on the same layout.
DOTS = os.environ.get("YULOH_TEST_DOTS", "pmaddubsw pmaddwd vpdpbusd sdot").split()


def backend_for(seed, dots=DOTS):
    lanes, registers = VECTORS[seed // 2 % 4] if seed % 8 > 5 else (host().lanes, host().registers)
    return Recording(
        1 + seed % 3, host()._replace(lanes=lanes, registers=registers, dot=dots[seed % len(dots)])
    )


def levels(draw, *shape):
    if draw.pick(True, False):
        return draw.random.choice(np.array([-128, 127], np.int8), shape)
    return draw.random.randint(-128, 128, shape).astype(np.int8)


def check(draw, backend, layer, x, kernel):
    """Steps are 1 and sums are below 2**24, so the float32 reference is exact, and results must equal it."""
    is_rectified, tail = draw.pick(True, False), draw.pick("none", "residual", "levels")
    shape = layer(x).shape
    other = draw.tensor(*shape)

    def program(x, other):
        result = layer(quantised((ops.relu(x) if is_rectified else x) * 90))
        if tail == "levels":
            return ops.cast(ops.clip(result * (1 / 1024), -100, 100), "int8")
        return ops.relu(result * 2 + other) if tail == "residual" else result

    graph = trace(program, x, other)
    (got,) = Session(graph, backend=backend).run([x, other])
    assert kernel in backend.kernels()
    assert_same(got, Session(graph, reference=True).run([x, other])[0], 0)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_product(seed):
    draw = Draw(seed)
    depth, columns, is_transposed = (
        draw.size(1, 200),
        draw.pick(draw.size(1, 9), draw.size(1, 90)),
        seed % 3 == 0,
    )
    y = levels(draw, *((columns, depth) if is_transposed else (depth, columns)))
    x = draw.tensor(*draw.pick((1,), (draw.size(1, 300),), draw.sizes(2, 1, 6)), depth)
    check(
        draw,
        backend_for(seed),
        lambda x: ops.matmul(x, weight(y, int(not is_transposed)), False, is_transposed),
        x,
        "int8_gemm",
    )


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_convolution(seed):
    draw = Draw(seed)
    groups, is_last = draw.pick(1, 1, 2, 3), draw.pick(False, False, True)
    channels, taps = draw.size(8, 15), draw.pick((1, 1), (3, 3), draw.sizes(2, 1, 5))
    dilations = draw.pick((1, 1), draw.sizes(2, 1, 2))
    sizes = [(count - 1) * step + draw.size(1, 20) for count, step in zip(taps, dilations, strict=True)]
    x = draw.tensor(
        draw.size(1, 3), *([*sizes, groups * channels] if is_last else [groups * channels, *sizes])
    )
    filter = levels(draw, groups * draw.size(1, 50), channels, *taps)
    options = {
        "strides": draw.pick((1, 1), draw.sizes(2, 1, 3)),
        "paddings": draw.pick((0, 0), (1, 1), draw.sizes(4, 0, 3)),
        "padding_algorithm": draw.pick("EXPLICIT", "EXPLICIT", "SAME"),
        "dilations": dilations,
        "groups": groups,
        "data_format": "NHWC" if is_last else "NCHW",
    }
    check(draw, backend_for(seed), lambda x: ops.conv2d(x, weight(filter, 0), **options), x, "int8_gemm")


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 4])
def test_winograd(seed):
    draw = Draw(seed)
    channels, paddings = 2 * draw.size(8, 30), draw.pick((1, 1), draw.sizes(4, 0, 2))
    x = draw.tensor(draw.size(1, 2), channels, *draw.sizes(2, 3, draw.pick(8, 40)))
    filter = levels(draw, draw.size(16, 50), channels, 3, 3)
    backend = backend_for(seed, ["pmaddubsw", "pmaddwd"])
    check(draw, backend, lambda x: ops.conv2d(x, weight(filter, 0), paddings=paddings), x, "int8_winograd")


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 4])
def test_weights_alone(seed):
    draw, backend = Draw(seed), backend_for(seed)
    y = levels(draw, draw.size(1, 300), draw.size(1, 90))
    scales, x = np.abs(draw.weights(y.shape[1])), draw.tensor(draw.pick(1, 1, 2, draw.size(4, 40)), len(y))
    graph = trace(lambda x: ops.tanh(ops.matmul(x, weight(y, 1, scales)) * 0.01), x)
    assert_same(Session(graph, backend=backend).run([x])[0], Session(graph, reference=True).run([x])[0])
    (launch,) = (launch for launch in backend.launches if launch.kernel.name == "int8_gemm")
    constants = [word.data for word in launch.words if getattr(word, "data", None) is not None]
    assert max(constants, key=np.size).dtype == np.int8


@pytest.mark.parametrize("dot", DOTS)
@pytest.mark.parametrize("is_rectified", [False, True])
def test_longest_sums_of_extreme_levels_are_exact(dot, is_rectified):
    depth, backend = 2**17 - 1, Recording(1, host()._replace(dot=dot))
    x = np.repeat(np.array([[-1e9], [1e9], [np.inf], [-np.inf]], np.float32), depth, 1)
    y = np.tile(np.array([-128, 127], np.int8), (depth, 8))
    graph = trace(lambda x: ops.matmul(quantised(ops.relu(x) if is_rectified else x), weight(y, 1)), x)
    (got,) = Session(graph, backend=backend).run([x])
    sums = np.clip(x[:, :1], 0 if is_rectified else -128, 127).astype(np.int64) * y[0] * depth
    assert "int8_gemm" in backend.kernels()
    assert_same(got, sums.astype(np.float32), 0)


@pytest.mark.parametrize(("channels", "side"), [(226, 4), (228, 2), (3640, 2), (3642, None)])
def test_winograd_is_used_only_while_its_sums_fit(channels, side):
    """Each pair of pixel and filter signs drives some point of the transforms to its extreme."""
    signs = np.array([[1, 1, 1], [1, -1, 1], [-1, 1, -1], [-1, -1, -1]])
    taps = np.where(np.einsum("ai,bj->abij", signs, signs).reshape(16, 1, 3, 3) > 0, 127, -128)
    line = np.array([1, 1, 1, 1, 1, 1, -1, -1, 1, 1, -1, 1, -1, -1, 1, 1, 1, -1])
    pixels = np.where(np.outer(line, line) > 0, -128, 127)
    x = np.tile(pixels.astype(np.float32), (1, channels, 1, 1))
    filter, backend = (
        np.repeat(taps.astype(np.int8), channels, 1),
        Recording(1, host()._replace(dot="pmaddwd")),
    )
    graph = trace(lambda x: ops.conv2d(quantised(x), weight(filter, 0)), x)
    (got,) = Session(graph, backend=backend).run([x])
    windows = np.lib.stride_tricks.sliding_window_view(pixels, (3, 3))
    assert backend.launches[-1].variant.get("side") == side
    assert_same(got[0], (np.einsum("yxij,fij->fyx", windows, taps[:, 0]) * channels).astype(np.float32), 0)


@pytest.mark.parametrize(
    ("triple", "cpu", "features", "instructions"),
    [
        ("x86_64-unknown-linux-gnu", "x86-64", "+sse2", ["pmaddwd", "pmaddwd"]),
        ("x86_64-unknown-linux-gnu", "haswell", "+sse2,+ssse3,+avx,+avx2", ["vpmaddwd", "vpmaddubsw"]),
        ("x86_64-unknown-linux-gnu", "x86-64", "+ssse3,+avx,+avx512f,+avx512bw", ["vpmaddwd", "vpmaddubsw"]),
        ("x86_64-unknown-linux-gnu", "alderlake", "+avx,+avx2,+avxvnni", ["{vex}\tvpdpbusd"] * 2),
        ("x86_64-unknown-linux-gnu", "cascadelake", "+avx512f,+avx512vl,+avx512vnni", ["vpdpbusd"] * 2),
        ("aarch64-unknown-linux-gnu", "generic", "+neon,+dotprod", ["sdot"] * 2),
    ],
)
def test_each_target_gets_its_instruction(triple, cpu, features, instructions):
    target, x = describe(triple, cpu, features), np.ones((8, 64), np.float32)
    y = np.ones((64, 64), np.int8)
    for rectify, instruction in zip((ops.assign, ops.relu), instructions, strict=True):
        backend = Recording(
            1, host()._replace(lanes=target.lanes, registers=target.registers, dot=target.dot)
        )
        graph = trace(lambda x, rectify=rectify: ops.matmul(quantised(rectify(x)), weight(y, 1)), x)
        assert (Session(graph, backend=backend).run([x])[0] == 64).all()
        launch = backend.launches[-1]
        function = lang.define("product", SIGNATURE, launch.kernel.body(target, launch.variant))
        assert instruction in compiler.assembly(function, target)
