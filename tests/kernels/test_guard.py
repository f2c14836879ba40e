"""`YULOH_DEBUG=guard`, on kernels that are wrong on purpose."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import yuloh as paddle
from tests.support.programs import trace
from yuloh._engine.eager import EagerTensor
from yuloh._engine.kernels import lang
from yuloh._engine.kernels.cpu import guard
from yuloh._engine.kernels.cpu.kernel import Floats, Kernel, Size
from yuloh._engine.ops import ops
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.cpu import CpuBackend
from yuloh._engine.runtime.cpu.planner import LOWERINGS
from yuloh._engine.runtime.planning.planner import Lowering
from yuloh._engine.runtime.updates import Update


@Kernel
def clumsy_copy(call, x: Floats, out: Floats, read_shift: Size, write_shift: Size):
    for item in call.items():
        lang.store(out + item + write_shift, lang.load(x + item + read_shift))


def run_clumsy(*, source="input", read_shift=0, write_shift=0, skipped=0, is_backwards=False):
    """Run a `flip` that only copies, from one kind of buffer into the arena."""

    def lower(planner, out, x, axis):
        read = {
            "input": x,
            "arena": planner.dense(x.restrided([x.size], [0])),
            "weight": planner.derived(planner.weight(np.ones(x.size, "float32")), "packed", np.negative),
        }[source]
        result = planner.allocate(*out)
        words = [result, read] if is_backwards else [read, result]
        planner.launch(clumsy_copy, x.size - skipped, 1, [*words, read_shift, write_shift])
        return result

    x = np.arange(37, dtype="float32")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(LOWERINGS, "flip", Lowering(lower))
        return Session(trace(lambda x: ops.tanh(ops.flip(x, [0])), x), backend=CpuBackend(1)).run([x])[0]


@pytest.mark.parametrize(
    ("options", "side"),
    [
        ("source='input', read_shift=1", "end"),
        ("source='weight', read_shift=-1", "start"),
        ("source='arena', write_shift=1", "end"),
    ],
)
def test_one_element_too_far_stops_the_process_and_names_the_kernel(options, side):
    done = subprocess.run(
        [sys.executable, "-c", f"from tests.kernels.test_guard import run_clumsy; run_clumsy({options})"],
        env=os.environ | {"YULOH_DEBUG": "guard"},
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode not in (0, 1)
    assert f"<kernel clumsy_copy for flip on shapes [[37]], guarded at each buffer's {side}>" in done.stderr


@pytest.mark.parametrize(("source", "expected"), [("input", range(37)), ("arena", [0] * 37)])
def test_a_kernel_that_stays_inside_gives_its_result(guard_mode, source, expected):
    assert run_clumsy(source=source) == pytest.approx(np.tanh(expected))


def test_memory_that_was_never_written_reads_as_nan(guard_mode):
    assert np.isnan(run_clumsy(skipped=2)).nonzero()[0].tolist() == [35, 36]


def test_a_write_to_an_input_is_an_error(guard_mode):
    with pytest.raises(RuntimeError, match=r"kernel clumsy_copy for flip .* wrote to an input"):
        run_clumsy(is_backwards=True)


def test_overlapping_buffers_still_overlap():
    data, gaps = np.zeros(10, "float32"), []
    pointers = [guard.pointer_to(part) for part in (data[4:], data[:6])]
    guard.run("none", pointers, lambda addresses: gaps.append(addresses[0] - addresses[1]))
    assert gaps == [16, 16]


def test_updates_and_eager_ops_are_guarded_and_done_once(guard_mode, monkeypatch):
    names, run = [], guard.run
    monkeypatch.setattr(guard, "run", lambda name, *args: (names.append(name), run(name, *args)))
    states = [EagerTensor(np.full(size, 3, "float32")) for size in (1, 37, 5000)]
    Update(lambda state, step: [state - step]).run([((state,), (1.0,)) for state in states])
    assert all((state.data == 2).all() for state in states)
    assert paddle.tanh(paddle.zeros([20011])).abs().max().item() == 0
    assert "kernel update" in names
    assert "kernel elementwise + tanh for fused on shapes [[20011]]" in names
