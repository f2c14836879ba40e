"""Asking for a GPU that cannot be used names the cause and the fix. The driver and CuPy are stand-ins."""

import sys
from types import SimpleNamespace

import pytest

import yuloh
from yuloh import inference
from yuloh._engine.runtime.gpu import discovery


def failing(message):
    def call():
        raise RuntimeError(message)

    return call


def cupy(version="14.0.0", build=13000, is_hip=False, count=lambda: 2, compiler=lambda: (13, 0)):
    cuda = SimpleNamespace(
        runtime=SimpleNamespace(is_hip=is_hip, getDeviceCount=count),
        driver=SimpleNamespace(get_build_version=lambda: build),
        nvrtc=SimpleNamespace(getVersion=compiler),
    )
    return SimpleNamespace(__version__=version, cuda=cuda)


def install(monkeypatch, driver, module):
    monkeypatch.setattr(discovery, "cuda_driver_version", lambda: None if driver == "amd" else driver)
    monkeypatch.setattr(discovery, "has_amd_driver", lambda: driver == "amd")
    monkeypatch.setattr(discovery, "cupy_packages", lambda: ["cupy-old"])
    monkeypatch.setitem(sys.modules, "cupy", module)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)  # With TensorRT, a Config could do without CuPy.


@pytest.mark.parametrize(
    ("driver", "module", "message"),
    [
        (None, cupy(), "no GPU driver.*nvidia-smi"),
        (11, cupy(), "driver is too old"),
        (12, None, r'CuPy is not installed. Run: pip install "yuloh\[cuda12\]"'),
        ("amd", None, r"yuloh\[rocm\]"),
        (12, cupy(), r"built for CUDA 13.* pip uninstall -y cupy-old && pip install .yuloh\[cuda12\]"),
        (13, cupy(is_hip=True), r"built for ROCm.*yuloh\[cuda13\]"),
        ("amd", cupy(), r"built for CUDA.*yuloh\[rocm\]"),
        (13, cupy(version="12.3.0"), "is version 12.3.0"),
        (13, cupy(count=failing("no device")), "offers no GPU.*CUDA_VISIBLE_DEVICES"),
        (13, cupy(compiler=failing("libnvrtc")), r"kernel compiler \(libnvrtc\).*yuloh\[cuda13\]"),
    ],
)
def test_what_is_missing_is_named(monkeypatch, driver, module, message):
    install(monkeypatch, driver, module)
    config = inference.Config()
    with pytest.raises(RuntimeError, match=message):
        config.enable_use_gpu(100)
    assert not config.use_gpu()
    assert (yuloh.is_compiled_with_cuda(), yuloh.device.device_count()) == (False, 0)


@pytest.mark.parametrize("driver", [13, "amd"])
def test_queries_list_the_gpus(monkeypatch, driver):
    install(monkeypatch, driver, cupy(is_hip=driver == "amd"))
    assert (yuloh.is_compiled_with_cuda(), yuloh.is_compiled_with_rocm()) == (True, driver == "amd")
    assert yuloh.device.get_available_device() == ["gpu:0", "gpu:1"]
    config = inference.Config()
    config.enable_use_gpu(100, 1)
    assert config.gpu_device_id() == 1
    with pytest.raises(RuntimeError, match="numbered from 0 to 1"):
        config.enable_use_gpu(100, 2)
