"""A loader's worker processes, as the loader sees them."""

from __future__ import annotations

import collections
import contextlib
import errno
import itertools
import multiprocessing
import os
import signal
import sys
import time
import weakref
from collections.abc import Iterator
from multiprocessing.reduction import ForkingPickler
from typing import Any

from .._engine.base import signals
from . import _transport
from ._failures import Failure
from ._serving import EndOfStream, Job, serve

_EXIT_SECONDS = 1.0
_POLL_SECONDS = 1.0
_REPORT_SECONDS = 0.1  # for a fork server to pass a status on
_USUAL_METHOD = "fork" if sys.platform == "linux" else "spawn"
_UNKNOWN_STATUS = 256  # no POSIX process can give it


class _SentLater:
    """Pickles a job while its process is spawned, as shared locks and values require, but holds it back.

    multiprocessing would block for ever on writing a large job to a process that died while starting.
    """

    def __init__(self, job: Job) -> None:
        self.job = job

    def __reduce__(self) -> tuple[Any, ...]:
        self.contents = ForkingPickler.dumps(self.job)
        return type(None), ()


class Workers:
    """Processes that take turns at batches, so that both the order and the random numbers repeat."""

    def __init__(self, job: Job) -> None:
        self._processes: list[Any] = []
        self._connections: list[Any] = []
        self._awaited: collections.deque[int] = collections.deque()  # whose replies are due, in order
        self.owner = os.getpid()
        self.close = weakref.finalize(self, _stop, self.owner, self._processes, self._connections)
        method = multiprocessing.get_start_method(allow_none=True)
        self._method = method or _USUAL_METHOD
        try:
            held = [self._start(number, job) for number in range(job.num_workers)]
            for connection, later in zip(self._connections, held, strict=True):
                if later is not None:
                    with contextlib.suppress(ConnectionError), signals.without_sigpipe():
                        connection.send_bytes(later.contents)
        except BaseException:
            self.close()
            raise
        finally:
            if method is None:  # spawning fixes it, and the program could then no longer choose
                multiprocessing.set_start_method(None, force=True)

    def _start(self, number: int, job: Job) -> _SentLater | None:
        context: Any = multiprocessing.get_context(self._method)
        ours, theirs = context.Pipe()
        _transport.keep_from_forks(ours)
        self._connections.append(ours)
        later = None if self._method == "fork" else _SentLater(job)
        # A forked worker has the host's handler for Ctrl-C until it has started.
        with theirs, contextlib.nullcontext() if later else signals.blocked("SIGINT"):
            process = context.Process(target=serve, args=(theirs, number, later or job), daemon=True)
            process.start()
            self._processes.append(process)
        return later

    def begin(self, requests: Iterator[Any], depth: int, timeout: float) -> Iterator[Any]:
        """Ask each worker for `depth` batches now, and return an iterator that keeps them that far ahead."""
        for connection in self._connections:
            _transport.limit_silence(connection, timeout)
        while self._awaited:  # left from a pass that was broken off
            self._receive(self._awaited.popleft(), timeout)
        for number in itertools.chain(*[range(len(self._processes))] * depth):
            self._ask(number, requests)
        return self._collect(requests, timeout)

    def _collect(self, requests: Iterator[Any], timeout: float) -> Iterator[Any]:
        while self._awaited:
            number = self._awaited.popleft()
            reply = self._receive(number, timeout)
            if isinstance(reply, Failure):
                raise reply.error(number)
            if not isinstance(reply, EndOfStream):
                self._ask(number, requests)
                yield reply

    def _ask(self, number: int, requests: Iterator[Any]) -> None:
        for request in itertools.islice(requests, 1):
            self._awaited.append(number)
            # A death is reported when the reply is due.
            with contextlib.suppress(ConnectionError), signals.without_sigpipe():
                self._connections[number].send(request)

    def _receive(self, number: int, timeout: float) -> Any:
        connection = self._connections[number]
        deadline = time.monotonic() + (timeout or float("inf"))
        while not _has_news(connection, max(0.0, min(_POLL_SECONDS, deadline - time.monotonic()))):
            for other, process in enumerate(self._processes):
                if _has_ended(process):
                    raise self._death(other)
            if time.monotonic() >= deadline:
                raise _timed_out(number, timeout)
        try:
            parcel = _transport.receive(connection)
        except BlockingIOError:
            raise _timed_out(number, timeout) from None
        except (EOFError, OSError) as error:
            if getattr(error, "errno", None) == errno.EMFILE:
                raise
            raise self._death(number) from error
        return _transport.unpack(parcel)

    def _death(self, number: int) -> RuntimeError:
        process = self._processes[number]
        _wait(process, time.monotonic() + _EXIT_SECONDS)
        code = process.exitcode
        if code is None:
            what = "closed its connection."
        elif code == _UNKNOWN_STATUS and os.name == "posix":
            what = "has ended. This program's handling of SIGCHLD took its status."
        elif code < 0:
            what = f"was killed by signal {-code} ({signal.strsignal(-code)})."
            what += " The system may have run out of memory." if -code == 9 else ""
        elif code >= 0xC0000000:  # Windows' code for an exception
            what = f"crashed with status 0x{code:X}."
        else:
            what = f"exited with status {code}."
            if self._method != "fork":
                what += " Workers import the main script, which needs `if __name__ == '__main__':`."
        return RuntimeError(f"DataLoader worker {number} (pid {process.pid}) {what}")


def _timed_out(number: int, timeout: float) -> RuntimeError:
    return RuntimeError(f"DataLoader timed out: worker {number} gave no batch in {timeout} seconds.")


def _has_news(connection: Any, seconds: float) -> bool:
    """Wait for a message, or for the other end to close."""
    try:
        return connection.poll(seconds)
    except OSError:  # as Windows reports the second
        return True


def _has_ended(process: Any) -> bool:
    if process.exitcode is None and os.name == "posix":
        # If the host ignores SIGCHLD or reaps its children, multiprocessing takes them to run for ever.
        try:
            os.kill(process.pid, 0)
        except OSError:
            process.join(_REPORT_SECONDS)
            if process.exitcode is None:
                process._popen.returncode = _UNKNOWN_STATUS
    return process.exitcode is not None


def _wait(process: Any, deadline: float) -> bool:
    """Tell whether a process has ended by the deadline."""
    while not (has_ended := _has_ended(process)) and time.monotonic() < deadline:
        process.join(_REPORT_SECONDS)
    return has_ended


def _stop(owner: int, processes: list[Any], connections: list[Any]) -> None:
    if os.getpid() != owner:
        return
    for connection in connections:
        connection.close()
    deadline = time.monotonic() + _EXIT_SECONDS
    for process in processes:
        if not _wait(process, deadline):
            process.kill()
            _wait(process, float("inf"))
        process.close()
