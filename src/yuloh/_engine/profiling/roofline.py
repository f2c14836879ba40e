"""The least time that this machine could take over a piece of work."""

from __future__ import annotations

import functools
import math

from ..kernels.cpu import peak
from ..kernels.cpu.dot import INTEGER_DOTS
from .events import Work

_SMALLEST, _LARGEST = 16 << 10, 256 << 20
_peaks: dict[tuple[int, str], float] = {}


def sample_peak(threads: int, rounds: int = 50, dot: str = "") -> None:
    """Measure again. On a shared machine the peak can halve for seconds, so it is sampled between runs."""
    rate = peak.measure_gflops(threads, 50_000, rounds, INTEGER_DOTS[dot] if dot else None) * 1e9
    _peaks[threads, dot] = max(_peaks.get((threads, dot), 0), rate)


def peak_flops(threads: int, dot: str = "") -> float:
    """Return operations a second, in float32 or by one of INTEGER_DOTS."""
    if (threads, dot) not in _peaks:
        sample_peak(threads, 200, dot)
    return _peaks[threads, dot]


def bandwidth(working_set: int, threads: int) -> float:
    """Return bytes a second, as measured at the half power of two that is nearest below `working_set`."""
    return _bandwidth(int(2 * math.log2(min(max(working_set, _SMALLEST), _LARGEST))), threads)


@functools.cache
def _bandwidth(half_powers: int, threads: int) -> float:
    return peak.measure_bandwidth(int(2 ** (half_powers / 2)), threads) * 1e9


def least_seconds(work: Work, all_weights: int) -> tuple[float, float]:
    """Return the time that the arithmetic needs, and the time that the memory traffic does.

    A weight comes round again only after all the others, so the working set for it is `all_weights` bytes.
    """
    moving = (work.bytes - work.weight_bytes) / bandwidth(work.bytes, work.threads)
    if work.weight_bytes:
        moving += work.weight_bytes / bandwidth(max(all_weights, work.bytes), work.threads)
    computing = (work.flops - work.integer_ops) / peak_flops(work.threads)
    if work.integer_ops:
        computing += work.integer_ops / peak_flops(work.threads, work.dot)
    return computing, moving
