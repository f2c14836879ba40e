"""Lowers the scans of recurrent layers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...base.dtypes import FLOAT32, INT64
from ...ir import TensorType, ops
from ...kernels.cpu import recurrent
from ...kernels.cpu.gemm import Tile
from ...kernels.cpu.kernel import Kernel
from ..planning.movement import with_unit_stride
from ..planning.views import View
from .planner import LOWERINGS, CpuPlanner

_MEETING_CYCLES = 8_000  # a part of a step that is shorter does not pay for the threads' meeting after it
_LAUNCH_CYCLES = 2e8  # a longer scan is cut, so that Ctrl-C is seen
_CACHED_FLOATS = 1 << 16  # a matrix this small stays in every core's own cache
_TILES_A_BLOCK = 4  # enough rows to hide fetching a larger one


def _panels(planner: CpuPlanner, weight: View, tile: Tile, gates: int, *, transposed: bool) -> View:
    """Pack a matrix whose rows are the units of each gate in turn, or with `transposed` its columns."""
    matrix = weight.moved(0, 1) if transposed else weight
    (rows, depth), (down, across) = matrix.shape, matrix.strides
    units = rows // gates
    if weight.data is not None:
        return planner.derived(
            weight,
            ("recurrent", tile, gates, transposed),
            lambda data: recurrent.pack((data.T if transposed else data).reshape(gates, units, depth), tile),
        )
    count = -(-units // recurrent.panel_units(tile, gates))
    panels = planner.allocate((count, depth, tile.width), FLOAT32)
    words: list[View | int] = [matrix, panels, units, depth, units * down, down, across]
    planner.launch(recurrent.pack_panels, count, panels.size, words, tile=tile, gates=gates)
    return panels


def _launch(
    planner: CpuPlanner,
    kernel: Kernel,
    words: Sequence[View | int],
    panels: View,
    shape: Sequence[int],
    tile: Tile,
    **variant: Any,
) -> None:
    """Share a scan of `shape`, [steps, batch, units], among threads: by rows if there are enough."""
    (steps, batch, units), (count, depth) = shape, panels.shape[:2]
    least_rows = 1 if panels.size <= _CACHED_FLOATS else _TILES_A_BLOCK * tile.rows
    most_blocks = min(planner.threads, max(batch // least_rows, 1))
    block_rows = -(-batch // most_blocks)
    blocks = -(-batch // block_rows)
    cycles = max(block_rows, 2) * count * tile.vectors * (depth + 40) / 2
    sharers = max(min(planner.threads // blocks, count, int(cycles / _MEETING_CYCLES)), 1)
    counters = planner.allocate((blocks, sharers + 1, recurrent.COUNTER_WORDS), INT64)
    planner.copy(planner.constant(np.zeros((), INT64)), counters)
    stride = max(int(_LAUNCH_CYCLES / (cycles * blocks)), 1)
    for first in range(0, steps, stride):
        stop = min(first + stride, steps)
        walk: list[View | int] = [panels, counters, batch, units, depth, block_rows, sharers, first, stop]
        total = (stop - first) * blocks * cycles
        planner.launch(kernel, blocks * sharers, total, [*words, *walk], tile=tile, **variant)


def _are_float32(*views: View | None) -> bool:
    return all(view is None or view.dtype == FLOAT32 for view in views)


@LOWERINGS.add("rnn_scan")
def rnn_scan(
    planner: CpuPlanner,
    out: tuple[TensorType, TensorType | None],
    x: View,
    first_hidden: View,
    first_cell: View | None,
    weight: View,
    bias: View,
    sequence_length: View | None,
    mode: str,
    reverse: bool,
) -> tuple[View | None, ...] | None:
    if not _are_float32(x, first_hidden, first_cell, weight, bias):
        return None
    steps, _, units = shape = out[0].shape
    gates = weight.shape[0] // units
    tile = recurrent.choose_tile(planner.target, gates, units)
    x = with_unit_stride(planner, x)
    words: list[View | int] = [x, *x.strides[:2], planner.dense(bias)]
    words += [0, 0] if sequence_length is None else [planner.dense(ops.cast(sequence_length, INT64)), 1]
    words += [steps - 1, -1] if reverse else [0, 1]
    results = tuple(None if type is None else planner.allocate(*type) for type in out)
    for first, result in zip((first_hidden, first_cell), results, strict=True):
        if first is not None and result is not None:
            words += [planner.dense(first), result]
    panels = _panels(planner, weight, tile, gates, transposed=False)
    _launch(planner, recurrent.scan, words, panels, shape, tile, gates=gates, mode=mode)
    return results


@LOWERINGS.add("rnn_scan_back")
def rnn_scan_back(
    planner: CpuPlanner,
    out: tuple[TensorType | None, ...],
    hidden_grad: View,
    slopes: View,
    weight: View,
    kept: View | None,
    cell_grad: View | None,
    shown: View | None,
    forget: View | None,
    reverse: bool,
) -> tuple[View | None, ...] | None:
    cells = cell_grad, shown, forget
    shapes = {None if view is None else view.shape for view in cells}
    if not _are_float32(hidden_grad, slopes, weight, kept, *cells) or shapes not in (
        {None},
        {hidden_grad.shape},
    ):
        return None
    steps, batch, gates, units = slopes.shape
    tile = recurrent.choose_tile(planner.target, 1, units)
    results = tuple(None if type is None else planner.allocate(*type) for type in out)
    if kept is not None:  # it may have one value for all of a sequence's units
        kept = kept.restrided(hidden_grad.shape, kept.strides_as(hidden_grad.shape))
    inputs = hidden_grad, slopes, kept, *cells
    words: list[View | int] = [0 if view is None else planner.dense(view) for view in inputs]
    words += [0 if view is None else view for view in results]
    words += [0 if forget is None else planner.allocate((2, batch, units), FLOAT32), gates, steps]
    words += [0, 1] if reverse else [steps - 1, -1]
    panels = _panels(planner, weight, tile, 1, transposed=True)
    variant = {"keeps": kept is not None, "has_cell": forget is not None}
    _launch(planner, recurrent.scan_back, words, panels, (steps + 1, batch, units), tile, **variant)
    return results
