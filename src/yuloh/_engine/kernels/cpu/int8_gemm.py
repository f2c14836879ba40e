"""Products and convolutions with int8 weights. The left matrix is levels too, or else float32.

Integer sums are exact, so unlike the float32 kernel this one takes the inner dimension whole.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ...base.dtypes import FLOAT32, INT32, INT64, Array
from .. import lang
from ..elements import Epilogue
from ..lang import Expr
from .dot import SEVEN_BIT_QUADS, WIDENED, Dot, accumulate, left_operand, right_operand
from .epilogue import Output
from .gemm import Tile, vector_columns
from .kernel import Call, Floats, Indices, Kernel, Size, split_index
from .target import Target

MAX_BLOCK_ROWS = 256
_LINE_BYTES = 64
_CHAINS = 8  # sums that must be under way at once, to hide the latency of adding to one
_STREAM_BYTES = 2048  # how far ahead a product of few rows fetches its weights


def choose_tile(target: Target, dot: Dot, rows: int, columns: int) -> Tile:
    """The width does not depend on `rows`, so that weights are packed once."""
    lanes = target.lanes_for(columns)
    vectors = 1 if columns <= lanes else 4 if target.registers >= 32 and columns > 2 * lanes else 2
    most = 5 if dot == SEVEN_BIT_QUADS and target.registers < 32 else 6
    return Tile(next((few for few in (1, 3) if rows <= few), most), vectors, lanes)


def pack(matrices: Array, dot: Dot, tile: Tile) -> Array:
    """Arrange [..., columns, runs, run length] as [..., panel, groups of all runs, panel width, group].

    Zeros fill each run's last group. Late vectors overlap, as ever.
    """
    *batch, columns, _, length = matrices.shape
    starts = np.minimum(np.arange(tile.panels(columns) * tile.vectors) * tile.lanes, columns - tile.lanes)
    picked = np.take(matrices, (starts[:, None] + np.arange(tile.lanes)).ravel(), axis=-3)
    if spare := -length % dot.group:
        picked = np.pad(picked, [(0, 0)] * (picked.ndim - 1) + [(0, spare)])
    # Moving each group as one number is several times quicker.
    groups = np.ascontiguousarray(picked, dot.right).view(f"i{dot.group * dot.right.itemsize}")
    panels = groups.reshape(*batch, tile.panels(columns), tile.width, -1).swapaxes(-1, -2)
    return np.ascontiguousarray(panels)[..., None].view(dot.right)


class Upcoming:
    """Weights that are needed next. Fetching `pace` elements at each step of a product hides their wait."""

    def __init__(self, start: Expr, pace: Expr) -> None:
        self._next, self._pace = lang.Variable(start), pace

    def fetch(self) -> None:
        lang.prefetch(self._next.value)
        self._next.value += self._pace


def pace_for(dot: Dot, tile: Tile, tiles: int) -> int:
    """Return the pace at which so many tiles of rows fetch as many weights as they use."""
    return -(-tile.width * dot.group // tiles)


@Kernel
def int8_gemm(
    call: Call,
    steps: Floats,
    offsets: Indices,
    runs: Size,
    run_length: Size,
    rows: Size,
    columns: Size,
    block_rows: Size,
    block_panels: Size,
    held_panels: Size,
    pace: Size,
    row_blocks: Size,
    column_blocks: Size,
    left_step: Size,
    *,
    dot: Dot,
    tile: Tile,
    has_zero_level: bool,
    window_rank: int,
    epilogue: Epilogue,
) -> None:
    """Each item is a block of rows and panels in one of several products, whose columns lie side by side.

    A left row is `runs` runs of whole groups, at `offsets`. A result is its sum times its column's step.
    The block goes `held_panels` at a time, and fetches the next ones meanwhile, at `pace`.

    Further words: the left and the packed right matrix; with `has_zero_level`, what a row of zeros sums to
    in each column; the sizes of the `window_rank` axes that rows are spread over, after the first; the left
    strides of all those axes; and the epilogue's.
    """
    left, right = call.pointer(dot.left), call.pointer(dot.right)
    blanks = call.pointer(INT32) if has_zero_level else None
    row_sizes, row_strides = call.sizes(window_rank), call.sizes(window_rank + 1)
    output = Output(call, epilogue)
    row_offsets = lang.local_array(INT64, MAX_BLOCK_ROWS + tile.rows)
    panels = (columns + (tile.width - 1)) // tile.width
    panel_size = runs * run_length * tile.width

    for item in call.items():
        product, column_block, row_block = split_index(item, column_blocks, row_blocks)
        first_row, first_panel = row_block * block_rows, column_block * block_panels
        count = lang.minimum(block_rows, rows - first_row)
        stop_panel = lang.minimum(first_panel + block_panels, panels)
        _list_rows(row_offsets, first_row, count, row_sizes, row_strides)
        for held in lang.loop(first_panel, stop_panel, held_panels):
            upcoming = Upcoming(right + (product * panels + held + held_panels) * panel_size, pace)
            for row in lang.loop(0, count, tile.rows):
                places = [lang.minimum(row + index, count - 1) for index in range(tile.rows)]
                lines = [left + product * left_step + lang.load(row_offsets + place) for place in places]
                out_rows = [first_row + place for place in places]
                for panel in lang.loop(held, lang.minimum(held + held_panels, stop_panel)):
                    output.prefetch_tile(out_rows, product * columns + panel * tile.width, tile.width)
                    starts = (lang.load(offsets + run) for run in lang.loop(runs))
                    weights = right + (product * panels + panel) * panel_size
                    sums = multiply(call.target, dot, tile, lines, starts, run_length, weights, upcoming)
                    for start, totals in zip(
                        vector_columns(panel * tile.width, columns, tile), sums, strict=True
                    ):
                        column = product * columns + start
                        if blanks is not None:
                            totals = [total - lang.load(blanks + column, tile.lanes) for total in totals]
                        step = lang.load(steps + column, tile.lanes)
                        results = [lang.cast(total, FLOAT32) * step for total in totals]
                        output.write(out_rows, column, results)


@int8_gemm.flops
def _int8_gemm_flops(
    items: int, row_blocks: int, column_blocks: int, rows: int, columns: int, runs: int, run_length: int
) -> int:
    return 2 * items // (row_blocks * column_blocks) * rows * columns * runs * run_length


def multiply(
    target: Target,
    dot: Dot,
    tile: Tile,
    lines: Sequence[Expr],
    starts: Iterator[Expr],
    length: Expr,
    panel: Expr,
    upcoming: Upcoming,
) -> list[list[Expr]]:
    """Return a tile's sums over the runs of `length` at `starts` in its left rows, as [vector][row]."""
    lanes, group, line = tile.lanes, dot.group, _LINE_BYTES // dot.right.itemsize
    zero = lang.constant(0, lang.Type(FLOAT32 if dot == WIDENED else INT32, lanes))
    copies = max(_CHAINS // (tile.rows * tile.vectors), 1) if dot == WIDENED else 1
    sums = [[[lang.Variable(zero) for _ in lines] for _ in range(tile.vectors)] for _ in range(copies)]
    cursor = lang.Variable(panel)

    def add(position: Expr, copy: int) -> None:
        vectors = [
            right_operand(cursor.value + index * lanes * group, dot, lanes) for index in range(tile.vectors)
        ]
        for row, left in enumerate(lines):
            element = left_operand(left + position, dot, lanes)
            for vector, column in zip(vectors, sums[copy], strict=True):
                column[row].value = accumulate(target, dot, column[row].value, element, vector)
        cursor.value += tile.width * group

    for start in starts:
        whole = start + length - length % copies
        for position in lang.loop(start, whole, group * copies):
            if tile.rows <= 3:  # bound by memory, and the processor's own fetching stops at each page
                for ahead in range(0, tile.width * group * copies, line):
                    lang.prefetch(cursor.value + (_STREAM_BYTES // dot.right.itemsize + ahead))
            else:
                upcoming.fetch()
            for copy in range(copies):
                add(position + copy, copy)
        for position in lang.loop(whole, start + length) if copies > 1 else ():
            add(position, 0)
    return [
        [sum((part.value for part in rest), first.value) for first, *rest in zip(*columns, strict=True)]
        for columns in zip(*sums, strict=True)
    ]


def _list_rows(table: Expr, first: Expr, count: Expr, sizes: Sequence[Expr], strides: Sequence[Expr]) -> None:
    """Write where each of `count` rows starts, dividing only once for each line of the image."""
    done = lang.Variable(0)
    with lang.while_(lambda: done.value < count):
        coordinates = split_index(first + done.value, *sizes)
        start = sum(index * stride for index, stride in zip(coordinates, strides, strict=True))
        run = lang.minimum(sizes[-1] - coordinates[-1], count - done.value) if sizes else count
        for index in lang.loop(run):
            lang.store(table + done.value + index, start + index * strides[-1])
        done.value += run
