"""Random draws. Each item is a block of words, and writes a vector, so outputs have room to spare.

Every kernel's further arguments start with the generator's state and the output.
"""

from __future__ import annotations

from collections.abc import Iterator

from ...base.dtypes import FLOAT64, UINT8, UINT64, DType
from .. import lang, philox
from ..lang import Expr
from .kernel import Call, Kernel, Size, own_item


def _draws(count: Expr, state: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Give where this thread's elements start, and a vector of the top 52 bits of their words."""
    for item in own_item(count):
        words = philox.block_words(philox.load_state(state), lang.cast(item, UINT64))
        yield item * philox.BLOCK_WORDS, lang.vector_of(words) >> 12


@Kernel
def dropout_mask(call: Call, count: Size) -> None:
    """Own argument: a pointer to the least bits that give 1."""
    state, out, least = map(call.pointer, (UINT64, UINT8, UINT64))
    for start, bits in _draws(count, state):
        lang.store(out + start, lang.cast(bits >= lang.load(least), UINT8))


@Kernel
def uniform(call: Call, count: Size, *, dtype: DType) -> None:
    """Own argument: a pointer to the range's start, length and end."""
    state, out, numbers = map(call.pointer, (UINT64, dtype, FLOAT64))
    for start, bits in _draws(count, state):
        low, length, high = (lang.load(numbers + index) for index in range(3))
        values = lang.cast(low + length * philox.fraction_of(bits), dtype)
        lang.store(out + start, philox.below(values, low, high, dtype))
