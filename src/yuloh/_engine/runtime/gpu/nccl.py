"""NCCL's or RCCL's collectives, through CuPy, as work in a GPU's one queue."""

from __future__ import annotations

import contextlib
import importlib
import itertools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, cast

from ...base import dtypes
from ...eager.device_array import DeviceArray
from .device import Command
from .libraries.loading import Absent, open_shared

if TYPE_CHECKING:
    from .accelerator import Gpu
    from .driver import CupyDevice

_TYPES = ("int8", "uint8", "int32", "int64", "float32", "float64")
_ON_BOOLS = {"sum": "max", "prod": "min"}

_Transfer = tuple[int, int, int]  # an address, a number of bytes, and the other rank


def _library(device: Any) -> Any:
    if not device.is_hip:
        with contextlib.suppress(Absent):  # CuPy does not look for it in NVIDIA's wheel
            open_shared("nccl", 2)
    library = importlib.import_module("cupy.cuda.nccl")
    if not library.available:
        raise ImportError("CuPy does not find it")
    return library


class NcclCollectives:
    """Each collective tells whether it was queued. If not, NCCL lacks that reduction, on every rank alike."""

    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self._device = cast("CupyDevice", gpu.device)
        self._nccl = _library(self._device)
        self.bus = self._device.cuda.runtime.deviceGetPCIBusId(gpu.index)

    def new_key(self) -> Any:
        return self._nccl.get_unique_id()

    def join(self, key: Any, rank: int, size: int) -> None:
        self._rank, self._size = rank, size
        with self._device.current():
            self._comm = self._nccl.NcclCommunicator(size, key, rank)

    def _queue(self, work: Callable[[int], None]) -> bool:
        self.gpu.launch([Command(lambda stream, addresses: work(stream), 0, 0, ())])
        return True

    def _call(self, function: Any, data: DeviceArray, out: DeviceArray, count: int, *rest: int) -> bool:
        source, target = data.address, out.address
        return not count or self._queue(lambda stream: function(source, target, count, *rest, stream))

    def _reduce(self, function: Any, data: DeviceArray, out: DeviceArray, kind: str, *root: int) -> bool:
        count, name = out.size, data.dtype.name
        if data.dtype == dtypes.BOOL:
            name, kind = "uint8", _ON_BOOLS.get(kind, kind)
        elif data.dtype in dtypes.COMPLEXES and kind == "sum":
            count, name = 2 * count, f"float{4 * data.itemsize}"
        if name not in _TYPES:
            return False
        codes = (getattr(self._nccl, f"NCCL_{word.upper()}") for word in (name, kind))
        return self._call(function, data, out, count, *codes, *root)

    def _exchange(self, outgoing: Sequence[_Transfer], incoming: Sequence[_Transfer]) -> bool:
        def work(stream: int) -> None:
            self._nccl.groupStart()
            try:
                for function, transfers in ((self._comm.send, outgoing), (self._comm.recv, incoming)):
                    for address, size, peer in transfers:
                        if size:
                            function(address, size, self._nccl.NCCL_UINT8, peer, stream)
            finally:
                self._nccl.groupEnd()

        return self._queue(work)

    def _parts(self, data: DeviceArray | None, sizes: Sequence[int]) -> list[_Transfer]:
        if data is None:
            return []
        starts = itertools.accumulate([data.address, *sizes])
        return [*zip(starts, sizes, range(self._size), strict=False)]

    def all_reduce(self, data: DeviceArray, out: DeviceArray, kind: str) -> bool:
        return self._reduce(self._comm.allReduce, data, out, kind)

    def reduce(self, data: DeviceArray, out: DeviceArray | None, kind: str, root: int) -> bool:
        return self._reduce(self._comm.reduce, data, data if out is None else out, kind, root)

    def reduce_scatter(self, data: DeviceArray, out: DeviceArray, kind: str) -> bool:
        return self._reduce(self._comm.reduceScatter, data, out, kind)

    def broadcast(self, data: DeviceArray, out: DeviceArray, root: int) -> bool:
        return self._call(self._comm.broadcast, data, out, data.nbytes, self._nccl.NCCL_UINT8, root)

    def all_gather(self, data: DeviceArray, out: DeviceArray) -> bool:
        return self._call(self._comm.allGather, data, out, data.nbytes, self._nccl.NCCL_UINT8)

    def gather(self, data: DeviceArray, out: DeviceArray | None, root: int) -> bool:
        return self._exchange(
            [(data.address, data.nbytes, root)], self._parts(out, [data.nbytes] * self._size)
        )

    def scatter(self, data: DeviceArray | None, out: DeviceArray, root: int) -> bool:
        return self._exchange(self._parts(data, [out.nbytes] * self._size), [(out.address, out.nbytes, root)])

    def alltoall(
        self, data: DeviceArray, out: DeviceArray, sizes: Sequence[int], out_sizes: Sequence[int]
    ) -> bool:
        return self._exchange(self._parts(data, sizes), self._parts(out, out_sizes))
