"""Lowers matrix products, and launches the GEMM kernel for them and for convolutions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.dtypes import FLOAT32, Array
from ...ir import TensorType
from ...kernels.gpu import gemm
from ...kernels.gpu.kernel import LANES, divisors
from ..planning.ending import Ending
from ..planning.planner import Tail
from ..planning.products import Batch, batched, vector_product
from ..planning.views import View, merged_stride
from . import tiling
from .planner import LOWERINGS, GpuPlanner, ending_lanes, lanes_for


class Left(NamedTuple):
    """A left matrix, with the arguments that tell the kernel where its elements lie."""

    view: View
    rows: int
    lanes: int
    words: Sequence[int]
    window_rank: int = 0
    is_transposed: bool = False  # only with 1 lane


def packed(matrices: Array) -> Array:
    """Return right matrices with their rows padded to whole vectors."""
    return np.pad(matrices, [(0, 0)] * (matrices.ndim - 1) + [(0, -matrices.shape[-1] % LANES)])


def launch_gemm(
    planner: GpuPlanner, left: Left, right: View, columns: int, batches: Sequence[Batch], ending: Ending
) -> None:
    """`right` ends in a matrix, which may have spare columns. There are at most two batches."""
    outer, inner = [Batch(), Batch(), *batches][-2:]
    products, depth = outer.size * inner.size, right.shape[-2]
    tile, parts = tiling.choose_tiling(planner.target.processors, products, left.rows, columns, depth)
    part_depth = tiling.part_depth(tile, parts, depth)
    parts = -(-depth // part_depth)
    out, width = ending.words[:2]
    assert isinstance(out, View) and isinstance(width, int)
    first = ending if parts == 1 else Ending(planner, (parts * out.size // width, width), -1, None)
    counts = [inner.size, parts, -(-left.rows // tile.rows), -(-columns // tile.columns)]
    planner.launch(
        gemm.gemm,
        outer.size * math.prod(counts),
        [
            left.view,
            right,
            *(left.rows, columns, depth, part_depth, out.size // width),
            *right.strides[-2:],
            *divisors(*counts),
            *(step for steps in zip(outer[1:], inner[1:], strict=True) for step in steps),
            *left.words,
            *first.words,
        ],
        tile=tile,
        window_rank=left.window_rank,
        is_transposed=left.is_transposed,
        left_lanes=left.lanes,
        right_lanes=lanes_for(right),
        lanes=ending_lanes(first, columns),
        epilogue=first.epilogue,
    )
    if parts > 1:
        lanes = ending_lanes(ending, width)
        items = out.size // lanes
        words = [first.result(), items, parts, *divisors(width // lanes), *ending.words]
        planner.launch_items(gemm.add_parts, items, words, lanes=lanes, epilogue=ending.epilogue)


@LOWERINGS.add("matmul", takes_tail=True)
def matmul(
    planner: GpuPlanner,
    out: TensorType,
    x: View,
    y: View,
    transpose_x: bool,
    transpose_y: bool,
    tail: Tail | None,
) -> View | None:
    if not x.dtype == y.dtype == FLOAT32:
        return None
    if x.ndim == 1 or y.ndim == 1:
        return planner.finish(vector_product(planner, out, x, y, transpose_x, transpose_y), tail)
    x = x.moved(-1, -2) if transpose_x else x
    if y.data is not None:
        key = ("packed", transpose_y)
        y = planner.derived(y, key, lambda data: packed(np.swapaxes(data, -1, -2) if transpose_y else data))
    elif transpose_y:
        y = y.moved(-1, -2)

    batches: list[Batch] = []
    if math.prod(y.shape[:-2]) == 1 and merged_stride(x.shape[:-1], x.strides[:-1]) is not None:
        # One right matrix serves the whole batch, so the batch is just more rows.
        x = planner.reshape(x, (math.prod(x.shape[:-1]), x.shape[-1]))
    else:
        x, y, batches = batched(planner, out.shape, x, y)
    ending = Ending(planner, out.shape, -1, tail)
    is_transposed = x.strides[-2] == 1 and x.strides[-1] != 1
    left = Left(x, x.shape[-2], lanes_for(x), x.strides[-2:], is_transposed=is_transposed)
    launch_gemm(planner, left, y, out.shape[-1], batches, ending)
    return ending.result()
