"""The calls to CuPy and to NVIDIA's driver, answered by stand-ins that pass them on to the shim."""

import contextlib
import ctypes
import functools
import re
import struct
import threading
from types import SimpleNamespace

import numpy as np
import pytest

import yuloh as paddle
from tests.gpu.devices import MODE, DeviceOnly, device
from tests.support.programs import trace
from yuloh._engine.eager import placement
from yuloh._engine.ops import ops
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.gpu import accelerator, driver, overlap
from yuloh._engine.runtime.gpu.device import Command
from yuloh._engine.runtime.gpu.driver import CupyDevice

pytestmark = pytest.mark.skipif(MODE == "device", reason="every other test calls the real CuPy")


class Scope(SimpleNamespace):
    def __enter__(self):
        return self

    def __exit__(self, *error):
        pass


class Stream(Scope):
    done = property(lambda self: self.queue.is_idle())

    def wait_event(self, event):
        self.queue.follow(event.mark)


class Event:
    ptr = property(lambda self: self)
    done = property(lambda self: self.mark.done)

    def __init__(self, cuda, block=False, disable_timing=False):
        self.cuda, self.is_timed = cuda, not disable_timing

    def record(self, stream):
        self.cuda.record_event(self, stream.ptr)

    def synchronize(self):
        self.mark.synchronize()


class Cuda:
    """As much of `cupy.cuda` as the back end uses. All its streams are one."""

    def __init__(self, is_hip, major):
        self.shim = shim = device(is_hip)
        self.queue, self.captured, self.replays, self.early, self.functions = shim.queue(), None, 0, 0, []
        properties = {"name": b"Shim", "gcnArchName": b"gfx906", "major": major, "minor": 0}
        properties |= {"warpSize": shim.target.warp, "multiProcessorCount": 8, "totalGlobalMem": 1 << 32}
        self.streams = {1: self.queue, 0: shim.default_stream}
        self.runtime = SimpleNamespace(
            is_hip=is_hip,
            getDeviceProperties=lambda index: properties,
            runtimeGetVersion=lambda: 13000,
            driverGetVersion=lambda: 13000,
            getDevice=lambda: 0,
            setDevice=lambda index: None,
            memcpyHostToDevice=1,
            memcpyDeviceToHost=2,
            memcpyAsync=self.copy,
            memGetInfo=lambda: (1 << 20, 1 << 32),
            eventRecord=self.record_event,
            streamWaitEvent=lambda stream, event: self.streams[stream].follow(event.mark),
        )
        self.nvrtc = SimpleNamespace(getVersion=lambda: (13, 0))
        self.compiler = SimpleNamespace(compile_using_nvrtc=self.compile)
        self.Device = lambda index: Scope(synchronize=shim.wait)
        self.MemoryPool = lambda: SimpleNamespace(
            malloc=self.queue.allocate, free_all_blocks=shim.trim, total_bytes=lambda: self.queue.reserved
        )
        self.alloc_pinned_memory = shim.allocate_pinned
        self.get_elapsed_time = lambda start, end: shim.milliseconds(start.mark, end.mark)
        self.Event = functools.partial(Event, self)
        stream = Stream(ptr=1, queue=self.queue, synchronize=self.queue.wait)
        stream.begin_capture, stream.end_capture = self.begin_capture, self.end_capture
        self.Stream = lambda non_blocking: stream
        self.Stream.null = contextlib.nullcontext()

    def record_event(self, event, stream):
        assert self.captured is None
        event.mark = self.streams[stream].mark(is_timed=event.is_timed)

    def compile(self, source, options, cache_in_memory):
        parameters = re.search(r"yuloh_\w+\((.*)\)", source)[1].split(", ")
        return "".join(
            "Q" if "*" in item else "i" for item in parameters
        ).encode() + b" " + self.shim.compile(source), None

    def Module(self):
        def load(code):
            layout, code = code.split(b" ", 1)
            entry = self.shim.load(code, "")

            def function(grid, block, arguments, stream):
                assert [item.itemsize for item in arguments] == [
                    struct.calcsize(chr(kind)) for kind in layout
                ]
                self.launch(Command(entry, *grid, *block, [*map(int, arguments)]))

            function.ptr, function.entry, function.layout = len(self.functions) + 1, entry, layout.decode()
            self.functions.append(function)

        return SimpleNamespace(load=load, get_function=lambda name: self.functions[-1])

    def cuLaunchKernelEx(self, config, handle, pointers, extra):
        blocks, _, _, threads, *_, attributes, count = struct.unpack_from("7IPPI", bytes(config))
        self.early += count == 1 and struct.unpack("3i", ctypes.string_at(attributes, 12)) == (6, 0, 1)
        function = self.functions[handle - 1]
        places = (ctypes.c_void_p * len(function.layout)).from_address(pointers)
        pairs = zip(function.layout, places, strict=True)
        arguments = [struct.unpack_from(kind, ctypes.string_at(place, 8))[0] for kind, place in pairs]
        self.launch(Command(function.entry, blocks, threads, arguments))
        return 0

    def copy(self, target, source, size, direction, stream):
        assert self.captured is None
        self.queue.put(lambda: ctypes.memmove(target, source, size))

    def launch(self, command):
        if self.captured is None:
            self.queue.launch([command])
        else:
            self.captured.append(command)

    def begin_capture(self):
        assert not self.runtime.is_hip
        self.captured = []

    def end_capture(self):
        commands, self.captured = self.captured, None

        def launch(stream):
            self.replays += 1
            self.queue.launch(commands)

        return SimpleNamespace(launch=launch)


@pytest.mark.parametrize(
    ("is_hip", "major", "replays", "early"), [(True, 9, 0, 0), (False, 8, 3, 0), (False, 9, 3, 2)]
)
def test_launches_reach_the_device(monkeypatch, is_hip, major, replays, early):
    cuda, x = Cuda(is_hip, major), np.arange(12, dtype=np.float32).reshape(3, 4)
    monkeypatch.setattr(overlap, "_driver", lambda: cuda)
    session = Session(trace(lambda x: ops.sum(x, [1]) * 2.0, x), backend=DeviceOnly(CupyDevice(cuda, 0)))
    for step in range(4):
        np.testing.assert_array_equal(session.run([x + step])[0], 2 * (x + step).sum(1))
    assert (cuda.replays, cuda.early) == (replays, early)


@pytest.mark.parametrize("is_hip", [False, True])
def test_tensors_reach_the_device(gpu, monkeypatch, is_hip):
    cuda, data = Cuda(is_hip, 8), np.arange(100, dtype=np.float32)
    own = accelerator.Gpu(CupyDevice(cuda, 0), 0)
    monkeypatch.setattr(accelerator, "open_gpu", lambda index: own)
    monkeypatch.setattr(driver, "_PIECE", 96)
    monkeypatch.setattr(placement, "opened", [own])
    start, end = (paddle.device.Event(enable_timing=True) for _ in range(2))
    start.record()
    x = paddle.to_tensor(data).pin_memory().cuda() * 2
    end.record()
    assert x.__dlpack_device__() == (10 if is_hip else 2, 0)
    assert hasattr(x, "__cuda_array_interface__") != is_hip
    capsule = x.__dlpack__()
    cuda.shim.default_stream.wait()
    assert end.query() and start.elapsed_time(end) > 0
    np.testing.assert_array_equal(paddle.from_dlpack(capsule).numpy(), 2 * data)
    assert paddle.device.current_stream().query()
    assert paddle.cuda.mem_get_info() == (1 << 20, 1 << 32)
    reserved = paddle.device.memory_reserved()
    paddle.device.empty_cache()
    assert paddle.device.memory_allocated() == paddle.device.memory_reserved() < reserved
    with pytest.raises(MemoryError, match="gpu:0 is out of memory: 8192 MiB is needed, and 1 of"):
        own.allocate(1 << 33)


def test_a_kernel_after_a_library_call_does_not_start_early(monkeypatch):
    cuda, order = Cuda(False, 9), []
    monkeypatch.setattr(overlap, "_driver", lambda: cuda)
    monkeypatch.setattr(cuda, "launch", lambda command: order.append(cuda.early))
    cuda.functions.append(SimpleNamespace(ptr=1, entry=None, layout="i"))
    ours = Command(cuda.functions[0], 1, 32, [0])
    theirs = Command(lambda stream, addresses: order.append((stream, addresses)), 0, 0, [256])
    CupyDevice(cuda, 0).queue().launch([ours, ours, theirs, ours, ours])
    assert order == [0, 1, (1, [256]), 1, 2]


def test_no_thread_waits_for_the_whole_device_during_a_capture():
    cuda, was_capturing = Cuda(False, 8), []
    cuda.Device = lambda index: Scope(synchronize=lambda: was_capturing.append(cuda.captured is not None))
    own = CupyDevice(cuda, 0)
    other = threading.Thread(target=own.wait)

    def routine(stream, addresses):
        other.start()
        other.join(0.1)

    own.queue().record([Command(routine, 0, 0, [])])
    other.join()
    assert was_capturing == [False]
