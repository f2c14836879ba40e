"""What the processes that benchmarks time have in common. Peers' Pythons import this too."""

import os
import sys

# These pin BLAS to an old kernel, and the last would switch yuloh's tuned path off.
_UNWANTED = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "YULOH_DEBUG")


def clean_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _UNWANTED}


def thread_variables(threads: int | str) -> dict[str, str]:
    return {f"{library}_NUM_THREADS": str(threads) for library in ("OMP", "MKL", "OPENBLAS", "YULOH")}


def peak_mb() -> float:
    """Return this process's peak resident memory. macOS counts it in bytes, and Linux in KiB."""
    import resource  # Windows has none

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
