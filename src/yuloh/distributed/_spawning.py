"""`spawn`: run a function as the ranks of a job on this machine."""

from __future__ import annotations

import multiprocessing
import os
import queue
import socket
import sys
import threading
import traceback
from collections.abc import Callable, Iterable
from typing import Any

from .._engine.ranks.launcher import Job, JobError, run_job
from ..device import cuda

_OPTIONS = {"start_method", "gpus", "backend"}


def spawn(
    func: Callable[..., Any],
    args: Iterable[Any] = (),
    nprocs: int = -1,
    join: bool = True,
    daemon: bool = False,
    **options: Any,
) -> MultiprocessContext:
    """Call `func(*args)` in `nprocs` new processes: by default one for each GPU, or else one.

    The options are `gpus`, such as "0,1", `start_method`, and `backend`, which has no effect: tensors travel
    by where they are. If any rank fails, all are ended.
    """
    if unknown := options.keys() - _OPTIONS:
        raise ValueError(f"spawn: {sorted(unknown)} are not among the options, {sorted(_OPTIONS)}.")
    devices = options["gpus"].split(",") if options.get("gpus") else [*map(str, range(cuda.device_count()))]
    ranks = len(devices) or 1 if nprocs == -1 else nprocs
    if ranks < 1 or (options.get("gpus") and ranks > len(devices)):
        raise ValueError(f"spawn: nprocs is {nprocs}, but must be -1, or from 1 up to the number of `gpus`.")
    job = Job(ranks, devices if ranks <= len(devices) else ())
    context = MultiprocessContext(job, options.get("start_method") or "spawn", func, tuple(args), daemon)
    if join:
        context.join()
    return context


class MultiprocessContext:
    """The ranks that `spawn` started. Each of `return_queues` gets what its rank's function returned."""

    def __init__(
        self, job: Job, method: str, func: Callable[..., Any], args: tuple[Any, ...], daemon: bool
    ) -> None:
        self._context: Any = multiprocessing.get_context(method)
        self._call, self._daemon = (func, args), daemon
        self.processes: list[Any] = []
        self.return_queues: list[Any] = [queue.SimpleQueue() for _ in range(job.ranks)]
        self._pipes: list[Any] = []
        self._tracebacks: dict[int, str] = {}
        self._error: BaseException | None = None
        self._is_cancelled = False
        self._thread = threading.Thread(target=self._run, args=[job], name="yuloh-spawn", daemon=daemon)
        self._thread.start()

    def join(self, timeout: float | None = None) -> bool:
        """Wait, and return whether all ranks have ended. If one failed, raise an error with its traceback."""
        try:
            self._thread.join(timeout)
        except KeyboardInterrupt:
            self._is_cancelled = True
            raise
        if isinstance(error := self._error, JobError) and error.local_rank in self._tracebacks:
            raise JobError(f"{error}\n\n{self._tracebacks[error.local_rank]}")
        if error is not None:
            raise error
        return not self._thread.is_alive()

    def _run(self, job: Job) -> None:
        try:
            run_job(job, self._start, self._collect)
        except BaseException as error:
            self._error = error

    def _start(self, local: int, variables: dict[str, str], pmi: socket.socket) -> _Rank:
        receiver, sender = self._context.Pipe(False)
        process = self._context.Process(
            target=_be_rank, args=(variables, pmi, sender, *self._call), daemon=self._daemon
        )
        # A new interpreter imports the main module, and NumPy with it, before it reaches `_be_rank`.
        old = {name: os.environ.get(name) for name in variables}
        os.environ.update(variables)
        try:
            process.start()
        finally:
            sender.close()
            for name, value in old.items():
                os.environ.pop(name) if value is None else os.environ.update({name: value})
        self.processes.append(process)
        self._pipes.append(receiver)
        return _Rank(process)

    def _collect(self) -> None:
        for local, pipe in enumerate(self._pipes):
            if not pipe.closed and pipe.poll():
                with pipe:
                    try:
                        has_returned, value = pipe.recv()
                    except EOFError:
                        continue
                if has_returned:
                    self.return_queues[local].put(value)
                else:
                    self._tracebacks[local] = value
        if self._is_cancelled:
            self._is_cancelled = False
            raise JobError("The job was interrupted.")


class _Rank:
    def __init__(self, process: Any) -> None:
        self.pid, self.poll = process.pid, lambda: process.exitcode


def _be_rank(
    variables: dict[str, str], pmi: socket.socket, parent: Any, func: Any, args: tuple[Any, ...]
) -> None:
    from .._engine.ranks import world

    os.setsid()
    os.environ.update(variables, PMI_FD=str(pmi.detach()))
    try:
        parent.send((True, _flushed(func, args)))
    except SystemExit as stop:
        if stop.code:
            parent.send((False, traceback.format_exc()))
            os._exit(stop.code if isinstance(stop.code, int) else 1)
    except Exception:
        parent.send((False, traceback.format_exc()))
        os._exit(1)
    world.leave()  # multiprocessing may skip the usual exit handlers


def _flushed(func: Any, args: tuple[Any, ...]) -> Any:
    """What a rank has printed must not be lost when it ends abruptly."""
    try:
        return func(*args)
    finally:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
