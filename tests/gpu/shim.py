"""A device that is the host: g++ compiles the kernels' own source, and fibers stand in for threads.

Its memory starts as NaNs and ends at a forbidden page, and a misaligned vector traps.
"""

import ctypes
import functools
import re
import subprocess
import tempfile
import threading
import weakref
from collections import defaultdict
from pathlib import Path

import numpy as np

from tests.support.guard import guarded
from yuloh._engine.kernels.gpu.target import Target

HERE = Path(__file__).parent
_folder = tempfile.TemporaryDirectory(prefix="yuloh-shim-")
_one_launch = threading.Lock()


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
        self.data = guarded(np.full(-(-max(size, 1) // 16) * 16, 255, np.uint8))
        self.ptr = self.data.ctypes.data


class ShimDevice:
    """With a warp of 64, kernels take their HIP branches. With one of 32, their copies are asynchronous."""

    toolchain = "shim"

    def __init__(self, warp, processors=8):
        self.target = Target("host", warp, processors)
        self.largest_allocation = 1 << 32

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
        pass

    def queue(self):
        return ShimQueue(self)


class _Lease:
    def __init__(self, ptr):
        self.ptr = ptr


class ShimQueue:
    """Does nothing until `wait`, as a real queue is free to."""

    def __init__(self, device):
        self._device, self._warp, self._work = device, device.target.warp, []
        self._idle = defaultdict(list)  # memory by size, which later work may use at once
        self.waits = self.replays = 0

    def allocate(self, size):
        idle = self._idle[size]
        memory = idle.pop() if idle else self._device.allocate(size)
        self._work.append(lambda: ctypes.memset(memory.ptr, 255, size))
        lease = _Lease(memory.ptr)
        weakref.finalize(lease, idle.append, memory)
        return lease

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
        work, self._work = self._work, []
        for action in work:
            action()

    def _run(self, function, blocks, threads, arguments):
        words = (ctypes.c_int64 * len(arguments))(*arguments)
        with _one_launch:
            assert _scheduler().shim_launch(function, blocks, threads, self._warp, words), "deadlock"
