"""Finds CuPy and the GPUs, or says what is missing and how to get it."""

from __future__ import annotations

import ctypes
import functools
import importlib
import importlib.metadata
import os
from typing import Any


class GpuUnavailable(RuntimeError):
    """The message names the cause and its fix."""


@functools.cache
def cuda_driver() -> ctypes.CDLL | None:
    """Some models ask for a GPU in every layer, and a search that fails takes longer than the layer."""
    try:
        return ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return None


def cuda_driver_version() -> int | None:
    """Return the newest major version of CUDA that the NVIDIA driver runs, or None without a driver."""
    if (driver := cuda_driver()) is None:
        return None
    version = ctypes.c_int()
    driver.cuDriverGetVersion(ctypes.byref(version))
    return version.value // 1000 or None


def has_amd_driver() -> bool:
    return os.path.exists("/dev/kfd")


def cupy_packages() -> list[str]:
    """Return the names of the installed builds of CuPy."""
    return sorted(set(importlib.metadata.packages_distributions().get("cupy", ())))


def find_cupy() -> Any:
    """Return the `cupy` module, ready to use on at least one device."""
    cuda, amd = cuda_driver_version(), has_amd_driver()
    if cuda is None and not amd:
        raise GpuUnavailable(
            "There is no GPU driver. Install NVIDIA's or AMD's until `nvidia-smi` or `rocminfo` lists the "
            "GPU. A container needs to be given it, as with `docker run --gpus all`."
        )
    if cuda is not None and cuda < 12 and not amd:
        raise GpuUnavailable(
            f"The NVIDIA driver is too old: it runs CUDA {cuda}, and yuloh needs 12 or later. Update it "
            "until `nvidia-smi` shows such a version."
        )
    install = f'pip install "yuloh[{f"cuda{min(cuda, 13)}" if cuda and cuda >= 12 else "rocm"}]"'

    def wrong_cupy(reason: str) -> GpuUnavailable:
        packages = " ".join(cupy_packages() or ["cupy"])
        return GpuUnavailable(
            f"The installed CuPy ({packages}) {reason}. Run: pip uninstall -y {packages} && {install}"
        )

    try:
        cupy = importlib.import_module("cupy")
    except ImportError as error:
        if error.name == "cupy":
            raise GpuUnavailable(f"CuPy is not installed. Run: {install}") from None
        raise wrong_cupy(f"cannot be imported: {error.__cause__ or error}") from error
    runtime = cupy.cuda.runtime
    if int(cupy.__version__.split(".")[0]) < 13:
        raise wrong_cupy(f"is version {cupy.__version__}, and yuloh needs 13 or later")
    if runtime.is_hip and not amd:
        raise wrong_cupy("is built for ROCm, but the driver is NVIDIA's")
    if not runtime.is_hip:
        if cuda is None:
            raise wrong_cupy("is built for CUDA, but the driver is AMD's")
        if (built_for := cupy.cuda.driver.get_build_version() // 1000) > cuda:
            raise wrong_cupy(f"is built for CUDA {built_for}, but the driver runs CUDA {cuda} at most")
    try:
        runtime.getDeviceCount()
    except RuntimeError as error:
        raise GpuUnavailable(
            f"The driver offers no GPU ({error}). Check CUDA_VISIBLE_DEVICES or HIP_VISIBLE_DEVICES, and "
            "that this process was not forked from one that had used a GPU."
        ) from error
    try:
        cupy.cuda.nvrtc.getVersion()
    except (RuntimeError, OSError, ImportError) as error:
        raise GpuUnavailable(f"CuPy cannot load its kernel compiler ({error}). Run: {install}") from error
    return cupy


def device_count() -> int:
    try:
        return find_cupy().cuda.runtime.getDeviceCount()
    except GpuUnavailable:
        return 0


def require_device(index: int) -> None:
    if not 0 <= index < (count := find_cupy().cuda.runtime.getDeviceCount()):
        raise GpuUnavailable(f"The GPUs here are numbered from 0 to {count - 1}.")


def device_holding(address: int) -> int:
    """Return the number of the GPU whose memory this is, or a negative one if it is no GPU's."""
    return find_cupy().cuda.runtime.pointerGetAttributes(address).device
