"""`Channel`: operations among some ranks, on C-contiguous arrays of any dtype, on the host or on a GPU.

Beside each collective goes a sum of fingerprints, which is zero if the ranks agree on what they are doing.
MPI carries the data meanwhile, but no result is used until the sum is known. NCCL starts only then, since it
would hang the GPU. So a rank that stalls or exits is noticed in the same way with both.
"""

from __future__ import annotations

import functools
import hashlib
import pickle
import socket
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..base import dtypes
from ..base.dtypes import DType
from ..eager import placement
from ..eager.device_array import Accelerator
from .mpi import MpiCollectives, as_bytes
from .world import Task, world

Then = Callable[[], Any] | None


def reducing_dtype(dtype: DType, kind: str) -> DType:
    """Return the dtype that these elements are reduced in."""
    if dtype in dtypes.COMPLEXES and kind in ("max", "min"):
        raise TypeError(f"Complex numbers have no {kind}.")
    return dtypes.FLOAT32 if dtype in dtypes.HALVES else dtype


@functools.lru_cache(maxsize=16384)
def _fingerprint(*terms: Any) -> int:
    return int.from_bytes(hashlib.blake2b(repr(terms).encode(), digest_size=8).digest(), "little")


@functools.cache
def _name(dtype: DType) -> str:
    return dtype.name


def _elements(data: Any) -> str:
    return f"{data.size} {_name(data.dtype)}"


def _tag(data: Any) -> int:
    return _fingerprint(_name(data.dtype)) % 32767


class Channel:
    """Only its members make it, numbered as in `ranks`. An operation calls `then` once it is done.

    A `label` says what the data is, and the ranks must agree on that too.
    """

    def __init__(self, number: int, ranks: Sequence[int], timeout: float, *, uses_gpus: bool = True) -> None:
        self._world, self._number, self._ranks, self._timeout = world(), number, list(ranks), timeout
        self.rank, self.size = self._ranks.index(self._world.rank), len(ranks)
        everyone = self._world.mpi.COMM_WORLD
        # Making a communicator cannot be timed out, so first see that every member has come.
        if others := [rank for rank in ranks if rank != self._world.rank]:
            self._meet(everyone, others)
        self._comm = everyone.Create_group(everyone.group.Incl(self._ranks), number % 32767)
        self._on_host, self._uses_gpus = MpiCollectives(self._world.mpi, self._comm), uses_gpus
        self.on_gpu: Any = None  # NCCL's collectives, once every member has had data on a GPU

    def _meet(self, everyone: Any, others: list[int]) -> None:
        tag, key = self._number % 32767, ("made", self._number, *self._ranks)
        requests = [everyone.Irecv(bytearray(), rank, tag) for rank in others]
        requests += [everyone.Isend(b"", rank, tag) for rank in others]
        self._world.started[key] += 1
        needs = [(rank, key, self._world.started[key]) for rank in others]
        self._world.wait(lambda: self._world.mpi.Request.Testall(requests), "new_group", needs, self._timeout)

    def _task(self, what: str, request: Any, then: Then, *memory: Any, after: Task | None = None) -> Task:
        self._world.started[self._number] += 1
        count = self._world.started[self._number]
        needs = [(rank, self._number, count) for rank in self._ranks]
        return Task(request, what, needs, self._timeout, memory, then, after)

    def _agree(self, what: str, terms: str, balance: int = 0, votes: bool = False) -> tuple[Task, Any]:
        """Start the check. The second of the numbers that it leaves is how many ranks vote."""
        balance += _fingerprint(what, terms, self.rank) - _fingerprint(
            what, terms, (self.rank + 1) % self.size
        )
        numbers = np.array([balance % 2**64, votes], np.uint64)

        def check() -> None:
            if numbers[0]:
                self._world.has_failed = True
                raise ValueError(
                    f"{what}: the ranks {self._ranks} disagree. Rank {self._world.rank} has {terms}, and "
                    "another has a different size, dtype or argument, or has made a different call."
                )

        return self._task(what, self._on_host.all_reduce(numbers, numbers, "sum"), check, numbers), numbers

    def _collective(
        self,
        what: str,
        terms: str,
        data: Any,
        out: Any,
        arguments: Sequence[Any],
        then: Then,
        balance: int = 0,
    ) -> Task:
        device = placement.device_among((data, out))
        votes = device is not None and self._uses_gpus and (not self.on_gpu or self.on_gpu.gpu is device)
        agreement, numbers = self._agree(what, terms, balance, votes)
        if device is not None:
            are_all_on_gpus = votes and agreement.wait() and numbers[1] == self.size
            if (
                are_all_on_gpus
                and self._connect(device)
                and getattr(self.on_gpu, what)(data, out, *arguments)
            ):
                if then:
                    then()
                return agreement
            data, out, then = _through_host(data, out, then)
        request = getattr(self._on_host, what)(data, out, *arguments)
        return self._task(what, request, then, data, out, after=agreement)

    def _connect(self, device: Accelerator) -> bool:
        """Start NCCL if every member can. Otherwise MPI carries everything from now on."""
        if self.on_gpu is None:
            own: Any = None
            offer: Any
            try:
                own = device.collectives()
                offer = (socket.gethostname(), own.bus), own.new_key() if self.rank == 0 else None
            except (ImportError, OSError, RuntimeError) as error:
                offer = str(error)
            offers = self.exchange_objects([offer] * self.size)
            fault = next((item for item in offers if isinstance(item, str)), None)
            if not fault and len({place for place, _ in offers}) < self.size:
                fault = "ranks share a GPU"
            if fault or own is None:
                self._uses_gpus = False
                message = f"NCCL cannot be used ({fault}), so tensors go through the host, which is slower."
                warnings.warn(message, RuntimeWarning, stacklevel=2)
                return False
            own.join(offers[0][1], self.rank, self.size)
            self.on_gpu = own
        return True

    def barrier(self) -> Task:
        return self._agree("barrier", "no data")[0]

    def all_reduce(self, data: Any, kind: str, then: Then = None, label: str = "") -> Task:
        terms = f"the {kind} of {_elements(data)}{label}"
        return self._collective("all_reduce", terms, data, data, [kind], then)

    def reduce(self, data: Any, out: Any, kind: str, root: int, then: Then = None, label: str = "") -> Task:
        terms = f"the {kind} of {_elements(data)}{label} for rank {self._ranks[root]}"
        return self._collective("reduce", terms, data, out, [kind, root], then)

    def reduce_scatter(self, data: Any, out: Any, kind: str, then: Then = None, label: str = "") -> Task:
        terms = f"the {kind} of {_elements(out)}{label}"
        return self._collective("reduce_scatter", terms, data, out, [kind], then)

    def broadcast(self, data: Any, root: int, then: Then = None, label: str = "") -> Task:
        terms = f"{_elements(data)}{label} from rank {self._ranks[root]}"
        return self._collective("broadcast", terms, data, data, [root], then)

    def all_gather(self, data: Any, out: Any, then: Then = None, label: str = "") -> Task:
        return self._collective("all_gather", _elements(data) + label, data, out, [], then)

    def gather(self, data: Any, out: Any, root: int, then: Then = None) -> Task:
        return self._collective(
            "gather", f"{_elements(data)} for rank {self._ranks[root]}", data, out, [root], then
        )

    def scatter(self, data: Any, out: Any, root: int, then: Then = None) -> Task:
        terms = f"{_elements(out)} from rank {self._ranks[root]}"
        return self._collective("scatter", terms, data, out, [root], then)

    def all_to_all(
        self,
        data: Any,
        sizes: Sequence[int],
        out: Any,
        out_sizes: Sequence[int],
        then: Then = None,
        kinds: tuple[Sequence[DType], Sequence[DType]] | None = None,
    ) -> Task:
        """The sizes are in bytes. What one rank sends cancels out against what the other expects."""
        sent, expected = kinds or ([data.dtype] * self.size, [out.dtype] * self.size)
        balance = sum(
            _fingerprint(self.rank, other, sizes[other], _name(sent[other]))
            - _fingerprint(other, self.rank, out_sizes[other], _name(expected[other]))
            for other in range(self.size)
        )
        terms = "its sizes to send and to receive"
        return self._collective("alltoall", terms, data, out, [sizes, out_sizes], then, balance)

    # These always use MPI: on a GPU's one queue, ranks that each send before they receive would deadlock.

    def _pair(self, what: str, request: Any, source: int, target: int, data: Any, then: Then) -> Task:
        key = self._number, source, target, what
        self._world.started[key] += 1
        peer, theirs = (target, "recv") if what == "send" else (source, "send")
        needs = [(self._ranks[peer], (*key[:3], theirs), self._world.started[key])]
        return Task(request, what, needs, self._timeout, data, then)

    def send(self, data: Any, target: int) -> Task:
        data = placement.placed(data, None)
        request = self._comm.Isend(as_bytes(data), target, _tag(data))
        return self._pair("send", request, self.rank, target, data, None)

    def receive(self, out: Any, source: int, then: Then = None) -> Task:
        if placement.device_of(out):
            _, out, then = _through_host(None, out, then)

        def check() -> None:
            sender = f"recv: rank {self._ranks[source]} sent"
            if (count := task.status.Get_count(self._world.mpi.BYTE)) != out.nbytes:
                raise ValueError(f"{sender} {count} bytes, but the tensor takes {out.nbytes}.")
            if task.status.tag != _tag(out):
                raise ValueError(f"{sender} another dtype than the tensor's, {out.dtype.name}.")
            if then:
                then()

        task = self._pair("recv", self._comm.Irecv(as_bytes(out), source), source, self.rank, out, check)
        return task

    def exchange_objects(self, outgoing: Sequence[Any]) -> list[Any]:
        """Send each member its entry of `outgoing`, and return what each has sent."""
        pickles = {key: pickle.dumps(item) for key, item in {id(item): item for item in outgoing}.items()}
        parts = [pickles[id(item)] for item in outgoing]
        sizes, incoming = np.array([*map(len, parts)], np.int64), np.empty(self.size, np.int64)
        self._collective("alltoall", "objects", sizes, incoming, [[8] * self.size] * 2, None).wait()
        data, out = np.frombuffer(b"".join(parts), np.uint8), np.empty(incoming.sum(), np.uint8)
        request = self._on_host.alltoall(data, out, sizes.tolist(), incoming.tolist())
        self._task("alltoall", request, None, data, out).wait()
        return [pickle.loads(part.data) for part in np.split(out, incoming.cumsum()[:-1])]

    def send_object(self, item: Any, target: int) -> None:
        data = np.frombuffer(pickle.dumps(item), np.uint8)
        for part in (np.array([data.size], np.int64), data):
            self.send(part, target).wait()

    def receive_object(self, source: int) -> Any:
        self.receive(size := np.empty(1, np.int64), source).wait()
        self.receive(data := np.empty(size[0], np.uint8), source).wait()
        return pickle.loads(data.data)


def _through_host(data: Any, out: Any, then: Then) -> tuple[Any, Any, Then]:
    """Return arrays on the host in place of a GPU's, and a `then` that first brings the result back."""
    copy = placement.placed(data, None)
    room: Any = copy if out is data else None if out is None else np.empty(out.shape, out.dtype)

    def finish() -> None:
        if out is not None:
            np.copyto(out, room)
        if then:
            then()

    return copy, room, finish
