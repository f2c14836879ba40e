"""Lowers the scans of recurrent layers."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...base.dtypes import FLOAT32, INT64
from ...ir import TensorType, ops
from ...kernels.cpu import recurrent
from ...kernels.cpu.gemm import Tile
from ...kernels.cpu.kernel import Kernel
from ..planning.movement import with_unit_stride
from ..planning.views import Sizes, View
from .planner import LOWERINGS, CpuPlanner, Launch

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


class _Scan(NamedTuple):
    kernel: Kernel
    variant: dict[str, Any]
    shape: Sizes  # steps, batch and units
    words: list[View | int]
    panels: View
    results: Sequence[View | None]


def _launches(planner: CpuPlanner, scan: _Scan, threads: int) -> list[Launch]:
    """Share a scan among threads: by rows if there are enough."""
    (steps, batch, units), (count, depth), tile = scan.shape, scan.panels.shape[:2], scan.variant["tile"]
    least_rows = 1 if scan.panels.size <= _CACHED_FLOATS else _TILES_A_BLOCK * tile.rows
    most_blocks = min(threads, max(batch // least_rows, 1))
    block_rows = -(-batch // most_blocks)
    blocks = -(-batch // block_rows)
    cycles = max(block_rows, 2) * count * tile.vectors * (depth + 40) / 2
    sharers = max(min(threads // blocks, count, int(cycles / _MEETING_CYCLES)), 1)
    counters = planner.allocate((blocks, sharers + 1, recurrent.COUNTER_WORDS), INT64)
    planner.copy(planner.constant(np.zeros((), INT64)), counters)
    words = [*scan.words, scan.panels, counters, batch, units, depth, block_rows, sharers]
    edges = [*range(0, steps, max(int(_LAUNCH_CYCLES / (cycles * blocks)), 1)), steps]
    return [
        Launch(
            scan.kernel,
            scan.variant,
            blocks * sharers,
            (stop - first) * blocks * cycles,
            [*words, first, stop],
        )
        for first, stop in itertools.pairwise(edges)
    ]


def _launch(planner: CpuPlanner, scan: _Scan) -> None:
    """Launch a scan. If the last can wait, as a layer's other direction can, each gets half the threads."""
    earlier, planner.last_scan = planner.last_scan, None
    if earlier and planner.threads % 2 == 0 and _can_wait(*earlier, scan):
        planner.withdraw(earlier[1])
        halves = [_launches(planner, each, planner.threads // 2) for each in (earlier[0], scan)]
        variant = {"is_back": scan.kernel is recurrent.scan_back, "own": tuple(scan.variant.items())}
        for first, second in zip(*halves, strict=True):
            words = [first.items, len(first.words), *first.words, *second.words]
            planner.launch(recurrent.two_scans, 2 * first.items, 2 * first.cycles, words, **variant)
        return
    launches = _launches(planner, scan, planner.threads)
    start = len(planner.steps)
    for launch in launches:
        planner.launch(launch.kernel, launch.items, launch.cycles, launch.words, **launch.variant)
    planner.last_scan = scan, slice(start, len(planner.steps))


def _can_wait(earlier: _Scan, steps: slice, scan: _Scan) -> bool:
    """Tell whether two scans are alike, and nothing has used the results of the earlier since its `steps`."""
    results = {view.buffer for view in earlier.results if view is not None}
    return (
        (*earlier[:3], earlier.panels.shape) == (*scan[:3], scan.panels.shape)
        and all(buffer.last_use < steps.stop for buffer in results)
        and results.isdisjoint(word.buffer for word in scan.words if type(word) is View)
    )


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
    variant = {"tile": tile, "gates": gates, "mode": mode}
    _launch(planner, _Scan(recurrent.scan, variant, shape, words, panels, results))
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
    variant = {"tile": tile, "keeps": kept is not None, "has_cell": forget is not None}
    _launch(planner, _Scan(recurrent.scan_back, variant, (steps + 1, batch, units), words, panels, results))
    return results
