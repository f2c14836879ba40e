"""Settings read from the environment. Each is read when it is needed, never at import."""

from __future__ import annotations

import os
import sys

from . import cgroups

DEBUG_FLAGS = ("reference", "compare", "guard", "ir", "asm")


def debug_flags() -> frozenset[str]:
    """Return the flags listed in YULOH_DEBUG."""
    flags = frozenset(filter(None, os.environ.get("YULOH_DEBUG", "").replace(" ", "").split(",")))
    if unknown := sorted(flags.difference(DEBUG_FLAGS)):
        raise ValueError(
            f"YULOH_DEBUG lists {', '.join(unknown)}. It takes any of {', '.join(DEBUG_FLAGS)}, "
            "separated by commas."
        )
    return flags


def cpu_amp() -> bool:
    """Return whether mixed precision is switched on for the CPU."""
    return _switch("YULOH_CPU_AMP", False)


def gpu_libraries() -> bool:
    """Return whether a GPU may use cuBLAS and cuDNN."""
    return _switch("YULOH_GPU_LIBRARIES", True)


def _switch(name: str, default: bool) -> bool:
    if (text := os.environ.get(name, "").strip()) not in ("", "0", "1"):
        raise ValueError(f"{name} is {text!r}. It must be 0 or 1.")
    return text == "1" if text else default


def thread_count() -> int:
    """Return how many threads kernels use when the program does not say."""
    return thread_setting()[0]


def thread_setting() -> tuple[int, str]:
    """Return that count, and what set it."""
    if text := os.environ.get("YULOH_NUM_THREADS", "").strip():
        if not text.isdecimal() or int(text) < 1:
            raise ValueError(f"YULOH_NUM_THREADS is {text!r}. It must be a whole number, 1 or more.")
        return int(text), "YULOH_NUM_THREADS"
    # OpenMP allows a list, one count per nesting level. The variable is not ours, so junk is not an error.
    text = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    if text.isdecimal() and int(text) >= 1:
        return int(text), "OMP_NUM_THREADS"
    for name in ("MPI_LOCALNRANKS", "OMPI_COMM_WORLD_LOCAL_SIZE"):  # mpiexec's processes on this machine
        if (text := os.environ.get(name, "")).isdecimal() and int(text) > 1:
            share = max((os.cpu_count() or 1) // int(text), 1), name
            return min(_core_limit(), share, key=lambda limit: limit[0])
    return _core_limit()


def usable_cores() -> int:
    """Return how many cores this process's affinity mask and cgroup quota allow."""
    return _core_limit()[0]


def _core_limit() -> tuple[int, str]:
    limits = [(os.cpu_count() or 1, "the number of cores")]
    if (cores := _cores_in_mask()) and cores != limits[0][0]:
        limits = [(cores, "the affinity mask")]
    limits += [(quota, "the cgroup quota") for quota in cgroups.core_quotas()]
    return min(limits, key=lambda limit: limit[0])


def _cores_in_mask() -> int | None:
    if sys.platform == "win32":
        import ctypes

        own, every = ctypes.c_size_t(), ctypes.c_size_t()
        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.GetProcessAffinityMask(this_process, ctypes.byref(own), ctypes.byref(every))
        # A mask covers one group of 64 cores at most, so a full one sets no limit.
        return own.value.bit_count() if own.value != every.value else None
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
