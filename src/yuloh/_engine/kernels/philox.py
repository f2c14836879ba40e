"""The words of `base.generator`, and the numbers that draws make of them, for every back end."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

from ..base.dtypes import FLOAT64, UINT64, DType, at_least_float32
from . import lang
from .lang import Expr

BLOCK_WORDS = 4
STATE_WORDS = 1 + BLOCK_WORDS  # the seed, and the first block's counter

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


def load_state(state: Expr) -> list[Expr]:
    return [lang.load(state + index) for index in range(STATE_WORDS)]


def block_words(state: Sequence[Expr], block: Expr) -> list[Expr]:
    """Return the words of the block that comes `block` after the first. Each lane may have its own."""
    seed, *first = state
    counter = [first[0] + block]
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
    return [variable.value for variable in words]


def least_bits(fraction: float) -> int:
    """Return the least top 52 bits of a word that stand for `fraction` or more."""
    return math.ceil(Fraction(fraction) * 2**52 - Fraction(1, 2))


def fraction_of(bits: Expr) -> Expr:
    """Return (bits + 1/2) / 2**52. With the exponent of 1, the 52 bits are a number from 1 to 2."""
    return lang.bitcast(bits | 0x3FF << 52, FLOAT64) - (1 - 2.0**-53)


def below(values: Expr, low: Expr, high: Expr, dtype: DType) -> Expr:
    """Rounding may reach `high`, which a range leaves out."""
    wide = at_least_float32(dtype)
    is_high = lang.cast(values, wide) == lang.cast(lang.cast(high, dtype), wide)
    return lang.where(is_high, lang.cast(low, dtype), values)
