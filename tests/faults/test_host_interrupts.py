"""Ctrl-C arrives in work that would take hours, is never lost, and leaves the next call working."""

import contextlib
import gc
import itertools
import sys
from contextvars import ContextVar

import numpy as np
import pytest

import yuloh as paddle
from tests.support import hosts
from yuloh._engine.ir import Builder, schema
from yuloh._engine.kernels.cpu import pool
from yuloh._engine.runtime.cpu import memory, plan

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

PROLOGUE = '''
import os, signal, sys, threading, time, traceback
import numpy as np, yuloh as paddle
from tests.faults import host_work
from tests.support import hosts

signal.signal(signal.SIGINT, signal.default_int_handler)

def interrupt(work, inside, looks=20):
    """Press Ctrl-C once `work` has been seen in a function so many times."""
    def press():
        seen = 0
        while seen < looks:
            time.sleep(0.005)
            stack = traceback.walk_stack(sys._current_frames()[threading.main_thread().ident])
            seen += any(frame.f_code.co_name == inside for frame, _ in stack)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press, daemon=True).start()
    try:
        work()
    except KeyboardInterrupt:
        print("interrupted")
'''


def test_ctrl_c_in_long_runs(tmp_path):
    main = """if True:
    from yuloh import inference
    from yuloh._engine.runtime.cpu import plan
    plan._PART_CYCLES = plan._SEGMENT_CYCLES  # which only makes the test quicker
    F = paddle.nn.functional

    # One kernel call, of 10**14 multiplications.
    image, window = paddle.ones([1, 1, 4096, 4096]), paddle.ones([16, 1, 700, 700])
    interrupt(lambda: F.conv2d(image, window), "run_in_parts")
    assert (F.conv2d(image[..., :64, :64], window[..., :9, :9]) == 81).all()

    def count(limit):
        total = paddle.zeros([], "int64")
        while total < limit:
            total += 1
        return total

    endless, few = paddle.to_tensor(10**15), paddle.to_tensor(3)
    captured = paddle.jit.to_static(count, [paddle.static.InputSpec([], "int64")], full_graph=True)
    assert captured(few) == 3
    interrupt(lambda: captured(endless), "run")
    assert captured(few) == 3

    paddle.jit.save(captured, sys.argv[1] + "/count")
    predictor = inference.create_predictor(inference.Config(sys.argv[1]))
    interrupt(lambda: predictor.run([endless]), "run")
    assert predictor.run([few])[0] == 3

    layer = paddle.nn.Conv2D(1, 16, 300, bias_attr=False)
    optimizer, weight = paddle.optimizer.SGD(1e-5, parameters=layer.parameters()), layer.weight.numpy()

    @paddle.jit.to_static(full_graph=True)
    def step(x):
        layer(x).sum().backward()
        optimizer.step()
        optimizer.clear_grad()

    interrupt(lambda: step(image), "run_in_parts")
    assert np.array_equal(layer.weight.numpy(), weight)
    step(image[..., :301, :301])
    assert np.allclose(layer.weight.numpy(), weight - 4e-5, atol=1e-8)
    """
    (program := tmp_path / "program.py").write_text(PROLOGUE + main)  # to_static reads the source
    variables = {"YULOH_NUM_THREADS": 2, "YULOH_MAX_LOOP_STEPS": 10**16}
    assert hosts.output(program, tmp_path, variables=variables) == "interrupted\n" * 4


def test_ctrl_c_in_a_cold_compile(tmp_path):
    main = """if True:
    interrupt(host_work.predict, "object_code", looks=3)
    assert not hosts.children()
    host_work.predict()
    """
    assert hosts.output(PROLOGUE + main, variables={"YULOH_CACHE_DIR": tmp_path}) == "interrupted\n"


@pytest.mark.parametrize(
    "part", ["ops.binary", "formats.legacy.arithmetic", "formats.legacy.writing.mirrored"]
)
def test_ctrl_c_in_an_import_on_first_use(part):
    main = """if True:
    import importlib
    name = "yuloh._engine." + sys.argv[1]

    def near_the_end(frame, event, argument):
        if event == "line" and frame.f_lineno == max(line or 0 for *_, line in frame.f_code.co_lines()):
            raise KeyboardInterrupt
        return near_the_end

    def trace(frame, event, argument):
        if (frame.f_globals["__name__"], frame.f_code.co_name) == (name, "<module>"):
            return near_the_end

    sys.settrace(trace)
    try:
        importlib.import_module(name)
    except KeyboardInterrupt:
        importlib.import_module(name)
        x = paddle.to_tensor(3.0, stop_gradient=False)
        print(paddle.grad(x * x + x, x)[0].item())
    """
    assert hosts.output(PROLOGUE + main, part) == "7.0\n"


def test_a_block_that_ctrl_c_cut_off_does_not_bring_its_mode_back():
    with schema.using(Builder()):
        cut_off = schema.tracing(None)
        cut_off.__enter__()
    del cut_off
    gc.collect()
    assert (paddle.ones([2]) + 1).tolist() == [2, 2]


def test_ctrl_c_at_every_switch_of_mode_in_a_capture():
    layer, x = paddle.nn.Linear(2, 2), paddle.ones([1, 2])

    def capture():
        return paddle.jit.to_static(lambda x: layer(x) * 2, full_graph=True)(x)

    def press(frame, event, function):
        """Python looks for signals as a native function returns. So does this."""
        is_switch = event == "c_return" and isinstance(getattr(function, "__self__", None), ContextVar)
        if is_switch and function.__name__ == "set" and next(switches) == position:
            raise KeyboardInterrupt

    expected = capture().tolist()
    for position in itertools.count():
        switches = itertools.count()
        with contextlib.suppress(KeyboardInterrupt):
            sys.setprofile(press)
            capture()
        sys.setprofile(None)
        assert paddle.grad(layer(x).sum(), layer.weight)[0].tolist() == [[1, 1], [1, 1]]
        assert capture().tolist() == expected
        if next(switches) <= position:
            break
    assert position > 10


def test_freeing_a_result_runs_no_python_in_which_ctrl_c_would_be_lost():
    (block, _), calls = memory.recycler.take(1 << 20), []
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame.f_code.co_name))
    del block
    sys.setprofile(None)
    assert not calls


def test_a_call_that_is_cut_gives_the_same_bits(monkeypatch):
    x = paddle.to_tensor(np.random.default_rng(0).standard_normal((8, 32, 48, 48), "float32"))
    works = [
        lambda: paddle.matmul(x.reshape([-1, 256]), x.reshape([256, -1])),
        lambda: paddle.nn.functional.conv2d(x, x[:, :, :5, :5]),
        lambda: paddle.nn.functional.softmax(x).sum(1),
    ]
    calls, run_table = [], pool.run_table
    monkeypatch.setattr(pool, "run_table", lambda *words: calls.append(run_table(*words)))
    monkeypatch.setattr(plan, "_SEGMENT_CYCLES", 1)
    for work in works:
        whole, count = work().numpy(), len(calls)
        with monkeypatch.context() as patch:
            patch.setattr(plan, "_PART_CYCLES", 1e4)
            assert np.array_equal(work().numpy(), whole) and len(calls) > 2 * count
        calls.clear()
