"""Where a job's launchers meet. It numbers them, relays PMI's barriers, and says when to start and end.

It is a thread of the launcher on the master's machine. Messages are lines of JSON, and hold no code.
"""

from __future__ import annotations

import json
import secrets
import select
import socket
import time
from typing import Any

from . import environment
from .lines import Lines


class Hub:
    def __init__(
        self, own: socket.socket, listener: socket.socket | None, machines: int, job: str, restarts: int
    ) -> None:
        self._listener, self._machines, self._job, self._restarts = listener, machines, job, restarts
        self._links = [Lines(own)]
        self._members: dict[Lines, dict[str, Any]] = {}  # each one's greeting
        self._heard: dict[str, dict[Lines, Any]] = {}  # in this attempt, by kind
        self._attempt, self._is_over, self._has_failed = -1, False, False
        self._timeout, self._fenced_at = environment.timeout_seconds(), 0.0

    def run(self, patience: float) -> None:
        deadline = time.monotonic() + patience
        try:
            while not self._is_over:
                sources: list[Any] = [*self._links, *filter(None, [self._listener])]
                for source in select.select(sources, [], [], 0.2)[0]:
                    if self._listener and source is self._listener:
                        self._links.append(Lines(keep_alive(self._listener.accept()[0])))
                    elif source in self._links:
                        self._read(source)
                self._check_fence()
                if self._attempt < 0 and time.monotonic() > deadline:
                    self._end(
                        f"only {len(self._members)} of {self._machines} machines came in {patience:g} s"
                    )
        finally:
            for connection in filter(None, [*self._links, self._listener]):
                connection.close()

    def _read(self, link: Lines) -> None:
        lines = link.read()
        try:
            for line in lines or ():
                self._take(link, json.loads(line))
        except (ValueError, KeyError, TypeError):
            lines = None
        if lines is None:
            self._links.remove(link)
            link.close()
            if link in self._members:
                self._end(f"the launcher on {self._members.pop(link)['host']} has gone")

    def _take(self, link: Lines, message: dict[str, Any]) -> None:
        kind = message["kind"]
        if link not in self._members:
            return self._greet(link, message)
        if message["attempt"] != self._attempt or self._is_over:
            return None
        heard = self._heard.setdefault(kind, {})
        heard[link] = message
        if kind == "fence" and len(heard) == 1:
            self._fenced_at = time.monotonic()
        if kind == "failed":
            self._fail(message["why"])
        elif len(heard) == self._machines:
            if kind == "fence":
                parts = self._heard.pop(kind).values()
                self._tell_all("fence", entries={k: v for part in parts for k, v in part["entries"].items()})
            elif kind == "stopped":
                self._start()
            elif kind == "done":
                self._end(None)
        return None

    def _fail(self, why: str) -> None:
        if not self._has_failed:
            self._has_failed = True
            if self._attempt >= self._restarts:
                self._end(why)
            else:
                self._tell_all("stop", why=why)

    def _check_fence(self) -> None:
        """A launcher none of whose ranks has started MPI cannot know that other machines' are waiting."""
        waiting, done = self._heard.get("fence", {}), self._heard.get("done", {})
        for link, own in self._members.items() if waiting else ():
            first = sum(
                other["ranks"] for other in self._members.values() if other["machine"] < own["machine"]
            )
            if link in done:
                self._fail(f"Rank {first} on {own['host']} exited before it joined the others")
            # A little later than that launcher, which may know the very rank.
            elif link not in waiting and time.monotonic() > self._fenced_at + self._timeout + 2:
                self._fail(f"Rank {first} on {own['host']} stalled before it joined the others")

    def _greet(self, link: Lines, hello: dict[str, Any]) -> None:
        own: dict[str, Any] = {
            "host": str(hello["host"]),
            "ranks": int(hello["ranks"]),
            "machine": int(hello["machine"]),
        }
        if (hello["job"], hello["machines"]) != (self._job, self._machines):
            link.tell("end", why=f"the master runs the job {self._job!r} on {self._machines} machines")
        elif own["machine"] >= 0 and any(
            own["machine"] == other["machine"] for other in self._members.values()
        ):
            link.tell("end", why=f"another launcher already has --rank {own['machine']}")
        elif len(self._members) == self._machines:
            link.tell("end", why="the job already has all its machines")
        else:
            self._members[link] = own
            if len(self._members) == self._machines:
                self._number()
                self._start()

    def _number(self) -> None:
        """Those that asked for no number get the ones that are left, the master first."""
        spare = iter(sorted(set(range(self._machines)) - {own["machine"] for own in self._members.values()}))
        for own in (self._members[link] for link in self._links if link in self._members):
            own["machine"] = own["machine"] if own["machine"] >= 0 else next(spare)

    def _start(self) -> None:
        self._attempt, self._heard, self._has_failed = self._attempt + 1, {}, False
        machines, name = sorted(self._members.values(), key=lambda own: own["machine"]), secrets.token_hex(8)
        for link, own in self._members.items():
            link.tell("start", attempt=self._attempt, name=name, machine=own["machine"], machines=machines)

    def _tell_all(self, kind: str, **fields: Any) -> None:
        for link in self._members:
            link.tell(kind, **fields)

    def _end(self, why: str | None) -> None:
        if not self._is_over:
            self._tell_all("end", why=why)
        self._is_over = True


def keep_alive(connection: socket.socket) -> socket.socket:
    """Have the system notice, in about half a minute, a machine that vanishes without closing."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in (("TCP_KEEPIDLE", 10), ("TCP_KEEPINTVL", 5), ("TCP_KEEPCNT", 4), ("TCP_NODELAY", 1)):
        if hasattr(socket, name):
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return connection
