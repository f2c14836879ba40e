"""Measures the most arithmetic, and the most memory traffic, that this machine can do in a second."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...base.addresses import address_of
from ...base.dtypes import INT32, Array
from .. import lang
from . import pool
from .dot import Dot, accumulate, right_operand
from .kernel import LINE_FLOATS, Call, Floats, Kernel, Size
from .target import host

_CHAINS = 12  # enough to fill two FMA units of latency 4 to 6
_STREAMS = 4  # one alone would not keep enough cache misses in flight
_STEP = 2 * LINE_FLOATS
_ROUND_BYTES = 16 << 20


@Kernel
def fma_chains(call: Call, data: Floats) -> None:
    lanes = call.target.lanes
    factor, *starts = (lang.load(data + index * lanes, lanes) for index in range(_CHAINS + 1))
    totals = [lang.Variable(start) for start in starts]
    for _ in call.items():
        for total in totals:
            total.value = lang.fma(total.value, factor, factor)
    for index, total in enumerate(totals):
        lang.store(data + (index + 1) * lanes, total.value)


@Kernel
def dot_chains(call: Call, *, dot: Dot) -> None:
    """Each sum is its own left operand, or the compiler would take the product out of the loop."""
    lanes, data = call.target.lanes, call.pointer(INT32)
    right = right_operand(lang.bitcast(data, dot.right), dot, lanes)
    totals = [lang.Variable(lang.load(data + (index + 1) * lanes, lanes)) for index in range(_CHAINS)]
    for _ in call.items():
        for total in totals:
            total.value = accumulate(
                call.target, dot, total.value, lang.bitcast(total.value, dot.left), right
            )
    for index, total in enumerate(totals):
        lang.store(data + (index + 1) * lanes, total.value)


@Kernel
def stream(call: Call, data: Floats, length: Size, passes: Size, *, copying: bool) -> None:
    """Each item has _STREAMS runs of `length`. It sums them all, or copies half of them over the others."""
    lanes = call.target.lanes
    for item in call.items():
        runs = [data + (item * _STREAMS + run) * length for run in range(_STREAMS)]
        places = [(run, offset) for run in range(_STREAMS) for offset in range(0, _STEP, lanes)]
        totals = [lang.Variable(lang.load(runs[0], lanes)) for _ in range(8)]
        for _ in lang.loop(passes):
            for start in lang.loop(0, length, _STEP):
                for index, (run, offset) in enumerate(places):
                    if not copying:
                        totals[index % len(totals)].value += lang.load(runs[run] + start + offset, lanes)
                    elif run % 2:
                        lang.store(
                            runs[run - 1] + start + offset, lang.load(runs[run] + start + offset, lanes)
                        )
        lang.store(runs[0], sum((total.value for total in totals[1:]), totals[0].value))


def measure_gflops(
    threads: int = 1, steps: int = 100_000, rounds: int = 100, dot: Dot | None = None
) -> float:
    """Return the rate of multiply-adds, each counted as two: fused ones in float32, or those of `dot`."""
    lanes, (kernel, variant) = host().lanes, (dot_chains, {"dot": dot}) if dot else (fma_chains, {})
    data = np.full((_CHAINS + 1) * lanes, 0.5, np.float32)
    seconds = _best_time(kernel, variant, steps * threads, [address_of(data)], threads, rounds)
    return 2 * _CHAINS * lanes * (dot.group if dot else 1) * steps * threads / seconds / 1e9


def measure_bandwidth(size: int, threads: int = 1) -> float:
    """Return the GB/s of reading, or if it is greater of copying, within `size` bytes again and again."""
    # An odd number of steps keeps the runs in different cache sets.
    length = (size // (4 * threads * _STREAMS * _STEP) | 1) * _STEP
    size = 4 * threads * _STREAMS * length
    data: Array = np.empty(size + 64, np.uint8)
    data.fill(0)  # untouched pages would all be the same one
    passes = max(_ROUND_BYTES // size, 1)
    words = [address_of(data) + -address_of(data) % 64, length, passes]
    rounds = 12 if size < 4 * _ROUND_BYTES else 4
    times = [_best_time(stream, {"copying": flag}, threads, words, threads, rounds) for flag in (False, True)]
    return size * passes / min(times) / 1e9


def _best_time(
    kernel: Kernel, variant: dict[str, Any], items: int, words: Sequence[int], threads: int, rounds: int
) -> float:
    table = np.array([kernel.address(host(), variant), items, threads, len(words), 0, *words], np.int64)
    begin, best = address_of(table), float("inf")
    for _ in range(rounds):
        start = time.perf_counter()
        pool.run_table(begin, begin + table.nbytes, 0, threads)
        best = min(best, time.perf_counter() - start)
    return best
