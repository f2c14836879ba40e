"""What kernels and their launches need to know about a GPU."""

from __future__ import annotations

from typing import NamedTuple

# Kernels say where a multiply and an add are fused, so the compiler must not.
CUDA_OPTIONS = ("--std=c++17", "--fmad=false")
HIP_OPTIONS = ("--std=c++17", "-ffp-contract=off")


class Target(NamedTuple):
    architecture: str  # such as "sm_90" or "gfx906"
    warp: int  # threads that run in step
    processors: int  # each runs several blocks at once
