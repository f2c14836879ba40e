"""Finding the largest or smallest elements along an axis, and softmax along a short one.

The input is [outer, inner] lines of `count` elements, with any strides. Lines that are long and dense go one
at a time. Others go side by side, one in each lane.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from ...base.dtypes import FLOAT32, INT32, INT64, DType
from .. import lang
from ..lang import Expr
from .elementwise import read
from .kernel import Call, Floats, Indices, Kernel, Size, split_index, vector_starts
from .ordering import MAX_POSITION, any_lane, key_of, make_heap, pop, position_in, rank_of, sink

BLOCK = 256  # lines in an item, where they go side by side


def _side_by_side(call: Call, x: Expr, lanes: int) -> Iterator[tuple[Expr, Expr, Expr]]:
    """Loop over groups of lines: the first one's number and start, and the stride from line to line."""
    inner, outer_stride, inner_stride = call.sizes(3)
    for item in call.items():
        outer, block = split_index(item, (inner + (BLOCK - 1)) // BLOCK)
        for line in vector_starts(inner, lanes, block * BLOCK, lang.minimum(block * BLOCK + BLOCK, inner)):
            yield outer * inner + line, x + outer * outer_stride + line * inner_stride, inner_stride


class _Best:
    """The first extreme value that each lane has seen, and where. NaN is passed over."""

    def __init__(self, lanes: int, largest: bool) -> None:
        self._largest = largest
        self.value = lang.Variable(
            lang.constant(-math.inf if largest else math.inf, lang.Type(FLOAT32, lanes))
        )
        self.position = lang.Variable(lang.constant(0, lang.Type(INT32, lanes)))

    def see(self, values: Expr, positions: Expr) -> None:
        is_better = values > self.value.value if self._largest else values < self.value.value
        self.position.value = lang.where(is_better, positions, self.position.value)
        self.value.value = lang.where(is_better, values, self.value.value)


@Kernel
def extreme_across(
    call: Call, x: Floats, count: Size, step: Size, *, lanes: int, kind: str, largest: bool, dtype: DType
) -> None:
    """Further words: the output, the inner size, and the outer and inner strides."""
    out = call.pointer(dtype)
    for line, start, stride in _side_by_side(call, x, lanes):
        best = _Best(lanes, largest)
        for at in lang.loop(count):
            best.see(read(start + at * step, kind, lang.like(0, at), stride, lanes), lang.cast(at, INT32))
        lang.store(out + line, lang.cast(best.position.value, dtype))


@Kernel
def extreme_along(call: Call, x: Floats, count: Size, *, lanes: int, largest: bool, dtype: DType) -> None:
    """An item is a line. Further words are as for `extreme_across`."""
    out, (inner, outer_stride, inner_stride) = call.pointer(dtype), call.sizes(3)
    for item in call.items():
        outer, line = split_index(item, inner)
        start, best = x + outer * outer_stride + line * inner_stride, _Best(lanes, largest)
        for at in vector_starts(count, lanes):
            best.see(lang.load(start + at, lanes), lang.lane_numbers(lanes) + lang.cast(at, INT32))
        extreme = lang.reduce_lanes(lang.maximum if largest else lang.minimum, best.value.value)
        positions = lang.where(best.value.value == extreme, best.position.value, MAX_POSITION)
        lang.store(out + item, lang.cast(lang.reduce_lanes(lang.minimum, positions), dtype))


@Kernel
def softmax_across(
    call: Call, x: Floats, count: Size, step: Size, out: Floats, plane: Size, *, kind: str, logarithm: bool
) -> None:
    """For lines shorter than a vector. `out` is [count, lines]. Further words: the inner size and strides."""
    lanes = call.target.lanes
    terms = lang.local_array(FLOAT32, lanes * lanes)
    for line, start, stride in _side_by_side(call, x, lanes):
        largest = lang.Variable(lang.constant(-math.inf, lang.Type(FLOAT32, lanes)))
        total = lang.Variable(lang.like(0.0, largest.value))
        for at in lang.loop(count):
            term = lang.splat(read(start + at * step, kind, lang.like(0, at), stride, lanes), lanes)
            lang.store(terms + at * lanes, term)
            largest.value = lang.maximum(largest.value, term)
        for at in lang.loop(count):
            shifted = lang.load(terms + at * lanes, lanes) - largest.value
            power = lang.exp(shifted)
            lang.store(terms + at * lanes, shifted if logarithm else power)
            total.value += power
        last = lang.log(total.value) if logarithm else 1 / total.value
        for at in lang.loop(count):
            term = lang.load(terms + at * lanes, lanes)
            lang.store(out + at * plane + line, term - last if logarithm else term * last)


@Kernel
def top_k(
    call: Call, x: Floats, values: Floats, indices: Indices, count: Size, k: Size, *, largest: bool
) -> None:
    """An item is a dense line. Its indices are first a heap of the best so far, with the worst on top."""
    lanes = call.target.lanes
    for item in call.items():
        line, heap = x + item * count, indices + item * k

        def badness(at: Expr, lanes: int = 1) -> Expr:
            rank = rank_of(lang.load(line + at, lanes))
            return ~rank if largest else rank

        for at in lang.loop(k):
            lang.store(heap + at, key_of(badness(at), at))
        make_heap(heap, k)
        for start in lang.loop(k, count, lanes):
            may_enter = lang.Variable(start + lanes > count)
            with lang.when(~may_enter.value):
                may_enter.value = any_lane(badness(start, lanes) < lang.cast(lang.load(heap) >> 32, INT32))
            with lang.when(may_enter.value):
                for at in lang.loop(start, lang.minimum(start + lanes, count)):
                    with lang.when((key := key_of(badness(at), at)) < lang.load(heap)):
                        sink(heap, k, 0, key)
        for done in lang.loop(k):
            position = position_in(pop(heap, k - done))
            lang.store(heap + (k - 1 - done), lang.cast(position, INT64))
            lang.store(values + item * k + (k - 1 - done), lang.load(line + position))
