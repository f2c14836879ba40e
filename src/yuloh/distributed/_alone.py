"""The group of a process that is in no job, so that code written for groups also runs without MPI."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .._engine.base.dtypes import Array
from ._groups import Group

_Then = Callable[[], Any] | None


class _Done:
    def is_completed(self) -> bool:
        return True

    wait = synchronize = cpu_wait = is_completed


def _done(then: _Then, data: Array | None = None, out: Array | None = None) -> _Done:
    if data is not None and out is not None:
        out[...] = data.reshape(out.shape)
    if then:
        then()
    return _Done()


class LoneChannel:
    """With one member, every collective is at most a copy."""

    rank, size, on_gpu = 0, 1, None

    def barrier(self) -> _Done:
        return _Done()

    def all_reduce(self, data: Array, kind: str, then: _Then = None, *terms: Any, label: str = "") -> _Done:
        return _done(then)

    def broadcast(self, data: Array, root: int, then: _Then = None, *terms: Any, label: str = "") -> _Done:
        return _done(then)

    def reduce(
        self, data: Array, out: Array, kind: str, root: int, then: _Then = None, *terms: Any, label: str = ""
    ) -> _Done:
        return _done(then, data, out)

    def reduce_scatter(
        self, data: Array, out: Array, kind: str, then: _Then = None, *terms: Any, label: str = ""
    ) -> _Done:
        return _done(then, data, out)

    def all_gather(self, data: Array, out: Array, then: _Then = None, *terms: Any, label: str = "") -> _Done:
        return _done(then, data, out)

    def gather(
        self, data: Array, out: Array, root: int, then: _Then = None, *terms: Any, label: str = ""
    ) -> _Done:
        return _done(then, data, out)

    scatter = gather

    def all_to_all(
        self, data: Array, sizes: Any, out: Array, out_sizes: Any, then: _Then = None, *terms: Any
    ) -> _Done:
        return _done(then, data, out)

    def exchange_objects(self, outgoing: Sequence[Any]) -> list[Any]:
        return list(outgoing)

    def send(self, *arguments: Any) -> None:
        raise RuntimeError("This process is in no job, so there is no rank to send to or receive from.")

    receive = send_object = receive_object = send


class LoneGroup(Group):
    """The only group of a process that is in no job."""

    def __init__(self) -> None:
        self.id, self.ranks, self.name = 0, [0], "_default_pg"
        self.rank, self.nranks, self.world_size = 0, 1, 1
        self._channel: Any = LoneChannel()
