"""Adding rows by index with no atomics: the indices are sorted, and each row then sums its own in order.

A key is a row's number in its high half, and a position among the indices in its low half.
"""

from __future__ import annotations

from ...base.dtypes import INT32, INT64, DType
from .. import lang
from ..lang import Expr
from .kernel import Call, Divisor, Kernel, Size, int32, own_item, split_index

WAYS = 16  # runs that one pass merges
CHUNK = 64  # keys; where they all name one row, they are summed ahead, side by side with other chunks


def _key(row: Expr, position: Expr) -> Expr:
    return lang.cast(row, INT64) << 32 | lang.cast(position, INT64)


def _count_less(keys: Expr, length: Expr, key: Expr, bits: Expr) -> Expr:
    """Return how many of `length` sorted keys are less than `key`. There are 1 to 2**bits - 1 of them."""
    count = lang.Variable(int32(0))
    for turn in lang.loop(bits):
        more = count.value + (int32(1) << (bits - 1 - turn))
        is_less = lang.load(keys + (lang.minimum(more, length) - 1)) < key
        count.value = lang.where((more <= length) & is_less, more, count.value)
    return count.value


@Kernel
def make_keys(call: Call, count: Size, size: Size, *, index_dtype: DType) -> None:
    """An index out of range gets the row `size`, which nothing reads. Further arguments: the pointers."""
    indices, keys = call.pointer(index_dtype), call.pointer(INT64)
    for item in own_item(count):
        index, rows = lang.cast(lang.load(indices + item), INT64), lang.cast(size, INT64)
        index = lang.where(index < 0, index + rows, index)
        lang.store(keys + item, _key(lang.where(lang.within(index, rows), index, rows), item))


@Kernel
def merge_keys(call: Call, count: Size, run: Size, bits: Size, merged: Divisor) -> None:
    """Join sorted runs into ones of the length `merged`. No two keys are equal, so each finds its own place.

    Further arguments: the input and the output.
    """
    keys, out = call.pointer(INT64), call.pointer(INT64)
    for item in own_item(count):
        key, first = lang.load(keys + item), item - merged.split(item)[1]
        place = lang.Variable(first)
        for start in lang.loop(first, lang.minimum(first + merged.size, count), run):
            place.value += _count_less(keys + start, lang.minimum(run, count - start), key, bits)
        lang.store(out + place.value, key)


@Kernel
def find_starts(call: Call, rows: Size, count: Size, bits: Size) -> None:
    """Write where each row's keys start. Further arguments: the sorted keys and the output."""
    keys, starts = call.pointer(INT64), call.pointer(INT32)
    for row in own_item(rows):
        lang.store(starts + row, _count_less(keys, count, _key(row, int32(0)), bits))


def _add_named(total: lang.Variable, values: Expr, length: Expr, keys: Expr, start: Expr, stop: Expr) -> None:
    for at in lang.loop(start, stop):
        position = lang.cast(lang.load(keys + at) & 2**31 - 1, INT32)
        total.value += lang.load(values + position * length, total.value.type.lanes)


@Kernel
def sum_chunks(
    call: Call, items: Size, count: Size, chunks: Divisor, vectors: Divisor, *, dtype: DType, lanes: int
) -> None:
    """Make [outer, chunks, vectors] from [outer, count, vectors], for the chunks that name one row.

    Further arguments: the values, the sorted keys and the output.
    """
    values, keys, out = map(call.pointer, (dtype, INT64, dtype))
    for item in own_item(items):
        outer, chunk, vector = split_index(item, [chunks, vectors])
        start, length = chunk * CHUNK, vectors.size * lanes
        with lang.when(lang.load(keys + start) >> 32 == lang.load(keys + (start + (CHUNK - 1))) >> 32):
            total = lang.Variable(lang.constant(0, lang.Type(dtype, lanes)))
            own = values + (outer * count * length + vector * lanes)
            _add_named(total, own, length, keys, start, start + CHUNK)
            lang.store(out + item * lanes, total.value)


@Kernel
def add_rows(
    call: Call,
    items: Size,
    count: Size,
    rows: Divisor,
    vectors: Divisor,
    *,
    dtype: DType,
    is_filled: bool,
    lanes: int,
) -> None:
    """Add to [outer, rows, vectors], which if it `is_filled` is one number.

    Further arguments: that input, the values, the sorted keys, the starts, the chunks' sums and the output.
    """
    x, values, keys, starts, sums, out = map(call.pointer, (dtype, dtype, INT64, INT32, dtype, dtype))
    for item in own_item(items):
        outer, row, vector = split_index(item, [rows, vectors])
        total = lang.Variable(
            lang.splat(lang.load(x), lanes) if is_filled else lang.load(x + item * lanes, lanes)
        )
        start, stop, length = lang.load(starts + row), lang.load(starts + (row + 1)), vectors.size * lanes
        head = lang.minimum((start + (CHUNK - 1)) // CHUNK * CHUNK, stop)
        tail = lang.maximum(stop // CHUNK * CHUNK, head)
        own = values + (outer * count * length + vector * lanes)
        _add_named(total, own, length, keys, start, head)
        for chunk in lang.loop(head // CHUNK, tail // CHUNK):
            total.value += lang.load(
                sums + ((outer * (count // CHUNK) + chunk) * length + vector * lanes), lanes
            )
        _add_named(total, own, length, keys, tail, stop)
        lang.store(out + item * lanes, total.value)
