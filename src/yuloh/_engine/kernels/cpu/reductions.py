"""Reductions, and the kernels that reduce each row and then rescale it: softmax and layer norm."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ...base.dtypes import FLOAT32
from .. import lang
from ..combining import COMBINE, IDENTITY
from ..elements import Formula
from ..lang import Expr
from .elementwise import OUTER_AXES, read
from .kernel import Call, Floats, Kernel, Size, split_index, vector_starts

_CHAINS = 4  # independent totals, to hide the latency of each step


def widths(call: Call, count: Expr) -> Iterator[int]:
    """Build the loop's body twice: for whole vectors, and a lane at a time for rows shorter than one."""
    with lang.when(count >= call.target.lanes):
        yield call.target.lanes
    with lang.otherwise():
        yield 1


def _fold(kind: str, steps: Expr, lanes: int, term: Callable[[Expr], Expr], chains: int = _CHAINS) -> Expr:
    """Combine the vectors `term(0)` to `term(steps - 1)`, lane by lane."""
    combine = COMBINE[kind]
    totals = [lang.Variable(lang.constant(IDENTITY[kind], lang.Type(FLOAT32, lanes))) for _ in range(chains)]
    whole = steps - steps % chains
    for step in lang.loop(0, whole, chains):
        for index, total in enumerate(totals):
            total.value = combine(total.value, term(step + index))
    if chains > 1:
        for step in lang.loop(whole, steps):
            totals[0].value = combine(totals[0].value, term(step))
    for total in totals[1:]:
        totals[0].value = combine(totals[0].value, total.value)
    return totals[0].value


def fold_row(kind: str, count: Expr, lanes: int, term: Callable[[Expr], Expr], chains: int = _CHAINS) -> Expr:
    """Combine a row into a scalar. `term` gives the vector at a position. Overlapping lanes count once."""
    total = lang.Variable(_fold(kind, count // lanes, lanes, lambda step: term(step * lanes), chains))
    if lanes > 1:
        with lang.when(count % lanes != 0):
            is_new = lang.lane_numbers(lanes) >= lang.cast(
                lanes - count % lanes, lang.lane_numbers(lanes).dtype
            )
            total.value = COMBINE[kind](total.value, lang.where(is_new, term(count - lanes), IDENTITY[kind]))
    return lang.reduce_lanes(COMBINE[kind], total.value)


@Kernel
def reduce(
    call: Call,
    out: Floats,
    rows: Size,
    columns: Size,
    block_rows: Size,
    block_columns: Size,
    row_blocks: Size,
    column_blocks: Size,
    divisor: Size,
    *,
    formula: Formula,
    kinds: tuple[str, ...],
    kind: str,
    down: bool,
) -> None:
    """Reduces a formula's results, without storing them. Each item is a block of one plane.

    `out` is dense: [outer axes, row blocks, columns] if `down`, and else [outer axes, rows, column blocks].
    Further words are as for `elementwise`, for the inputs alone.
    """
    pointers = [call.pointer(dtype) for dtype in formula.dtypes[: len(kinds)]]
    outer_sizes = call.sizes(OUTER_AXES - 1)
    strides = [call.sizes(OUTER_AXES + 2) for _ in kinds]
    for item in call.items():
        plane, row_block, column_block = split_index(item, row_blocks, column_blocks)
        outer = split_index(plane, *outer_sizes)
        planes = [
            pointer + sum(index * stride for index, stride in zip(outer, steps, strict=False))
            for pointer, steps in zip(pointers, strides, strict=True)
        ]
        top, left = row_block * block_rows, column_block * block_columns
        bottom, right = lang.minimum(top + block_rows, rows), lang.minimum(left + block_columns, columns)

        def term(row: Expr, column: Expr, lanes: int) -> Expr:
            inputs = [
                read(start + row * steps[-2], how, column, steps[-1], lanes)
                for start, how, steps in zip(planes, kinds, strides, strict=True)
            ]
            return lang.splat(formula(*inputs), lanes)

        def reduce_down(lanes: int, vectors: int) -> None:
            for first in vector_starts(columns, lanes * vectors, left, right):
                starts = [first + index * lanes for index in range(vectors)]
                totals = [
                    lang.Variable(lang.constant(IDENTITY[kind], lang.Type(FLOAT32, lanes))) for _ in starts
                ]
                for row in lang.loop(top, bottom):
                    for start, total in zip(starts, totals, strict=True):
                        total.value = COMBINE[kind](total.value, term(row, start, lanes))
                for start, total in zip(starts, totals, strict=True):
                    place = out + (plane * row_blocks + row_block) * columns + start
                    lang.store(place, total.value / lang.cast(divisor, FLOAT32))

        if down:
            with lang.when(columns >= _CHAINS * call.target.lanes):
                reduce_down(call.target.lanes, _CHAINS)
            with lang.otherwise():
                for lanes in widths(call, columns):
                    reduce_down(lanes, 1)
            continue
        for lanes in widths(call, right - left):
            for row in lang.loop(top, bottom):
                chains = _CHAINS if lanes > 1 else 1
                total = fold_row(kind, right - left, lanes, lambda at: term(row, left + at, lanes), chains)
                lang.store(
                    out + (plane * rows + row) * column_blocks + column_block,
                    total / lang.cast(divisor, FLOAT32),
                )


@reduce.flops
def _reduce_flops(elements: int) -> int:
    return elements


@Kernel
def softmax(call: Call, x: Floats, out: Floats, count: Size, *, logarithm: bool) -> None:
    """Each item is a row of `count` elements."""
    for lanes in widths(call, count):
        for row in call.items():
            source, target = x + row * count, out + row * count
            largest = fold_row("max", count, lanes, lambda at: lang.load(source + at, lanes))

            def power(at: Expr) -> Expr:
                result = lang.exp(lang.load(source + at, lanes) - largest)
                if not logarithm:
                    lang.store(target + at, result)
                return result

            total = fold_row("sum", count, lanes, power, chains=1)
            if logarithm:
                shift = lang.log(total)
                for at in vector_starts(count, lanes):
                    lang.store(target + at, lang.load(source + at, lanes) - largest - shift)
            else:
                # The last vector is read first, so that where it overlaps nothing is scaled twice.
                factor, last = 1 / total, lang.load(target + (count - lanes), lanes)
                for at in lang.loop(0, count - lanes, lanes):
                    lang.store(target + at, lang.load(target + at, lanes) * factor)
                lang.store(target + (count - lanes), last * factor)


@softmax.flops
def _softmax_flops(elements: int) -> int:
    return 27 * elements  # of which `exp` is 23


@Kernel
def layer_norm(
    call: Call,
    x: Floats,
    scale: Floats,
    bias: Floats,
    out: Floats,
    means: Floats,
    variances: Floats,
    count: Size,
    *,
    epsilon: float,
    scaled: bool,
    biased: bool,
) -> None:
    """Each item is a row of `count` elements."""
    for lanes in widths(call, count):
        for row in call.items():
            source = x + row * count
            mean = fold_row("sum", count, lanes, lambda at: lang.load(source + at, lanes)) / lang.cast(
                count, FLOAT32
            )

            def squared_distance(at: Expr) -> Expr:
                distance = lang.load(source + at, lanes) - mean
                return distance * distance

            variance = fold_row("sum", count, lanes, squared_distance) / lang.cast(count, FLOAT32)
            lang.store(means + row, mean)
            lang.store(variances + row, variance)
            factor = 1 / lang.sqrt(variance + epsilon)
            for at in vector_starts(count, lanes):
                result = (lang.load(source + at, lanes) - mean) * factor
                result = result * lang.load(scale + at, lanes) if scaled else result
                lang.store(out + row * count + at, result + lang.load(bias + at, lanes) if biased else result)


@layer_norm.flops
def _layer_norm_flops(elements: int, scaled: bool, biased: bool) -> int:
    return (6 + scaled + biased) * elements
