"""Reading and adding to rows that indices name. Indices are checked before they are used."""

from __future__ import annotations

from ...base.dtypes import INT64, DType
from ...ir import TensorType
from .. import lang
from .kernel import Call, Floats, Indices, Kernel, Size, each_lane_or_vector, split_index

COLUMN_BLOCK = 64
PICK_BLOCK = 256
CHECK_BLOCK = 4096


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


@Kernel
def take_elements(
    call: Call, indices: Indices, rows: Size, picks: Size, columns: Size, *, dtype: DType
) -> None:
    """`take_rows` for short rows, or any dtype. An item is a block of picks. Further words: x and out."""
    x, out = call.pointer(dtype), call.pointer(dtype)
    for item in call.items():
        outer, block = split_index(item, (picks + (PICK_BLOCK - 1)) // PICK_BLOCK)
        source, target = x + outer * rows * columns, out + outer * picks * columns
        bounds = block * PICK_BLOCK, lang.minimum(block * PICK_BLOCK + PICK_BLOCK, picks)
        with lang.when(columns == 1):
            for pick in lang.loop(*bounds):
                lang.store(target + pick, lang.load(source + lang.load(indices + pick)))
        with lang.otherwise():
            for pick in lang.loop(*bounds):
                row = source + lang.load(indices + pick) * columns
                for column, lanes in each_lane_or_vector(call, 0, columns):
                    lang.store(target + pick * columns + column, lang.load(row + column, lanes))


@Kernel
def wrap_indices(
    call: Call, out: Indices, strays: Indices, count: Size, low: Size, size: Size, *, dtype: DType
) -> None:
    """Count a block of indices from the front, and note its first one outside [low, size), or else 0.

    Those outside become 0, so that later kernels are safe to run. The further word is the indices.
    """
    indices = call.pointer(dtype)
    for item in call.items():
        first, stray = item * CHECK_BLOCK, lang.Variable(0)
        stop = lang.minimum(first + CHECK_BLOCK, count)
        for at in lang.loop(first, stop):
            index = lang.cast(lang.load(indices + at), INT64)
            fits = lang.within(index - low, size - low)
            lang.store(out + at, lang.where(fits, index + (index >> 63 & size), 0))
            with lang.when(~fits & (stray.value == 0)):
                stray.value = index
        lang.store(strays + item, stray.value)


@Kernel
def note_fault(call: Call, faults: Indices, status: Indices, count: Size, number: Size) -> None:
    """Unless the status is set already, set it to `number` and the first of `faults` that is not 0."""
    for at in lang.loop(count):
        fault = lang.load(faults + at)
        with lang.when((fault != 0) & (lang.load(status) == 0)):
            lang.store(status, number)
            lang.store(status + 1, fault)
