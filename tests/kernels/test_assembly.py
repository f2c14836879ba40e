"""The machine code of the hot kernels, for processors that need not be this one."""

import functools
import platform
import re

import numpy as np
import pytest

from tests.kernels.drawing import NativeOnly
from tests.kernels.quantising import quantised, weight
from tests.support.programs import trace
from yuloh._engine.kernels import lang
from yuloh._engine.kernels.cpu import compiler
from yuloh._engine.kernels.cpu.kernel import SIGNATURE
from yuloh._engine.kernels.cpu.target import describe, host
from yuloh._engine.ops import ops
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.cpu import CpuBackend
from yuloh._engine.runtime.planning.planner import CannotPlan

X86, ARM = "x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"
AVX2 = "+sse2,+ssse3,+sse4.1,+avx,+avx2,+fma"
AVX512 = AVX2 + ",+avx512f,+avx512vl,+avx512bw,+avx512dq"
TARGETS = {
    "sse2": describe(X86, "x86-64", "+sse2"),
    "avx2": describe(X86, "haswell", AVX2),
    "avx512": describe(X86, "skylake-avx512", AVX512),
    "vnni": describe(X86, "cascadelake", AVX512 + ",+avx512vnni"),
    "neon": describe(ARM, "cortex-a72", "+neon"),
    "dotprod": describe(ARM, "neoverse-n1", "+neon,+dotprod"),
}


def ones(*shape, dtype=np.float32):
    return np.ones(shape, dtype)


def convolution(*filter, **options):
    return lambda x: ops.relu(ops.conv2d(x, ones(*filter), paddings=(filter[-1] // 2,) * 2, **options))


# Each takes an image of 64 channels.
LAYERS = {
    "gemm": convolution(64, 64, 1, 1),
    "depthwise": convolution(64, 1, 3, 3, groups=64),
    "int8": lambda x: ops.conv2d(quantised(x), weight(ones(64, 64, 1, 1, dtype=np.int8), 0)),
    "activations": lambda x: ops.gelu(ops.tanh(x)) * ops.sigmoid(ops.log(x)),
    "rounding": lambda x: ops.floor(x) * ops.ceil(x) + ops.rint(x) * ops.round_half_away(x),
}


class Listing(CpuBackend):
    def compile(self, planner, input_count, outputs):
        self.launches = planner.steps
        raise CannotPlan


@functools.cache
def assembly(layer, target):
    """Return the code of each of the layer's kernels, by name."""
    backend, x = Listing(1, TARGETS[target]), ones(1, 24, 24, 64).transpose(0, 3, 1, 2)
    Session(trace(LAYERS[layer], x), backend=backend).run([x])
    bodies = {item.kernel.name: item.kernel.body(TARGETS[target], item.variant) for item in backend.launches}
    return {
        name: compiler.assembly(lang.define(name, SIGNATURE, body), TARGETS[target])
        for name, body in bodies.items()
    }


def inner_loops(code):
    """Return the instructions of each loop that has no branch inside it."""
    blocks = re.findall(r"^(\.LBB\w+):.*\n((?:\t.*\n)+)", code, re.MULTILINE)
    return [
        body[: end.end()] for label, body in blocks if (end := re.search(rf"{label}$", body, re.MULTILINE))
    ]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("layer", LAYERS)
def test_a_hot_kernel_has_whole_vectors_and_calls_nothing(layer, target):
    register = {"sse2": "%xmm", "avx2": "%ymm", "avx512": "%zmm", "vnni": "%zmm"}.get(target, ".4s")
    for code in assembly(layer, target).values():
        assert register in code and not re.search(r"\t(callq|blr?)\t", code)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("layer", ["gemm", "depthwise", "int8"])
def test_a_tile_of_sums_stays_in_registers(layer, target):
    *_, code = assembly(layer, target).values()
    by_products = {}
    for loop in inner_loops(code):
        products = len(re.findall(r"mulps|fmadd|pmadd|dpbusd|fmla|sdot", loop))
        by_products.setdefault(products, []).append(loop)
    assert max(by_products) >= TARGETS[target].registers * 3 // 4
    hottest = min(by_products[max(by_products)], key=len)  # a longer one serves the image's edge
    assert not re.search(r"mm\d.*\(%rsp|\(%rsp.*mm\d|\tq\d.*\[sp", hottest), hottest


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="runs SSE2 code")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", ["floor", "ceil", "rint", "round_half_away"])
def test_rounding_on_sse2_is_exact(name, dtype):
    powers = 2.0 ** np.arange(-2, 60)
    marks = np.concatenate(
        [np.arange(0, 6, 0.5), powers, powers + 0.5, powers - 0.5, powers + 1], dtype=dtype
    )
    x = np.concatenate([marks, np.nextafter(marks, dtype(0)), np.nextafter(marks, dtype(np.inf))])
    x = np.concatenate([x, -x, [np.inf, -np.inf, np.nan]], dtype=dtype)
    graph = trace(getattr(ops, name), x)
    backend = NativeOnly(1, TARGETS["sse2"]._replace(triple=host().triple))
    (got,), (expected,) = Session(graph, backend=backend).run([x]), Session(graph, reference=True).run([x])
    np.testing.assert_array_equal(got, expected)
    np.testing.assert_array_equal(np.signbit(got), np.signbit(x))
