"""What kernels need to know about a processor."""

from __future__ import annotations

import ctypes
import functools
import itertools
import sys
from typing import NamedTuple

from ...base.forking import llvm_lock
from .. import cache

_DOTS = (
    ("avx512vnni", "vpdpbusd"),
    ("avxvnni", "vpdpbusd"),
    ("ssse3", "pmaddubsw"),
    ("sse2", "pmaddwd"),
    ("dotprod", "sdot"),
)


class Target(NamedTuple):
    triple: str
    cpu: str
    features: str
    lanes: int  # float32 elements in a vector register
    registers: int  # vector registers
    dot: str = ""  # its best instruction for sums of products of narrow integers, if it has one

    def has(self, feature: str) -> bool:
        return f"+{feature}" in self.features.split(",")

    def lanes_for(self, count: int) -> int:
        """Return the widest vector, a power of two, that fits in `count` elements."""
        return min(self.lanes, 1 << max(count, 1).bit_length() - 1)

    @property
    def can_round(self) -> bool:
        return not self.triple.startswith("x86") or self.has("sse4.1") or self.has("avx")

    @property
    def processor(self) -> tuple[str, str, str]:
        return self.triple, self.cpu, self.features


def describe(triple: str, cpu: str, features: str) -> Target:
    enabled = {feature[1:] for feature in features.split(",") if feature.startswith("+")}
    if "avx512f" in enabled:
        lanes, registers = 16, 32
    elif "avx" in enabled:
        lanes, registers = 8, 16
    else:  # SSE2, NEON, and a fair guess for the rest
        lanes, registers = 4, 16 if triple.startswith("x86") else 32
    dots = (dot for feature, dot in _DOTS if feature in enabled)
    return Target(triple, cpu, features, lanes, registers, next(dots, ""))


_IDENTIFYING = ("vendor_id", "cpu family", "model", "stepping", "flags")  # fields of /proc/cpuinfo
_GLIBC_LEAVES = 8


@functools.cache
def host() -> Target:
    """Describe this processor. LLVM's answer is cached, so that cached kernels can run without loading it."""
    fingerprint = _fingerprint()
    with llvm_lock:
        answer = cache.fetch("host", fingerprint, _ask_llvm) if fingerprint else _ask_llvm()
    triple, cpu, features = answer.decode().split("\n")
    # LLVM leaves this Arm extension out of its list, though the processor has it.
    if _seen_by_numpy().get("ASIMDDP") and "+dotprod" not in features:
        features = f"{features},+dotprod".lstrip(",")
    return describe(triple, cpu, features)


def _ask_llvm() -> bytes:
    import llvmlite.binding as llvm

    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on some systems
        features = ""
    return "\n".join([llvm.get_process_triple(), llvm.get_host_cpu_name(), features]).encode()


def _fingerprint() -> str | None:
    """Return text that differs wherever LLVM's answer would, on x86 Linux.

    Under an emulator the kernel describes the real processor, but NumPy and glibc ask the emulated one.
    """
    if sys.platform != "linux":  # Wine has a /proc too
        return None
    import llvmlite

    try:
        with open("/proc/cpuinfo") as stream:
            lines = itertools.takewhile(str.strip, stream)
            facts = [line for line in lines if line.partition(":")[0].strip() in _IDENTIFYING]
    except (OSError, ValueError):
        return None
    if len(facts) != len(_IDENTIFYING) or not (detected := _seen_by_numpy()):
        return None
    return repr((facts, detected, _seen_by_glibc(), llvmlite.__version__, llvmlite.__file__))


def _seen_by_numpy() -> dict[str, bool]:
    core = sys.modules.get("numpy._core._multiarray_umath") or sys.modules.get("numpy.core._multiarray_umath")
    return getattr(core, "__cpu_features__", {})


def _seen_by_glibc() -> list[bytes]:
    """Return the usable x86 features, from glibc 2.33 on. Unlike NumPy's, they tell Haswell from Zen."""
    if (leaf := getattr(ctypes.CDLL(None), "__x86_get_cpu_feature_leaf", None)) is None:
        return []
    leaf.restype = ctypes.c_void_p
    # Each is four words from CPUID, which differ between cores, and then their usable bits.
    return [ctypes.string_at(leaf(index) + 16, 16) for index in range(_GLIBC_LEAVES)]
