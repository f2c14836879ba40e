"""Lowers matrix products, and launches the GEMM kernel for them and for convolutions."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.dtypes import FLOAT32, Array
from ...ir import TensorType
from ...kernels.cpu import gemm, streamed_gemm, thin_gemm
from ...kernels.cpu.kernel import LINE_FLOATS
from ..planning.ending import Ending
from ..planning.movement import with_unit_stride
from ..planning.planner import Tail
from ..planning.products import Batch, batched, vector_product
from ..planning.views import View, merged_stride
from .planner import LOWERINGS, CpuPlanner

# A piece of the right matrix and the block's sums, at these sizes, fill about half the second-level cache.
_BLOCK_ROWS, _GROUP_COLUMNS = 144, 256
_UNPACKED_BLOCK_ROWS = 1056  # each block packs the right matrix again
_THIN_FLOATS = 1 << 16  # a smaller right matrix does not repay compiling a kernel of its own


class Left(NamedTuple):
    """A left matrix. Its rows are spread over several axes, and each row is runs of adjacent elements."""

    view: View
    row_sizes: Sequence[int]
    row_strides: Sequence[int]
    run_length: int
    run_offsets: Array | None = None  # None for a single run
    lies_apart: bool = False  # then the rows are adjacent, and the one stride is that of their elements


def packed(planner: CpuPlanner, right: View) -> View:
    """Copy [..., depth, columns] into the panels that `gemm.pack` makes, as [..., 1, all of them]."""
    *batch, depth, columns = right.shape
    tile = gemm.choose_tile(planner.target, columns)
    panels = planner.allocate((*batch, tile.panels(columns), depth, tile.width), FLOAT32)
    if whole := columns // tile.width:
        *batch_strides, down, across = right.strides
        source = right.restrided(
            (*batch, whole, depth, tile.width), (*batch_strides, tile.width * across, down, across)
        )
        planner.copy(source, panels.narrowed(-3, 0, whole))
    for start in range(0, tile.width if columns % tile.width else 0, tile.lanes):
        source = right.narrowed(-1, min(whole * tile.width + start, columns - tile.lanes), tile.lanes)
        target = panels.narrowed(-3, whole, 1).narrowed(-1, start, tile.lanes)
        planner.copy(source, planner.reshape(target, source.shape))
    return planner.reshape(panels, (*batch, 1, math.prod(panels.shape[-3:])))


class Right(NamedTuple):
    """A right matrix, or the first of a batch. Unless it is packed, `stride` goes to the next line."""

    view: View
    source: str = gemm.PACKED
    stride: int = 0


def unpacked(planner: CpuPlanner, matrices: View) -> Right:
    """Describe [..., depth, columns] for a kernel that packs it piece by piece."""
    if matrices.strides[-2] == 1 and matrices.strides[-1] != 1 and matrices.shape[-1] > 1:
        return Right(matrices, gemm.BY_COLUMN, matrices.strides[-1])
    matrices = with_unit_stride(planner, matrices)
    return Right(matrices, gemm.BY_ROW, matrices.strides[-2])


def launch_gemm(
    planner: CpuPlanner, left: Left, right: Right, columns: int, batches: Sequence[Batch], ending: Ending
) -> None:
    """There are at most two batches."""
    tile = gemm.choose_tile(planner.target, columns)
    outer, inner = [Batch(), Batch(), *batches][-2:]
    rows, products = math.prod(left.row_sizes), outer.size * inner.size
    offsets: View | int = 0
    reading, runs = gemm.APART if left.lies_apart else gemm.TOGETHER, 1
    if left.run_offsets is not None:
        reading = gemm.SCATTERED if left.run_length == 1 else gemm.RUNS
        offsets, runs = planner.constant(left.run_offsets), len(left.run_offsets)
    depth, panels, tiles = runs * left.run_length, tile.panels(columns), -(-rows // tile.rows)

    is_packed, window_rank = right.source == gemm.PACKED, len(left.row_sizes) - 1
    words: list[View | int]
    is_thin = (
        products == 1 and reading == gemm.TOGETHER and not window_rank and depth * columns >= _THIN_FLOATS
    )
    if is_thin and not is_packed and _launch_streamed(planner, left, right, columns, ending):
        return
    if is_thin and is_packed and 2 <= (streams := thin_gemm.streams_for(tile, rows)) <= panels:
        words = [left.view, right.view, *left.row_strides, depth, gemm.piece_length_for(depth), columns]
        variant = {"rows": rows, "tile": tile, "epilogue": ending.epilogue}
        planner.launch(
            thin_gemm.thin_gemm, -(-panels // streams), depth * columns / 2, words + ending.words, **variant
        )
        return

    most_rows = _BLOCK_ROWS if is_packed or window_rank else _UNPACKED_BLOCK_ROWS
    block_tiles, block_panels = _block(products, tiles, panels, tile, most_rows, is_packed, planner.threads)
    block_rows, row_blocks, column_blocks = (
        block_tiles * tile.rows,
        -(-tiles // block_tiles),
        -(-panels // block_panels),
    )
    group = gemm.even_part(block_panels, _GROUP_COLUMNS // tile.width)

    piece_length = gemm.piece_length_for(left.run_length)
    piece_runs = gemm.even_part(runs, max(gemm.MAX_PIECE // left.run_length, 1))
    lines_ahead = -(-piece_runs * piece_length * tile.width // (LINE_FLOATS * block_rows // tile.rows))
    if tiles == 1 and is_packed:
        # Nothing is used twice, and the processor fetches one unbroken stream faster than we can.
        group, lines_ahead = 1, 0
    share = gemm.scratch_floats(tile, block_rows, group)
    words = [left.view, right.view, offsets, planner.allocate((planner.threads, share), FLOAT32), share]
    words += [runs, left.run_length, piece_runs, piece_length, right.stride, rows, columns]
    words += [block_rows, block_panels, group, lines_ahead, row_blocks, column_blocks, inner.size]
    words += [step for steps in zip(outer[1:], inner[1:], strict=True) for step in steps]
    planner.launch(
        gemm.gemm,
        products * row_blocks * column_blocks,
        products * tiles * panels * (depth + 8) * tile.rows * tile.vectors / 2,
        [*words, *left.row_sizes[1:], *left.row_strides, *ending.words],
        tile=tile,
        reading=reading,
        source=right.source,
        window_rank=window_rank,
        epilogue=ending.epilogue,
    )


def _launch_streamed(planner: CpuPlanner, left: Left, right: Right, columns: int, ending: Ending) -> bool:
    """Multiply a few rows by a matrix where it lies, if that can be done, and tell whether it was."""
    (rows,), depth, lanes = left.row_sizes, left.run_length, planner.target.lanes
    is_by_row, vectors = right.source == gemm.BY_ROW, -(-columns // lanes)
    if rows > streamed_gemm.MAX_ROWS or columns < lanes or (not is_by_row and depth % lanes):
        return False
    words: list[View | int] = [left.view, right.view, *left.row_strides, right.stride, depth, columns]
    block = 1
    if is_by_row:
        most = min(streamed_gemm.MAX_SUMS // (rows * lanes), -(-vectors // planner.threads))
        words.append(block := gemm.even_part(vectors, most))
    kernel = streamed_gemm.gemm_by_rows if is_by_row else streamed_gemm.gemm_by_columns
    cycles = depth * columns / 2
    planner.launch(
        kernel, -(-vectors // block), cycles, words + ending.words, rows=rows, epilogue=ending.epilogue
    )
    return True


@functools.lru_cache(maxsize=1024)
def _block(
    products: int, tiles: int, panels: int, tile: gemm.Tile, most_rows: int, is_packed: bool, threads: int
) -> tuple[int, int]:
    """Return a block's tiles and panels. Large blocks read less twice, and small ones share out evenly."""
    fewest = -(-tiles // (most_rows // tile.rows))
    if threads == 1:
        return -(-tiles // fewest), panels

    def time(block: tuple[int, int]) -> float:
        # Fetching a block's part of each matrix costs as much as some more of the other's rows or columns.
        height, width = block
        rereading = (3 if is_packed else 12) / (height * tile.rows) + 6 / (width * tile.width)
        turns = -(-products * -(-tiles // height) * -(-panels // width) // threads)
        return height * width * (1 + rereading) * (turns + 0.15)  # threads never start quite together

    even = fewest + -fewest % threads
    heights = {-(-tiles // count) for count in (fewest, even, 2 * even, 4 * even)}
    widths = {-(-panels // count) for count in (1, 2, threads, 2 * threads, 4 * threads, 8 * threads)}
    return min(((height, width) for height in heights for width in widths), key=time)


def _left(x: View) -> Left:
    rows = x.shape[-2]
    if _lies_by_column(x):
        return Left(x, [rows], [x.strides[-1]], x.shape[-1], lies_apart=True)
    return Left(x, [rows], [x.strides[-2]], x.shape[-1])


def _lies_by_column(x: View) -> bool:
    return x.strides[-2] == 1 != x.strides[-1] and x.shape[-2] >= gemm.BAND_ROWS and x.shape[-1] > 1


@LOWERINGS.add("matmul", takes_tail=True)
def matmul(
    planner: CpuPlanner,
    out: TensorType,
    x: View,
    y: View,
    transpose_x: bool,
    transpose_y: bool,
    tail: Tail | None,
) -> View | None:
    if out.dtype != FLOAT32:
        return None
    if x.ndim == 1 or y.ndim == 1:
        return planner.finish(vector_product(planner, out, x, y, transpose_x, transpose_y), tail)
    columns = out.shape[-1]
    x = x.moved(-1, -2) if transpose_x else x
    x, depth = x if _lies_by_column(x) else with_unit_stride(planner, x), x.shape[-1]
    if y.data is not None:
        tile = gemm.choose_tile(planner.target, columns)
        shape = (*y.shape[:-2], tile.panels(columns), depth, tile.width)
        y = planner.repacked(
            y,
            ("matrix", tile, transpose_y),
            lambda data: gemm.pack(np.swapaxes(data, -1, -2) if transpose_y else data, tile),
            lambda maker, y: maker.reshape(packed(maker, y.moved(-1, -2) if transpose_y else y), shape),
        )
        right = Right(planner.reshape(y, (*y.shape[:-3], 1, math.prod(y.shape[-3:]))))
    else:
        right = unpacked(planner, y.moved(-1, -2) if transpose_y else y)

    ending = Ending(planner, out.shape, -1, tail)
    if math.prod(right.view.shape[:-2]) == 1 and not _lies_by_column(x):
        # One right matrix serves the whole batch, so the batch is just more rows.
        x = x if merged_stride(x.shape[:-1], x.strides[:-1]) is not None else planner.dense(x)
        left = Left(x, [x.size // depth], [merged_stride(x.shape[:-1], x.strides[:-1]) or 0], depth)
        launch_gemm(planner, left, right, columns, [], ending)
        return ending.result()
    x, y, batches = batched(planner, out.shape, x, right.view)
    right = Right(y) if right.source == gemm.PACKED else unpacked(planner, y)
    launch_gemm(planner, _left(x), right, columns, batches, ending)
    return ending.result()
