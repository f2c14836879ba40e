"""Scanning, sorting and searching along lines of any length. No thread waits for another."""

from __future__ import annotations

import math
import operator

from ...base.dtypes import INT32, INT64, DType
from .. import lang
from ..combining import COMBINE
from ..lang import Expr
from .kernel import Call, Divisor, Kernel, Size, int32, own_item, split_index
from .reductions import identity

CHUNK = 32  # elements of a line that one thread scans
WAYS = 4  # runs that one pass of a sort merges


@Kernel
def count_up(call: Call, count: Size) -> None:
    """Further argument: the output."""
    out = call.pointer(INT64)
    for item in own_item(count):
        lang.store(out + item, lang.cast(item, INT64))


def log_add_exp(x: Expr, y: Expr) -> Expr:
    gap = lang.where(x == y, 0, lang.absolute(x - y))  # equal infinities have no difference
    return lang.maximum(x, y) + lang.log1p(lang.exp(-gap))


_COMBINE = COMBINE | {"product": operator.mul, "logsumexp": log_add_exp}


def _identity(kind: str, dtype: DType) -> Expr:
    if kind in COMBINE:
        return identity(kind, dtype)
    return lang.constant(1 if kind == "product" else -math.inf, lang.Type(dtype))


@Kernel
def fold_chunks(
    call: Call, items: Size, length: Size, chunks: Divisor, inner: Divisor, *, dtype: DType, kind: str
) -> None:
    """Make [outer, chunks, inner] from [outer, length, inner]. Further arguments: the input and output."""
    x, out = call.pointer(dtype), call.pointer(dtype)
    for item in own_item(items):
        outer, chunk, column = split_index(item, [chunks, inner])
        total = lang.Variable(_identity(kind, dtype))
        for at in lang.loop(chunk * CHUNK, lang.minimum((chunk + 1) * CHUNK, length)):
            value = lang.load(x + ((outer * length + at) * inner.size + column))
            total.value = _COMBINE[kind](total.value, value)
        lang.store(out + item, total.value)


@Kernel
def scan_chunks(
    call: Call,
    items: Size,
    length: Size,
    exclusive: Size,
    chunks: Divisor,
    inner: Divisor,
    *,
    dtype: DType,
    kind: str,
) -> None:
    """Scan [outer, length, inner]. Each chunk but the first goes on from the running total before it.

    Further arguments: the input, the running totals as [outer, chunks, inner], and the output.
    """
    x, totals, out = (call.pointer(dtype) for _ in range(3))
    for item in own_item(items):
        outer, chunk, column = split_index(item, [chunks, inner])
        total = lang.Variable(_identity(kind, dtype))
        with lang.when(chunk > 0):
            total.value = lang.load(totals + (item - inner.size))
        for at in lang.loop(chunk * CHUNK, lang.minimum((chunk + 1) * CHUNK, length)):
            place, before = (outer * length + at) * inner.size + column, total.value
            total.value = after = _COMBINE[kind](before, lang.load(x + place))
            lang.store(out + place, lang.where(exclusive != 0, before, after))


def _count_before(line: Expr, length: Expr, bits: Expr, value: Expr, counts_equal: Expr) -> Expr:
    """Return how many of a sorted line's 1 to 2**bits - 1 elements come before `value`."""
    count = lang.Variable(int32(0))
    for turn in lang.loop(bits):
        more = count.value + (int32(1) << (bits - 1 - turn))
        other = lang.load(line + (lang.minimum(more, length) - 1))
        is_before = (other < value) | (counts_equal & (other == value))
        count.value = lang.where((more <= length) & is_before, more, count.value)
    return count.value


@Kernel
def merge_runs(
    call: Call,
    items: Size,
    length: Size,
    span: Size,
    bits: Size,
    merged_runs: Size,
    merged_width: Size,
    runs: Divisor,
    width: Divisor,
    *,
    dtype: DType,
) -> None:
    """Make [lines, merged_runs, merged_width] from [lines, runs, width], stably. Each key finds its place.

    A run holds in order the `width` least keys of a `span` of its line, or all if the line ends sooner.
    Further arguments: the keys, their positions in the line (unread if `span` is 1), and both outputs.
    """
    keys, positions, out_keys, out_positions = map(call.pointer, (dtype, INT32, dtype, INT32))

    def held_by(run: Expr) -> Expr:
        return lang.minimum(width.size, length - run * span)

    for item in own_item(items):
        line, run, own = split_index(item, [runs, width])
        with lang.when(own < held_by(run)):
            key, place, first = lang.load(keys + item), lang.Variable(own), run // WAYS * WAYS
            for other in lang.loop(first, lang.minimum(first + WAYS, runs.size)):
                with lang.when(other != run):
                    start = keys + (line * runs.size + other) * width.size
                    place.value += _count_before(start, held_by(other), bits, key, other < run)
            with lang.when(place.value < merged_width):
                position = lang.Variable(run)
                with lang.when(span > 1):
                    position.value = lang.load(positions + item)
                target = (line * merged_runs + run // WAYS) * merged_width + place.value
                lang.store(out_keys + target, key)
                lang.store(out_positions + target, position.value)


@Kernel
def search_lines(
    call: Call, items: Size, length: Size, bits: Size, right: Size, per_line: Divisor, *, dtype: DType
) -> None:
    """Find where values belong in sorted lines. Further arguments: the lines, the values and the output."""
    lines, values, out = map(call.pointer, (dtype, dtype, INT64))
    for item in own_item(items):
        value, line = lang.load(values + item), lines + per_line.split(item)[0] * length
        found = _count_before(line, length, bits, value, right != 0)
        lang.store(out + item, lang.cast(lang.where(lang.is_nan(value), length, found), INT64))
