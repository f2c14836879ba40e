"""A GPU, through CuPy. The same calls serve CUDA and ROCm."""

from __future__ import annotations

import ctypes
import functools
import itertools
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...base.dtypes import Array
from ...kernels.gpu.target import CUDA_OPTIONS, HIP_OPTIONS, Target
from . import overlap
from .device import Address, Command, Event, Libraries, Memory, Properties
from .discovery import find_cupy, require_device
from .libraries.shelf import Shelf, nvidia_libraries

_NO_MEMORY = 2  # the status, in CUDA and HIP alike
_PIECE = 1 << 26  # bytes that are sent at once. CuPy keeps pinned memory, and rounds it up to a power of two


@functools.cache
def open_device(index: int) -> CupyDevice:
    require_device(index)
    return CupyDevice(find_cupy().cuda, index)


class CupyDevice:
    """Each call makes this device current, and then puts back the caller's."""

    def __init__(self, cuda: Any, index: int) -> None:
        self.cuda, self._index = cuda, index
        self._pool = cuda.MemoryPool()
        # A wait for the whole device fails while any stream is being captured, and spoils the capture.
        self.capture_lock = threading.Lock()
        properties = cuda.runtime.getDeviceProperties(index)
        self.name = properties["name"].decode()
        self.is_hip = bool(cuda.runtime.is_hip)
        figures = ("major", "minor", "totalGlobalMem", "multiProcessorCount")
        self.properties = Properties(self.name, *[properties[key] for key in figures])
        if self.is_hip:
            architecture, self._options = properties["gcnArchName"].decode(), HIP_OPTIONS
        else:
            architecture, self._options = f"sm_{properties['major']}{properties['minor']}", CUDA_OPTIONS
        self.overlaps_launches = (
            not cuda.runtime.is_hip
            and properties["major"] >= 9
            and cuda.runtime.driverGetVersion() >= overlap.MIN_DRIVER
        )
        self.target = Target(architecture, properties["warpSize"], properties["multiProcessorCount"])
        self.toolchain = repr((cuda.nvrtc.getVersion(), cuda.runtime.runtimeGetVersion(), self._options))
        self.libraries: Libraries | None = None
        if not cuda.runtime.is_hip:
            openers = nvidia_libraries(cuda.runtime.runtimeGetVersion() // 1000)
            self.libraries = Shelf(self, openers, self.current)

    def current(self) -> Any:
        return self.cuda.Device(self._index)

    def compile(self, source: str) -> bytes:
        with self.current():
            return self.cuda.compiler.compile_using_nvrtc(source, self._options, cache_in_memory=True)[0]

    def load(self, code: bytes, name: str) -> Any:
        with self.current():
            module = self.cuda.Module()
            module.load(code)
            return module.get_function(name)

    def allocate(self, size: int, stream: Any = None) -> Memory:
        # The pool keeps a list for each stream. The null stream's serves all that is freed only when idle.
        with self.current(), stream or self.cuda.Stream.null:
            try:
                return self._pool.malloc(size)
            except MemoryError:
                free, total = self.cuda.runtime.memGetInfo()
        raise MemoryError(
            f"gpu:{self._index} is out of memory: {size / 2**20:.0f} MiB is needed, and "
            f"{free / 2**20:.0f} of its {total / 2**20:.0f} MiB is free. Use a smaller batch."
        )

    def trim(self) -> None:
        with self.current():
            self._pool.free_all_blocks()

    def reserved(self) -> int:
        with self.current():
            return self._pool.total_bytes()

    def free_memory(self) -> int:
        with self.current():
            return self.cuda.runtime.memGetInfo()[0]

    def allocate_pinned(self, size: int) -> Memory:
        with self.current():
            try:
                return self.cuda.alloc_pinned_memory(size)
            except RuntimeError as error:
                if getattr(error, "status", None) != _NO_MEMORY:
                    raise
        raise MemoryError(f"The system cannot pin another {size / 2**20:.0f} MiB of host memory.")

    def queue(self) -> CupyQueue:
        return CupyQueue(self)

    def wait(self) -> None:
        with self.capture_lock:
            self.current().synchronize()

    def milliseconds(self, start: Event, end: Event) -> float:
        with self.current():
            return self.cuda.get_elapsed_time(start, end)


class CupyQueue:
    def __init__(self, device: CupyDevice) -> None:
        self._device = device
        self._sending: deque[tuple[Any, Any]] = deque()  # pinned memory, and the event that frees it
        self._current, self._runtime = device.current, device.cuda.runtime
        self._overlaps = device.overlaps_launches
        with self._current():
            self._stream = device.cuda.Stream(non_blocking=True)
        self.handle = self._stream.ptr

    def upload(self, address: int, data: Array) -> None:
        self._copy(address, data.ctypes.data, data.nbytes, self._runtime.memcpyHostToDevice)

    def send(self, address: int, data: Array) -> None:
        # From pageable memory, the driver is free to wait for the stream first.
        for start in range(0, data.nbytes, _PIECE):
            while self._sending and self._sending[0][1].done:
                self._sending.popleft()
            pinned = self._device.allocate_pinned(size := min(_PIECE, data.nbytes - start))
            ctypes.memmove(pinned.ptr, data.ctypes.data + start, size)
            self._copy(address + start, pinned.ptr, size, self._runtime.memcpyHostToDevice)
            self._sending.append((pinned, self.mark()))

    def allocate(self, size: int) -> Memory:
        return self._device.allocate(size, self._stream)

    def download(self, data: Array, address: int) -> None:
        self._copy(data.ctypes.data, address, data.nbytes, self._runtime.memcpyDeviceToHost)

    def _copy(self, target: int, source: int, size: int, direction: int) -> None:
        with self._current():
            self._runtime.memcpyAsync(target, source, size, direction, self._stream.ptr)

    def launch(self, commands: Sequence[Command]) -> None:
        with self._current():
            for are_ours, run in itertools.groupby(commands, lambda command: command.blocks > 0):
                if are_ours:
                    self._launch_kernels([*run])
                else:
                    for command in run:
                        command.function(self._stream.ptr, command.arguments)

    def _launch_kernels(self, commands: Sequence[Command]) -> None:
        if self._overlaps:
            self._runtime.setDevice(self._runtime.getDevice())  # gives a new thread its context
            overlap.launch(self._stream.ptr, commands)
            return
        for function, blocks, threads, arguments in commands:
            typed = [np.uint64(item) if type(item) is Address else np.int32(item) for item in arguments]
            function((blocks,), (threads,), tuple(typed), stream=self._stream)

    def record(self, commands: Sequence[Command]) -> Callable[[], None]:
        if self._runtime.is_hip:  # CuPy captures graphs only on CUDA
            return functools.partial(self.launch, commands)
        with self._current(), self._device.capture_lock:
            self._stream.begin_capture()
            try:
                self.launch(commands)
            finally:
                graph = self._stream.end_capture()

        def replay() -> None:
            with self._current():
                graph.launch(self._stream)

        return replay

    def wait(self) -> None:
        self._stream.synchronize()

    def is_idle(self) -> bool:
        return self._stream.done

    def mark(self, *, is_timed: bool = False, blocks: bool = False) -> Event:
        with self._current():
            event = self._device.cuda.Event(block=blocks, disable_timing=not is_timed)
            event.record(self._stream)
        return event

    def follow(self, event: Event) -> None:
        with self._current():
            self._stream.wait_event(event)

    def order(self, earlier: int, later: int) -> None:
        with self._current():
            event = self._device.cuda.Event(disable_timing=True)
            self._runtime.eventRecord(event.ptr, earlier)
            self._runtime.streamWaitEvent(later, event.ptr)
