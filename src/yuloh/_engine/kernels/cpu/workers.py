"""Shares the compiling of several kernels with worker processes, which last no longer than the batch.

A worker is a bare interpreter that runs `codegen.py`, so the program's own main module is never imported
again. This process compiles too, and does whatever a worker fails to.
"""

from __future__ import annotations

import contextlib
import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence

from ...base import settings, signals
from . import codegen

_KERNELS_PER_WORKER = 4  # starting a worker costs about as much as two kernels
_MAX_WORKERS = 6  # this process cannot write sources fast enough for more
_PATIENCE = 10.0  # seconds to wait for workers' last kernels

_Jobs = queue.SimpleQueue[tuple[int, str] | None]


def compile_all(sources: Sequence[Callable[[], str]], processor: codegen.Processor) -> list[bytes]:
    """Return the object code of what each function in `sources` gives."""
    jobs: _Jobs = queue.SimpleQueue()
    texts: list[str] = []
    codes: dict[int, bytes] = {}
    feeders: list[threading.Thread] = []
    with contextlib.ExitStack() as cleanup:
        with contextlib.suppress(OSError, RuntimeError):  # the system refuses a process or a thread
            for _ in range(_worker_count(len(sources))):
                feeders.append(_start_worker(processor, jobs, codes, cleanup))
        for index, source in enumerate(sources):
            texts.append(source())
            jobs.put((index, texts[-1]))
        with contextlib.suppress(queue.Empty):
            while job := jobs.get_nowait():
                codes[job[0]] = codegen.object_code(job[1], processor)
        for _ in feeders:
            jobs.put(None)
        deadline = time.monotonic() + _PATIENCE
        for feeder in feeders:
            # Joining would also wait for a worker that is still starting, and has nothing to give.
            while feeder.is_alive() and len(codes) < len(texts) and time.monotonic() < deadline:
                feeder.join(0.002)
    return [codes.get(index) or codegen.object_code(text, processor) for index, text in enumerate(texts)]


def can_start_python() -> bool:
    """In a frozen or embedded interpreter, `sys.executable` may be the application itself."""
    name = os.path.basename(sys.executable or "").lower()
    return name.startswith("python") and not hasattr(sys, "frozen") and os.path.isfile(codegen.__file__)


def _worker_count(kernels: int) -> int:
    if not can_start_python() or kernels < _KERNELS_PER_WORKER:
        return 0
    return min(kernels // _KERNELS_PER_WORKER, settings.usable_cores() - 1, _MAX_WORKERS)


def _start_worker(
    processor: codegen.Processor, jobs: _Jobs, codes: dict[int, bytes], cleanup: contextlib.ExitStack
) -> threading.Thread:
    """Start a worker, and return the thread that hands it `jobs` and enters its answers in `codes`."""
    import llvmlite

    folder = os.path.dirname(os.path.dirname(llvmlite.__file__))
    process = subprocess.Popen(
        [sys.executable, "-I", "-S", "-B", codegen.__file__, folder, *processor],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    assert process.stdin and process.stdout
    requests, answers = process.stdin, process.stdout

    def feed() -> None:
        with signals.without_sigpipe(), contextlib.suppress(OSError, EOFError), requests, answers:
            codegen.receive(answers)
            while job := jobs.get():
                codegen.send(requests, job[1].encode())
                codes[job[0]] = codegen.receive(answers)

    feeder = threading.Thread(target=feed, name="yuloh-compile", daemon=True)

    def stop() -> None:
        jobs.put(None)
        process.kill()
        process.wait()

    cleanup.callback(stop)
    feeder.start()
    return feeder
