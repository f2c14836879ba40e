"""A pytest plugin for an emulated Python. It leaves compiling to the real processor, which is far faster.

The code is still loaded and run under emulation. YULOH_TEST_HOST_COMPILER starts a compile worker.
"""

import functools
import os
import shlex
import subprocess

from yuloh._engine.kernels.cpu import codegen, workers


@functools.cache
def _worker(processor):
    command = [*shlex.split(os.environ["YULOH_TEST_HOST_COMPILER"]), *processor]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    codegen.receive(worker.stdout)
    return worker


def _object_code(source, processor):
    worker = _worker(processor)
    codegen.send(worker.stdin, source.encode())
    return codegen.receive(worker.stdout)


def pytest_configure():
    codegen.object_code = _object_code
    workers._MAX_WORKERS = 0
