"""Keys that order floats and break their ties, and heaps of such keys with the largest on top."""

from __future__ import annotations

from ...base.dtypes import INT32, INT64
from .. import lang
from ..lang import Expr

MAX_POSITION = 2**31 - 1


def rank_of(value: Expr) -> Expr:
    """Return an int32 that sorts as NumPy sorts the float32: both zeros alike, and NaN after infinity."""
    bits = lang.bitcast(value + 0.0, INT32)
    return lang.where(lang.is_nan(value), 0x7FFFFFFF, bits ^ (bits >> 31 & 0x7FFFFFFF))


def key_of(rank: Expr, position: Expr) -> Expr:
    return lang.cast(rank, INT64) << 32 | position


def position_in(key: Expr) -> Expr:
    return key & MAX_POSITION


def any_lane(condition: Expr) -> Expr:
    return lang.reduce_lanes(lambda first, second: first | second, condition)


def sink(heap: Expr, size: Expr, start: Expr | int, key: Expr) -> None:
    """Put `key` in the place of the one at `start`, and move it down to where it belongs."""
    hole, is_sinking = lang.Variable(start), lang.Variable(size > 0)
    with lang.while_(lambda: is_sinking.value & (2 * hole.value + 1 < size)):
        left = 2 * hole.value + 1
        right = lang.minimum(left + 1, size - 1)
        first, second = lang.load(heap + left), lang.load(heap + right)
        is_sinking.value = lang.maximum(first, second) > key
        with lang.when(is_sinking.value):
            lang.store(heap + hole.value, lang.maximum(first, second))
            hole.value = left + lang.cast(second > first, INT64)
    lang.store(heap + hole.value, key)


def make_heap(heap: Expr, size: Expr) -> None:
    for index in lang.loop(size >> 1):
        start = (size >> 1) - 1 - index
        sink(heap, size, start, lang.load(heap + start))


def pop(heap: Expr, size: Expr) -> Expr:
    """Take the top key off a heap that is not empty. `size` is what it has before."""
    top = lang.load(heap)
    sink(heap, size - 1, 0, lang.load(heap + (size - 1)))
    return top
