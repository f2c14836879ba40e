"""A device that is the host: g++ compiles the kernels' own source, and fibers stand in for threads.

Its memory starts as NaNs and ends at a forbidden page, and a misaligned vector traps.
"""

import ctypes
import functools
import itertools
import re
import subprocess
import tempfile
import threading
import time
import weakref
from collections import defaultdict, deque
from pathlib import Path

from yuloh._engine.kernels.cpu import guard
from yuloh._engine.kernels.gpu.target import Target
from yuloh._engine.runtime.gpu.device import Properties

HERE = Path(__file__).parent
_folder = tempfile.TemporaryDirectory(prefix="yuloh-shim-")
_one_launch = threading.Lock()
_handles = itertools.count(3)


def _new_file():
    return Path(tempfile.mkdtemp(dir=_folder.name)) / "library.so"


def _build(source, *options):
    command = ["g++", "-std=c++20", "-shared", "-fPIC", "-pipe", "-U_FORTIFY_SOURCE", "-ffp-contract=off"]
    file = _new_file()
    done = subprocess.run(
        [*command, *options, "-o", file, "-xc++", "-", "-lgcc"], input=source, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return file


@functools.cache
def _scheduler():
    library = ctypes.CDLL(_build((HERE / "scheduler.cpp").read_text(), "-O1"), ctypes.RTLD_GLOBAL)
    library.shim_launch.restype = ctypes.c_bool
    return library


class Memory:
    def __init__(self, size):
        size = -(-max(size, 1) // 16) * 16
        self.data = guard.poison(guard.fenced(size)[-size:])
        self.ptr = self.data.ctypes.data


class ShimDevice:
    """With a warp of 64, kernels take their HIP branches. With one of 32, their copies are asynchronous."""

    toolchain = "shim"
    libraries = None

    def __init__(self, warp, processors=8):
        self.target = Target("host", warp, processors)
        self.largest_allocation = self.capacity = 1 << 32
        self.properties, self.is_hip = Properties("Shim", 9, 0, self.capacity, processors), False
        self.streams = weakref.WeakValueDictionary()  # by handle
        self.default_stream = self.streams[0] = self.streams[1] = self.queue()

    def compile(self, source):
        name, parameters = re.search(r"void BOUNDS\(.*?\) (\w+)\((.*)\)", source).groups()
        arguments = re.sub(r"(\w[^,]*) p(\d+)", r"(\1)words[\2]", parameters)
        entry = f'extern "C" void entry(const long long* words) {{ {name}({arguments}); }}'
        if self.target.warp == 32:
            source = re.sub(r"(?m)^ +(start_copy|close_copies|await_copies)", r"late_\1", source)
        options = ["-D__HIP__", "-D__HIPCC_RTC__"] * (self.target.warp == 64)
        options += ["-fsanitize=alignment", "-fsanitize-undefined-trap-on-error", "-nostdlib", "-fwrapv"]
        return _build((HERE / "shim.h").read_text() + source + entry, *options).read_bytes()

    def load(self, code, name):
        _scheduler()
        file = _new_file()
        file.write_bytes(code)
        return ctypes.CDLL(file).entry

    def allocate(self, size):
        if size > self.largest_allocation:
            raise MemoryError("the shim is out of memory")
        return Memory(size)

    def trim(self):
        for queue in [*self.streams.values()]:
            queue.trim()

    def reserved(self):
        return sum(queue.reserved for queue in self.streams.values())

    def free_memory(self):
        return self.capacity - self.reserved()

    def allocate_pinned(self, size):
        return Memory(size)

    def queue(self):
        queue = ShimQueue(self)
        self.streams[queue.handle] = queue
        return queue

    def wait(self):
        for queue in [*self.streams.values()]:
            queue.mark().synchronize()

    def milliseconds(self, start, end):
        assert start.is_timed and end.is_timed
        return 1000 * (end.time - start.time)


class ShimEvent:
    def __init__(self, queue, is_timed):
        self._queue, self.is_timed, self.time = queue, is_timed, None
        queue.put(lambda: setattr(self, "time", time.perf_counter()))

    @property
    def done(self):
        """The queue goes a step further each time, so that polling ends."""
        if self.time is None:
            self._queue.step()
        return self.time is not None

    def synchronize(self):
        while not self.done:
            pass


class _Lease:
    def __init__(self, ptr):
        self.ptr = ptr


class ShimQueue:
    """Does nothing until `wait`, as a real queue is free to."""

    def __init__(self, device):
        self._device, self._warp, self._work = device, device.target.warp, deque()
        self.handle, self.reserved = next(_handles), 0
        self._idle = defaultdict(list)  # memory by size, which later work may use at once
        self.waits = self.replays = 0

    def allocate(self, size):
        idle = self._idle[size]
        if not idle and size > self._device.free_memory():
            raise MemoryError("the shim is out of memory")
        memory, self.reserved = (
            (idle.pop(), self.reserved) if idle else (self._device.allocate(size), self.reserved + size)
        )
        self._work.append(lambda: ctypes.memset(memory.ptr, 255, size))
        lease = _Lease(memory.ptr)
        weakref.finalize(lease, idle.append, memory)
        return lease

    def trim(self):
        if any(self._idle.values()):
            self.mark().synchronize()  # as freeing does
        for size, idle in self._idle.items():
            self.reserved -= size * len(idle)
            idle.clear()

    def send(self, address, data):
        self.upload(address, data.copy())

    def upload(self, address, data):
        self._work.append(lambda: ctypes.memmove(address, data.ctypes.data, data.nbytes))

    def download(self, data, address):
        self._work.append(lambda: ctypes.memmove(data.ctypes.data, address, data.nbytes))

    def launch(self, commands):
        self._work += [functools.partial(self._run, *command) for command in commands]

    def record(self, commands):
        def replay():
            self.replays += 1
            self.launch(commands)

        return replay

    def wait(self):
        self.waits += 1
        while self._work:
            self.step()

    def put(self, action):
        self._work.append(action)

    def step(self):
        self._work.popleft()()

    def is_idle(self):
        if self._work:
            self.step()
        return not self._work

    def mark(self, *, is_timed=False, blocks=False):
        return ShimEvent(self, is_timed)

    def follow(self, event):
        self.put(event.synchronize)

    def order(self, earlier, later):
        streams = self._device.streams
        streams[later].follow(streams[earlier].mark())

    def _run(self, function, blocks, threads, arguments):
        if not blocks:
            return function(id(self), arguments)
        words = (ctypes.c_int64 * len(arguments))(*arguments)
        with _one_launch:
            assert _scheduler().shim_launch(function, blocks, threads, self._warp, words), "deadlock"
