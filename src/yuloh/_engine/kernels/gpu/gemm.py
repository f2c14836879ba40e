"""The matrix product, which is also convolution: there the left matrix is read in place from the image.

A block makes one tile of the output. It streams slabs of both matrices through shared memory, several in
flight at once, and each thread keeps a patch of sums in registers. All arithmetic is in float32.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ...base.dtypes import FLOAT32
from .. import lang
from ..elements import Epilogue
from ..lang import Expr
from . import threads
from .epilogue import Output
from .kernel import LANES, Call, Divisor, Floats, Kernel, Size, dot, int32, own_item, split_index

_AT_ONCE = 4  # reads of global memory that a thread keeps in flight


class Tile(NamedTuple):
    rows: int
    columns: int
    depth: int  # of a slab
    patch_rows: int
    patch_columns: int
    teams: int  # each covers the whole tile, for its own share of every slab's depth
    stages: int  # slabs in shared memory
    resident: int  # blocks that share a processor, which limits their registers

    @property
    def threads_down(self) -> int:
        return self.rows // self.patch_rows

    @property
    def threads_across(self) -> int:
        return self.columns // self.patch_columns

    @property
    def threads(self) -> int:
        return self.threads_down * self.threads_across * self.teams

    # Rows in shared memory are padded, so that neighbouring ones start in different banks.

    @property
    def left_pitch(self) -> int:
        return self.depth + LANES

    @property
    def right_pitch(self) -> int:
        return self.columns + LANES

    @property
    def stage_size(self) -> int:
        return self.rows * self.left_pitch + self.depth * self.right_pitch

    @property
    def shared_size(self) -> int:
        return self.stages * self.stage_size


# Takes a position along the inner dimension. Gives each row's offset there, and whether it exists.
_Locator = Callable[[Expr], list[tuple[Expr, Expr]]]


@Kernel
def gemm(
    call: Call,
    left: Floats,
    right: Floats,
    rows: Size,
    columns: Size,
    depth: Size,
    part_depth: Size,
    part_rows: Size,
    right_row_stride: Size,
    right_column_stride: Size,
    *,
    tile: Tile,
    window_rank: int,
    is_transposed: bool,
    left_lanes: int,
    right_lanes: int,
    lanes: int,
    epilogue: Epilogue,
) -> None:
    """The inner dimension may be cut in parts, whose products are written `part_rows` rows apart.

    If the left matrix `is_transposed`, its neighbours in memory lie down its columns.

    Further arguments: as divisors, the inner batch's size and the counts of parts, row tiles and column
    tiles. How far the two batch axes move the left matrix, the right, the output's row and its column.
    Those of `_matrix` or `_windows`. The output's.
    """
    *batch, part, row_tile, column_tile = split_index(threads.block_index(), call.divisors(4))
    left_start, right_start, out_row, out_column = (dot(batch, call.sizes(2)) for _ in range(4))
    thread, first_row, first_column = threads.thread_index(), row_tile * tile.rows, column_tile * tile.columns
    start = part * part_depth
    stop = lang.minimum(start + part_depth, depth)
    shared = threads.shared_array(FLOAT32, tile.shared_size)

    if is_transposed:
        left_rows, left_place = _spread_down(thread, tile)
    else:
        left_rows, left_place = _spread(thread, tile, tile.rows, tile.depth, left_lanes)
    # Rows past the end repeat the last one, and their results are dropped.
    own_rows = [lang.minimum(first_row + row, rows - 1) for row in left_rows]
    locate = _windows(call, own_rows, window_rank, is_transposed) if window_rank else _matrix(call, own_rows)
    if right_lanes == LANES:
        places, column = _spread(thread, tile, tile.depth, tile.columns, LANES)
        right_cells = [(place, column) for place in places]
    else:
        right_columns, place = _spread(thread, tile, tile.columns, tile.depth, 1)
        right_cells = [(place, column) for column in right_columns]
    output = Output(call, epilogue)

    def fetch(position: Expr, stage: Expr) -> None:
        with lang.when(position < stop):
            is_left = position + left_place < stop
            for row, (offset, exists) in zip(left_rows, locate(position + left_place), strict=True):
                target = stage + (row * tile.left_pitch + left_place)
                threads.start_copy(target, left + (left_start + offset), left_lanes, is_left & exists)
            for place, column in right_cells:
                target = stage + (tile.rows * tile.left_pitch + place * tile.right_pitch + column)
                offset = (position + place) * right_row_stride + (first_column + column) * right_column_stride
                exists = (position + place < stop) & (first_column + column < columns)
                threads.start_copy(target, right + (right_start + offset), right_lanes, exists)
        threads.close_copies()

    patch = _Patch(thread, tile)
    for early in range(tile.stages - 1):
        fetch(start + early * tile.depth, shared + early * tile.stage_size)
    ready, spent = lang.Variable(int32(0)), lang.Variable(int32((tile.stages - 1) * tile.stage_size))
    for position in lang.loop(start, stop, tile.depth):
        threads.await_copies(tile.stages - 2)
        threads.barrier()
        fetch(position + (tile.stages - 1) * tile.depth, shared + spent.value)
        patch.accumulate(shared + ready.value)
        spent.value = ready.value
        following = ready.value + tile.stage_size
        ready.value = lang.where(following == tile.shared_size, 0, following)

    for cells in patch.results(shared, lanes):
        writes = []
        for row, column, result in cells:
            row, column = first_row + row, first_column + column
            cell = (
                out_row + part * part_rows + lang.minimum(row, rows - 1),
                out_column + lang.minimum(column, columns - lanes),
            )
            writes.append(((row < rows) & (column < columns), cell, output.finished(*cell, result)))
        for is_inside, cell, value in writes:
            with lang.when(is_inside):
                output.store(*cell, value)


def _spread(thread: Expr, tile: Tile, lines: int, length: int, lanes: int) -> tuple[list[Expr], Expr]:
    """Share out a slab of `lines` by `length`. Return a thread's lines, and its place in each."""
    across = length // lanes
    step = tile.threads // across
    assert step * across == tile.threads and lines % step == 0
    return [thread // across + line for line in range(0, lines, step)], thread % across * lanes


def _spread_down(thread: Expr, tile: Tile) -> tuple[list[Expr], Expr]:
    """As `_spread` for the left slab, with neighbours on a strip of rows. Eight share no bank."""
    step = tile.threads // tile.depth
    strip = min(step, 8)
    first = thread % strip + thread // (strip * tile.depth) * strip
    return [first + row for row in range(0, tile.rows, step)], thread // strip % tile.depth


def _matrix(call: Call, rows: Sequence[Expr]) -> _Locator:
    """Arguments: the row stride and the column stride."""
    row_stride, column_stride = call.sizes(2)
    starts, always = [row * row_stride for row in rows], int32(0) == 0
    return lambda position: [(start + position * column_stride, always) for start in starts]


def _windows(call: Call, rows: Sequence[Expr], rank: int, is_transposed: bool) -> _Locator:
    """A row is an output pixel's window: its taps, with the channels at each. Transposed, a column is.

    Arguments: as divisors, the output's sizes, the window's sizes but the first, and the channels. Then the
    input's sizes, its strides (image, pixels, channel), and the window's strides, dilations and padding.
    """
    out_sizes, inner_sizes = call.divisors(rank), call.divisors(rank)
    sizes, strides = call.sizes(rank), call.sizes(rank + 2)
    steps, dilations, paddings = (call.sizes(rank) for _ in range(3))

    def of_pixel(index: Expr) -> tuple[list[Expr], Expr]:
        image, *pixel = split_index(index, out_sizes)
        corner = [at * step - padding for at, step, padding in zip(pixel, steps, paddings, strict=True)]
        return corner, dot([image, *corner], strides[:-1])

    def of_tap(index: Expr) -> tuple[list[Expr], Expr]:
        *tap, channel = split_index(index, inner_sizes)
        reach = [at * dilation for at, dilation in zip(tap, dilations, strict=True)]
        return reach, dot([*reach, channel], strides[1:])

    of_row, of_position = (of_tap, of_pixel) if is_transposed else (of_pixel, of_tap)
    windows = [of_row(row) for row in rows]

    def locate(position: Expr) -> list[tuple[Expr, Expr]]:
        reach, offset = of_position(position)
        return [
            (
                start + offset,
                functools.reduce(operator.and_, map(lang.within, map(operator.add, corner, reach), sizes)),
            )
            for corner, start in windows
        ]

    return locate


class _Patch:
    """A thread's sums. Its rows and vectors interleave with its neighbours', to avoid bank conflicts."""

    def __init__(self, thread: Expr, tile: Tile) -> None:
        self._thread, self._tile = thread, tile
        team_size = tile.threads_down * tile.threads_across
        self._team, member = thread // team_size, thread % team_size
        # Nearby threads cover a squarish area, so that they read few distinct values.
        strip = min(tile.threads_across, 8)
        self._row = member // strip % tile.threads_down
        self._column = (member % strip + member // (strip * tile.threads_down) * strip) * LANES
        self._column_steps = range(0, tile.columns, tile.threads_across * LANES)
        zero = lang.constant(0, lang.Type(FLOAT32, LANES))
        self._sums = [[lang.Variable(zero) for _ in self._column_steps] for _ in range(tile.patch_rows)]

    def accumulate(self, stage: Expr) -> None:
        tile = self._tile
        share = tile.depth // tile.teams
        first = self._team * share
        left = stage + (self._row * tile.left_pitch + first)
        right = stage + (tile.rows * tile.left_pitch + first * tile.right_pitch + self._column)
        sums = [[total.value for total in line] for line in self._sums]
        for place in range(0, share, LANES):
            runs = [
                lang.load(left + (row * tile.left_pitch + place), LANES)
                for row in range(0, tile.rows, tile.threads_down)
            ]
            for lane in range(LANES):
                weights = [
                    lang.load(right + ((place + lane) * tile.right_pitch + step), LANES)
                    for step in self._column_steps
                ]
                sums = [
                    [lang.fma(lang.lane(run, lane), *pair) for pair in zip(weights, line, strict=True)]
                    for run, line in zip(runs, sums, strict=True)
                ]
        for totals, line in zip(self._sums, sums, strict=True):
            for total, value in zip(totals, line, strict=True):
                total.value = value

    def results(self, shared: Expr, lanes: int) -> Iterator[list[tuple[Expr, Expr, Expr]]]:
        """Add up the teams' sums through shared memory, a band of rows at a time, and deal them out again.

        Loops over this thread's share, giving a few (row, column, vector) at a time.
        """
        tile, band_rows = self._tile, self._tile.rows
        while tile.teams * band_rows * tile.right_pitch > tile.shared_size:
            band_rows //= 2
        band_size, across = band_rows * tile.right_pitch, tile.columns // lanes
        count = band_rows * across
        at_once = min(_AT_ONCE, -(-count // tile.threads))
        own = shared + (self._team * band_size + self._row * tile.right_pitch + self._column)
        for top in lang.loop(int32(0), tile.rows, band_rows):
            threads.barrier()
            for row, totals in zip(range(0, tile.rows, tile.threads_down), self._sums, strict=True):
                with lang.when(top == row - row % band_rows):
                    for step, total in zip(self._column_steps, totals, strict=True):
                        lang.store(own + (row % band_rows * tile.right_pitch + step), total.value)
            threads.barrier()
            for first in lang.loop(self._thread, count, at_once * tile.threads):
                cells = []
                for item in (first + index * tile.threads for index in range(at_once)):
                    line, column = item // across, item % across * lanes
                    source = shared + (line * tile.right_pitch + column)
                    parts = [lang.load(source + team * band_size, lanes) for team in range(tile.teams)]
                    cells.append((top + line, column, sum(parts[1:], parts[0])))
                yield cells


@Kernel
def add_parts(
    call: Call, x: Floats, count: Size, parts: Size, vectors: Divisor, *, lanes: int, epilogue: Epilogue
) -> None:
    """Finish a product that was made in parts: `x` is [parts, rows, vectors]. Each item is a vector."""
    output = Output(call, epilogue)
    for item in own_item(count):
        total = lang.Variable(lang.constant(0, lang.Type(FLOAT32, lanes)))
        for first in lang.loop(0, parts, _AT_ONCE):
            for part in (first + index for index in range(_AT_ONCE)):
                value = lang.load(x + (lang.minimum(part, parts - 1) * count + item) * lanes, lanes)
                total.value += lang.where(part < parts, value, 0)
        row, vector = vectors.split(item)
        output.write(row, vector * lanes, total.value)
