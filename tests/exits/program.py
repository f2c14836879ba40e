"""Gets yuloh into a state, and ends the process in the middle of it: `python program.py STATE ENDING`."""

import atexit
import os
import random
import sys
import threading
import time
from pathlib import Path

import numpy as np
import thread_states

import yuloh as paddle
from yuloh import inference
from yuloh._engine.kernels.cpu import codegen, workers

MODEL = Path(__file__).parents[2] / "examples/digits/model"
BATCH = np.ones((2048, 1, 8, 8), np.float32)  # milliseconds of native code, in memory that free unmaps
alive = []


def predictor():
    config = inference.Config(str(MODEL))
    config.set_cpu_math_library_num_threads(3)
    alive.append(inference.create_predictor(config))
    predict(alive[-1])
    return alive[-1]


def predict(predictor, rows=None):
    (probabilities,) = predictor.run([BATCH[:rows]])
    assert abs(np.asarray(probabilities).sum(1) - 1).max() < 1e-5


def keep_doing(work, *args):
    """Return once a daemon thread has done `work` and gone on to do it again."""
    done = threading.Event()

    def repeat():
        while True:
            work(*args)
            done.set()

    threading.Thread(target=repeat, daemon=True).start()
    assert done.wait(80)
    time.sleep(random.uniform(0, 0.02))


def pool_spinning():
    predictor()


def pool_asleep():
    predictor()
    time.sleep(0.05)


def running():
    keep_doing(predict, predictor())


def running_clones():
    original = predictor()
    for _ in range(3):
        keep_doing(predict, original.clone())
    alive.clear()


def replanning():
    def work(predictor):
        predict(predictor, random.randrange(1000, 2048))
        predictor.try_shrink_memory()

    keep_doing(work, predictor())


def creating():
    keep_doing(lambda: (predictor(), alive.clear()))


def training():
    layer, x = paddle.nn.Linear(256, 256), paddle.ones([512, 256])
    optimizer = paddle.optimizer.SGD(1e-6, parameters=layer.parameters())
    keep_doing(lambda: (layer(x).mean().backward(), optimizer.step(), optimizer.clear_grad()))


def compiling():
    """End while LLVM is writing the machine code of a large kernel, which outlasts Python's shutdown."""
    os.environ["YULOH_CACHE_DIR"] = os.path.join(os.devnull, "unwritable")
    optimised, is_inside = codegen._optimised, threading.Event()

    def watch(source, processor):
        module = optimised(source, processor)
        if "winograd" in source:
            is_inside.set()
        return module

    codegen._optimised = watch
    workers._MAX_WORKERS = 0  # or another process might compile it
    operands = paddle.ones([4, 64, 32, 32]), paddle.ones([64, 64, 3, 3])
    threading.Thread(target=paddle.nn.functional.conv2d, args=operands, daemon=True).start()
    assert is_inside.wait(80)
    time.sleep(0.002)


def forked():
    """The child inherits a running predictor but not its threads. It starts its own, and ends likewise."""
    running()
    if child := os.fork():
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    else:
        keep_doing(predict, alive[0].clone())


def running_during_shutdown():
    """Predictors run in a thread that outlives the program, in an exit handler and in a finaliser."""

    clone = predictor().clone()

    class Late:
        def __del__(self, run=clone.run, batch=BATCH):
            run([batch])

    alive.append(Late())
    atexit.register(predict, alive[0])
    threading.Thread(target=lambda clone: [predict(clone) for _ in range(5)], args=[alive[0].clone()]).start()


if __name__ == "__main__":
    state, ending = sys.argv[1:]
    thread_states.keep()
    globals()[state]()
    if ending == "exit":
        sys.exit(3)
    if ending == "exception":
        raise LookupError("the end")
    if ending == "interrupt":
        raise KeyboardInterrupt
