"""Random draws: the words of `base.generator`, a block in each lane, and what the ops make of them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from ...base.dtypes import FLOAT32, FLOAT64, UINT8, UINT64
from .. import lang, philox
from ..lang import Expr
from ..philox import BLOCK_WORDS
from .kernel import Call, Floats, Kernel, Size

_SINE = [(-1) ** term * (2 * math.pi) ** (2 * term + 1) / math.factorial(2 * term + 1) for term in range(7)]
# From `tools/fit_polynomials.py`.
_QUANTILE_TOP = (
    1.25331431,
    0.459628941,
    0.0944389073,
    0.0130629244,
    0.00119442277,
    5.24991787e-05,
    1.51785145e-07,
)
_QUANTILE_BOTTOM = (1.0, 0.10493452, 0.0348369108, 0.00258309616, 0.000235910024, 3.12211558e-06)
_QUANTILE_REACH = 37.0


def _draws(call: Call, further: Sequence[Expr | int] = (0,)) -> Iterator[tuple[Expr, list[Expr]]]:
    """Loop over items, giving where each one's elements start and the top 52 bits of its blocks' words.

    The call's next word points to the seed and the four words of the first block's counter. For each
    number in `further` come the words of the blocks that lie so many further on.
    """
    state, lanes = call.pointer(UINT64), call.target.lanes
    first = philox.load_state(state)
    for item in call.items():
        blocks = lang.cast(item * lanes, UINT64) + lang.lane_numbers(lanes, UINT64)
        words = [word >> 12 for skipped in further for word in philox.block_words(first, blocks + skipped)]
        yield item * (BLOCK_WORDS * lanes), words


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


def _standard_normal(first: Expr, second: Expr) -> Expr:
    """The Box-Muller transform, in float32 but for the differences that would lose digits."""
    near = lang.cast(first, FLOAT32)
    logarithm = lang.log(near) + lang.cast(first - lang.cast(near, FLOAT64), FLOAT32) / near
    turns = lang.cast(lang.absolute(second - 0.5) - 0.25, FLOAT32)  # its sine is the cosine of `second`
    return lang.sqrt(-2 * logarithm) * turns * lang.polynomial(turns * turns, _SINE)


@Kernel
def gaussian(call: Call, blocks: Size, out: Floats, *, skew: int) -> None:
    """An element takes its own word, and the one that lies `blocks` blocks and `skew` words further on.

    Further words: float64s for the mean and the deviation, and the state.
    """
    numbers, later = call.pointer(FLOAT64), lang.cast(blocks, UINT64)
    mean, std = (lang.cast(lang.load(numbers + index), FLOAT32) for index in range(2))
    for start, words in _draws(call, (0, later, later + 1) if skew else (0, later)):
        pairs = zip(words[:BLOCK_WORDS], words[BLOCK_WORDS + skew :], strict=False)
        values = _in_order([_standard_normal(*map(philox.fraction_of, pair)) for pair in pairs])
        lang.store(out + start, mean + std * values)


def _normal_quantile(share: Expr) -> Expr:
    depth = lang.minimum(-lang.log(lang.cast(4 * share * (1 - share), FLOAT32)), _QUANTILE_REACH)
    ratio = lang.polynomial(depth, _QUANTILE_TOP) / lang.polynomial(depth, _QUANTILE_BOTTOM)
    return lang.cast(2 * share - 1, FLOAT32) * ratio


@Kernel
def truncated_gaussian(call: Call, out: Floats) -> None:
    """Further words: six float64s, and the state.

    They are the distribution function at the first bound, its rise to the second, the mean, the deviation
    and the bounds.
    """
    numbers = call.pointer(FLOAT64)
    before, rise = lang.load(numbers), lang.load(numbers + 1)
    mean, std, low, high = (lang.cast(lang.load(numbers + index), FLOAT32) for index in range(2, 6))
    for start, words in _draws(call):
        values = _in_order([_normal_quantile(before + rise * philox.fraction_of(word)) for word in words])
        lang.store(out + start, lang.clamp(mean + std * values, low, high))
