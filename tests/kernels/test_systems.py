"""What generated code needs from an operating system: its stack, its C library and its clock."""

from __future__ import annotations

import ctypes
import math
import sys
import time

import numpy as np
import pytest

from yuloh._engine.base.dtypes import FLOAT32, FLOAT64, INT32, INT64
from yuloh._engine.kernels import lang
from yuloh._engine.kernels.cpu import clock, codegen, compiler, pool, reductions, runner
from yuloh._engine.kernels.cpu.kernel import SIGNATURE, Call, Indices, Kernel, Size
from yuloh._engine.kernels.cpu.render import render
from yuloh._engine.kernels.cpu.target import describe, host
from yuloh._engine.kernels.cpu.threads import system_of, wait_while

FRAME_WORDS = 12_000  # 23 pages, and within musl's 128 kB stack


@Kernel
def deep_frame(call: Call, count: Size, arrived: Indices, out: Indices) -> None:
    """Windows grows a stack a page at a time, so starting from a large frame's far end needs a probe."""
    frame = lang.local_array(INT64, FRAME_WORDS)
    lang.atomic("add", arrived, 1)
    wait_while(system_of(call.target.triple), lambda: lang.atomic("load", arrived) < 2)
    for index in lang.loop(count):
        lang.store(frame + index, index)
    total = lang.Variable(0)
    for index in lang.loop(count):
        total.value += lang.load(frame + index)
    lang.store(out + call.begin, total.value)


def test_a_large_frame_works_on_a_workers_stack():
    arrived, out = np.zeros(1, np.int64), np.zeros(2, np.int64)
    arguments = [FRAME_WORDS, arrived.ctypes.data, out.ctypes.data]
    table = np.array([deep_frame.address(host(), {}), 2, 2, len(arguments), 0, *arguments], np.int64)
    pool.run_table(table.ctypes.data, table.ctypes.data + table.nbytes, 0, 2)
    assert out.tolist() == [sum(range(FRAME_WORDS))] * 2


@pytest.mark.parametrize(
    ("triple", "probe"), [("x86_64-pc-windows-msvc", "__chkstk"), ("x86_64-w64-windows-gnu", "___chkstk_ms")]
)
def test_a_large_frame_is_probed_for_windows(triple, probe):
    target = describe(triple, "x86-64", "+sse2")
    assert probe in compiler.assembly(lang.define("deep", SIGNATURE, deep_frame.body(target, {})), target)


@pytest.mark.parametrize("dtype", [FLOAT32, FLOAT64], ids=str)
def test_the_c_library_has_every_function_and_what_llvm_makes_of_them(dtype):
    names = ["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "atanh"]
    names += ["log", "log2", "log10", "log1p", "exp", "expm1", "erf"]
    pairs = [(getattr(lang, name), getattr(math, name)) for name in names]
    pairs += [
        (lambda x: lang.acosh(x + 1), lambda x: math.acosh(x + 1)),
        (lambda x: lang.atan2(x, x + 1), lambda x: math.atan2(x, x + 1)),
        (lambda x: lang.power(x, x), lambda x: x**x),
        (lambda x: x % 0.25, lambda x: x % 0.25),
        # LLVM may call exp2, exp10 and ldexp for these, and sincos for the first two.
        (lambda x: lang.power(lang.like(2, x), x), lambda x: 2**x),
        (lambda x: lang.power(lang.like(10, x), x), lambda x: 10**x),
        (lambda x: lang.power(lang.like(2, x), lang.cast(lang.cast(x * 8, INT32), dtype)), lambda x: 8),
    ]

    def build(data):
        x = lang.load(data)
        for index, (function, _) in enumerate(pairs):
            lang.store(data + index, function(x))

    address = compiler.function_address("mathematics", dtype.name, host(), [lang.pointer_to(dtype)], build)
    data = np.full(len(pairs), 0.375, dtype)
    ctypes.CFUNCTYPE(None, ctypes.c_void_p)(address)(data.ctypes.data)
    np.testing.assert_allclose(data, [exact(0.375) for _, exact in pairs], rtol=8 * np.finfo(dtype).eps)


def test_the_native_clock_is_pythons():
    function, argument = clock.source()
    assert function != ctypes.cast(clock._callback(), ctypes.c_void_p).value
    out, before = (ctypes.c_int64 * 2)(), time.perf_counter_ns()
    ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p)(function)(argument, out)
    assert before <= out[0] * 10**9 + out[1] <= time.perf_counter_ns()


def test_python_is_asked_if_its_clock_is_another(monkeypatch):
    monkeypatch.setattr(time, "perf_counter_ns", lambda: 3 * 10**9 + 4)
    function, argument = clock.source.__wrapped__()
    out = (ctypes.c_int64 * 2)()
    ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p)(function)(argument, out)
    assert list(out) == [3, 4]


@pytest.mark.skipif(sys.platform == "win32", reason="there llvmlite writes ELF for every target")
@pytest.mark.parametrize(
    ("processor", "header"),
    [
        (("arm64-apple-darwin", "apple-m1", "+neon,+dotprod"), "cffaedfe0c000001"),
        (("x86_64-apple-darwin", "haswell", "+avx,+avx2,+fma"), "cffaedfe07000001"),
    ],
    ids=["arm64", "x86_64"],
)
def test_the_pool_and_a_kernel_compile_to_mach_o(processor, header):
    target = describe(*processor)
    parts = runner.functions(target.triple)
    parts["softmax"] = SIGNATURE, reductions.softmax.body(target, {"logarithm": True})
    for name, (types, build) in parts.items():
        code = codegen.object_code(render(lang.define(name, types, build), target.triple), processor)
        assert code.hex().startswith(header) and f"_{name}\0".encode() in code
