"""`yuloh bench`: time a model, through the calls that a program would make."""

from __future__ import annotations

import contextlib
import statistics
import time
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING

from .._engine.base.text import printable
from ..inference import create_predictor
from . import models

if TYPE_CHECKING:
    from .._engine.profiling.events import Recording


def main(options: Namespace) -> None:
    config = models.configure(options)
    start = time.perf_counter()
    predictor = create_predictor(config)
    load = time.perf_counter() - start
    handles = models.input_handles(predictor)
    models.feed(handles, options)
    arrays = [handle.copy_to_cpu() for handle in handles]

    times = []
    for _ in range(1 + options.runs):
        start = time.perf_counter()
        predictor.run(arrays)
        times.append(time.perf_counter() - start)
    first, *times = times

    for name, array in zip(predictor.get_input_names(), arrays, strict=True):
        print(f"input      {printable(name)}: {models.describe(array.dtype, array.shape)}")
    print(f"threads    {config.cpu_math_library_num_threads()}")
    print(f"runs       {len(times)}")
    rows = {
        "load": load,
        "first run": first,
        "best": min(times),
        "median": statistics.median(times),
        "worst": max(times),
    }
    for label, seconds in rows.items():
        print(f"{label:<10} {seconds * 1e3:.3f} ms")
    if options.profile or options.trace:
        _profile(lambda: predictor.run(arrays), max(config.cpu_math_library_num_threads(), 1), options)


def _profile(run: Callable[[], object], threads: int, options: Namespace) -> None:
    from .._engine.kernels.cpu import native
    from .._engine.profiling import chrome, events, plans, report, roofline

    best = report.BestTimes()
    recordings: list[Recording] = []
    for _ in range(1 + options.runs):
        if native.is_in_use():
            with contextlib.suppress(native.Unavailable):
                for dot in ("", *best.dots()):
                    roofline.sample_peak(threads, dot=dot)
        with events.Recording(plans.PROBES) as recording:
            start = time.perf_counter_ns()
            run()
            events.add_since(start, "run", "Predictor")
        best.add_run(recording.events)
        recordings = [min([*recordings, recording], key=_duration)]
    if options.trace:
        chrome.write(options.trace, recordings[0].events, recordings[0].thread_names, {})
    if options.profile:
        if native.is_in_use():
            print(f"FMA peak   {roofline.peak_flops(threads) / 1e9:.1f} GFLOP/s")
            for dot in best.dots():
                print(f"{dot + ' peak':<10} {roofline.peak_flops(threads, dot) / 1e9:.1f} GOP/s")
        print(f"\n{best.format()}")


def _duration(recording: Recording) -> int:
    return recording.events[-1].end - recording.events[-1].start
