"""`Gpu`: a device as eager mode sees it, with one queue that all its tensors' work goes through."""

from __future__ import annotations

import functools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ...base.dtypes import Array, DType
from ...eager import placement, programs, tf32
from ...eager.device_array import Block, DeviceArray, Sizes, on_host
from ...ir import Graph, TensorType
from ...kernels.elements import Recipe, Step
from ..eager import traced
from ..planning.arena import ALIGNMENT
from ..planning.views import Buffer, View
from ..session import Session
from .device import Command, Device, Queue
from .leases import Lease, Ledger
from .memory import bytes_under
from .planner import GpuPlanner
from .resident import ResidentBackend, ResidentPlan
from .steady import release_steady_memory

_SHARED_BYTES = 64  # an upload this small, such as a Python number's, is remembered by its contents
_MAX_CHECKS = 4096  # that wait for the host to wait

_Layout = tuple[Sizes, DType, Sizes, int]


@functools.cache
def open_gpu(index: int) -> Gpu:
    from .driver import open_device

    return Gpu(open_device(index), index)


class _Forked:
    """What a forked child has for a GPU's lock. The driver would fail obscurely there, or hang."""

    def __enter__(self) -> None:
        raise RuntimeError(
            "A forked process cannot use its parent's GPU, or tensors that are on it. Move them with .cpu() "
            "before the fork, or call multiprocessing.set_start_method('spawn')."
        )

    def __exit__(self, *error: object) -> None: ...


def _refuse_parents_gpus() -> None:
    for gpu in placement.opened:
        vars(gpu)["_lock"] = _Forked()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_refuse_parents_gpus)


class Gpu:
    """Memory may be freed while kernels that use it are queued, since only later ones can get it again."""

    def __init__(self, device: Device, index: int) -> None:
        self.device, self.index = device, index
        self.queue = device.queue()
        self.ledger = Ledger(device, self.queue, release_steady_memory)
        self.host_ops: set[str] = set()  # that have been warned of
        self._lock = threading.RLock()  # a queue that is recording would take in other threads' work
        self._checks: list[tuple[DeviceArray, Callable[[Array], None]]] = []
        self._backend = ResidentBackend(self)
        self._shared = functools.lru_cache(maxsize=4096)(self._send_bytes)
        self._copy_plan = functools.lru_cache(maxsize=4096)(self._plan_copy)
        self.zeros = self._send_bytes(bytes(16))
        placement.opened.append(self)

    @contextmanager
    def locked(self) -> Iterator[Queue]:
        """Keep other threads away from the queue and the ledger."""
        with self._lock:
            yield self.queue

    # Memory

    def allocate(self, size: int) -> Block:
        if not size:
            return Block(self, 0, 0, None)
        with self._lock:
            lease = self.ledger.allocate(size)
        return Block(self, lease.memory.ptr, size, lease)

    def borrow(self, address: int, size: int, owner: Any) -> Block:
        """Return a block of another library's memory. `owner` is kept until our work on it is done."""
        return Block(self, address, size, Lease(self.ledger, owner, size, is_borrowed=True))

    def lend(self, data: DeviceArray, stream: int | None) -> None:
        """Let another library use the memory. Its `stream`, if given, is held back until our work so far."""
        if data.base.size:
            data.base.memory.lend()
        with self._lock:
            if stream not in (None, self.queue.handle):
                self.queue.order(self.queue.handle, stream or 0)

    def upload(self, data: Array) -> DeviceArray:
        if not data.size:
            return DeviceArray.empty(self, data.shape, data.dtype)
        span, before = bytes_under(data)
        if span.size <= _SHARED_BYTES and not before:
            return DeviceArray(self._shared(span.tobytes()), data.shape, data.dtype, data.strides, 0, False)
        start = -before % ALIGNMENT  # so that the first element is aligned
        return DeviceArray(self._send(span, start), data.shape, data.dtype, data.strides, start + before)

    def _send_bytes(self, data: bytes) -> Block:
        return self._send(np.frombuffer(data, np.uint8), 0)

    def _send(self, span: Array, start: int) -> Block:
        block = self.allocate(start + span.size)
        self.write(block.address + start, span)
        return block

    def write(self, address: int, span: Array) -> None:
        with self._lock:
            self.queue.send(address, span)

    def download(self, data: DeviceArray) -> Array:
        if len(data.span()) > 2 * data.nbytes:
            data = data.copy("K")
        with self._lock:
            result = self._fetch(data)
            self.wait()
        return result

    def _fetch(self, data: DeviceArray) -> Array:
        """Return an array that will hold the elements once the queue is done."""
        if not (span := data.span()):
            return np.empty(data.shape, data.dtype)
        memory = np.empty(len(span), np.uint8)
        self.queue.download(memory, data.base.address + span.start)
        return np.ndarray(data.shape, data.dtype, memory, data.offset - span.start, data.strides)

    def copy(self, source: DeviceArray, target: DeviceArray) -> None:
        if not target.size:
            return
        with self._lock:
            if (plan := self._copy_plan(_layout(source), _layout(target))) is None:
                target.assign(np.asarray(source))
            else:
                plan.run([*map(_aligned_start, (source, target))], None)

    def _plan_copy(self, *layouts: _Layout) -> ResidentPlan | None:
        """Return None if only the host can do the cast."""
        source, target = (
            View(shape, dtype, Buffer(slot=slot), tuple(step // dtype.itemsize for step in strides), offset)
            for slot, (shape, dtype, strides, offset) in enumerate(layouts, 1)
        )
        planner: GpuPlanner = self._backend.planner()
        if source.dtype == target.dtype:
            planner.copy(source, target)
        elif formula := planner.formula_for(
            Recipe([Step("cast", (0,), (("dtype", target.dtype),))]), [source]
        ):
            planner.launch_formula(formula, [source], target)
        else:
            return None
        return self._backend.finish(planner, 2, [])

    # Work

    def launch(self, commands: Sequence[Command]) -> None:
        if commands:
            with self._lock:
                self.queue.launch(commands)

    def record(self, commands: Sequence[Command]) -> Callable[[], None]:
        with self._lock:
            graph = self.queue.record(commands)

        def replay() -> None:
            with self._lock:
                graph()

        return replay

    def collectives(self) -> Any:
        from .nccl import NcclCollectives

        return NcclCollectives(self)

    def check_later(self, status: DeviceArray, inspect: Callable[[Array], None]) -> None:
        """Have `inspect` look at a kernel's status when the host next waits, so that it need not wait now."""
        with self._lock:
            self._checks.append((status, inspect))
            if len(self._checks) > _MAX_CHECKS:
                self.wait()

    def wait(self) -> None:
        """Wait for all work so far, and raise the first error in it."""
        with self._lock:
            checks, self._checks = self._checks, []
            statuses = [self._fetch(status) for status, _ in checks]
            self.ledger.release()
        for (_, inspect), status in zip(checks, statuses, strict=True):
            inspect(status)

    # Programs

    def has_kernel(self, op_name: str) -> bool:
        return op_name in ResidentBackend.lowerings

    def session(self, graph: Graph, *, holds_memory: bool = True) -> programs.Program:
        @functools.cache
        def session(allows_tf32: bool) -> Session:
            return Session(graph, backend=ResidentBackend(self, holds_memory=holds_memory, tf32=allows_tf32))

        def run(arrays: Sequence[Any]) -> list[Any]:
            if len(placement.opened) > 1:  # no thread may hold two GPUs' locks
                arrays = [data if placement.device_of(data) is self else on_host(data) for data in arrays]
            with self._lock:  # a plan's graphs are not safe to share, and a forked child must not get to plan
                return [placement.placed(data, self) for data in session(tf32.is_allowed()).run(arrays)]

        return run

    def compile(
        self, function: Callable[..., Sequence[Any]], types: Sequence[TensorType]
    ) -> programs.Program | None:
        if (trace := traced(function, types)) is None:
            return None
        run, is_given = self.session(trace[0], holds_memory=False), trace[1]

        def program(arrays: Sequence[Any]) -> list[Any]:
            supply = iter(run(arrays))
            return [next(supply) if given else None for given in is_given]

        return program


def _layout(data: DeviceArray) -> _Layout:
    """The last item is how many elements it starts after an address that is aligned for any vector."""
    return data.shape, data.dtype, data.strides, data.address // data.itemsize % 4


def _aligned_start(data: DeviceArray) -> DeviceArray:
    return DeviceArray(data.base, (), data.dtype, (), data.offset - _layout(data)[3] * data.itemsize)
