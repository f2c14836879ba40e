"""Reporting NaN and infinity, for `amp.debugging` and for FLAGS_check_nan_inf.

At level 0 either one raises. Level 1 prints them, 2 also prints what overflows float16, and 3 prints all.
"""

from __future__ import annotations

import functools

import numpy as np

from .._engine.base import dtypes
from .._engine.base.dtypes import Array
from .._engine.eager import EagerTensor
from .._engine.eager.device_array import on_host
from .._engine.profiling import watching


def check(data: Array, label: str, level: int) -> tuple[Array, Array]:
    """Return the counts of NaN, infinity and zero, and the maximum, minimum and mean."""
    counts = np.array([np.isnan(data).sum(), np.isinf(data).sum(), (data == 0).sum()], np.int64)
    with np.errstate(all="ignore"):
        figures = (
            [np.fmax.reduce(data, None), np.fmin.reduce(data, None), data.mean()] if data.size else [0, 0, 0]
        )
        values = np.array(figures, np.float32)
    report = (
        f"{label} has {counts[0]} NaN, {counts[1]} infinite and {counts[2]} zero among "
        f"{data.size} elements. Maximum {values[0]:g}, minimum {values[1]:g}, mean {values[2]:g}."
    )
    is_bad, is_large = counts[:2].any(), np.abs(values[:2]).max() > np.finfo(np.float16).max
    if is_bad and level == 0:
        raise RuntimeError(report)
    if is_bad or level >= 3 or (is_large and level == 2):
        print(report)
    return counts, values


def check_results(level: int, name: str, inputs: list[EagerTensor], results: list[EagerTensor]) -> None:
    for index, result in enumerate(results):
        if result.dtype in dtypes.FLOATS and not name.startswith("empty"):
            check(np.asarray(on_host(result.data), np.float64), f"result {index} of {name}", level)


def watch_ops(is_on: bool, level: int) -> None:
    watching.watch("flag", functools.partial(check_results, level) if is_on else None)
