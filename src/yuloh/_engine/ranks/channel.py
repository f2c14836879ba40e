"""`Channel`: MPI's operations among some ranks, on C-contiguous arrays of any dtype."""

from __future__ import annotations

import itertools
import pickle
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..base import dtypes
from ..base.dtypes import Array, DType
from .world import Task, world

Then = Callable[[], Any] | None
_ON_BOOLS = {"sum": "LOR", "max": "LOR", "min": "LAND", "prod": "LAND"}


def reducing_dtype(dtype: DType, kind: str) -> DType:
    """Return the dtype that MPI reduces these elements in."""
    if dtype in dtypes.COMPLEXES and kind in ("max", "min"):
        raise TypeError(f"Complex numbers have no {kind}.")
    return dtypes.FLOAT32 if dtype in dtypes.HALVES else dtype


def _bytes(data: Array | None) -> Array | None:
    return None if data is None else data.reshape(-1).view(np.uint8)


def _parts(data: Array, sizes: Sequence[int]) -> list[Any]:
    """Describe an array as parts of these numbers of bytes."""
    return [_bytes(data), (list(sizes), [0, *itertools.accumulate(sizes)][:-1]), world().mpi.BYTE]


class Channel:
    """Only its members make it, numbered as in `ranks`. An operation calls `then` once it is done."""

    def __init__(self, number: int, ranks: Sequence[int], timeout: float) -> None:
        self._world, self._number, self._ranks, self._timeout = world(), number, list(ranks), timeout
        self.rank, self.size = self._ranks.index(self._world.rank), len(ranks)
        everyone = self._world.mpi.COMM_WORLD
        # Making a communicator cannot be timed out, so first see that every member has come.
        if others := [rank for rank in ranks if rank != self._world.rank]:
            self._meet(everyone, others)
        self._comm = everyone.Create_group(everyone.group.Incl(self._ranks), number % 32767)

    def _meet(self, everyone: Any, others: list[int]) -> None:
        tag, key = self._number % 32767, ("made", self._number, *self._ranks)
        requests = [everyone.Irecv(bytearray(), rank, tag) for rank in others]
        requests += [everyone.Isend(b"", rank, tag) for rank in others]
        self._world.started[key] += 1
        needs = [(rank, key, self._world.started[key]) for rank in others]
        self._world.wait(lambda: self._world.mpi.Request.Testall(requests), "new_group", needs, self._timeout)

    def _task(self, what: str, request: Any, then: Then, *memory: Any) -> Task:
        self._world.started[self._number] += 1
        count = self._world.started[self._number]
        return Task(
            request, what, [(rank, self._number, count) for rank in self._ranks], self._timeout, memory, then
        )

    def _operation(self, kind: str, dtype: DType) -> Any:
        return getattr(self._world.mpi, _ON_BOOLS[kind] if dtype == dtypes.BOOL else kind.upper())

    def barrier(self) -> Task:
        return self._task("barrier", self._comm.Ibarrier(), None)

    def all_reduce(self, data: Array, kind: str, then: Then = None) -> Task:
        flat, operation = data.reshape(-1), self._operation(kind, data.dtype)
        return self._task(
            "all_reduce", self._comm.Iallreduce(self._world.mpi.IN_PLACE, flat, operation), then, flat
        )

    def reduce(self, data: Array, out: Array | None, kind: str, root: int, then: Then = None) -> Task:
        request = self._comm.Ireduce(data, out, self._operation(kind, data.dtype), root)
        return self._task("reduce", request, then, data, out)

    def reduce_scatter(self, data: Array, out: Array, kind: str, then: Then = None) -> Task:
        request = self._comm.Ireduce_scatter_block(data, out, self._operation(kind, data.dtype))
        return self._task("reduce_scatter", request, then, data, out)

    def broadcast(self, data: Array, root: int, then: Then = None) -> Task:
        return self._task("broadcast", self._comm.Ibcast(_bytes(data), root), then, data)

    def all_gather(self, data: Array, out: Array, then: Then = None) -> Task:
        return self._task("all_gather", self._comm.Iallgather(_bytes(data), _bytes(out)), then, data, out)

    def gather(self, data: Array, out: Array | None, root: int, then: Then = None) -> Task:
        return self._task("gather", self._comm.Igather(_bytes(data), _bytes(out), root), then, data, out)

    def scatter(self, data: Array | None, out: Array, root: int, then: Then = None) -> Task:
        return self._task("scatter", self._comm.Iscatter(_bytes(data), _bytes(out), root), then, data, out)

    def all_to_all(
        self, data: Array, sizes: Sequence[int], out: Array, out_sizes: Sequence[int], then: Then = None
    ) -> Task:
        """The sizes are in bytes."""
        request = self._comm.Ialltoallv(_parts(data, sizes), _parts(out, out_sizes))
        return self._task("alltoall", request, then, data, out)

    def _pair(self, what: str, request: Any, source: int, target: int, data: Array, then: Then) -> Task:
        key = self._number, source, target, what
        self._world.started[key] += 1
        peer, theirs = (target, "recv") if what == "send" else (source, "send")
        needs = [(self._ranks[peer], (*key[:3], theirs), self._world.started[key])]
        return Task(request, what, needs, self._timeout, data, then)

    def send(self, data: Array, target: int) -> Task:
        return self._pair("send", self._comm.Isend(_bytes(data), target), self.rank, target, data, None)

    def receive(self, out: Array, source: int, then: Then = None) -> Task:
        def check() -> None:
            if (count := task.status.Get_count(self._world.mpi.BYTE)) != out.nbytes:
                raise ValueError(
                    f"recv: rank {self._ranks[source]} sent {count} bytes, but the tensor takes {out.nbytes}."
                )
            if then:
                then()

        task = self._pair("recv", self._comm.Irecv(_bytes(out), source), source, self.rank, out, check)
        return task

    def exchange_objects(self, outgoing: Sequence[Any]) -> list[Any]:
        """Send each member its entry of `outgoing`, and return what each has sent."""
        pickles = {id(item): pickle.dumps(item) for item in outgoing}
        parts = [pickles[id(item)] for item in outgoing]
        sizes, incoming = np.array([*map(len, parts)], np.int64), np.empty(self.size, np.int64)
        self.all_to_all(sizes, [8] * self.size, incoming, [8] * self.size).wait()
        data = np.empty(incoming.sum(), np.uint8)
        self.all_to_all(
            np.frombuffer(b"".join(parts), np.uint8), sizes.tolist(), data, incoming.tolist()
        ).wait()
        return [pickle.loads(part.data) for part in np.split(data, incoming.cumsum()[:-1])]

    def send_object(self, item: Any, target: int) -> None:
        data = np.frombuffer(pickle.dumps(item), np.uint8)
        for part in (np.array([data.size], np.int64), data):
            self.send(part, target).wait()

    def receive_object(self, source: int) -> Any:
        self.receive(size := np.empty(1, np.int64), source).wait()
        self.receive(data := np.empty(size[0], np.uint8), source).wait()
        return pickle.loads(data.data)
