"""MPI's collectives, on dense arrays in the host's memory. Each returns its request."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from ..base import dtypes
from ..base.dtypes import Array
from .arrays import bytes_of

_ON_BOOLS = {"sum": "LOR", "max": "LOR", "min": "LAND", "prod": "LAND"}


def as_bytes(data: Array | None) -> Array | None:
    return None if data is None else bytes_of(data)


class MpiCollectives:
    def __init__(self, mpi: Any, comm: Any) -> None:
        self._mpi, self._comm = mpi, comm

    def _operation(self, kind: str, data: Array) -> Any:
        return getattr(self._mpi, _ON_BOOLS[kind] if data.dtype == dtypes.BOOL else kind.upper())

    def _parts(self, data: Array, sizes: Sequence[int]) -> list[Any]:
        return [as_bytes(data), (list(sizes), [0, *itertools.accumulate(sizes)][:-1]), self._mpi.BYTE]

    def all_reduce(self, data: Array, out: Array, kind: str) -> Any:
        return self._comm.Iallreduce(self._mpi.IN_PLACE, out.reshape(-1), self._operation(kind, data))

    def reduce(self, data: Array, out: Array | None, kind: str, root: int) -> Any:
        return self._comm.Ireduce(data, out, self._operation(kind, data), root)

    def reduce_scatter(self, data: Array, out: Array, kind: str) -> Any:
        return self._comm.Ireduce_scatter_block(data, out, self._operation(kind, data))

    def broadcast(self, data: Array, out: Array, root: int) -> Any:
        return self._comm.Ibcast(as_bytes(out), root)

    def all_gather(self, data: Array, out: Array) -> Any:
        return self._comm.Iallgather(as_bytes(data), as_bytes(out))

    def gather(self, data: Array, out: Array | None, root: int) -> Any:
        return self._comm.Igather(as_bytes(data), as_bytes(out), root)

    def scatter(self, data: Array | None, out: Array, root: int) -> Any:
        return self._comm.Iscatter(as_bytes(data), as_bytes(out), root)

    def alltoall(self, data: Array, out: Array, sizes: Sequence[int], out_sizes: Sequence[int]) -> Any:
        return self._comm.Ialltoallv(self._parts(data, sizes), self._parts(out, out_sizes))
