"""The life of a worker process: it answers each request with one reply, in order."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import pickle
import queue
import random
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._engine.base import generator
from . import _transport
from ._batches import Source, as_arrays
from ._failures import Failure
from .dataloader import worker

_GRACE_SECONDS = 0.2


@dataclass
class Job:
    source: Source
    num_workers: int
    seed: int
    worker_init_fn: Callable[[int], Any] | None
    use_shared_memory: bool


class NextInStream(NamedTuple):
    """A request for an IterableDataset's next batch. A new `epoch` starts the stream again."""

    epoch: int


class EndOfStream:
    """The reply when an IterableDataset has no more batches."""


def serve(connection: Any, number: int, job: Job | None) -> None:
    """Run worker `number`. Without a `job`, that is the first message."""
    _take_over_signals()
    _transport.keep_from_forks(connection)
    failure = None
    try:
        job = job or pickle.loads(connection.recv_bytes())
    except Exception as error:
        failure = Failure(error)
    # Threads work the connection, so that neither process ever blocks the other by sending.
    requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    replies: queue.SimpleQueue[_transport.Parcel] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(connection, requests), daemon=True).start()
    threading.Thread(target=_answer, args=(connection, replies), daemon=True).start()
    if job is not None:
        try:
            _become_worker(number, job)
        except BaseException as error:
            failure = Failure(error)
        else:
            reader = _Reader(job)
            for request in iter(requests.get, None):
                replies.put(reader.reply(request))
            return
    for _ in iter(requests.get, None):  # leaving now would look like a crash
        replies.put(_transport.pack(failure, use_shared_memory=False))


def _take_over_signals() -> None:
    signal.set_wakeup_fd(-1)  # a forked worker shares it with the host's event loop
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the loader's process, which then stops us
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    if sys.platform == "linux" and (parent := multiprocessing.parent_process()):
        import fcntl

        # `_listen` cannot end a worker whose dataset keeps the GIL, so the system does when this pipe closes.
        with contextlib.suppress(OSError):
            fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, os.getpid())
            fcntl.fcntl(parent.sentinel, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)


def _become_worker(number: int, job: Job) -> None:
    worker._current = worker.WorkerInfo(number, job.num_workers, job.source.dataset, job.seed)
    os.environ["YULOH_NUM_THREADS"] = "1"  # the workers are the parallelism
    if limit_torch := getattr(sys.modules.get("torch"), "set_num_threads", None):
        limit_torch(1)  # or its OpenMP would wait for ever for threads that a fork left behind
    random.seed(job.seed + number)
    generator.default_generator.state = generator.State(job.seed + number)
    np.random.seed(np.random.SeedSequence([number, job.seed % 2**32, job.seed >> 32, 0]).generate_state(4))
    if job.worker_init_fn is not None:
        job.worker_init_fn(number)


class _Reader:
    """Carries on after an error, as a persistent worker's may be in a batch that nobody takes."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._epoch, self._stream = 0, job.source.stream()

    def reply(self, request: bytes) -> _transport.Parcel:
        try:
            batch = as_arrays(self._batch(pickle.loads(request)))
            return _transport.pack(batch, self._job.use_shared_memory)
        except BaseException as error:
            return _transport.pack(Failure(error), use_shared_memory=False)

    def _batch(self, request: Any) -> Any:
        if not isinstance(request, NextInStream):
            return self._job.source.fetch(request)
        if request.epoch != self._epoch:
            self._epoch, self._stream = request.epoch, self._job.source.stream()
        return next(self._stream, EndOfStream())


def _listen(connection: Any, requests: queue.SimpleQueue[bytes | None]) -> None:
    with contextlib.suppress(EOFError, OSError):
        while True:
            requests.put(connection.recv_bytes())
    # The loader has finished or died. An idle worker leaves in good order, and a busy one is cut short.
    requests.put(None)
    time.sleep(_GRACE_SECONDS)
    os._exit(0)


def _answer(connection: Any, replies: queue.SimpleQueue[_transport.Parcel]) -> None:
    try:
        while True:
            _transport.send(connection, replies.get())
    except ConnectionError:
        pass  # the loader has gone, which `_listen` deals with
    except BaseException:
        traceback.print_exc()
        os._exit(1)
