"""Where the GPU tests run, by YULOH_TEST_GPU.

"device" runs everything on the first real GPU, and "shim" everything on the host. Unset, a sample runs there.
"""

import functools
import os
import shutil
import sys

import pytest

from tests.gpu.shim import ShimDevice
from yuloh._engine.eager import placement
from yuloh._engine.runtime.gpu import accelerator, discovery
from yuloh._engine.runtime.gpu.backend import GpuBackend
from yuloh._engine.runtime.gpu.driver import open_device
from yuloh._engine.runtime.gpu.planner import Launch, LibraryCall

MODE = os.environ.get("YULOH_TEST_GPU", "sample")
assert MODE in ("device", "shim", "sample"), f"YULOH_TEST_GPU is {MODE!r}"

needs_shim = pytest.mark.skipif(MODE == "device", reason="it steers the shim, or a stand-in on it")
thorough = pytest.mark.skipif(MODE == "sample", reason="it compiles many kernels: `make test-shim` runs it")

_shim = functools.cache(ShimDevice)


def device(number=0):
    """Return the real GPU, or the shim with a warp of 32 for an even `number` and of 64 for an odd one."""
    if MODE == "device":
        return open_device(0)
    if sys.platform != "linux" or not shutil.which("g++"):
        pytest.skip("the shim needs Linux and g++")
    return _shim(64 if number % 2 else 32)


class DeviceOnly(GpuBackend):
    def note_host_op(self, op):
        pytest.fail(f"{op.name} ran on the host")


class Watched(DeviceOnly):
    """Keeps the kernel launches of its last plan, and counts the calls to libraries in all of them."""

    calls = 0

    def finish(self, planner, input_count, outputs):
        self.launches = [step for step in planner.steps if isinstance(step, Launch)]
        self.calls += sum(isinstance(step, LibraryCall) for step in planner.steps)
        return super().finish(planner, input_count, outputs)


def waits_of(gpu):
    """Return how often the host has waited for the shim. A real GPU keeps no count, and gives 0."""
    return 0 if MODE == "device" else gpu.queue.waits


@functools.cache
def _gpu(number):
    return accelerator.open_gpu(0) if MODE == "device" else accelerator.Gpu(device(number), 0)


@pytest.fixture
def gpu(request, monkeypatch):
    """Make "gpu:0" the test device, for the public API too. The CPU is selected before and after."""
    monkeypatch.setattr(placement, "opened", [])  # so that other tests take the CPU's usual path
    chosen = _gpu(len(request.node.name) % 2 if MODE == "shim" else 0)
    if MODE != "device":
        monkeypatch.setattr(discovery, "require_device", lambda index: None)
        monkeypatch.setattr(discovery, "device_count", lambda: 1)
        monkeypatch.setattr(discovery, "device_holding", lambda address: 0)
        monkeypatch.setattr(accelerator, "open_gpu", lambda index: chosen)
    placement.opened[:] = [chosen]
    chosen.host_ops.clear()
    yield chosen
    placement.set_default(None)
    chosen.wait()


@functools.cache
def _second_gpu():
    return accelerator.open_gpu(1) if MODE == "device" else accelerator.Gpu(device(), 1)


@pytest.fixture
def second_gpu(gpu, monkeypatch):
    """Add "gpu:1"."""
    if MODE == "device" and discovery.device_count() < 2:
        pytest.skip("there is one GPU")
    placement.opened[:] = both = [gpu, _second_gpu()]
    if MODE != "device":
        monkeypatch.setattr(discovery, "device_count", lambda: 2)
        monkeypatch.setattr(accelerator, "open_gpu", both.__getitem__)
    yield both[1]
    both[1].wait()


@pytest.fixture
def fresh_gpu(monkeypatch, request):
    """A GPU whose plans were not made for other libraries."""
    monkeypatch.setitem(globals(), "_gpu", _gpu.__wrapped__)
    return request.getfixturevalue("gpu")
