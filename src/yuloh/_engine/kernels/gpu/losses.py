"""Softmax with cross-entropy, its gradient, and the search for an input that a loss refuses."""

from __future__ import annotations

from typing import NamedTuple

from ...base.dtypes import BOOL, FLOAT32, INT32, INT64, DType
from .. import lang
from ..lang import Expr
from . import threads
from .kernel import THREADS, Call, Floats, Kernel, Size
from .reductions import Row, combine_threads


@Kernel
def find_flagged(call: Call, count: Size, share: Size, *, dtype: DType) -> None:
    """Each block looks through its `share` of the flags, and writes a pair: (is one set, the first's value).

    Further arguments: the flags, the values and the pairs.
    """
    flags, values = call.pointer(BOOL), call.pointer(dtype)
    pair = call.pointer(dtype) + 2 * threads.block_index()
    start, first = threads.block_index() * share, lang.Variable(count)
    for position in lang.loop(start + threads.thread_index(), lang.minimum(start + share, count), THREADS):
        with lang.when(lang.load(flags + position)):
            first.value = lang.minimum(first.value, position)
    found = combine_threads(call, "min", first.value, 1, THREADS)
    with lang.when(threads.thread_index() == 0):
        lang.store(pair, lang.cast(found < count, dtype))
        lang.store(pair + 1, lang.load(values + lang.minimum(found, count - 1)))


class _Softmax(NamedTuple):
    row: Row
    largest: Expr
    total: Expr  # of the powers, once `largest` is taken off
    label: Expr  # in range, whatever was given
    is_counted: Expr


def _softmax(call: Call, x: Expr, label_dtype: DType, ignored: int, lanes: int) -> _Softmax:
    """Arguments: the labels, and those of `Row`."""
    labels, row = call.pointer(label_dtype), Row(call, lanes)
    largest = row.fold("max", lambda at: lang.load(x + row.start + at, lanes))
    total = row.fold("sum", lambda at: lang.exp(lang.load(x + row.start + at, lanes) - largest))
    label = lang.cast(lang.load(labels + row.index), INT64)
    inside = lang.cast(lang.where(lang.within(label, row.length), label, 0), INT32)
    return _Softmax(row, largest, total, inside, label != ignored)


@Kernel
def cross_entropy(
    call: Call, x: Floats, out: Floats, *, label_dtype: DType, ignored: int, lanes: int
) -> None:
    """Write a pair for each row: its loss and 1, or zeros if it is ignored."""
    row, largest, total, label, is_counted = _softmax(call, x, label_dtype, ignored, lanes)
    with lang.when(row.is_own & (row.member == 0)):
        loss = lang.log(total) - (lang.load(x + row.start + label) - largest)
        pair = [lang.where(is_counted, loss, 0), lang.cast(is_counted, FLOAT32)]
        lang.store(out + 2 * row.index, lang.vector_of(pair))


@Kernel
def cross_entropy_grad(
    call: Call, x: Floats, out: Floats, scale: Floats, *, label_dtype: DType, ignored: int, lanes: int
) -> None:
    row, largest, total, label, is_counted = _softmax(call, x, label_dtype, ignored, lanes)
    factor, share = lang.load(scale), 1 / total
    with lang.when(row.is_own):
        for at in row.positions():
            power = lang.exp(lang.load(x + row.start + at, lanes) - largest)
            slope = power * share - lang.cast(at + lang.lane_numbers(lanes) == label, FLOAT32)
            lang.store(out + row.start + at, lang.where(is_counted, slope * factor, 0))
