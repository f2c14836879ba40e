"""Run `.json` files in real Paddle, in its own environment:

python -m tests.conformance.run_json FOLDER

FOLDER/jobs.pickle lists tasks: a model's name, a way to run it, and runs of inputs. What each gives goes to
FOLDER/results.pickle, a record after another. A child process does the work, and is replaced if it crashes.
"""

import os
import pickle
import signal
import sys
from pathlib import Path

import paddle
from paddle import inference

from tests.support.predictors import paddle_predictor, run_paddle

SECONDS_PER_MODEL = 120
TASKS_PER_PROCESS = 100  # Paddle slows down with each program that it has run


def files_at(prefix):
    params = Path(f"{prefix}.pdiparams")
    return Path(f"{prefix}.json"), params if params.exists() and params.stat().st_size else None


def plain(prefix, runs):
    predictor = paddle_predictor(*files_at(prefix))
    return [run_paddle(predictor, inputs) for inputs in runs]


def default(prefix, runs):
    model, params = files_at(prefix)
    config = inference.Config(str(model), str(params or ""))
    config.disable_glog_info()
    predictor = inference.create_predictor(config)
    return [run_paddle(predictor, inputs) for inputs in runs]


def call(layer, inputs):
    return paddle.utils.flatten(layer(*map(paddle.to_tensor, inputs.values())))


def layer(prefix, runs):
    loaded = paddle.jit.load(str(prefix))
    return [[result.numpy() for result in call(loaded, inputs)] for inputs in runs]


def gradients(prefix, runs):
    """The gradients of the outputs' sum of squares, by the name of each parameter that gets one."""
    loaded = paddle.jit.load(str(prefix))
    loaded.train()
    sum(result.square().sum() for result in call(loaded, runs[0])).backward()
    return {item.name: item.grad.numpy() for item in loaded.parameters() if item.grad is not None}


WAYS = {way.__name__: way for way in (plain, default, layer, gradients)}


def work(folder, tasks, progress):
    log = os.open(folder / "log.txt", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.dup2(log, 1)
    os.dup2(log, 2)
    for name, way, runs in tasks:
        os.write(progress, b".")
        signal.alarm(SECONDS_PER_MODEL)
        try:
            result = WAYS[way](folder / name, runs)
        except Exception as error:
            result = f"{type(error).__name__}: {' '.join(str(error).rpartition('Summary')[2].split())[:600]}"
        with open(folder / "results.pickle", "ab") as stream:
            pickle.dump(((name, way), result), stream)
    os.write(progress, b".")


def main(folder):
    tasks = pickle.loads((folder / "jobs.pickle").read_bytes())
    while tasks:
        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                work(folder, tasks[:TASKS_PER_PROCESS], writing)
            finally:
                os._exit(0)
        os.close(writing)
        with open(reading, "rb") as progress:
            tasks = tasks[min(len(progress.read()), TASKS_PER_PROCESS) :]
        os.waitpid(child, 0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
