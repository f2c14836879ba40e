"""Finds ONNX Runtime, TensorRT and NVIDIA's GPUs, or says what is missing and how to get it."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import importlib
import importlib.util
import os
import sys
from typing import Any

from ..gpu import discovery as gpus
from ..gpu.discovery import GpuUnavailable

TENSORRT, CUDA = "TensorrtExecutionProvider", "CUDAExecutionProvider"
_OLDEST = (1, 23)  # it has every option that is set here, and can be told not to fall back


def install_command() -> str:
    driver = gpus.cuda_driver_version()
    # ONNX Runtime has no CUDA 13 build for Python 3.10, where the plain extra is CUDA 12's.
    return f'pip install "yuloh[{"tensorrt-cuda12" if driver == 12 else "tensorrt"}]"'


def reinstall_command() -> str:
    """ONNX Runtime's builds overwrite each other's files, so all of them must go first."""
    return f"pip uninstall -y onnxruntime onnxruntime-gpu && {install_command()}"


def import_runtime() -> Any:
    # Only this stops the event that ONNX Runtime sends as it loads.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        runtime = importlib.import_module("onnxruntime")
        runtime.disable_telemetry_events()
    except (ImportError, AttributeError) as error:  # Removing one of two builds leaves an empty package.
        if isinstance(error, ModuleNotFoundError) and error.name == "onnxruntime":
            raise GpuUnavailable(f"ONNX Runtime is not installed. Run: {install_command()}") from None
        raise GpuUnavailable(
            f"ONNX Runtime cannot be imported ({error}). Run: {reinstall_command()}"
        ) from error
    return runtime


def find_runtime() -> Any:
    """Return the `onnxruntime` module, with the libraries that its TensorRT provider needs loaded."""
    if (driver := gpus.cuda_driver_version()) is None:
        raise GpuUnavailable(
            "There is no NVIDIA driver. Install it until `nvidia-smi` lists the GPU. A container needs to be "
            f"given it, as with `docker run --gpus all`. Then run: {install_command()}"
        )
    if driver < 12:
        raise GpuUnavailable(f"The NVIDIA driver runs CUDA {driver}. Update it to one for 12 or later.")
    runtime = import_runtime()

    def wrong_build(reason: str) -> GpuUnavailable:
        return GpuUnavailable(f"ONNX Runtime {runtime.__version__} {reason}. Run: {reinstall_command()}")

    if TENSORRT not in runtime.get_available_providers():
        raise wrong_build("is a build without the TensorRT provider")
    if tuple(map(int, runtime.__version__.split(".")[:2])) < _OLDEST:
        raise wrong_build(f"is older than {_OLDEST[0]}.{_OLDEST[1]}")
    if (built_for := int((runtime.cuda_version or "0").split(".")[0])) > driver:
        raise wrong_build(f"is built for CUDA {built_for}, but the driver runs CUDA {driver} at most")
    if importlib.util.find_spec("onnx") is None:
        raise GpuUnavailable(f"The onnx package is not installed. Run: {install_command()}")
    runtime.preload_dlls()  # NVIDIA's wheels put CUDA and cuDNN where the system does not look.
    try:
        tensorrt_version()
    except OSError as error:
        raise GpuUnavailable(f"TensorRT 10 cannot be loaded ({error}). Run: {install_command()}") from error
    return runtime


@functools.cache
def tensorrt_version() -> tuple[int, int, int]:
    """Load TensorRT from its wheel or from the system, and return its version. Raise OSError without it."""
    with contextlib.suppress(ImportError):
        importlib.import_module("tensorrt_libs")  # which loads the libraries beside it
    # A mode of 0 has Windows search PATH.
    library = ctypes.CDLL("nvinfer_10.dll" if sys.platform == "win32" else "libnvinfer.so.10", winmode=0)
    number = library.getInferLibVersion()
    return number // 10000, number // 100 % 100, number % 100


def gpu_names() -> list[str]:
    """Ask NVIDIA's driver itself, since CuPy may not be there."""
    driver, count, names = gpus.cuda_driver(), ctypes.c_int(), []
    if driver is None or driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count)):
        return []
    for index in range(count.value):
        device, name = ctypes.c_int(), ctypes.create_string_buffer(256)
        driver.cuDeviceGet(ctypes.byref(device), index)
        driver.cuDeviceGetName(name, len(name), device)
        names.append(name.value.decode(errors="replace"))
    return names


def serves(index: int) -> bool:
    """Tell whether there is such a GPU, and all that TensorRT needs is installed."""
    try:
        find_runtime()
    except GpuUnavailable:
        return False
    return 0 <= index < len(gpu_names())
