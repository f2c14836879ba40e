"""Scalar kernels for any dtype. They do, in exported libraries, what a predictor leaves to NumPy.

A tensor is [outer, count, inner] and dense, and an item is one line along `count`. Tensors are the further
words, in the order that each kernel names them.
"""

from __future__ import annotations

import operator
from collections.abc import Callable

from ...base.dtypes import INT64, DType
from .. import lang
from ..lang import Expr
from .kernel import Call, Indices, Kernel, Size, split_index

COMBINERS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "assign": lambda old, new: new,
    "add": operator.add,
    "multiply": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "max": lambda old, new: lang.where((new > old) | lang.is_nan(new), new, old),
    "min": lambda old, new: lang.where((new < old) | lang.is_nan(new), new, old),
}


def _line_start(item: Expr, count: Expr, inner: Expr) -> Expr:
    outer, column = split_index(item, inner)
    return outer * count * inner + column


@Kernel
def fold_lines(call: Call, count: Size, inner: Size, *, dtype: DType, kind: str, running: bool) -> None:
    """Combine each line of x, which is not empty, into out. If `running`, out gets every partial result."""
    x, out = call.pointer(dtype), call.pointer(dtype)
    for item in call.items():
        start = _line_start(item, count, inner)
        total = lang.Variable(lang.load(x + start))
        for position in lang.loop(1, count):
            if running:
                lang.store(out + start + (position - 1) * inner, total.value)
            total.value = COMBINERS[kind](total.value, lang.load(x + start + position * inner))
        lang.store(out + (start + (count - 1) * inner if running else item), total.value)


@Kernel
def find_extremes(call: Call, out: Indices, count: Size, inner: Size, *, dtype: DType, largest: bool) -> None:
    """Find the first of the largest or least in each line of x, which holds no NaN."""
    x = call.pointer(dtype)
    for item in call.items():
        line = x + _line_start(item, count, inner)
        best = lang.Variable(0)
        for position in lang.loop(1, count):
            old, new = lang.load(line + best.value * inner), lang.load(line + position * inner)
            best.value = lang.where(new > old if largest else new < old, position, best.value)
        lang.store(out + item, best.value)


@Kernel
def sort_lines(call: Call, out: Indices, count: Size, inner: Size, *, dtype: DType, descending: bool) -> None:
    """Shell-sort the positions in each line of x. Ties keep their order, and NaN counts as the largest."""
    x = call.pointer(dtype)
    for item in call.items():
        start = _line_start(item, count, inner)

        def precedes(first: Expr, second: Expr) -> Expr:
            one, other = (lang.load(x + start + position * inner) for position in (first, second))
            less = (one < other) | (lang.is_nan(other) & ~lang.is_nan(one))
            more = (one > other) | (lang.is_nan(one) & ~lang.is_nan(other))
            return lang.where(less | more, more if descending else less, first < second)

        for position in lang.loop(count):
            lang.store(out + start + position * inner, position)
        gap = lang.Variable(count)
        with lang.while_(lambda: gap.value > 1):
            gap.value = lang.maximum(gap.value * 5 // 11, 1)
            for position in lang.loop(gap.value, count):
                hole, moving = lang.Variable(position), lang.load(out + start + position * inner)

                def before() -> Expr:
                    return lang.load(out + start + lang.maximum(hole.value - gap.value, 0) * inner)

                with lang.while_(lambda: (hole.value >= gap.value) & precedes(moving, before())):
                    lang.store(out + start + hole.value * inner, before())
                    hole.value -= gap.value
                lang.store(out + start + hole.value * inner, moving)


@Kernel
def put_rows(
    call: Call, indices: Indices, rows: Size, picks: Size, columns: Size, *, dtype: DType, kind: str
) -> None:
    """Combine values [outer, picks, columns] into out [outer, rows, columns], in order, an outer an item."""
    values, out = call.pointer(dtype), call.pointer(dtype)
    for outer in call.items():
        for pick in lang.loop(picks):
            source = values + (outer * picks + pick) * columns
            target = out + (outer * rows + lang.load(indices + pick)) * columns
            for column in lang.loop(columns):
                old, new = lang.load(target + column), lang.load(source + column)
                lang.store(target + column, COMBINERS[kind](old, new))


@Kernel
def divide_elements(call: Call, *, dtype: DType, kind: str) -> None:
    """Do `divide`, `floor_divide` or `remainder` from x and y into out. An item is an element."""
    x, y, out = (call.pointer(dtype) for _ in range(3))
    for item in call.items():
        top, bottom = lang.load(x + item), lang.load(y + item)
        if dtype.kind == "f":
            rest = top % bottom
            quotient = lang.where(bottom == 0, top / bottom, lang.round_half_even((top - rest) / bottom))
        else:
            # Dividing by 0 traps, and so does the least integer by -1.
            top, bottom = lang.cast(top, INT64), lang.cast(bottom, INT64)
            divisor = lang.where((bottom == 0) | (bottom == -1), 1, bottom)
            quotient, rest = lang.where(bottom == -1, -top, top // divisor), top % divisor
        is_rounded_up = (rest != 0) & ~lang.is_nan(rest) & ((rest < 0) ^ (bottom < 0))
        results = {
            "divide": quotient,
            "floor_divide": lang.where(is_rounded_up, quotient - 1, quotient),
            "remainder": lang.where(is_rounded_up, rest + bottom, rest),
        }
        lang.store(out + item, lang.cast(results[kind], dtype))
