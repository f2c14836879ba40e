"""Random draws: the words of `base.generator`, a block in each lane, and what the ops make of them."""

from __future__ import annotations

from collections.abc import Iterator

from ...base.dtypes import FLOAT32, FLOAT64, UINT8, UINT64
from .. import lang
from ..lang import Expr
from .kernel import Call, Floats, Kernel, Size

BLOCK_WORDS = 4

# The constants of Philox4x64-10.
_ROUNDS = 10
_MULTIPLIERS = 0xD2E7470EE14C6C93, 0xCA5A826395121157
_KEY_STEPS = 0x9E3779B97F4A7C15, 0xBB67AE8584CAA73B
_HALF = 2**32 - 1


def _product(words: Expr, factor: int) -> tuple[Expr, Expr]:
    """Return the high and low words, from products of halves, which are all that vector units have."""
    low, high = words & _HALF, words >> 32
    lowest = low * (factor & _HALF)
    middle = high * (factor & _HALF) + (lowest >> 32)
    other = low * (factor >> 32) + (middle & _HALF)
    return high * (factor >> 32) + (middle >> 32) + (other >> 32), other << 32 | lowest & _HALF


def _draws(call: Call) -> Iterator[tuple[Expr, list[Expr]]]:
    """Loop over items, giving where each one's elements start and the top 52 bits of its blocks' words.

    The call's next word points to the seed and the four words of the first block's counter.
    """
    state, lanes = call.pointer(UINT64), call.target.lanes
    seed, *first = (lang.load(state + index) for index in range(1 + BLOCK_WORDS))
    for item in call.items():
        counter = [first[0] + lang.cast(item * lanes, UINT64) + lang.lane_numbers(lanes, UINT64)]
        carries = counter[0] < first[0]
        for word in first[1:]:
            counter.append(word + lang.cast(carries, UINT64))
            carries &= counter[-1] == 0
        words = [lang.Variable(word) for word in counter]
        for turn in lang.loop(_ROUNDS):
            keys = [lang.cast(turn, UINT64) * step for step in _KEY_STEPS]
            (high0, low0), (high1, low1) = map(_product, (words[0].value, words[2].value), _MULTIPLIERS)
            mixed = high1 ^ words[1].value ^ (seed + keys[0]), low1, high0 ^ words[3].value ^ keys[1], low0
            for variable, value in zip(words, mixed, strict=True):
                variable.value = value
        yield item * (BLOCK_WORDS * lanes), [variable.value >> 12 for variable in words]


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
        # With the exponent of 1, the bits are a number from 1 to 2.
        fractions = [lang.bitcast(word | 0x3FF << 52, FLOAT64) - (1 - 2.0**-53) for word in words]
        values = _in_order([lang.cast(low + length * fraction, FLOAT32) for fraction in fractions])
        lang.store(
            out + start, lang.where(values == lang.cast(high, FLOAT32), lang.cast(low, FLOAT32), values)
        )
