"""Random draws: the words of `base.generator`, a block in each lane, and what the ops make of them."""

from __future__ import annotations

from collections.abc import Iterator

from ...base.dtypes import FLOAT32, FLOAT64, UINT8, UINT64
from .. import lang, philox
from ..lang import Expr
from ..philox import BLOCK_WORDS
from .kernel import Call, Floats, Kernel, Size


def _draws(call: Call) -> Iterator[tuple[Expr, list[Expr]]]:
    """Loop over items, giving where each one's elements start and the top 52 bits of its blocks' words.

    The call's next word points to the seed and the four words of the first block's counter.
    """
    state, lanes = call.pointer(UINT64), call.target.lanes
    first = philox.load_state(state)
    for item in call.items():
        blocks = lang.cast(item * lanes, UINT64) + lang.lane_numbers(lanes, UINT64)
        yield item * (BLOCK_WORDS * lanes), [word >> 12 for word in philox.block_words(first, blocks)]


def _in_order(words: list[Expr]) -> Expr:
    """Join a vector for each word of the blocks into one, block after block."""
    lanes = words[0].type.lanes
    halves = (lang.shuffle(words[at], words[at + 1], range(2 * lanes)) for at in (0, 2))
    picks = [word * lanes + block for block in range(lanes) for word in range(BLOCK_WORDS)]
    return lang.shuffle(next(halves), next(halves), picks)


@Kernel
def dropout_mask(call: Call, least: Size) -> None:
    """Write 1 where 52 random bits make at least `least`. Further words: the output, and the state."""
    out = call.pointer(UINT8)
    for start, words in _draws(call):
        stays = [lang.cast(lang.cast(word, least.dtype) >= least, UINT64) for word in words]
        lang.store(out + start, _in_order([lang.cast(flags, UINT8) for flags in stays]))


@Kernel
def uniform(call: Call, out: Floats) -> None:
    """Further words: float64s for the range's start, length and end, and the state."""
    numbers = call.pointer(FLOAT64)
    low, length, high = (lang.load(numbers + index) for index in range(3))
    for start, words in _draws(call):
        values = _in_order([lang.cast(low + length * philox.fraction_of(word), FLOAT32) for word in words])
        lang.store(out + start, philox.below(values, low, high, FLOAT32))
