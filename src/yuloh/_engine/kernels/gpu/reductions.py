"""Reductions, and the kernels that reduce a row and then go over it again, as softmax does."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from ...base.dtypes import FLOAT32, INT32, DType
from .. import lang
from ..combining import COMBINE, IDENTITY
from ..elements import Formula
from ..lang import Expr
from . import threads
from .elementwise import read
from .kernel import THREADS, Call, Divisor, Floats, Kernel, Size, dot, split_index


def identity(kind: str, dtype: DType, lanes: int = 1) -> Expr:
    number = IDENTITY[kind]
    if dtype.kind != "f" and number:
        number = np.iinfo(dtype).max if number > 0 else np.iinfo(dtype).min
    return lang.constant(number, lang.Type(dtype, lanes))


def combine_threads(call: Call, kind: str, value: Expr, low: Expr | int, high: Expr | int) -> Expr:
    """Combine the values of the threads whose indices differ only in the bits from `low` up to `high`.

    Both are powers of two, and the same in the whole block. Every thread must come here, and gets its total.
    """
    total, thread = lang.Variable(value), threads.thread_index()
    low, high = lang.like(low, thread), lang.like(high, thread)
    for mask in (1 << bit for bit in range(call.warp.bit_length() - 1)):
        with lang.when((low <= mask) & (high > mask)):
            total.value = COMBINE[kind](total.value, threads.exchange(total.value, mask))
    shared = threads.shared_array(value.dtype, THREADS)
    with lang.when(high > call.warp):
        lang.store(shared + thread, total.value)
        threads.barrier()
        step = lang.maximum(low, call.warp)
        first = shared + (thread & ~(high - step))
        total.value = identity(kind, value.dtype)
        for other in lang.loop(0, high, step):
            total.value = COMBINE[kind](total.value, lang.load(first + other))
    return total.value


@Kernel
def reduce(
    call: Call,
    count: Size,
    part_count: Size,
    divisor: Size,
    totals: Size,
    width: Divisor,
    team: Divisor,
    results: Divisor,
    *,
    formula: Formula,
    kinds: tuple[str, ...],
    kind: str,
    ranks: tuple[int, int],
    down: bool,
    lanes: int,
) -> None:
    """Reduce `count` values of a formula for each of `results`, in parts. The output is [parts, results].

    `ranks` counts the kept axes and the reduced ones. Vectors lie along the last kept axis if `down`, and
    else along the last reduced one. A block's threads are [groups, team, width], and a team makes one total.

    Further arguments: the output. As divisors, the sizes of the kept axes and then of the reduced ones, each
    but the first. Each input's pointer, and its strides along the kept axes and the reduced ones.
    """
    dtype = formula.result_dtype
    out, (kept_sizes, reduced_sizes) = call.pointer(dtype), (call.divisors(rank - 1) for rank in ranks)
    dtypes = formula.dtypes[: len(kinds)]
    inputs = [(call.pointer(own), call.sizes(ranks[0]), call.sizes(ranks[1])) for own in dtypes]
    group, member, offset = split_index(threads.thread_index(), [team, width])
    index = threads.block_index() * team.split(lang.like(THREADS, group))[0] + group * width.size + offset
    part, which = results.split(lang.minimum(index, totals - 1))
    kept = split_index(which, kept_sizes)
    kept[-1] *= lanes if down else 1
    starts = [pointer + dot(kept, strides) for pointer, strides, _ in inputs]
    first, total = part * part_count, lang.Variable(identity(kind, dtype, lanes))
    for position in lang.loop(first + member, lang.minimum(first + part_count, count), team.size):
        reduced = split_index(position, reduced_sizes)
        reduced[-1] *= 1 if down else lanes
        values = [
            read(start + dot(reduced, strides), way, (kept_strides if down else strides)[-1], lanes)
            for start, way, (_, kept_strides, strides) in zip(starts, kinds, inputs, strict=True)
        ]
        total.value = COMBINE[kind](total.value, formula(*values))
    vector = total.value if down else lang.reduce_lanes(COMBINE[kind], total.value)
    own = [lang.lane(vector, lane) for lane in range(vector.type.lanes)]
    result = lang.vector_of(
        [combine_threads(call, kind, one, width.size, width.size * team.size) for one in own]
    )
    with lang.when((index < totals) & (member == 0)):
        lang.store(
            out + index * len(own), result / lang.cast(divisor, dtype) if dtype.kind == "f" else result
        )


class Row:
    """The dense row that a thread's team works on. Arguments: the rows, their length, and the team's size."""

    def __init__(self, call: Call, lanes: int) -> None:
        self._call, self._lanes = call, lanes
        rows, self.length, self._team = call.size(), call.size(), call.divisor()
        group, self.member = self._team.split(threads.thread_index())
        index = threads.block_index() * self._team.split(lang.like(THREADS, group))[0] + group
        # Teams that are left over repeat the last row, since they must join in at barriers.
        self.is_own, self.index = index < rows, lang.minimum(index, rows - 1)
        self.start = self.index * self.length

    def positions(self) -> Iterator[Expr]:
        return lang.loop(self.member * self._lanes, self.length, self._team.size * self._lanes)

    def fold(self, kind: str, term: Callable[[Expr], Expr], dtype: DType = FLOAT32) -> Expr:
        total = lang.Variable(identity(kind, dtype, self._lanes))
        for position in self.positions():
            total.value = COMBINE[kind](total.value, term(position))
        own = lang.reduce_lanes(COMBINE[kind], total.value)
        return combine_threads(self._call, kind, own, 1, self._team.size)


@Kernel
def find_extreme(call: Call, x: Floats, *, kind: str, dtype: DType) -> None:
    """Write where each row's first "max" or "min" is, passing over NaN. Further argument: the output."""
    out, row = call.pointer(dtype), Row(call, 1)

    def number(at: Expr) -> Expr:
        value = lang.load(x + row.start + at)
        return lang.where(lang.is_nan(value), IDENTITY[kind], value)

    extreme = row.fold(kind, number)
    first = row.fold("min", lambda at: lang.where(number(at) == extreme, at, row.length), INT32)
    with lang.when(row.is_own & (row.member == 0)):
        lang.store(out + row.index, lang.cast(first, dtype))


@Kernel
def softmax(call: Call, x: Floats, out: Floats, *, logarithm: bool, lanes: int) -> None:
    row = Row(call, lanes)
    source = x + row.start
    largest = row.fold("max", lambda at: lang.load(source + at, lanes))
    total = row.fold("sum", lambda at: lang.exp(lang.load(source + at, lanes) - largest))
    scale = lang.log(total) if logarithm else 1 / total
    with lang.when(row.is_own):
        for at in row.positions():
            shifted = lang.load(source + at, lanes) - largest
            lang.store(out + row.start + at, shifted - scale if logarithm else lang.exp(shifted) * scale)


@Kernel
def layer_norm(
    call: Call,
    x: Floats,
    scale: Floats,
    bias: Floats,
    out: Floats,
    means: Floats,
    variances: Floats,
    *,
    epsilon: float,
    scaled: bool,
    biased: bool,
    lanes: int,
) -> None:
    row = Row(call, lanes)
    source, length = x + row.start, lang.cast(row.length, FLOAT32)
    mean = row.fold("sum", lambda at: lang.load(source + at, lanes)) / length

    def squared_distance(at: Expr) -> Expr:
        distance = lang.load(source + at, lanes) - mean
        return distance * distance

    variance = row.fold("sum", squared_distance) / length
    factor = 1 / lang.sqrt(variance + epsilon)
    with lang.when(row.is_own):
        with lang.when(row.member == 0):
            lang.store(means + row.index, mean)
            lang.store(variances + row.index, variance)
        for at in row.positions():
            result = (lang.load(source + at, lanes) - mean) * factor
            result = result * lang.load(scale + at, lanes) if scaled else result
            lang.store(out + row.start + at, result + lang.load(bias + at, lanes) if biased else result)
