"""Kernels with a thread for each element of the result, for work that has no tuned kernel."""

from __future__ import annotations

from ...base.dtypes import INT32, INT64, UINT64, DType
from .. import lang, philox
from ..combining import COMBINE
from .kernel import Call, Divisor, Kernel, Size, own_item, split_index

_PUT = COMBINE | {"product": lambda total, value: total * value, "assign": lambda total, value: value}


@Kernel
def put_rows(call: Call, items: Size, keeps_own: Size, columns: Divisor, *, dtype: DType, kind: str) -> None:
    """Combine with each row of [rows, columns] the values that name it, in their order.

    Further arguments: the input, the values, the keys and starts of `accumulating`, and the output.
    """
    x, values, keys, starts, out = map(call.pointer, (dtype, dtype, INT64, INT32, dtype))
    for item in own_item(items):
        row, column = columns.split(item)
        start, stop = lang.load(starts + row), lang.load(starts + (row + 1))
        total = lang.Variable(lang.load(x + item))
        for at in lang.loop(lang.maximum(start, stop - 1) if kind == "assign" else start, stop):
            position = lang.cast(lang.load(keys + at) & 2**31 - 1, INT32)
            value = lang.load(values + (position * columns.size + column))
            total.value = lang.where((at == start) & (keeps_own == 0), value, _PUT[kind](total.value, value))
        lang.store(out + item, total.value)


@Kernel
def multiply_matrices(
    call: Call, items: Size, depth: Size, rows: Divisor, columns: Divisor, *, dtype: DType
) -> None:
    """Make [batch, rows, columns]. Further arguments: each operand with its three strides, and the output."""
    x, x_strides, y, y_strides = call.pointer(dtype), call.sizes(3), call.pointer(dtype), call.sizes(3)
    out = call.pointer(dtype)
    for item in own_item(items):
        batch, row, column = split_index(item, [rows, columns])
        left = x + (batch * x_strides[0] + row * x_strides[1])
        right = y + (batch * y_strides[0] + column * y_strides[2])
        total = lang.Variable(lang.constant(0, lang.Type(dtype)))
        for at in lang.loop(depth):
            terms = lang.load(left + at * x_strides[2]), lang.load(right + at * y_strides[1])
            total.value = lang.fma(*terms, total.value)
        lang.store(out + item, total.value)


@Kernel
def random_words(call: Call, blocks: Size) -> None:
    """Write blocks of the generator's words. Further arguments: its state and the output."""
    state, out = call.pointer(UINT64), call.pointer(UINT64)
    for item in own_item(blocks):
        words = philox.block_words(philox.load_state(state), lang.cast(item, UINT64))
        lang.store(out + item * philox.BLOCK_WORDS, lang.vector_of(words))
