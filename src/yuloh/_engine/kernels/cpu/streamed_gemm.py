"""Products of a few rows with a large matrix that is not packed, as when a decoder runs eagerly.

Each element of that matrix is used so few times that copying it would cost more than the arithmetic. So these
read it once, where it lies, and in the order in which it lies.
"""

from __future__ import annotations

import operator

from ...base.dtypes import FLOAT32
from .. import lang
from ..elements import Epilogue
from ..lang import Expr
from .epilogue import Output
from .gemm import MAX_PIECE
from .kernel import Call, Floats, Kernel, Size

MAX_ROWS = 8
MAX_SUMS = 4096  # floats in a block of results, which stays in the first-level cache
_STREAMS = 4


def _row_numbers(rows: int) -> list[Expr]:
    return [lang.constant(row, lang.INDEX) for row in range(rows)]


@Kernel
def gemm_by_rows(
    call: Call,
    left: Floats,
    right: Floats,
    row_stride: Size,
    right_stride: Size,
    depth: Size,
    columns: Size,
    block_vectors: Size,
    *,
    rows: int,
    epilogue: Epilogue,
) -> None:
    """Each item is a block of columns, to whose sums the right matrix's rows are added a few at a time."""
    output, lanes = Output(call, epilogue), call.target.lanes
    piece, totals = lang.local_array(FLOAT32, MAX_SUMS), lang.local_array(FLOAT32, MAX_SUMS)
    zero = lang.constant(0, lang.Type(FLOAT32, lanes))
    for item in call.items():
        first = item * block_vectors * lanes
        vectors = lang.minimum(block_vectors, (columns - first + (lanes - 1)) // lanes)

        def column_of(vector: Expr) -> Expr:
            return lang.minimum(first + vector * lanes, columns - lanes)

        def add_lines(at: Expr, count: int) -> None:
            elements = [
                [lang.splat(lang.load(left + row * row_stride + at + line), lanes) for line in range(count)]
                for row in range(rows)
            ]
            for vector in lang.loop(vectors):
                source = right + at * right_stride + column_of(vector)
                weights = [lang.load(source + line * right_stride, lanes) for line in range(count)]
                for row in range(rows):
                    total = lang.load(place := piece + (vector * rows + row) * lanes, lanes)
                    for element, weight in zip(elements[row], weights, strict=True):
                        total = lang.fma(element, weight, total)
                    lang.store(place, total)

        for at in lang.loop(0, vectors * (rows * lanes), lanes):
            lang.store(piece + at, zero)
            lang.store(totals + at, zero)
        for start in lang.loop(0, depth, MAX_PIECE):
            end = lang.minimum(start + MAX_PIECE, depth)
            for at in lang.loop(start, even := end - end % _STREAMS, _STREAMS):
                add_lines(at, _STREAMS)
            for at in lang.loop(even, end):
                add_lines(at, 1)
            for at in lang.loop(0, vectors * (rows * lanes), lanes):
                lang.store(totals + at, lang.load(totals + at, lanes) + lang.load(piece + at, lanes))
                lang.store(piece + at, zero)
        for vector in lang.loop(vectors):
            results = [lang.load(totals + (vector * rows + row) * lanes, lanes) for row in range(rows)]
            output.write(_row_numbers(rows), column_of(vector), results)


@Kernel
def gemm_by_columns(
    call: Call,
    left: Floats,
    right: Floats,
    row_stride: Size,
    right_stride: Size,
    depth: Size,
    columns: Size,
    *,
    rows: int,
    epilogue: Epilogue,
) -> None:
    """Each item is a vector of columns, whose dot products go a few at a time. `depth` is whole vectors."""
    output, lanes = Output(call, epilogue), call.target.lanes
    streams = next(count for count in (_STREAMS, 2, 1) if count * (rows + 1) < call.target.registers)
    totals, zero = lang.local_array(FLOAT32, rows * lanes), lang.constant(0, lang.Type(FLOAT32, lanes))
    for item in call.items():
        first = lang.minimum(item * lanes, columns - lanes)
        for row in range(rows):
            lang.store(totals + row * lanes, zero)
        # Columns that go together lie far apart, so that each stream is one unbroken run of memory.
        for column in lang.loop(spacing := lanes // streams):
            for start in lang.loop(0, depth, MAX_PIECE * lanes):
                sums = {
                    (row, stream): lang.Variable(zero) for row in range(rows) for stream in range(streams)
                }
                for at in lang.loop(start, lang.minimum(start + MAX_PIECE * lanes, depth), lanes):
                    source = right + (first + column) * right_stride + at
                    weights = [lang.load(source + n * spacing * right_stride, lanes) for n in range(streams)]
                    for (row, stream), total in sums.items():
                        elements = lang.load(left + row * row_stride + at, lanes)
                        total.value = lang.fma(elements, weights[stream], total.value)
                for (row, stream), total in sums.items():
                    place = totals + (row * lanes + stream * spacing) + column
                    lang.store(place, lang.load(place) + lang.reduce_lanes(operator.add, total.value))
        output.write(
            _row_numbers(rows), first, [lang.load(totals + row * lanes, lanes) for row in range(rows)]
        )


@gemm_by_rows.flops
@gemm_by_columns.flops
def _flops(elements: int, depth: int) -> int:
    return 2 * elements * depth
