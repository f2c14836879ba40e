"""What kernels need to know about a processor."""

from __future__ import annotations

import functools
import itertools
import sys
from typing import NamedTuple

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


@functools.cache
def host() -> Target:
    """Describe this processor. LLVM's answer is cached, so that cached kernels can run without loading it."""
    fingerprint = _fingerprint()
    answer = cache.fetch("host", fingerprint, _ask_llvm) if fingerprint else _ask_llvm()
    return describe(*answer.decode().split("\n"))


def _ask_llvm() -> bytes:
    import llvmlite.binding as llvm

    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on some systems
        features = ""
    return "\n".join([llvm.get_process_triple(), llvm.get_host_cpu_name(), features]).encode()


def _fingerprint() -> str | None:
    """Return text that differs wherever LLVM's answer would, on x86 Linux.

    Under an emulator the kernel describes the real processor, but NumPy has asked the emulated one.
    """
    import llvmlite

    try:
        with open("/proc/cpuinfo") as stream:
            lines = itertools.takewhile(str.strip, stream)
            facts = [line for line in lines if line.partition(":")[0].strip() in _IDENTIFYING]
        core = sys.modules.get("numpy._core._multiarray_umath") or sys.modules["numpy.core._multiarray_umath"]
        detected = core.__cpu_features__
    except (OSError, ValueError, KeyError, AttributeError):
        return None
    is_complete = len(facts) == len(_IDENTIFYING)
    return repr((facts, detected, llvmlite.__version__, llvmlite.__file__)) if is_complete else None
