"""Starts and ends MPI, and waits for its operations without ever hanging.

Every operation is non-blocking, and a waiting rank also reads notes from the others. One that exits says how
many operations it has started, so a wait for any later one fails at once. One whose wait times out asks who
else is waiting: those that do not answer are the ones that have stalled.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from . import environment

_NO_NETWORK = {"UCX_TLS": "self,sm", "FI_PROVIDER": "shm"}  # MPI listens on every transport that it has
_BUSY_SECONDS = 0.05  # a transfer moves only while it is polled, so a wait sleeps only once it is long
_NAP_SECONDS = 0.0002
_ANSWER_SECONDS = 1.0
_ASK, _ANSWER, _LEFT = "ask", "answer", "left"

_yield = getattr(os, "sched_yield", lambda: None)

# For each other rank that an operation needs: what that rank counts it under, and which of those it is.
Needs = Sequence[tuple[int, Hashable, int]]


class World:
    def __init__(self) -> None:
        self.mpi = mpi = _load_mpi()
        if is_ours := not mpi.Is_initialized():
            mpi.Init_thread(mpi.THREAD_SERIALIZED)
        self.rank, self.size = mpi.COMM_WORLD.rank, mpi.COMM_WORLD.size
        if (expected := environment.size()) not in (1, self.size):
            raise RuntimeError(
                f"The environment says that the job has {expected} ranks, but MPI finds {self.size}. "
                "Start it with `yuloh launch`, which needs an MPI of MPICH's family, or with the "
                f"`mpiexec` or `srun` that belongs to this MPI ({mpi.get_vendor()[0]})."
            )
        environment.has_joined = True
        self.started = Counter[Hashable]()
        self.unfinished: set[Task] = set()  # MPI uses their memory, even if the program drops them
        self._notes = mpi.COMM_WORLD.Dup()
        self._left: dict[int, Counter[Hashable]] = {}
        self._answered: set[int] = set()
        self._sending: list[Any] = []
        self.has_failed, self._process, self._ends_mpi = False, os.getpid(), is_ours
        atexit.register(self.leave)

    def wait(self, is_done: Callable[[], bool], what: str, needs: Needs, timeout: float) -> None:
        start = time.monotonic()
        while not is_done():
            if (waited := time.monotonic() - start) < _BUSY_SECONDS:
                _yield()
                continue
            time.sleep(_NAP_SECONDS)
            self._read_notes()
            for rank, key, count in needs if self._left else ():
                if rank in self._left and self._left[rank][key] < count:
                    self.has_failed = True
                    raise RuntimeError(f"{what}: rank {rank} has exited without taking its part in it.")
            if waited > timeout:
                self.has_failed = True
                raise TimeoutError(f"{what}: rank {self.rank} gave up after {timeout:g} s. {self._blame()}")

    def _tell_all(self, *note: Any) -> None:
        self._sending += [self._notes.isend(note, rank) for rank in range(self.size) if rank != self.rank]

    def _read_notes(self) -> None:
        status = self.mpi.Status()
        while message := self._notes.improbe(status=status):
            rank, (kind, *rest) = status.source, message.recv()
            if kind == _ASK:
                self._sending.append(self._notes.isend((_ANSWER,), rank))
            elif kind == _LEFT:
                self._left[rank] = rest[0]
            self._answered.add(rank)

    def _blame(self) -> str:
        self._answered = {self.rank, *self._left}
        self._tell_all(_ASK)
        deadline = time.monotonic() + _ANSWER_SECONDS
        while time.monotonic() < deadline:  # to its end, since others may be asking too
            time.sleep(_NAP_SECONDS)
            self._read_notes()
        if silent := sorted(set(range(self.size)) - self._answered):
            return f"These have stalled: {', '.join(f'rank {rank}' for rank in silent)}."
        return "Every rank is waiting, so they have not made the same calls in the same order."

    def leave(self) -> None:
        """Ending MPI waits for all ranks. One that has failed does not, so that its launcher ends the job."""
        if os.getpid() != self._process or self.has_failed or hasattr(sys, "last_value"):
            return
        if self.mpi.Is_finalized():
            return
        atexit.unregister(self.leave)
        self._tell_all(_LEFT, self.started)
        self.wait(lambda: len(self._left) == self.size - 1, "exit", (), float("inf"))
        self.mpi.Request.Waitall(self._sending)
        if self._ends_mpi:
            self.mpi.Finalize()


class Task:
    """An operation under way. Its results may be read only once it is waited for, or found complete."""

    def __init__(
        self,
        request: Any,
        what: str,
        needs: Needs,
        timeout: float,
        memory: Any,
        then: Callable[[], Any] | None,
        after: Task | None = None,
    ) -> None:
        self._request, self._memory, self._then, self._after = request, memory, then, after
        self._error: Exception | None = None
        self._terms = what, needs, timeout
        self.when_over: Callable[[Task], Any] | None = None  # called once, whether it succeeds or fails
        world().unfinished.add(self)

    def is_completed(self) -> bool:
        if self._error is None and self._request is not None:
            try:
                if not self._advance():
                    return False
            except world().mpi.Exception as error:
                world().unfinished.discard(self)
                self._error = RuntimeError(
                    f"{self._terms[0]} failed. Do the ranks' tensors agree in size? {error}"
                )
            except Exception as error:
                self._error = error
            if self.when_over:
                self.when_over(self)
        if self._error:
            raise self._error
        return True

    def _advance(self) -> bool:
        status = world().mpi.Status()
        if (self._after and not self._after.is_completed()) or not self._request.Test(status):
            return False
        self._request, self.status = None, status
        world().unfinished.discard(self)
        if self._then:
            self._then()
        self._memory = self._then = None
        return True

    def wait(self) -> bool:
        world().wait(self.is_completed, *self._terms)
        return True

    synchronize = cpu_wait = wait


@functools.cache
def world() -> World:
    return World()


def leave() -> None:
    if world.cache_info().currsize:
        world().leave()


def _load_mpi() -> Any:
    if environment.is_on_one_machine():
        for name, value in _NO_NETWORK.items():
            os.environ.setdefault(name, value)
    with contextlib.suppress(ImportError):
        import mpi4py

        if "mpi4py.MPI" not in sys.modules:
            mpi4py.rc.initialize = mpi4py.rc.finalize = False
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        raise RuntimeError(
            f'Several ranks need MPI. Install it with: pip install "yuloh[mpi]". {error}'
        ) from error
    return MPI
