"""Checks the processor, the threads and the two back ends that run on them."""

from __future__ import annotations

import platform
from collections.abc import Iterator

from .._engine.base import settings
from .._engine.kernels.cpu import native
from .._engine.kernels.cpu.target import host
from .._engine.runtime.cpu import CpuBackend
from . import trial
from .findings import REPORT_IT, Finding

_VECTORS = {"avx512f": "AVX-512", "avx2": "AVX2", "avx": "AVX", "sse2": "SSE2", "neon": "NEON"}


def back_ends() -> Iterator[Finding]:
    if trial.infers_rightly(reference=True):
        yield Finding("reference", "ok", "NumPy's kernels ran a small network.")
    else:
        fix = "pip install --force-reinstall numpy"
        yield Finding("reference", "failed", "NumPy's kernels gave a wrong result.", fix)
    if native.obstacle():
        yield Finding("processor", "ok", f"{platform.machine()}.")
    else:
        yield _processor()
    yield (kernels := _generated_kernels())
    yield _threads(are_used=kernels.status != "unusable")


def _processor() -> Finding:
    target = host()
    vectors = next((name for feature, name in _VECTORS.items() if target.has(feature)), "generic code")
    summary = f"{platform.machine()} ({target.cpu}): {vectors}, {target.lanes} floats to a vector"
    details = {"triple": target.triple, "cpu": target.cpu, "vectors": vectors, "lanes": target.lanes}
    ending = f", int8 by {target.dot}." if target.dot else ", no int8 instruction."
    return Finding("processor", "ok", summary + ending, details=details | {"int8": target.dot or None})


def _generated_kernels() -> Finding:
    if "reference" in settings.debug_flags():
        return Finding("cpu", "unusable", "Generated kernels are switched off.", "Unset YULOH_DEBUG.")
    is_right = trial.infers_rightly(CpuBackend(1)) and trial.trains_rightly()
    if problem := native.obstacle():  # asked last, as a broken LLVM may show only when a kernel is compiled
        summary = f"No kernels are generated, because {problem.cause}."
        if is_right:
            return Finding("cpu", "unusable", f"{summary} NumPy's slower ones run instead.", problem.fix)
        return Finding("cpu", "failed", f"{summary} NumPy's gave a wrong gradient.", problem.fix)
    if is_right:
        return Finding("cpu", "ok", "Generated kernels ran a small network, and a gradient.")
    fix = f"Set YULOH_DEBUG=reference to run without them. {REPORT_IT}"
    return Finding("cpu", "failed", "Generated kernels gave a wrong result.", fix)


def _threads(*, are_used: bool) -> Finding:
    (count, source), cores = settings.thread_setting(), settings.usable_cores()
    summary, details = f"{count}, set by {source}.", {"count": count, "source": source, "usable_cores": cores}
    if not are_used:
        return Finding("threads", "unusable", f"{summary} Only generated kernels use them.", "", details)
    if not trial.infers_rightly(CpuBackend(count)):
        fix = f"Set YULOH_NUM_THREADS=1. {REPORT_IT}"
        return Finding("threads", "failed", f"{summary} They gave a wrong result.", fix, details)
    fix = f"This process may use only {cores} cores, so set {source}={cores}." if count > cores else ""
    return Finding("threads", "ok", summary, fix, details)
