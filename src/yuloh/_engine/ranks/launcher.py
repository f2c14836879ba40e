"""Runs one machine's share of a job: starts its ranks, serves them PMI, and ends them if any rank fails."""

from __future__ import annotations

import contextlib
import json
import math
import os
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from ..base import settings
from . import environment
from .hub import Hub, keep_alive
from .lines import Lines
from .pmi import PmiServer

_TICK_SECONDS = 0.05
_GRACE_SECONDS = 2.0  # from SIGTERM to SIGKILL

# It outlives a launcher that is killed, and then kills the process groups that it was last told of.
_REAPER = """
import os, sys
for group in (sys.stdin.readlines() or [""])[-1].split():
    try: os.killpg(int(group), 9)
    except OSError: pass
"""


class JobError(RuntimeError):
    """The job has failed. `local_rank` says which rank failed first, if it was on this machine."""

    local_rank: int | None = None


@dataclass(frozen=True)
class Job:
    ranks: int  # on this machine
    devices: Sequence[str] = ()  # a GPU for each of them, if they use GPUs
    machines: int = 1
    machine: int = -1  # this one's number, or -1 for any
    master: tuple[str, int] | None = None
    name: str = "default"
    restarts: int = 0
    first_port: int = 6070  # of the endpoints that programs are shown; nothing listens there
    patience: float = 600.0  # seconds, for the other machines to come


class Rank(Protocol):
    """A process that leads a process group."""

    pid: int

    def poll(self) -> int | None: ...


# Takes a rank's local number, the variables to set, and the socket that it must find as PMI_FD.
Start = Callable[[int, dict[str, str], socket.socket], Rank]


def run_job(
    job: Job, start: Start, tick: Callable[[], None] = lambda: None, note: Callable[[str], None] = print
) -> None:
    """Return when all ranks on all machines succeed. `tick` is called often, and `note` on a restart."""
    if os.name != "posix":
        raise JobError(
            "Launching needs a POSIX system. On Windows, use the `mpiexec` of Microsoft or Intel MPI."
        )
    hub, host = _meet(job)
    command = [sys.executable, "-I", "-S", "-c", _REAPER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True, start_new_session=True) as reaper:
        hub.tell(
            "hello", job=job.name, machines=job.machines, machine=job.machine, ranks=job.ranks, host=host
        )
        attempt: _Attempt | None = None
        try:
            while True:
                tick()
                for message in _poll(hub, attempt):
                    if message["kind"] == "start":
                        attempt = _Attempt(job, message, hub, reaper.stdin)
                        attempt.start(start)
                    elif message["kind"] == "end":
                        return _conclude(message["why"], attempt)
                    elif attempt and message["kind"] == "fence":
                        attempt.pmi.release(message["entries"])
                    elif attempt:
                        note(f"{message['why']}. Starting again.")
                        attempt.stop()
                        attempt.tell("stopped")
                        attempt = None
        finally:
            if attempt:
                attempt.stop()
            hub.close()
            tick()


def _conclude(why: str | None, attempt: _Attempt | None) -> None:
    if why is not None:
        error = JobError(f"{why}.")
        error.local_rank = (
            attempt.failure[1] if attempt and attempt.failure and attempt.failure[0] == why else None
        )
        raise error


def _poll(hub: Lines, attempt: _Attempt | None) -> list[dict[str, Any]]:
    """Serve the ranks for a moment, and return the hub's messages."""
    ready = select.select([hub, *(attempt.links if attempt else ())], [], [], _TICK_SECONDS)[0]
    if attempt:
        attempt.attend([link for link in ready if link is not hub])
    if hub not in ready:
        return []
    lines = hub.read()
    try:
        return (
            [{"kind": "end", "why": "the master's launcher has gone"}]
            if lines is None
            else [*map(json.loads, lines)]
        )
    except ValueError:
        raise JobError("What listens at the master's address is not a yuloh launcher.") from None


def _meet(job: Job) -> tuple[Lines, str]:
    """Return a link to the hub, and this machine's address. Whoever can listen as master runs the hub."""
    listener, master = None, job.master if job.machines > 1 else None
    if job.machines > 1 and master is None:
        raise JobError("A job on several machines needs --master HOST:PORT, or --ips.")
    deadline = time.monotonic() + job.patience
    while master and listener is None:
        try:
            listener = socket.create_server(master)
        except OSError:
            try:
                connection = socket.create_connection(master, timeout=5)
            except OSError as error:
                if time.monotonic() > deadline or isinstance(error, socket.gaierror):
                    raise JobError(
                        f"The master at {master[0]}:{master[1]} cannot be reached: {error}."
                    ) from None
                time.sleep(0.2)
            else:
                connection.settimeout(None)
                return Lines(keep_alive(connection)), connection.getsockname()[0]
    own, theirs = socket.socketpair()
    hub = Hub(theirs, listener, job.machines, job.name, job.restarts)
    threading.Thread(target=hub.run, args=[job.patience], name="yuloh-hub", daemon=True).start()
    return Lines(own), listener.getsockname()[0] if listener else "127.0.0.1"


def _ending(status: int) -> str:
    if status > 0:
        return f"exited with status {status}"
    try:
        return f"was killed by {signal.Signals(-status).name}"
    except ValueError:  # most real-time signals have no name
        return f"was killed by signal {-status}"


class _Attempt:
    def __init__(self, job: Job, plan: dict[str, Any], hub: Lines, reaper: Any) -> None:
        self._job, self._plan, self._hub, self._reaper = job, plan, hub, reaper
        counts = [machine["ranks"] for machine in plan["machines"]]
        self._first = sum(counts[: plan["machine"]])
        self.pmi = PmiServer(
            plan["name"], counts, job.ranks, lambda entries: self.tell("fence", entries=entries)
        )
        self.links: dict[Lines, int] = {}  # that are open, with their ranks' local numbers
        self.failure: tuple[str, int] | None = None
        self._ranks: list[tuple[Rank, Lines]] = []
        self._is_done = False
        self._timeout, self._join_by = environment.timeout_seconds(), math.inf

    def tell(self, kind: str, **fields: Any) -> None:
        self._hub.tell(kind, attempt=self._plan["attempt"], **fields)

    def start(self, start: Start) -> None:
        for local in range(self._job.ranks):
            own, theirs = socket.socketpair()
            self.links[link := Lines(own)] = local
            with theirs:
                self._ranks.append((start(local, self._variables(local), theirs), link))
            print(*(rank.pid for rank, _ in self._ranks), file=self._reaper, flush=True)

    def _variables(self, local: int) -> dict[str, str]:
        job, machines, rank = self._job, self._plan["machines"], self._first + local
        endpoints = [
            f"{own['host']}:{job.first_port + index}" for own in machines for index in range(own["ranks"])
        ]
        values = dict.fromkeys(["PADDLE_TRAINER_ID", "PADDLE_GLOBAL_RANK", "PMI_RANK"], rank)
        values |= dict.fromkeys(["PADDLE_TRAINERS_NUM", "PADDLE_GLOBAL_SIZE", "PMI_SIZE"], len(endpoints))
        values |= dict.fromkeys(["PADDLE_RANK_IN_NODE", "PADDLE_LOCAL_RANK", "MPI_LOCALRANKID"], local)
        values |= dict.fromkeys(["PADDLE_LOCAL_SIZE", "MPI_LOCALNRANKS"], job.ranks)
        values |= {"PADDLE_NNODES": len(machines), "PADDLE_RESTART_COUNT": self._plan["attempt"]}
        if not {"YULOH_NUM_THREADS", "OMP_NUM_THREADS"} & os.environ.keys():
            values["OMP_NUM_THREADS"] = max(settings.usable_cores() // job.ranks, 1)
        texts = {name: str(value) for name, value in values.items()}
        texts |= {"PADDLE_TRAINER_ENDPOINTS": ",".join(endpoints), "PADDLE_CURRENT_ENDPOINT": endpoints[rank]}
        return texts | ({"FLAGS_selected_gpus": job.devices[local]} if job.devices else {})

    def attend(self, readable: list[Lines]) -> None:
        for link in readable:
            for line in (lines := link.read()) or ():
                if why := self.pmi.answer(link, line):
                    self._fail(self.links[link], why)
            if lines is None:
                del self.links[link]
        if self.pmi.met:
            self._join_by = min(self._join_by, time.monotonic() + self._timeout)
        statuses = [rank.poll() for rank, _ in self._ranks]
        # A rank that was killed is the cause of those that then raise.
        for local, status in sorted(enumerate(statuses), key=lambda pair: pair[1] or 0):
            link = self._ranks[local][1]
            if status:
                self._fail(local, _ending(status))
            elif status == 0 and link not in self.links and link in self.pmi.clients:
                self._fail(local, "exited without ending MPI")
            elif status == 0 and link not in self.pmi.met and self.pmi.clients:
                self._fail(local, "exited before it joined the others")
            elif link not in self.pmi.met and self.pmi.clients and time.monotonic() > self._join_by:
                self._fail(local, "stalled before it joined the others")
        if statuses == [0] * self._job.ranks and not self.failure and not self._is_done:
            self._is_done = True
            self.tell("done")

    def _fail(self, local: int, what: str) -> None:
        if self.failure is None:
            host = self._plan["machines"][self._plan["machine"]]["host"]
            self.failure = (
                f"Rank {self._first + local}{f' on {host}' * (self._job.machines > 1)} {what}",
                local,
            )
            self.tell("failed", why=self.failure[0])

    def stop(self) -> None:
        """End the ranks, and whatever they started."""
        for number in (signal.SIGTERM, signal.SIGKILL):
            for rank, _ in self._ranks:
                # One that is still running may have no group yet.
                for kill in (os.killpg, os.kill) if rank.poll() is None else (os.killpg,):
                    with contextlib.suppress(ProcessLookupError, PermissionError):
                        kill(rank.pid, number)
                        break
            deadline = time.monotonic() + _GRACE_SECONDS
            while any(rank.poll() is None for rank, _ in self._ranks) and time.monotonic() < deadline:
                time.sleep(0.01)
        for _, link in self._ranks:
            link.close()
        self._ranks, self.links = [], {}
        print(file=self._reaper, flush=True)
