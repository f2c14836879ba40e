"""Forks, whatever other threads are doing; first uses from several threads; processes on one cold cache."""

import os
import subprocess
import sys
import textwrap

import pytest

from tests.inference import models

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

PREAMBLE = """
import os, signal, sys, threading, warnings
import numpy as np
import yuloh as paddle
warnings.filterwarnings("ignore", ".*multi-threaded.*")

def new_predictor():
    config = paddle.inference.Config(*sys.argv[1:3])
    config.set_cpu_math_library_num_threads(2)
    return paddle.inference.create_predictor(config)

def serve(predictor, value, side=64):
    predictor.get_input_handle("image").copy_from_cpu(np.full((1, 3, side, side), value, np.float32))
    predictor.run()
    result = predictor.get_output_handle("maps").copy_to_cpu()
    assert result.shape == (1, 2, side - 2, side - 2) and (result == 27 * value).all()

def in_child(work):
    if not (child := os.fork()):
        signal.alarm(120)
        try:
            work()
        except BaseException:
            sys.excepthook(*sys.exc_info())
            os._exit(1)
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0

def fork_while(background, work, *, reaches, waits):
    '''Stop a thread where it `reaches(frame)`, and fork. If the fork `waits` for it, let it go on.'''
    there, go = threading.Event(), threading.Event()
    def watch(frame, event, _):
        if not there.is_set() and reaches(frame):
            there.set()
            go.wait()
    def stopped():
        sys.settrace(watch)
        background()
    (thread := threading.Thread(target=stopped, daemon=True)).start()
    while not there.wait(0.1):
        assert thread.is_alive(), "the thread never got there"
    if waits:
        os.register_at_fork(before=go.set)
    in_child(work)
    go.set()
    thread.join()
    work()

def named(name):
    return lambda frame: frame.f_code.co_name == name
"""


@pytest.fixture
def start(tmp_path):
    files = models.convolution(tmp_path)

    def start(code, *args, **environment):
        script = tmp_path / "program.py"
        if not script.exists():
            script.write_text(f"{PREAMBLE}\n{textwrap.dedent(code)}\nprint('done')\n")
        command, pipe = [sys.executable, script, *files, *args], subprocess.PIPE
        options = {"stdin": pipe, "stdout": pipe, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, env=os.environ | environment, **options)

    return start


def finish(process):
    try:
        assert (process.communicate(timeout=300)[0], process.returncode) == ("done\n", 0)
    finally:
        process.kill()


@needs_fork
def test_a_fork_after_a_run_and_at_each_stage_of_anothers(start):
    code = """
        predictor = new_predictor()
        serve(predictor, 1)
        def work():
            serve(predictor, 2)
            serve(predictor, 3, 41)
            serve(predictor.clone(), 4)
        in_child(lambda: in_child(work))
        for side, stage in enumerate(["_plan", "reserve", "_take", "run_table", "_maker", "_collect"], 200):
            fork_while(lambda: serve(predictor, 5, side), lambda: (work(), serve(predictor, 6, 500 + side)),
                       reaches=named(stage), waits=False)
    """
    finish(start(code))


@needs_fork
def test_forks_while_other_threads_are_inside_kernels(start):
    code = """
        predictor, stop = new_predictor(), threading.Event()
        serve(predictor, 1, 400)
        def keep_serving(own):
            while not stop.is_set():
                own.run([np.ones((1, 3, 400, 400), np.float32)])
        threads = [threading.Thread(target=keep_serving, args=[p]) for p in (predictor, predictor.clone())]
        [thread.start() for thread in threads]
        try:
            for value in range(10):
                in_child(lambda: serve(predictor, value, 400))
        finally:
            stop.set()
    """
    finish(start(code))


@needs_fork
def test_a_fork_during_a_compile(start, tmp_path):
    code = """
        predictor = new_predictor()
        fork_while(lambda: serve(predictor, 1), lambda: serve(predictor, 2), reaches=named("object_code"),
                   waits=True)
    """
    finish(start(code, YULOH_CACHE_DIR=str(tmp_path / "cold")))


@needs_fork
@pytest.mark.parametrize("module", ["yuloh._engine.ops.einsum", "yuloh.jit._cache"])
def test_a_fork_during_an_import(start, module):
    code = """
        import logging  # its handler for forks takes a lock that importing `jit` needs
        def work():
            assert paddle.jit.to_static(lambda x: paddle.einsum("i,i", x, x))(paddle.ones([3])) == 3
        def imports():
            paddle.jit, __import__(sys.argv[3])
        fork_while(imports, work, reaches=lambda at: at.f_globals["__name__"] == sys.argv[3], waits=True)
    """
    finish(start(code, module))


@needs_fork
def test_a_fork_during_a_capture(start):
    code = """
        warnings.simplefilter("error", UserWarning)
        class Remembering(paddle.nn.Layer):
            def forward(self, x):
                self.last = x * 2
                return paddle.tanh(self.last)
        for stage in ("_check_given", "optimised"):
            layer = paddle.jit.to_static(Remembering(), full_graph=True)
            layer.last = paddle.zeros([3])
            def work():
                assert layer.last.numpy().shape in [(3,), (4,)]
                assert np.allclose(layer(paddle.ones([4])).numpy(), np.tanh(2))
            fork_while(lambda: layer(paddle.ones([3])), work, reaches=named(stage), waits=False)
        loaded = paddle.jit.load(sys.argv[1].removesuffix(".pdmodel"))
        def train():
            for _ in range(2):
                assert (loaded(paddle.ones([1, 3, 8, 8])).numpy() == 27).all()
        fork_while(train, train, reaches=named("_capture"), waits=False)
    """
    finish(start(code))


@pytest.mark.parametrize("first", range(3))
def test_threads_may_each_be_the_first_to_use_a_part(start, first):
    code = """
        def by_statement():
            from yuloh.nn.functional import relu
            from yuloh.vision.transforms import Resize
        uses = [
            lambda: serve(new_predictor(), 1),
            lambda: paddle.nn.Linear(2, 2)(paddle.ones([2, 2])),
            lambda: paddle.jit.to_static(lambda x: x + 1)(paddle.ones([2])),
            lambda: paddle.to_tensor([1.0]).sum().numpy(),
            lambda: (paddle.no_grad(), paddle.amp.auto_cast, paddle.optimizer.SGD),
            lambda: (paddle.load, paddle.io.DataLoader, paddle.static.InputSpec),
            by_statement,
        ]
        sys.setswitchinterval(1e-4)
        first = 2 * int(sys.argv[3])
        threads = [threading.Thread(target=use) for use in uses[first:] + uses[:first]]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
    """
    finish(start(code, str(first)))


def test_processes_fill_one_cold_cache_together(start, tmp_path):
    code = """
        paddle.inference.Config
        print("ready", flush=True)
        sys.stdin.readline()
        serve(new_predictor(), int(sys.argv[3]))
        assert sys.argv[3] != "0" or "yuloh._engine.kernels.cpu.render" not in sys.modules
    """
    cache = tmp_path / "cold"
    for values in ("123", "0"):  # the last finds all that it needs, whole
        processes = [start(code, value, YULOH_CACHE_DIR=str(cache)) for value in values]
        assert [process.stdout.readline() for process in processes] == ["ready\n"] * len(values)
        for process in processes:
            print(file=process.stdin, flush=True)
        for process in processes:
            finish(process)
    assert {path.suffix for path in cache.glob("*/*")} == {".bin"}
    assert len([*cache.glob("graphs/*")]) == 1
