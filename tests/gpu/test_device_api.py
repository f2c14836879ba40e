"""Streams, events, memory figures and random states, and how a GPU fails."""

import gc
import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import yuloh as paddle
from tests.gpu.devices import MODE, needs_shim
from tests.gpu.tensors import DATA, assert_holds, on_gpu
from yuloh import device

MEGABYTE = np.zeros(1 << 18, np.float32)


def test_without_a_gpu_the_cause_is_named():
    if device.is_available():
        pytest.skip("there is a GPU")
    for function in (device.Stream, device.Event, device.cuda.memory_allocated, paddle.ones([1]).pin_memory):
        with pytest.raises(RuntimeError, match="'gpu:0' is not available"):
            function()
    assert device.cuda.empty_cache() is None and paddle.get_cuda_rng_state() == []


def test_the_expected_place_is_the_selected_device(gpu):
    with device.device_guard("gpu:0"):
        assert paddle.framework._current_expected_place() == paddle.CUDAPlace(0)
    with device.device_guard("cpu"):
        assert paddle.framework._current_expected_place() == paddle.CPUPlace()


@pytest.mark.parametrize("selected", ["cpu", "gpu:0"])
def test_support_for_halves_is_that_of_the_device_named(gpu, selected):
    with device.device_guard(selected):
        for is_supported in (paddle.amp.is_float16_supported, paddle.amp.is_bfloat16_supported):
            assert [is_supported(name) for name in ("gpu:0", "cpu", "npu")] == [True, False, False]
            assert is_supported() == (selected != "cpu")


def test_events_follow_and_time_the_work(gpu):
    start, end = device.Event(enable_timing=True), device.cuda.Event(True, blocking=True)
    assert start.query()
    x = on_gpu()
    start.record()
    y = x * 2
    assert device.current_stream().record_event(end) is end
    assert MODE == "device" or not end.query()
    assert start.elapsed_time(end) > 0 and start.query() and end.query()
    assert_holds(y, 2 * DATA)
    with pytest.raises(RuntimeError, match="enable_timing"):
        start.elapsed_time(device.Stream().record_event())
    with pytest.raises(NotImplementedError, match="processes"):
        device.Event(interprocess=True)


def test_streams_are_current_for_one_thread_and_keep_their_order(gpu):
    default, side = device.current_stream(), paddle.cuda.Stream("gpu:0", priority=1)
    x = on_gpu()
    with device.stream_guard(side), ThreadPoolExecutor(1) as pool:
        assert device.cuda.current_stream(0) == side != default
        assert pool.submit(device.current_stream).result() == default
        side.wait_stream(default)
        y = x * 2
    assert device.set_stream(default) == default and paddle.get_device() == "cpu"
    assert MODE == "device" or not side.query()
    side.synchronize()
    assert side.query() and side.stream_base.cuda_stream == gpu.queue.handle
    assert_holds(y, 2 * DATA)
    with pytest.raises(ValueError, match="must be a GPU"):
        device.Stream("cpu")


def test_memory_figures(gpu):
    gc.collect()
    device.empty_cache()
    paddle.cuda.reset_peak_memory_stats()
    allocated, reserved = device.memory_allocated(), device.memory_reserved()
    x = on_gpu(MEGABYTE)
    view = x[:5]
    del x
    assert device.cuda.memory_allocated("gpu:0") == allocated + (1 << 20)
    del view
    assert device.memory_allocated() == allocated
    held = device.memory_reserved()
    device.cuda.empty_cache()
    assert device.memory_reserved() == reserved <= held == device.max_memory_reserved() >= 1 << 20
    assert device.max_memory_allocated(0) == allocated + (1 << 20)
    device.reset_peak_memory_stats()
    assert (device.max_memory_allocated(), device.max_memory_reserved()) == (allocated, reserved)


def test_backward_frees_what_it_saved_without_the_collector(gpu):
    def step():
        (x * x).sum().backward()
        x.clear_grad()
        return device.memory_allocated()

    x = on_gpu(stop_gradient=False)
    gc.collect()
    assert step() == step() == step()


def test_properties(gpu):
    properties = device.cuda.get_device_properties(paddle.CUDAPlace(0))
    assert device.get_device_name() == properties.name != ""
    assert paddle.cuda.get_device_capability() == (properties.major, properties.minor)
    free, total = paddle.cuda.mem_get_info()
    assert 0 < free <= total == properties.total_memory
    x = on_gpu()
    assert (x.is_cuda, x.get_device(), paddle.get_device(x), paddle.get_device(x.cpu())) == (True, 0, 0, -1)


@needs_shim
def test_idle_memory_is_freed_before_running_out(gpu, monkeypatch):
    gc.collect()
    device.empty_cache()
    monkeypatch.setattr(gpu.device, "capacity", gpu.device.reserved() + (3 << 19))
    on_gpu(MEGABYTE)
    kept = on_gpu(MEGABYTE[1:] + 1)
    with pytest.raises(MemoryError):
        kept * 2
    assert_holds(kept[:24].reshape(DATA.shape) + on_gpu(), DATA + 1)


def test_a_tensor_larger_than_the_gpu_raises(gpu):
    with pytest.raises(MemoryError):
        gpu.allocate(2 * gpu.device.properties.total_memory)
    assert_holds(on_gpu() * 2, 2 * DATA)


def test_random_states_repeat_the_draws(gpu):
    paddle.set_device("gpu")
    for get, put in [
        (paddle.get_cuda_rng_state, paddle.set_cuda_rng_state),
        (lambda: paddle.get_rng_state("gpu"), lambda state: paddle.set_rng_state(state, "gpu")),
        (paddle.cuda.get_rng_state, paddle.cuda.set_rng_state),
    ]:
        state, first, second = get(), paddle.rand([5]).numpy(), paddle.rand([5]).numpy()
        put(state)
        assert_holds(paddle.rand([5]), first)
        assert (first != second).all()


def test_pinned_memory(gpu):
    x = on_gpu(stop_gradient=False)
    pinned = x.pin_memory()
    assert pinned.place == paddle.CUDAPinnedPlace() and pinned.pin_memory() is pinned
    assert_holds(pinned[1], DATA[1], "gpu_pinned")
    assert_holds(pinned.cpu(), DATA, "cpu")
    assert_holds(paddle.ones([2], pin_memory=True), [1, 1], "gpu_pinned")
    pinned.cuda().sum().backward()
    assert_holds(x.grad, np.ones_like(DATA))
    source = paddle.to_tensor(DATA, place=paddle.CUDAPinnedPlace())
    sent = source.cuda(blocking=False)
    source.zero_()
    assert_holds(sent, DATA)


def test_two_gpus(second_gpu):
    first, second = on_gpu(stop_gradient=False), paddle.to_tensor(DATA, place="gpu:1", stop_gradient=False)
    assert_holds(second * first, DATA * DATA, "gpu:1")
    (first * second.cuda(0) + second * first).sum().backward()
    assert_holds(first.grad, 2 * DATA)
    assert_holds(second.grad, 2 * DATA, "gpu:1")
    first * 2
    event = device.current_stream(0).record_event()
    device.current_stream(1).wait_event(event)
    device.synchronize(1)
    assert event.query()
    paddle.set_device("gpu:0")
    with device.stream_guard(device.Stream(1)):
        assert paddle.get_device() == "gpu:1"


def test_threads_share_a_gpu(gpu):
    def work(number):
        with device.device_guard("gpu"):
            x = paddle.to_tensor(DATA + number)
            for _ in range(10):
                x = x + paddle.to_tensor(DATA)
            return x.numpy()

    with ThreadPoolExecutor(4) as pool:
        for number, result in enumerate(pool.map(work, range(8))):
            np.testing.assert_array_equal(result, 11 * DATA + number)
    assert paddle.get_device() == "cpu"


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_forked_child_is_on_the_cpu_and_says_so(gpu):
    def child():
        assert_holds(paddle.to_tensor(DATA) * 2, 2 * DATA, "cpu")
        for use in (x.numpy, lambda: x * 2, on_gpu):
            with pytest.raises(RuntimeError, match=r"forked|is not available"):
                use()

    x = on_gpu()
    with device.device_guard("gpu"), gpu.locked():
        process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
        process.start()
    process.join(60)
    assert process.exitcode == 0
    assert_holds(x * 2, 2 * DATA)
