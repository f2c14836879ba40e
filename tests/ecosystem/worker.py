"""Serves the driver from inside a toolkit's environment. Each request runs in a fork, which may crash."""

import importlib
import os
import pickle
import signal
import sys
import traceback
from multiprocessing.connection import Connection

from tests.ecosystem import stages

SECONDS = 900


def attempt(stage, model, arguments):
    try:
        return getattr(stages, stage)(model, **arguments)
    except BaseException as error:
        traceback.print_exc()
        return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"


def in_fork(*request):
    """Return a stage's result, or a line that says how it failed."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        signal.alarm(SECONDS)
        with open(writing, "wb") as pipe:
            pickle.dump(attempt(*request), pipe)
        os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        answer = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return pickle.loads(answer) if status == 0 else f"died with status {status}"


def main(toolkit, descriptor):
    module, driver = (
        importlib.import_module(f"tests.ecosystem.toolkits.{toolkit}"),
        Connection(int(descriptor)),
    )
    parts = {
        part: {model.name: model for model in getattr(module, part)()} for part in ("architectures", "sweep")
    }
    driver.send({part: list(models) for part, models in parts.items()})
    while request := driver.recv():
        part, name, stage, arguments = request
        print(f"== {name}: {stage}", flush=True)
        driver.send(in_fork(stage, parts[part][name], arguments))


if __name__ == "__main__":
    main(*sys.argv[1:])
