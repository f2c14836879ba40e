"""Matrix products, and convolutions as products whose left rows are windows of an image.

The left matrix is read where it lies. The right one is cut into panels of a few vectors' width: beforehand if
it is a weight, and otherwise piece by piece. A tile of results stays in registers for a piece of the inner
dimension, and after the last piece leaves through the epilogue.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...base.dtypes import FLOAT32, INT64, Array
from .. import lang
from ..elements import Epilogue
from ..lang import Expr
from .epilogue import Output
from .kernel import LINE_FLOATS, Call, Floats, Indices, Kernel, Size, split_index, vector_starts
from .target import Target
from .transpose import transposed

MAX_BLOCK_ROWS = 240  # of windows
# Rounding error grows with the length of a running sum, so a longer one is summed in pieces.
MAX_PIECE = 128

# Where the elements of a left row lie: all together, in runs that a table lists, each where a table says, or
# a stride apart, with the rows adjacent.
TOGETHER, RUNS, SCATTERED, APART = "together", "runs", "scattered", "apart"
# How the right matrix lies: as `pack` leaves it, or with each row or each column together.
PACKED, BY_ROW, BY_COLUMN = "packed", "by row", "by column"
_ROWS_AHEAD = 16
# Terms in each turn of the inner loop, a power of two. SSE2 and NEON take one, or LLVM would spill sums.
_UNROLLED = 4
BAND_ROWS = 48  # of a left matrix that lies by column, copied together

# Loops over offsets in a left row, given how many to take in each turn.
Positions = Callable[[int], Iterator[Expr]]


class Tile(NamedTuple):
    rows: int
    vectors: int
    lanes: int

    @property
    def width(self) -> int:
        return self.vectors * self.lanes

    @property
    def short_rows(self) -> int:
        """With fewer sums than these rows have, each would wait for its own last addition."""
        return self.rows * 2 // 3

    def panels(self, columns: int) -> int:
        return -(-columns // self.width)


def choose_tile(target: Target, columns: int) -> Tile:
    """Return the tile that wastes least on `columns`. Its rows are limited by the integer registers."""
    lanes = target.lanes_for(columns)
    vectors = -(-columns // lanes)
    shapes = [(6, 4), (8, 3), (8, 2)] if target.registers >= 32 else [(6, 2), (4, 3)]
    if vectors == 1:
        return Tile(8, 1, lanes)
    return Tile(*min(shapes, key=lambda shape: -vectors % shape[1]), lanes)


def even_part(count: int, most: int) -> int:
    """Return the size that cuts `count` into the fewest equal parts of at most `most`."""
    return -(-count // -(-count // most))


def piece_length_for(length: int) -> int:
    return even_part(length, MAX_PIECE)


def pack(matrices: Array, tile: Tile) -> Array:
    """Arrange [..., depth, columns] as [..., panel, depth, panel width]. Late vectors overlap, as ever."""
    columns = matrices.shape[-1]
    starts = np.minimum(np.arange(tile.panels(columns) * tile.vectors) * tile.lanes, columns - tile.lanes)
    picks = (starts[:, None] + np.arange(tile.lanes)).reshape(-1, tile.width)
    return np.take(matrices, picks, axis=-1).swapaxes(-2, -3)


def scratch_floats(tile: Tile, block_rows: int, group: int) -> int:
    """Return how much memory each thread needs: for a packed piece, and for the sums of earlier pieces."""
    return group * tile.width * (MAX_PIECE + block_rows)


@Kernel
def gemm(
    call: Call,
    left: Floats,
    right: Floats,
    offsets: Indices,
    scratch: Floats,
    scratch_stride: Size,
    runs: Size,
    run_length: Size,
    piece_runs: Size,
    piece_length: Size,
    right_stride: Size,
    rows: Size,
    columns: Size,
    block_rows: Size,
    block_panels: Size,
    group: Size,
    lines_ahead: Size,
    row_blocks: Size,
    column_blocks: Size,
    inner_batch: Size,
    *,
    tile: Tile,
    reading: str,
    source: str,
    window_rank: int,
    epilogue: Epilogue,
) -> None:
    """Each item is a block of rows and panels in one of [outer, inner] products.

    The block goes a `group` of panels at a time, and that by pieces of the inner dimension: some whole
    runs, or part of one. Each tile of rows fetches `lines_ahead` cache lines of the next piece of each panel.

    Further words: the outer and inner batch steps of left, right, output row and output column; the sizes of
    the `window_rank` axes that rows are spread over, after the first; the left strides of all those axes;
    and the epilogue's. Without a window there is one axis, whose stride is the row stride. If a row's
    elements lie apart, it is theirs instead, and there are at least BAND_ROWS rows.
    """
    batch_steps = [call.sizes(2) for _ in range(4)]
    row_sizes, row_strides = call.sizes(window_rank), call.sizes(window_rank + 1)
    output = Output(call, epilogue)
    depth, width = runs * run_length, tile.width
    row_offsets = lang.local_array(INT64, MAX_BLOCK_ROWS) if window_rank else None
    band = lang.local_array(FLOAT32, (MAX_PIECE + 1) * BAND_ROWS) if reading == APART else None
    packing = scratch + call.thread * scratch_stride
    earlier = packing + group * width * MAX_PIECE

    for item in call.items():
        *batch, column_block, row_block = split_index(item, inner_batch, column_blocks, row_blocks)
        left_start, right_start, out_row, out_column = (
            batch[0] * steps[0] + batch[1] * steps[1] for steps in batch_steps
        )
        first_row = row_block * block_rows
        stop_row = lang.minimum(first_row + block_rows, rows)
        if row_offsets is not None:
            _list_row_offsets(row_offsets, first_row, stop_row, row_sizes, row_strides)
        block_start = column_block * block_panels * width
        block_stop = lang.minimum(block_start + block_panels * width, columns)
        for first_column in lang.loop(block_start, block_stop, group * width):
            stop_column = lang.minimum(first_column + group * width, block_stop)
            for piece in _pieces(reading, offsets, runs, run_length, piece_runs, piece_length):
                is_last = piece.stop == depth
                if source == PACKED:
                    panels, step = right + right_start + first_column * depth + piece.start * width, depth
                    ahead = lang.where(is_last, group * depth - piece.start, piece.stop - piece.start) * width
                else:
                    panels, step = packing, lang.constant(MAX_PIECE, lang.INDEX)
                    _pack_piece(
                        source,
                        right + right_start,
                        right_stride,
                        packing,
                        piece,
                        first_column,
                        stop_column,
                        columns,
                        tile,
                    )
                band_top = lang.Variable(-BAND_ROWS)
                for number, height, tile_rows in row_tiles(first_row, stop_row, tile):
                    if band is not None:
                        with lang.when(tile_rows[0] + height > band_top.value + BAND_ROWS):
                            band_top.value = lang.minimum(tile_rows[0], rows - BAND_ROWS)
                            _copy_band(call, left + left_start + band_top.value, row_strides[0], piece, band)
                        # Spare rows are read from whatever follows, so that one register finds them all.
                        lines = [band + (tile_rows[0] - band_top.value) + row for row in range(tile.rows)]
                    elif row_offsets is None:
                        lines = [left + left_start + row * row_strides[0] for row in tile_rows]
                    else:
                        lines = [
                            left + left_start + lang.load(row_offsets + (row - first_row))
                            for row in tile_rows
                        ]
                    out_rows = [out_row + row for row in tile_rows]
                    for column in lang.loop(first_column, stop_column, width):
                        panel = panels + (column - first_column) * step
                        for line in lang.loop(lines_ahead) if source == PACKED else ():
                            lang.prefetch(panel + ahead + (number * lines_ahead + line) * LINE_FLOATS)
                        if reading == TOGETHER and row_offsets is None:  # a line of each of the next rows
                            skip = ((column - first_column) // width & 7) * LINE_FLOATS
                            for line in lines:
                                lang.prefetch(line + tile.rows * row_strides[0] + piece.start + skip)
                        with lang.when(is_last):
                            output.prefetch_tile(out_rows, out_column + column, width)
                        sums = multiply_rows(lines, height, piece.positions, panel, tile)
                        kept = earlier + (number * group * width + column - first_column) * tile.rows
                        slots = [
                            (total, kept + index * tile.lanes)
                            for index, total in enumerate(itertools.chain(*sums))
                        ]
                        with lang.when(piece.start > 0):
                            for total, slot in slots:
                                total.value += lang.load(slot, tile.lanes)
                        with lang.when(is_last):
                            for start, totals in zip(
                                vector_columns(column, columns, tile), sums, strict=True
                            ):
                                results = [total.value for total in totals]
                                output.write(out_rows[::-1], out_column + start, results[::-1])
                        with lang.otherwise():
                            for total, slot in slots:
                                lang.store(slot, total.value)


def row_tiles(first: Expr, stop: Expr, tile: Tile) -> Iterator[tuple[Expr, Expr, list[Expr]]]:
    """Loop over tiles of rows, giving each one's number, height and rows. Spare rows repeat the last.

    One or two tiles at the end are short, if that wastes fewer rows.
    """
    row, number, short = lang.Variable(first), lang.Variable(0), tile.short_rows
    with lang.while_(lambda: row.value < stop):
        top, left = row.value, stop - row.value
        is_short = (left <= short) | ((left > tile.rows) & (left <= 2 * short))
        height = lang.minimum(lang.where(is_short, short, tile.rows), left)
        yield (
            number.value,
            height,
            [top] + [top + lang.minimum(height - 1, index) for index in range(1, tile.rows)],
        )
        row.value += height
        number.value += 1


def multiply_rows(
    lines: Sequence[Expr], height: Expr, positions: Positions, panel: Expr, tile: Tile
) -> list[list[lang.Variable]]:
    """As `multiply`, for a tile of `row_tiles`. The sums of spare rows mean nothing."""
    zero = lang.constant(0, lang.Type(FLOAT32, tile.lanes))
    sums = [[lang.Variable(zero) for _ in lines] for _ in range(tile.vectors)]
    with lang.when(height > tile.short_rows):
        _accumulate(sums, lines, positions(_UNROLLED if tile.lanes >= 8 else 1), panel, tile)
    with lang.otherwise():
        with lang.when(height > 1):
            _accumulate(sums, lines[: tile.short_rows], positions(1), panel, tile)
        with lang.otherwise():  # bound by memory, where fewer instructions keep more loads in flight
            _accumulate(sums, lines[:1], positions(1), panel, tile)
    return sums


def unrolled(start: Expr | int, stop: Expr, turns: int) -> Iterator[Expr]:
    """As `lang.loop`, with the body built `turns` times over, and once more for the rest."""
    whole = stop - (stop - start & turns - 1)
    for position in lang.loop(start, whole, turns):
        yield from (position + turn for turn in range(turns))
    if turns > 1:
        yield from lang.loop(whole, stop)


def vector_columns(column: Expr, columns: Expr, tile: Tile) -> list[Expr]:
    """Return where each vector of the panel at `column` starts."""
    return [
        lang.minimum(column + offset, columns - tile.lanes) for offset in range(0, tile.width, tile.lanes)
    ]


class _Piece(NamedTuple):
    """A range of the inner dimension, and a function that loops over its offsets in a left row."""

    start: Expr
    stop: Expr
    positions: Positions


def _pieces(
    reading: str, offsets: Expr, runs: Expr, run_length: Expr, piece_runs: Expr, piece_length: Expr
) -> Iterator[_Piece]:
    if reading == TOGETHER:
        for start in lang.loop(0, run_length, piece_length):
            stop = lang.minimum(start + piece_length, run_length)
            yield _Piece(start, stop, functools.partial(unrolled, start, stop))
        return
    if reading == APART:  # offsets in a band
        for start in lang.loop(0, run_length, piece_length):
            stop = lang.minimum(start + piece_length, run_length)
            yield _Piece(
                start, stop, lambda turns: (at * BAND_ROWS for at in unrolled(0, stop - start, turns))
            )
        return
    for first_run in lang.loop(0, runs, piece_runs):
        stop_run = lang.minimum(first_run + piece_runs, runs)

        def starts() -> Iterator[Expr]:
            return (lang.load(offsets + run) for run in lang.loop(first_run, stop_run))

        if reading == SCATTERED:
            yield _Piece(first_run, stop_run, lambda turns: starts())
            continue
        for start in lang.loop(0, run_length, piece_length):
            stop = lang.minimum(start + piece_length, run_length)
            yield _Piece(
                first_run * run_length + start,
                (stop_run - 1) * run_length + stop,
                lambda turns: (run + at for run in starts() for at in unrolled(start, stop, turns)),
            )


def _copy_band(call: Call, corner: Expr, stride: Expr, piece: _Piece, band: Expr) -> None:
    """Where they lie, a tile's elements would push each other out of the cache if the stride is round."""
    lanes = call.target.lanes
    for at in lang.loop(piece.stop - piece.start):
        line = corner + (piece.start + at) * stride
        for row in range(0, BAND_ROWS, LINE_FLOATS):
            lang.prefetch(line + _ROWS_AHEAD * stride + row)
        for row in range(0, BAND_ROWS, lanes):
            lang.store(band + at * BAND_ROWS + row, lang.load(line + row, lanes))


def _pack_piece(
    source: str,
    right: Expr,
    stride: Expr,
    packing: Expr,
    piece: _Piece,
    first: Expr,
    stop: Expr,
    columns: Expr,
    tile: Tile,
) -> None:
    """Copy a piece of the columns [first, stop) into panels that are MAX_PIECE deep."""
    lanes, length = tile.lanes, piece.stop - piece.start
    if source == BY_ROW:
        for row in lang.loop(length):
            line = right + (piece.start + row) * stride
            for column in lang.loop(first, stop, tile.width):
                lang.prefetch(line + column + _ROWS_AHEAD * stride)
                for index, start in enumerate(vector_columns(column, columns, tile)):
                    place = packing + (column - first) * MAX_PIECE + row * tile.width + index * lanes
                    lang.store(place, lang.load(line + start, lanes))
        return
    side = min(lanes, 8)
    for column in lang.loop(first, stop, tile.width):
        for offset in lang.loop(0, tile.width, side):
            start = lang.minimum(column + offset - offset % lanes, columns - lanes) + offset % lanes
            lines = [right + (start + index) * stride + piece.start for index in range(side)]
            target = packing + (column - first) * MAX_PIECE + offset
            with lang.when(length >= side):
                for row in vector_starts(length, side):
                    for index, vector in enumerate(
                        transposed([lang.load(line + row, side) for line in lines])
                    ):
                        lang.store(target + (row + index) * tile.width, vector)
            with lang.otherwise():
                for row in lang.loop(length):
                    lang.store(
                        target + row * tile.width, lang.vector_of([lang.load(line + row) for line in lines])
                    )


def multiply(
    lines: Sequence[Expr], positions: Iterator[Expr], panel: Expr, tile: Tile
) -> list[list[lang.Variable]]:
    """Return a tile's sums over some positions in its left rows, as [vector][row]."""
    zero = lang.constant(0, lang.Type(FLOAT32, tile.lanes))
    sums = [[lang.Variable(zero) for _ in lines] for _ in range(tile.vectors)]
    _accumulate(sums, lines, positions, panel, tile)
    return sums


def _accumulate(
    sums: list[list[lang.Variable]], lines: Sequence[Expr], positions: Iterator[Expr], panel: Expr, tile: Tile
) -> None:
    cursor = lang.Variable(panel)
    for position in positions:
        weights = [
            lang.load(cursor.value + offset, tile.lanes) for offset in range(0, tile.width, tile.lanes)
        ]
        for row, line in enumerate(lines):
            element = lang.splat(lang.load(line + position), tile.lanes)
            for weight, column in zip(weights, sums, strict=True):
                column[row].value = lang.fma(element, weight, column[row].value)
        cursor.value += tile.width


def _list_row_offsets(
    table: Expr, first: Expr, stop: Expr, sizes: Sequence[Expr], strides: Sequence[Expr]
) -> None:
    """Write where each of the rows [first, stop) starts, dividing only once for each line of the image."""
    row = lang.Variable(first)
    with lang.while_(lambda: row.value < stop):
        coordinates = split_index(row.value, *sizes)
        start = sum(index * stride for index, stride in zip(coordinates, strides, strict=True))
        count = lang.minimum(sizes[-1] - coordinates[-1], stop - row.value)
        for index in lang.loop(count):
            lang.store(table + (row.value - first) + index, start + index * strides[-1])
        row.value += count


@gemm.flops
def _gemm_flops(elements: int, runs: int, run_length: int) -> int:
    return 2 * elements * runs * run_length
