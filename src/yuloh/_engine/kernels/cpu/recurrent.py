"""Recurrent cells, forward and backward. One call does many time steps.

A step multiplies each sequence's state by a packed matrix, a panel at a time. A panel holds every gate of a
few units, so those units are finished at once. Blocks of sequences need nothing from each other. Threads that
share a block each take a part of the panels, and meet after every step.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ...base.dtypes import FLOAT32, Array
from .. import lang
from ..lang import Expr
from .gemm import MAX_PIECE, Tile
from .kernel import LINE_FLOATS, Call, Floats, Indices, Kernel, Size, split_index
from .target import Target
from .threads import system_of, wait_while

COUNTER_WORDS = 16  # from one counter to the next, so that each has its own cache lines
_BAND_ROWS = 48  # a whole number of tiles of every height
_PIECE_FLOATS = 2048  # of a panel; two pieces and a band's sums stay in the first-level cache


def choose_tile(target: Target, gates: int, units: int) -> Tile:
    vectors = 3 if gates == 3 else 4
    return Tile(target.registers * 3 // 4 // vectors, vectors, target.lanes_for(units))


def panel_units(tile: Tile, gates: int) -> int:
    return tile.width // gates


def pack(matrix: Array, tile: Tile) -> Array:
    """Arrange [gates, units, depth] as [panel, depth, vector of units, gate, lane]. Late vectors overlap."""
    gates, units, _ = matrix.shape
    vectors = tile.vectors // gates
    starts = np.arange(-(-units // panel_units(tile, gates)) * vectors).reshape(-1, vectors, 1) * tile.lanes
    return matrix[:, np.minimum(starts, units - tile.lanes) + np.arange(tile.lanes)].transpose(1, 4, 2, 0, 3)


@Kernel
def pack_panels(
    call: Call, matrix: Floats, out: Floats, units: Size, depth: Size, *, tile: Tile, gates: int
) -> None:
    """`pack`, for a matrix that is not a constant. An item is a panel. Further words: the three strides."""
    gate_stride, unit_stride, depth_stride = call.sizes(3)
    for panel in call.items():
        for vector in lang.loop(tile.vectors):
            unit = lang.minimum(
                panel * panel_units(tile, gates) + vector // gates * tile.lanes, units - tile.lanes
            )
            lines = [
                matrix + vector % gates * gate_stride + (unit + i) * unit_stride for i in range(tile.lanes)
            ]
            for at in lang.loop(depth):
                place = out + (panel * depth + at) * tile.width + vector * tile.lanes
                lang.store(place, lang.vector_of([lang.load(line + at * depth_stride) for line in lines]))


class _Walk:
    """The order of a scan's work. It reads the call's next words, and an item is one sharer of one block."""

    def __init__(self, call: Call, tile: Tile, gates: int) -> None:
        self._call, self._tile, self._gates = call, tile, gates
        self._panels, self._counters = call.pointer(FLOAT32), call.pointer(lang.INDEX.dtype)
        self.batch, self.units, self._depth = call.sizes(3)
        self._block_rows, self._sharers, self._first_step, self._stop_step = call.sizes(4)

    def parts(self) -> Iterator[tuple[Expr, tuple[Expr, Expr, Expr]]]:
        """Loop over steps, giving each with a part that this thread has claimed.

        A sharer tries its own part and then the others, so it never waits for one that has not started.
        """
        sharers, system = self._sharers, system_of(self._call.target.triple)
        for item in self._call.items():
            block, member = split_index(item, sharers)
            done = self._counters + block * (sharers + 1) * COUNTER_WORDS
            for step in lang.loop(self._first_step, self._stop_step):
                for turn in lang.loop(sharers):
                    part = (member + turn) % sharers
                    claimed = done + (part + 1) * COUNTER_WORDS
                    with (
                        lang.when(lang.atomic("load", claimed) == step),
                        lang.when(lang.atomic("compare_exchange", claimed, step, step + 1) == step),
                    ):
                        yield step, (step, block, part)
                        lang.atomic("add", done, 1)
                wait_while(system, lambda: lang.atomic("load", done) < (step + 1) * sharers)

    def products(
        self,
        work: tuple[Expr, Expr, Expr],
        left: Expr,
        depth: Expr,
        fetch: Callable[[Expr, Expr], None],
    ) -> Iterator[tuple[Expr, Expr, list[Expr]]]:
        """Loop over a part's rows and vectors of units, giving each with its gates' sums over `depth` terms.


        `fetch(row, unit)` is called well before, to prefetch what will be needed with them.
        """
        (step, block, part), tile, gates = work, self._tile, self._gates
        width, sums = panel_units(tile, gates), lang.local_array(FLOAT32, _BAND_ROWS * tile.width)
        count, size = (self.units + (width - 1)) // width, self._depth * tile.width
        first, stop = (count * index // self._sharers for index in (part, part + 1))
        top = block * self._block_rows
        bottom = lang.minimum(top + self._block_rows, self.batch)
        # Each step starts with the panels that the last one ended with, which are still in the cache.
        way = 1 - 2 * (step & 1)
        for turn in lang.loop(stop - first):
            index = lang.where(way > 0, first + turn, stop - 1 - turn)
            panel = self._panels + index * size
            for row in lang.loop(top, bottom, _BAND_ROWS):
                height = lang.minimum(bottom - row, _BAND_ROWS)
                for offset in lang.loop(height):
                    fetch(row + offset, index * width)
                following = panel + lang.where(
                    (row + height == bottom) & (turn + 1 < stop - first), way * size, 0
                )
                _multiply_band(left + row * depth, height, depth, panel, following, tile, sums)
                for vector in lang.loop(tile.vectors // gates):
                    unit = lang.minimum(index * width + vector * tile.lanes, self.units - tile.lanes)
                    start = sums + vector * (gates * tile.lanes)
                    for offset in lang.loop(height):
                        places = [start + offset * tile.width + gate * tile.lanes for gate in range(gates)]
                        yield row + offset, unit, [lang.load(place, tile.lanes) for place in places]


def _multiply_band(
    left: Expr, height: Expr, depth: Expr, panel: Expr, following: Expr, tile: Tile, out: Expr
) -> None:
    """Store the products of dense rows with a panel. While they use one piece of it, they fetch the next."""
    for at in lang.loop(0, height * tile.width, tile.lanes):
        lang.store(out + at, lang.constant(0, lang.Type(FLOAT32, tile.lanes)))
    length, heights = (
        min(_PIECE_FLOATS // tile.width, MAX_PIECE),
        sorted({1, 2, min(4, tile.rows), tile.rows}),
    )
    for start in lang.loop(0, depth, length):
        count, piece = lang.minimum(depth - start, length), panel + start * tile.width
        coming = lang.where(start + length < depth, piece + length * tile.width, following)
        for row in lang.loop(0, height, tile.rows):
            ahead = coming + row // tile.rows % max(tile.width // LINE_FLOATS, 1) * (length * LINE_FLOATS)
            rest = lang.minimum(height - row, tile.rows)
            for lower, upper in zip([0, *heights], heights, strict=False):
                with lang.when((rest > lower) & (rest <= upper)):
                    lines = [left + lang.minimum(row + i, height - 1) * depth + start for i in range(upper)]
                    _multiply(lines, count, piece, ahead, tile, out + row * tile.width)


def _multiply(lines: Sequence[Expr], depth: Expr, panel: Expr, coming: Expr, tile: Tile, out: Expr) -> None:
    """Add a tile's sums to `out`. Of rows and vectors, the fewer are held in registers."""
    lanes = tile.lanes
    cells = [(row, vector) for row in range(len(lines)) for vector in range(tile.vectors)]
    sums = {cell: lang.Variable(lang.constant(0, lang.Type(FLOAT32, lanes))) for cell in cells}
    for at in lang.loop(depth):
        if len(lines) > 1:
            lang.prefetch(coming + at * LINE_FLOATS)
        elements: dict[int, Expr] = {}
        weights: dict[int, Expr] = {}
        for row, vector in sorted(cells, key=lambda cell: cell[len(lines) < tile.vectors]):
            if row not in elements:
                elements[row] = lang.splat(lang.load(lines[row] + at), lanes)
            if vector not in weights:
                weights[vector] = lang.load(panel + at * tile.width + vector * lanes, lanes)
            sums[row, vector].value = lang.fma(elements[row], weights[vector], sums[row, vector].value)
    for (row, vector), total in sums.items():
        place = out + row * tile.width + vector * lanes
        lang.store(place, lang.load(place, lanes) + total.value)


def _sigmoid(x: Expr) -> Expr:
    """Quicker than by `exp`. It is less precise only near 0, where a gate lets nothing through."""
    return lang.fma(lang.tanh(x * 0.5), 0.5, 0.5)


def _new_states(mode: str, given: list[Expr], carried: list[Expr], old: list[Expr]) -> list[Expr]:
    """Return the hidden state, and an LSTM's cell, from the input's and the state's shares of the gates."""
    totals = [first + second for first, second in zip(given, carried, strict=True)]
    if mode == "LSTM":
        cell = _sigmoid(totals[1]) * old[1] + _sigmoid(totals[0]) * lang.tanh(totals[2])
        return [_sigmoid(totals[3]) * lang.tanh(cell), cell]
    if mode == "GRU":
        candidate = lang.tanh(given[2] + _sigmoid(totals[0]) * carried[2])
        return [(old[0] - candidate) * _sigmoid(totals[1]) + candidate]
    return [lang.tanh(totals[0]) if mode == "RNN_TANH" else lang.maximum(totals[0], 0.0)]


@Kernel
def scan(
    call: Call,
    x: Floats,
    time_stride: Size,
    row_stride: Size,
    bias: Floats,
    lengths: Indices,
    has_lengths: Size,
    first_time: Size,
    way: Size,
    *,
    tile: Tile,
    gates: int,
    mode: str,
) -> None:
    """Further words: the first value and the output of each state, and the walk's."""
    states = [(call.pointer(FLOAT32), call.pointer(FLOAT32)) for _ in range(1 + (mode == "LSTM"))]
    walk, lanes = _Walk(call, tile, gates), tile.lanes
    units, plane = walk.units, walk.batch * walk.units
    for step, work in walk.parts():
        time = first_time + step * way
        before = [lang.where(step == 0, first, out + (time - way) * plane) for first, out in states]

        def places(row: Expr, unit: Expr) -> list[Expr]:
            return [x + time * time_stride + row * row_stride + gate * units + unit for gate in range(gates)]

        def fetch(row: Expr, unit: Expr) -> None:
            for place in [
                *places(row, unit),
                *(out + time * plane + row * units + unit for _, out in states),
            ]:
                lang.prefetch(place)

        for row, unit, sums in walk.products(work, before[0], units, fetch):
            old = [lang.load(state + row * units + unit, lanes) for state in before]
            carried = [
                total + lang.load(bias + gate * units + unit, lanes) for gate, total in enumerate(sums)
            ]
            new = _new_states(mode, [lang.load(place, lanes) for place in places(row, unit)], carried, old)
            is_running = lang.Variable(has_lengths == 0)
            with lang.when(has_lengths != 0):
                is_running.value = time < lang.load(lengths + row)
            for (_, out), fresh, kept in zip(states, new, old, strict=True):
                lang.store(out + time * plane + row * units + unit, lang.where(is_running.value, fresh, kept))


@Kernel
def scan_back(
    call: Call,
    hidden_grad: Floats,
    slopes: Floats,
    kept: Floats,
    cell_grad: Floats,
    shown: Floats,
    forget: Floats,
    gate_grads: Floats,
    totals: Floats,
    first_hidden: Floats,
    first_cell: Floats,
    cells: Floats,
    gates: Size,
    times: Size,
    first_time: Size,
    way: Size,
    *,
    tile: Tile,
    keeps: bool,
    has_cell: bool,
) -> None:
    """There is a step for each time, and one more for the first states. `cells` holds two steps' gradients.

    Further words are the walk's.
    """
    walk, lanes = _Walk(call, tile, 1), tile.lanes
    units, plane = walk.units, walk.batch * walk.units
    for step, work in walk.parts():
        time = first_time + step * way

        def fetch(row: Expr, unit: Expr) -> None:
            for gate in lang.loop(gates):
                for line in range(0, tile.width, LINE_FLOATS):
                    lang.prefetch(slopes + (time * plane + row * units) * gates + gate * units + unit + line)

        left, depth = gate_grads + (time - way) * plane * gates, lang.where(step == 0, 0, gates * units)
        for row, unit, (product,) in walk.products(work, left, depth, fetch):
            own = row * units + unit
            now, last = time * plane + own, (time - way) * plane + own
            hidden, cell = lang.Variable(product), lang.Variable(lang.like(0.0, product))
            with lang.when(step > 0):
                if keeps:
                    hidden.value += lang.load(totals + last, lanes) * lang.load(kept + last, lanes)
                if has_cell:
                    cell.value = lang.load(cells + (step - 1 & 1) * plane + own, lanes)
            with lang.when(step < times):
                total = hidden.value + lang.load(hidden_grad + now, lanes)
                lang.store(totals + now, total)
                if has_cell:
                    cell.value += lang.load(cell_grad + now, lanes)
                    cell.value += total * lang.load(shown + now, lanes)
                    lang.store(cells + (step & 1) * plane + own, cell.value * lang.load(forget + now, lanes))
                for gate in lang.loop(gates):
                    at = (now - unit) * gates + gate * units + unit
                    factor = lang.where(gate < 3, cell.value, total) if has_cell else total
                    lang.store(gate_grads + at, lang.load(slopes + at, lanes) * factor)
            with lang.otherwise():
                lang.store(first_hidden + own, hidden.value)
                if has_cell:
                    lang.store(first_cell + own, cell.value)


@Kernel
def two_scans(
    call: Call, items: Size, length: Size, *, is_back: bool, own: tuple[tuple[str, Any], ...]
) -> None:
    """Scans that need nothing from each other, of `items` each. Further words: `length` of each one's."""
    body = (scan_back if is_back else scan).body(call.target, dict(own))
    for which in lang.loop(2):
        begin, end = (lang.clamp(edge - which * items, 0, items) for edge in (call.begin, call.end))
        body(call.words + 2 + which * length, begin, end, call.thread)


@two_scans.flops
def _two_scans_flops(words: Sequence[int], own: tuple[tuple[str, Any], ...]) -> int:
    return 2 * dict(own).get("gates", 1) * _walk_flops(words)


@scan.flops
def _scan_flops(words: Sequence[int], gates: int) -> int:
    return gates * _walk_flops(words)


@scan_back.flops
def _walk_flops(words: Sequence[int]) -> int:
    """Count one gate's products, from the words that `_Walk` reads."""
    batch, units, depth, _, _, first_step, stop_step = words[-7:]
    return 2 * batch * units * depth * (stop_step - first_step)
