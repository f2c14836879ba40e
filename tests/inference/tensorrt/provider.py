"""ONNX Runtime's GPU build, played by its CPU provider. Every option that it is given is checked."""

import os
import re
import sys
from types import SimpleNamespace

import onnx
import pytest

from tests.onnx_export.running import onnxruntime
from yuloh._engine.runtime.gpu import discovery as gpus
from yuloh._engine.runtime.tensorrt import discovery

TENSORRT, CUDA, CPU = "TensorrtExecutionProvider", "CUDAExecutionProvider", "CPUExecutionProvider"
_FLAG, _COUNT, _POSITIVE = "True|False", r"\d+", r"[1-9]\d*"
_SHAPES = r"[^:,]+:\d+(x\d+)*(,[^:,]+:\d+(x\d+)*)*"
# The names and value forms in the providers' documentation, and in the Python binding's own messages.
FORMS = {
    TENSORRT: {
        "device_id": _COUNT,
        "trt_max_workspace_size": _POSITIVE,
        "trt_min_subgraph_size": _POSITIVE,
        "trt_builder_optimization_level": "[0-5]",
        "trt_fp16_enable": _FLAG,
        "trt_bf16_enable": _FLAG,
        "trt_int8_enable": _FLAG,
        "trt_dla_enable": _FLAG,
        "trt_dla_core": _COUNT,
        "trt_context_memory_sharing_enable": _FLAG,
        "trt_op_types_to_exclude": r"[A-Z]\w*(,[A-Z]\w*)*",
        "trt_engine_cache_enable": _FLAG,
        "trt_engine_cache_path": ".+",
        "trt_profile_min_shapes": _SHAPES,
        "trt_profile_max_shapes": _SHAPES,
        "trt_profile_opt_shapes": _SHAPES,
    },
    CUDA: {"device_id": _COUNT, "use_tf32": "0|1", "cudnn_conv_algo_search": "EXHAUSTIVE|HEURISTIC|DEFAULT"},
}


class Runtime:
    """Stands for the `onnxruntime` module. `opened` gains each session, and `failures` are raised in turn."""

    __version__, cuda_version = "1.32.0", "13.0"
    SessionOptions = onnxruntime.SessionOptions

    def __init__(self):
        self.available, self.loaded, self.takers = [TENSORRT, CUDA, CPU], [TENSORRT, CUDA], [TENSORRT]
        self.opened, self.failures, self.has_telemetry = [], [], True

    def disable_telemetry_events(self):
        self.has_telemetry = "ORT_DISABLE_TELEMETRY" not in os.environ

    def preload_dlls(self): ...

    def get_available_providers(self):
        return self.available

    def InferenceSession(self, data, options, providers, enable_fallback=1):
        model = onnx.load_from_string(data)
        # The product reports any Exception as the provider's, and pytest's Failed is not one.
        if enable_fallback or self.has_telemetry:
            pytest.fail("the fallback or telemetry is on")
        for provider, given in providers:
            for name, value in given.items():
                if not re.fullmatch(FORMS[provider].get(name, "(?!)"), value):
                    pytest.fail(f"{provider} does not take {name}={value!r}")
        _check_profile(model, dict(providers).get(TENSORRT, {}))
        if self.failures:
            raise self.failures.pop(0)
        session = onnxruntime.InferenceSession(data, options, [CPU], enable_fallback=0)
        self.opened.append(SimpleNamespace(model=model, providers=dict(providers), order=[*dict(providers)]))
        return SimpleNamespace(
            run=session.run,
            get_providers=lambda: [*(name for name, _ in providers if name in self.loaded), CPU],
            get_provider_graph_assignment_info=lambda: [SimpleNamespace(ep_name=n) for n in self.takers],
        )

    @property
    def options(self):
        """TensorRT's options for the last session."""
        return self.opened[-1].providers[TENSORRT]

    @property
    def profile(self):
        return [self.options.get(f"trt_profile_{kind}_shapes") for kind in ("min", "opt", "max")]


def _check_profile(model, options):
    """A profile must list exactly the inputs that have an open size, at their ranks."""
    shapes = {port.name: port.type.tensor_type.shape.dim for port in model.graph.input}
    wanted = {name: len(dims) for name, dims in shapes.items() if any(dim.dim_param for dim in dims)}
    lists = [options.get(f"trt_profile_{kind}_shapes") for kind in ("min", "opt", "max")]
    for text in lists if any(lists) else ():
        entries = (entry.split(":") for entry in text.split(","))
        if {name: len(shape.split("x")) for name, shape in entries} != wanted:
            pytest.fail(f"the profile {text} does not fit the open inputs {wanted}")


def install(monkeypatch):
    """Pretend to have two NVIDIA GPUs, TensorRT and no CuPy."""
    runtime = Runtime()
    monkeypatch.setitem(sys.modules, "onnxruntime", runtime)
    monkeypatch.setitem(sys.modules, "cupy", None)
    monkeypatch.setattr(os, "environ", {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"})
    monkeypatch.setattr(gpus, "cuda_driver_version", lambda: 13)
    monkeypatch.setattr(discovery, "gpu_names", lambda: ["first", "second"])
    monkeypatch.setattr(discovery, "tensorrt_version", lambda: (10, 14, 1))
    return runtime
