"""Reading and adding to rows that indices name. The indices are checked before these run."""

from __future__ import annotations

from ...ir import TensorType
from .. import lang
from .kernel import Call, Floats, Indices, Kernel, Size, each_lane_or_vector, split_index

COLUMN_BLOCK = 64


@Kernel
def take_rows(
    call: Call, x: Floats, indices: Indices, out: Floats, rows: Size, picks: Size, columns: Size, blank: Size
) -> None:
    """From [outer, rows, columns] to [outer, picks, columns], a row an item. Row `blank` reads as zeros."""
    for item in call.items():
        outer, pick = split_index(item, picks)
        row = lang.load(indices + pick)
        for column, lanes in each_lane_or_vector(call, 0, columns):
            value = lang.load(x + (outer * rows + row) * columns + column, lanes)
            lang.store(out + item * columns + column, lang.where(row == blank, 0.0, value))


@take_rows.flops
def _take_rows_flops() -> int:
    return 0


@take_rows.bytes
def _take_rows_bytes(items: int, columns: int) -> int:
    return 2 * 4 * items * columns


@Kernel
def add_rows(
    call: Call, values: Floats, indices: Indices, out: Floats, rows: Size, picks: Size, columns: Size
) -> None:
    """The reverse of `take_rows`, added to `out`. An item is a block of columns, so sums keep order."""
    for item in call.items():
        outer, block = split_index(item, (columns + (COLUMN_BLOCK - 1)) // COLUMN_BLOCK)
        first = block * COLUMN_BLOCK
        for pick in lang.loop(picks):
            source = values + (outer * picks + pick) * columns
            target = out + (outer * rows + lang.load(indices + pick)) * columns
            for column, lanes in each_lane_or_vector(
                call, first, lang.minimum(first + COLUMN_BLOCK, columns)
            ):
                lang.store(
                    target + column, lang.load(target + column, lanes) + lang.load(source + column, lanes)
                )


@add_rows.flops
def _add_rows_flops(values: TensorType) -> int:
    return values.size


@add_rows.bytes
def _add_rows_bytes(values: TensorType) -> int:
    return 3 * 4 * values.size
