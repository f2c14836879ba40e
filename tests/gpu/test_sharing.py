"""DLPack and `__cuda_array_interface__`. On the shim, the other library is a stream and some memory."""

import ctypes
import weakref

import numpy as np
import pytest

import yuloh as paddle
from tests.gpu.devices import MODE, needs_shim
from tests.gpu.tensors import DATA, assert_holds, on_gpu
from yuloh.tensor._dlpack import _header

pytestmark = pytest.mark.usefixtures("gpu")


class Interface:
    def __init__(self, owner, **changes):
        self.owner, self.__cuda_array_interface__ = owner, owner.__cuda_array_interface__ | changes


class Foreign:
    """An array that holds DATA only once its stream has run, and NaN when it is freed."""

    def __init__(self, gpu):
        self.stream, memory = gpu.device.queue(), np.full_like(DATA, np.nan)
        self.stream.put(lambda: np.copyto(memory, DATA))
        self.array = np.asarray(memoryview(memory))
        self.is_held = weakref.finalize(self.array, memory.fill, np.nan)
        gpu.queue.put(lambda: memory)  # so that a late read finds NaN, and does not crash

    @property
    def __cuda_array_interface__(self):
        return self.array.__array_interface__ | {"stream": self.stream.handle}

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, stream=-1):
        if stream != -1:
            self.stream.order(self.stream.handle, stream)
        _header(capsule := self.array.__dlpack__()).device_type = 2
        return capsule


SHARING = {
    "dlpack": paddle.from_dlpack,
    "capsule": lambda array: paddle.from_dlpack(array.__dlpack__()),
    "interface": lambda array: paddle.asarray(array, copy=False),
}


@needs_shim
@pytest.mark.parametrize("way", SHARING)
def test_borrowed_memory_is_read_after_its_writer_and_kept_for_our_work(gpu, way):
    foreign = Foreign(gpu)
    is_held, waits = foreign.is_held, gpu.queue.waits
    doubled = SHARING[way](foreign) * 2
    del foreign
    on_gpu()
    assert is_held.alive and gpu.queue.waits == waits
    assert_holds(doubled, 2 * DATA)
    assert not is_held.alive


@needs_shim
@pytest.mark.parametrize("take", [paddle.to_tensor, lambda array: paddle.from_dlpack(array, copy=True)])
def test_a_copy_does_not_see_later_writes(gpu, take):
    copy = take(foreign := Foreign(gpu))
    foreign.array.fill(0)
    assert_holds(copy, DATA)


@needs_shim
@pytest.mark.parametrize("way", ["dlpack", "default stream", "capsule", "interface"])
@pytest.mark.parametrize("reads_first", [True, False])
def test_lent_memory_is_read_after_our_work_and_not_reused_under_its_reader(gpu, way, reads_first):
    x, seen = on_gpu() * 2, np.zeros_like(DATA)
    stream = gpu.device.queue() if way in ("dlpack", "capsule") else gpu.device.default_stream
    if way == "interface":
        address = x.__cuda_array_interface__["data"][0]
    else:
        handle = stream.handle if way == "dlpack" else None
        address = _header(
            capsule := paddle.to_dlpack(x) if way == "capsule" else x.__dlpack__(stream=handle)
        ).data
        del capsule
    stream.put(lambda: ctypes.memmove(seen.ctypes.data, address, seen.nbytes))
    if not reads_first:
        del x
        assert address not in [tensor.data_ptr() for tensor in [on_gpu() for _ in range(20)]]
        gpu.wait()
    stream.wait()
    np.testing.assert_array_equal(seen, 2 * DATA)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "int64"])
def test_a_round_trip_shares_a_strided_view(dtype):
    x, expected = paddle.to_tensor(8 * DATA).astype(dtype).cuda(), 8 * DATA
    for capsule in (x[:, 1:, ::2], paddle.to_dlpack(x[:, 1:, ::2])):
        shared = paddle.from_dlpack(capsule)
        assert (shared.dtype, shared.data_ptr(), shared.strides) == (x.dtype, x[:, 1:].data_ptr(), [12, 4, 2])
    x[:, :2, ::2] = shared  # they overlap, though no block is common to them
    expected[:, :2, ::2] = expected[:, 1:, ::2]
    assert_holds(x.cpu().astype("float32"), expected, "cpu")
    assert paddle.from_dlpack(x[:0]).shape == [0, 3, 4]


def test_dlpack_crosses_devices_only_by_copying():
    assert_holds(paddle.from_dlpack(DATA, device="gpu"), DATA)
    assert_holds(paddle.from_dlpack(on_gpu(), device="cpu"), DATA, "cpu")
    assert_holds(paddle.from_dlpack(on_gpu().__dlpack__(dl_device=(1, 0))), DATA, "cpu")
    with pytest.raises(BufferError, match="has to be copied"):
        paddle.from_dlpack(on_gpu(), device="cpu", copy=False)
    with pytest.raises(BufferError, match="cannot be shared"):
        on_gpu().__dlpack__(dl_device=(1, 0), copy=False)
    with pytest.raises((RuntimeError, BufferError), match="device"):
        np.from_dlpack(on_gpu())


def test_the_array_interface_is_checked(gpu):
    if gpu.device.is_hip:
        pytest.skip("ROCm has none")
    x = on_gpu()
    assert not hasattr(x.cpu(), "__cuda_array_interface__")
    assert_holds(paddle.to_tensor(Interface(x[:, ::-1]), "int32"), DATA[:, ::-1].astype("int32"))
    with pytest.raises(ValueError, match="not aligned"):
        paddle.to_tensor(Interface(x, strides=(2, 2, 2)))
    with pytest.raises(ValueError, match="writable"):
        paddle.asarray(Interface(x, data=(x.data_ptr(), True)), copy=False)


@pytest.mark.skipif(MODE != "device", reason="CuPy needs a GPU")
def test_cupy_shares_both_ways():
    import cupy

    with cupy.cuda.Stream(non_blocking=True):
        theirs = cupy.from_dlpack(on_gpu() * 2) + 1
        assert_holds(paddle.from_dlpack(theirs) * 2, 4 * DATA + 2)
        if not cupy.cuda.runtime.is_hip:
            assert_holds(paddle.to_tensor(cupy.asarray(on_gpu() * 2) + 1), 2 * DATA + 1)


def test_a_repeated_plan_does_not_reuse_a_lent_result():
    @paddle.jit.to_static(full_graph=True)
    def function(x):
        for axis in range(3):
            x = x - x.sum(axis, keepdim=True)
        return x

    x = on_gpu()
    assert len({function(x).data_ptr() for _ in range(6)}) < 6
    lent = _header(capsule := function(x).__dlpack__(stream=-1)).data
    del capsule
    assert function(x).data_ptr() != lent
