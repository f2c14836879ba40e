"""Kernels that go over many dense tensors at once, as an optimizer's step does.

A table has a row of 64-bit words for each group of tensors: its first block, its size, and its operands.
"""

from __future__ import annotations

from collections.abc import Iterator

from ...base.dtypes import FLOAT64, INT32, INT64, DType, at_least_float32
from .. import lang
from ..elements import Formula
from ..lang import Expr
from . import threads
from .kernel import LANES, THREADS, Call, Kernel, int32
from .reductions import combine_threads

BLOCK = 4 * THREADS * LANES  # elements

# An operand's word is the address of an aligned tensor or of a single element, or is itself a float64.
TENSOR, ELEMENT, NUMBER = "tensor", "element", "number"


class _Share:
    """A block's part of its group. Arguments: the table, its count of rows, and that count's bits."""

    def __init__(self, call: Call, operands: int) -> None:
        table, groups, bits = call.pointer(INT64), call.size(), call.size()
        block, width, group = threads.block_index(), 2 + operands, lang.Variable(int32(0))
        for turn in lang.loop(bits):
            later = lang.minimum(group.value + (int32(1) << (bits - 1 - turn)), groups - 1)
            has_begun = lang.cast(lang.load(table + later * width), INT32) <= block
            group.value = lang.where(has_begun, later, group.value)
        first, size, *self.words = (lang.load(table + (group.value * width + at)) for at in range(width))
        self._start = (block - lang.cast(first, INT32)) * BLOCK
        self._stop = lang.minimum(self._start + BLOCK, lang.cast(size, INT32))

    def positions(self) -> Iterator[tuple[Expr, int]]:
        """Loop over this thread's vectors, and then over its element of what is left."""
        thread, whole = threads.thread_index(), self._stop & -LANES
        for position in lang.loop(self._start + thread * LANES, whole, THREADS * LANES):
            yield position, LANES
        with lang.when(whole + thread < self._stop):
            yield whole + thread, 1


@Kernel
def update(call: Call, *, formula: Formula, kinds: tuple[str, ...], results: tuple[int, ...]) -> None:
    """The formula's values at `results` replace its first inputs."""
    share, operands = _Share(call, len(kinds)), []
    for kind, word, dtype in zip(kinds, share.words, formula.dtypes, strict=False):
        if kind == NUMBER:
            operands.append(lang.cast(lang.bitcast(word, FLOAT64), dtype))
        else:
            pointer = lang.pointer_at(word, dtype)
            operands.append(pointer if kind == TENSOR else lang.load(pointer))
    for position, lanes in share.positions():
        values = formula.values(
            *(
                lang.load(operand + position, lanes) if kind == TENSOR else lang.splat(operand, lanes)
                for kind, operand in zip(kinds, operands, strict=True)
            )
        )
        for pointer, result in zip(operands, results, strict=False):
            lang.store(pointer + position, values[result])


@Kernel
def sum_squares(call: Call, *, dtype: DType) -> None:
    """Write each block's sum of squares, as a float64. Further argument: the output."""
    share, out, wide = _Share(call, 1), call.pointer(FLOAT64), at_least_float32(dtype)
    x, total = lang.pointer_at(share.words[0], dtype), lang.Variable(lang.constant(0, lang.Type(wide)))
    for position, lanes in share.positions():
        vector = lang.cast(lang.load(x + position, lanes), wide)
        for value in (lang.lane(vector, lane) for lane in range(lanes)):
            total.value = lang.fma(value, value, total.value)
    result = combine_threads(call, "sum", total.value, 1, THREADS)
    with lang.when(threads.thread_index() == 0):
        lang.store(out + threads.block_index(), lang.cast(result, FLOAT64))
