"""Checks the GPU's driver, CuPy, each device, and the compilers that need no driver."""

from __future__ import annotations

from collections.abc import Iterator

from .._engine.kernels.gpu.target import Target
from .._engine.runtime.gpu import discovery, driver
from .._engine.runtime.gpu.backend import GpuBackend
from . import gpu_compilers, trial
from .findings import REPORT_IT, Finding, Status, install
from .gpu_sources import SourceCollector


def back_end() -> Iterator[Finding]:
    cuda, amd = discovery.cuda_driver_version(), discovery.has_amd_driver()
    drivers = [f"NVIDIA's, for CUDA {cuda} at most"] * bool(cuda) + ["AMD's"] * amd
    summary = f"{' and '.join(drivers)}." if drivers else "Neither NVIDIA's nor AMD's was found."
    yield Finding("gpu driver", "ok" if drivers else "missing", summary, details={"cuda": cuda, "amd": amd})
    packages = discovery.cupy_packages()
    summary = f"{', '.join(packages)}." if packages else "Not installed."
    yield Finding("cupy", "ok" if packages else "missing", summary, details={"packages": packages})
    try:
        count = discovery.find_cupy().cuda.runtime.getDeviceCount()
    except discovery.GpuUnavailable as error:
        status: Status = "unusable" if drivers and packages else "missing"
        yield Finding("gpu", status, "Predictors cannot use a GPU.", str(error))
        return
    for index in range(count):
        device = driver.open_device(index)
        name, architecture = device.name, device.target.architecture
        details = {"index": index, "device": name, "architecture": architecture}
        if trial.infers_rightly(GpuBackend(device)):
            yield Finding(
                "gpu", "ok", f"gpu:{index}, {name} ({architecture}), ran a small network.", "", details
            )
        else:
            yield Finding("gpu", "failed", f"gpu:{index}, {name}, gave a wrong result.", REPORT_IT, details)


def compilers() -> Iterator[Finding]:
    if not (libraries := gpu_compilers.installed_nvrtc()):
        summary = "NVIDIA's wheels of it are not installed. `yuloh doctor --compile` needs one."
        yield Finding("nvrtc", "missing", summary, install("nvrtc"))
        return
    collector = SourceCollector(Target("sm_90", 32, 132))
    trial.infers_rightly(collector)
    # The shortest, as a large kernel takes seconds.
    source = min(collector.sources.values(), key=len)
    for library in libraries:
        library.compile(source, "sm_90")
    versions = [library.version for library in libraries]
    summary = f"{' and '.join(versions)} compiled a kernel for sm_90."
    yield Finding("nvrtc", "ok", summary, details={"versions": versions})
