"""What is said when a part of the installation is absent or fails, by predictors and by the doctor."""

import re
import sys

import pytest

import yuloh
from tests.inference.tensorrt import provider
from tests.inference.tensorrt.configs import from_memory
from tests.inference.tensorrt.provider import CUDA, TENSORRT
from yuloh import inference
from yuloh._doctor import tensorrt as doctor
from yuloh._engine.runtime.gpu import discovery as gpus
from yuloh._engine.runtime.tensorrt import discovery


def no_library():
    raise OSError("libnvinfer.so.10: no such file")


@pytest.mark.parametrize(
    ("driver", "changes", "message"),
    [
        (None, {}, "no NVIDIA driver"),
        (11, {}, "runs CUDA 11. Update it"),
        (13, None, r'not installed. Run: pip install "yuloh\[tensorrt\]"'),
        (
            13,
            {"available": [provider.CPU]},
            "without the TensorRT provider. Run: pip uninstall -y onnxruntime ",
        ),
        (13, {"__version__": "1.20.1"}, "older than 1.23"),
        (12, {}, r"built for CUDA 13.*yuloh\[tensorrt-cuda12\]"),
        (13, {}, r"cannot be loaded \(libnvinfer.so.10: no such file\). Run: pip install"),
    ],
)
def test_what_is_missing_is_named(runtime, monkeypatch, driver, changes, message):
    monkeypatch.setattr(gpus, "cuda_driver_version", lambda: driver)
    monkeypatch.setattr(discovery, "tensorrt_version", no_library)
    vars(runtime).update(changes or {})
    monkeypatch.setitem(sys.modules, "onnxruntime", None if changes is None else runtime)
    config = inference.Config()
    with pytest.raises(RuntimeError, match=message):
        config.enable_tensorrt_engine()
    assert not config.tensorrt_engine_enabled()
    with pytest.raises(RuntimeError, match=r"enable_use_gpu: .*(CuPy is not installed|driver)"):
        config.enable_use_gpu(100)
    (finding,) = doctor.engine()
    assert finding.status != "ok" and re.search(message, finding.fix)
    assert inference.get_trt_runtime_version() == (0, 0, 0)


@pytest.mark.parametrize("lost", [TENSORRT, CUDA])
def test_a_provider_that_does_not_load_is_an_error(runtime, linear, lost):
    runtime.loaded.remove(lost)
    with pytest.raises(RuntimeError, match=f"left out {lost}.*pip install"):
        inference.create_predictor(from_memory(linear))


def test_failures_and_an_idle_provider_are_reported(runtime, linear):
    runtime.failures += [
        RuntimeError("Please install TensorRT libraries as mentioned."),
        Exception("No tactic"),
    ]
    for message in ("cannot be loaded.*pip install", "could not prepare the model: No tactic"):
        with pytest.raises(RuntimeError, match=message):
            inference.create_predictor(from_memory(linear))
    runtime.takers = [CUDA]
    with pytest.warns(UserWarning, match="TensorRT took no part"):
        inference.create_predictor(from_memory(linear))


def test_only_tensorrt_does_without_cupy(runtime, linear):
    config = inference.Config(*linear)
    with pytest.raises(RuntimeError, match="'gpu:2' is not available"):
        config.enable_use_gpu(100, 2)
    config.enable_use_gpu(100, 1)
    with pytest.raises(RuntimeError, match=r"CuPy is not installed.*yuloh\[cuda13\]"):
        inference.create_predictor(config)


def test_the_doctor_runs_an_engine(runtime):
    (finding,) = doctor.engine()
    assert (finding.status, finding.details["version"], len(runtime.opened)) == ("ok", "10.14.1", 1)
    assert yuloh.inference.get_trt_runtime_version() == (10, 14, 1)
