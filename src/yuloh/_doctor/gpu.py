"""Checks the GPU's driver, CuPy, each device, and the compilers that need no driver."""

from __future__ import annotations

import warnings
from collections.abc import Iterator

from .._engine.base.dtypes import FLOAT16
from .._engine.kernels.gpu.target import Target
from .._engine.runtime.gpu import discovery, driver
from .._engine.runtime.gpu.backend import GpuBackend
from .._engine.runtime.gpu.libraries.shelf import Shelf
from .._engine.runtime.gpu.libraries.trials import TRIALS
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
        if index == 0 and isinstance(device.libraries, Shelf):
            yield from libraries(device.libraries)


def libraries(shelf: Shelf) -> Iterator[Finding]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the findings say the same
        passed = [kind for kind in TRIALS if shelf.offers(kind, FLOAT16)]
    for name in dict.fromkeys(item.library for item in TRIALS.values()):
        if name in shelf.faults:
            yield Finding(name.lower(), "unusable", f"It is not used: {shelf.faults[name]}.", REPORT_IT)
        elif name in shelf.opened:
            version, kinds = (
                shelf.opened[name].version,
                [kind for kind in passed if TRIALS[kind].library == name],
            )
            summary = f"{version} matched our own kernels in float16: {', '.join(kinds) or 'nothing'}."
            details = {"version": version, "passed": kinds}
            yield Finding(name.lower(), "ok" if kinds else "unusable", summary, "", details)
        else:
            summary = f"{name} is not installed, or YULOH_GPU_LIBRARIES is 0. Mixed precision is slower."
            yield Finding(
                name.lower(),
                "missing",
                summary,
                install(f"cuda{min(discovery.cuda_driver_version() or 13, 13)}"),
            )


def compilers() -> Iterator[Finding]:
    if not (libraries := gpu_compilers.installed_nvrtc()):
        summary = "NVIDIA's wheels of it are not installed. `yuloh doctor --compile` needs one."
        yield Finding("nvrtc", "missing", summary, install("nvrtc"))
        return
    collector = SourceCollector(Target("sm_90", 32, gpu_compilers.PROCESSORS))
    trial.infers_rightly(collector)
    # The shortest, as a large kernel takes seconds.
    source = min(collector.sources.values(), key=len)
    for library in libraries:
        library.compile(source, "sm_90")
    versions = [library.version for library in libraries]
    summary = f"{' and '.join(versions)} compiled a kernel for sm_90."
    yield Finding("nvrtc", "ok", summary, details={"versions": versions})
