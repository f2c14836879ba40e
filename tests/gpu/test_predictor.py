"""A predictor on the GPU: its settings, its memory, and what it does when something goes wrong."""

import contextlib
import threading
import warnings

import numpy as np
import pytest

from tests.gpu.devices import MODE, DeviceOnly, Watched, device
from tests.inference import models
from tests.support.programs import assert_paths_agree, trace
from yuloh import inference
from yuloh._engine.ops import ops
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.gpu import discovery, driver
from yuloh._engine.runtime.gpu.backend import GpuBackend

X = np.arange(8, dtype=np.float32).reshape(2, 4)


@pytest.fixture
def config(tmp_path, monkeypatch):
    if MODE != "device":
        shim = device()
        monkeypatch.setattr(discovery, "require_device", lambda index: None)
        monkeypatch.setattr(driver, "open_device", lambda index: shim)
    config = inference.Config(*models.linear(tmp_path))
    config.enable_use_gpu(500)
    return config


def test_the_config_chooses_the_device(config):
    copy = inference.Config(config)
    assert (copy.use_gpu(), copy.gpu_device_id(), copy.memory_pool_init_size_mb()) == (True, 0, 500)
    assert "gpu:0" in copy.summary()
    copy.disable_gpu()
    for chosen, is_on_gpu in ((config, True), (copy, False)):
        predictor = inference.create_predictor(chosen)
        assert isinstance(predictor._session._backend, GpuBackend) == is_on_gpu
        np.testing.assert_array_equal(predictor.run([X])[0], X @ models.WEIGHT)


@pytest.mark.parametrize("precision", ["Half", "Bfloat16", "Int8"])
def test_reduced_precision_is_refused(precision):
    config = inference.Config()
    with pytest.raises(NotImplementedError, match=precision):
        config.enable_use_gpu(100, 0, inference.PrecisionType[precision])
    assert not config.use_gpu()


def test_replays_see_new_data_and_survive_moves_of_memory(config):
    predictor = inference.create_predictor(config)
    for step, rows in enumerate([2, 2, 2, 300, 2, 2, 0, 300, 300]):
        x = np.resize(X, (rows, 4)) + step
        np.testing.assert_array_equal(predictor.run([x])[0], x @ models.WEIGHT)
    assert predictor.try_shrink_memory() == 0
    assert predictor.try_shrink_memory() > 0
    np.testing.assert_array_equal(predictor.run([X])[0], X @ models.WEIGHT)


def test_clones_run_at_once(config):
    pool, results = inference.PredictorPool(config, 4), {}

    def work(index):
        results[index] = [pool.retrieve(index).run([X + index + step])[0] for step in range(20)]

    threads = [threading.Thread(target=work, args=(index,)) for index in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for index in range(4):
        np.testing.assert_array_equal(results[index], [(X + index + n) @ models.WEIGHT for n in range(20)])


def test_a_bad_index_raises_and_the_next_run_works():
    good = np.arange(9000) % 4
    bad = good.copy()
    bad[[4500, 4501, 8999]] = 2**40, -1, 7
    session = Session(
        trace(lambda ids: ops.embedding(ids, models.WEIGHT), good), backend=DeviceOnly(device())
    )
    for _ in range(3):
        with pytest.raises(IndexError, match=rf"embedding: index {2**40} .* \[0, 4\)"):
            session.run([bad])
        np.testing.assert_array_equal(session.run([good])[0], models.WEIGHT[good])


@contextlib.contextmanager
def little_memory():
    """Leave no room for a gigabyte."""
    with pytest.MonkeyPatch.context() as patch:
        if MODE == "device":
            limited = device()._pool
            limited.set_limit(limited.used_bytes() + (1 << 28))
        else:
            patch.setattr(device(), "largest_allocation", 1 << 28)
        try:
            yield
        finally:
            if MODE == "device":
                limited.set_limit(0)


def test_running_out_of_memory_raises_and_the_next_run_works():
    line = np.ones(1 << 14, np.float32)
    graph = trace(lambda x: ops.sum(ops.argmax(ops.unsqueeze(x, 1) * x, 1) + 8), line)
    session = Session(graph, backend=DeviceOnly(device()))
    with little_memory():
        assert session.run([line[:8]])[0] == 64
        with pytest.raises(MemoryError, match="out of memory"):
            session.run([line])
        assert session.run([line[:8]])[0] == 64
    with pytest.raises(ValueError, match=r"4294967296 elements.*smaller batch"):
        session.run([np.ones(1 << 16, np.float32)])


@pytest.mark.skipif(MODE != "device", reason="this is about the real driver")
def test_the_driver_refuses_what_the_device_lacks():
    with pytest.raises(MemoryError, match="gpu:0 is out of memory"):
        device().allocate(1 << 42)
    assert_paths_agree(lambda x: x + 1.0, X, backend=DeviceOnly(device()))
    with pytest.raises(RuntimeError, match=r"'gpu:99' is not available.* numbered from 0"):
        inference.Config().enable_use_gpu(100, 99)


def test_an_op_without_a_kernel_runs_on_the_host_and_warns_once():
    def program(x):
        return ops.gammaincc(ops.transpose(x + 2.0, [1, 0]), 1.0) + 1.0, ops.nonzero(x)

    backend = GpuBackend(device())
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for x in (X, X[:1], X):
            assert_paths_agree(program, x, backend=backend)
    assert sorted(str(item.message).split()[0] for item in caught) == ["gammaincc", "nonzero"]


def test_a_new_image_size_needs_no_new_kernel():
    weights = np.ones((8, 1, 3, 3), np.float32)

    def program(x):
        x = ops.relu(ops.conv2d(x, weights, paddings=[1, 1], groups=8))
        return ops.softmax(x * ops.mean(x, [2, 3], keepdim=True), 1)

    backend, variants = Watched(device()), []
    for shape in [(2, 8, 5, 7), (3, 8, 9, 11)]:
        assert_paths_agree(program, np.ones(shape, np.float32), backend=backend)
        variants.append([(launch.kernel, launch.variant) for launch in backend.launches])
    assert variants[0] == variants[1]


@pytest.mark.parametrize("transposed", [False, True])
def test_layers_on_one_input_become_one_product(transposed):
    random = np.random.default_rng(0)
    weights = [random.standard_normal((4, size), np.float32) for size in (4, 8, 12, 4)]

    def program(x):
        *plain, last = (ops.matmul(x, w.T if transposed else w, False, transposed) + w[0] for w in weights)
        return *plain, ops.relu(last)

    backend = Watched(device())
    assert_paths_agree(program, X, backend=backend)
    assert sum("tile" in launch.variant for launch in backend.launches) == 2
