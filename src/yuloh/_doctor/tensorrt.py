"""Checks TensorRT, by building an engine and running it."""

from __future__ import annotations

import importlib.metadata
from collections.abc import Iterator

import numpy as np

from .._engine.runtime.gpu.discovery import GpuUnavailable, cuda_driver_version
from .._engine.runtime.tensorrt import discovery
from . import trial
from .findings import REPORT_IT, Finding


def engine() -> Iterator[Finding]:
    builds = importlib.metadata.packages_distributions().get("onnxruntime", [])
    is_there = cuda_driver_version() and any("gpu" in build for build in builds)
    graph, image, expected = trial.network()
    try:
        runtime = discovery.find_runtime()
        # These need the onnx package.
        from .._engine.runtime.tensorrt.session import TensorRtSession
        from .._engine.runtime.tensorrt.settings import Settings

        session = TensorRtSession(graph, Settings(least_nodes=1, level=0), threads=1)
    except GpuUnavailable as error:
        yield Finding(
            "tensorrt", "unusable" if is_there else "missing", "Predictors cannot use it.", str(error)
        )
        return
    version = ".".join(map(str, discovery.tensorrt_version()))
    subject = f"TensorRT {version}, through ONNX Runtime {runtime.__version__},"
    details = {"version": version, "onnxruntime": runtime.__version__}
    if np.array_equal(session.run([image])[0], expected):
        yield Finding("tensorrt", "ok", f"{subject} ran a small network.", "", details)
    else:
        yield Finding("tensorrt", "failed", f"{subject} gave a wrong result.", REPORT_IT, details)
