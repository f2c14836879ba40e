"""Checks of data that is on the device. A kernel looks for faults, and the host raises them later."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...base.dtypes import INT64, Array
from ...kernels.gpu import indexing, losses
from ...kernels.gpu.kernel import THREADS
from ..planning.views import View
from .planner import Check, GpuPlanner

_SHARE = 16 * THREADS  # elements that one block looks through

# Gets the first element at fault from each block that found one. There may be none.
Inspect = Callable[[Array], Any]


def check_flagged(planner: GpuPlanner, x: View, flags: Any, check: Inspect) -> None:
    """Have `check` look at the elements whose flags are set."""
    pairs = planner.allocate((-(-x.size // _SHARE), 2), x.dtype)
    words: list[int | View] = [x.size, _SHARE, planner.dense(flags), planner.dense(x), pairs]
    planner.launch(losses.find_flagged, pairs.shape[0], words, dtype=x.dtype)
    _check_later(planner, pairs, check)


def check_outside(
    planner: GpuPlanner, index: View, low: int, end: int, padding: int | None, check: Inspect
) -> None:
    """Have `check` look at the integers of dense `index` that lie outside [low, end), but for `padding`."""
    pairs = planner.allocate((-(-index.size // _SHARE), 2), INT64)
    words: list[int | View] = [index.size, _SHARE, low, end, index, pairs]
    planner.launch(indexing.find_bad_index, pairs.shape[0], words, index_dtype=index.dtype, padding=padding)
    _check_later(planner, pairs, check)


def _check_later(planner: GpuPlanner, pairs: View, check: Inspect) -> None:
    planner.schedule(Check(pairs, lambda found: check(found[found[:, 0] != 0, 1])), [pairs])
