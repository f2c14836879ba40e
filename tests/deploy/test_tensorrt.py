"""TensorRT's switches in C and C++, with ONNX Runtime's CPU provider in its place."""

import ctypes
import os
from pathlib import Path

import numpy as np
import pytest

from tests.deploy.interface import INVALID_ARGUMENT, UNSUPPORTED, CallError, Interface
from tests.deploy.packages import PROGRAMS, WARNINGS, run
from tests.inference.tensorrt import provider


def test_cpp_runs_a_model_from_memory(sdk, linear_files, tmp_path, monkeypatch, capfd):
    runtime, library = provider.install(monkeypatch), tmp_path / "serve.so"
    flags = "-std=c++11", *WARNINGS, "-shared", "-fPIC", "-I", sdk.folder / "include"
    run(
        "c++",
        *flags,
        PROGRAMS / "tensorrt.cc",
        sdk.library,
        f"-Wl,-rpath,{sdk.library.parent}",
        "-o",
        library,
    )
    ctypes.CDLL(str(library)).Serve(*map(os.fsencode, [*linear_files, tmp_path / "cache"]))
    result, error = capfd.readouterr().out.splitlines()
    assert result == "4.5" and "from [1, 4] to [3, 4] only" in error
    assert runtime.profile == ["input_0:1x4", "input_0:2x4", "input_0:3x4"]
    assert Path(runtime.options["trt_engine_cache_path"]).parent == tmp_path / "cache"
    expected = {
        "device_id": "1",
        "trt_max_workspace_size": str(1 << 33),
        "trt_min_subgraph_size": "5",
        "trt_fp16_enable": "True",
        "trt_dla_core": "1",
        "trt_op_types_to_exclude": "MatMul",
    }
    assert runtime.options.items() >= expected.items()


def test_c_collects_ranges_and_uses_them(sdk, linear_files, tmp_path, monkeypatch):
    pd, runtime, path = Interface(sdk.library), provider.install(monkeypatch), str(tmp_path / "ranges.txt")
    pd.ConfigCollectShapeRangeInfo(config := pd.config(linear_files), path)
    predictor = pd.PredictorCreate(config)
    for rows in (2, 5):
        pd.feed(pd.PredictorGetInputHandle(predictor, "x"), np.ones((rows, 4), np.float32))
        pd.PredictorRun(predictor)
    pd.ConfigEnableTunedTensorRtDynamicShape(config := pd.config(linear_files), path, 1)
    pd.ConfigEnableTensorRtEngine(config, 1 << 20, 1, 3, 0, 0, 0)
    with pytest.raises(CallError, match="needs a GPU") as caught:
        pd.PredictorCreate(config)
    assert caught.value.status == UNSUPPORTED
    pd.ConfigEnableUseGpu(config, 100, 0, 0)
    pd.PredictorDestroy(pd.PredictorCreate(config))
    assert runtime.profile == ["input_0:2x4", "input_0:2x4", "input_0:5x4"]
    with pytest.raises(CallError, match="is NULL") as caught:
        pd.ConfigSetTrtDynamicShapeInfo(config, 1, None, None, None, None, None, 0)
    assert caught.value.status == INVALID_ARGUMENT and not pd.ConfigIsValid(config)
