"""Stand-ins for random draws. They use the same words of the generator as the reference, in the same way."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ....base.dtypes import FLOAT64, INT64, UINT64, Array
from ....ir import TensorType, ops
from ....kernels import lang, philox
from ....kernels.gpu import plain, special
from ....kernels.gpu.lines import log_add_exp
from ....kernels.lang import Expr
from ...planning.stand_ins import as_dtype
from ...planning.views import View
from ..checks import check_flagged
from ..planner import GpuPlanner
from ..random import draw
from .planner import STAND_INS, mapped, number
from .sorting import first_in_order


def _words(planner: GpuPlanner, shape: Sequence[int], seed: int = 0) -> View:
    out = TensorType(tuple(shape), INT64)
    return draw(planner, out, plain.random_words, ops.reserve_words(None, out.size, seed))


def _numbers(planner: GpuPlanner, *values: float) -> list[View]:
    return [number(planner, value, FLOAT64) for value in values]


def _fraction(word: Expr) -> Expr:
    return philox.fraction_of(lang.cast(word, UINT64) >> 12)


def _normal(first: Expr, second: Expr, mean: Expr, std: Expr) -> Expr:
    return mean + std * lang.sqrt(-2 * lang.log(_fraction(first))) * lang.cos(2 * math.pi * _fraction(second))


@STAND_INS.add("gaussian")
def gaussian(planner: GpuPlanner, out: TensorType, mean: float, std: float, seed: int, **_: Any) -> View:
    words = _words(planner, (2 * out.size,), seed)
    halves = [words.narrowed(0, start, out.size) for start in (0, out.size)]
    return planner.reshape(
        mapped(planner, _normal, [*halves, *_numbers(planner, mean, std)], out.dtype), out.shape
    )


def _truncated(word: Expr, mean: Expr, scale: Expr, at_a: Expr, at_b: Expr, a: Expr, b: Expr) -> Expr:
    fraction = _fraction(word)
    between = log_add_exp(at_a + lang.log1p(-fraction), at_b + lang.log(fraction))
    return lang.clamp(lang.where(scale == 0, mean, mean + scale * special.normal_quantile(between)), a, b)


@STAND_INS.add("truncated_gaussian_random")
def truncated_gaussian(
    planner: GpuPlanner, out: TensorType, mean: float, std: float, seed: int, a: float, b: float, **_: Any
) -> View:
    from scipy.special import log_ndtr

    scale = -std if a > mean else std  # the distribution function is precise only in its lower tail
    ends = [log_ndtr((end - mean) / (scale or 1)) for end in (a, b)]
    numbers = _numbers(planner, mean, scale, *ends, a, b)
    return mapped(planner, _truncated, [_words(planner, out.shape, seed), *numbers], out.dtype)


def _integer(word: Expr, low: Expr, count: Expr) -> Expr:
    return word % count + low


@STAND_INS.add("randint")
def randint(planner: GpuPlanner, out: TensorType, low: int, high: int, **_: Any) -> View:
    count = planner.constant(np.array(high - low, UINT64).view(INT64))
    inputs = [_words(planner, out.shape), number(planner, low, INT64), count]
    return mapped(planner, _integer, inputs, out.dtype, UINT64)


@STAND_INS.add("randperm")
def randperm(planner: GpuPlanner, out: TensorType, n: int, **_: Any) -> View:
    keys = ops.bitwise_xor(_words(planner, (1, n)), np.array(-(2**63), INT64))  # so that they sort unsigned
    return planner.reshape(as_dtype(first_in_order(planner, keys, n), out.dtype), out.shape)


def _is_drawn(word: Expr, probability: Expr) -> Expr:
    return _fraction(word) < lang.cast(probability, FLOAT64)


@STAND_INS.add("bernoulli")
def bernoulli(planner: GpuPlanner, out: TensorType, x: View) -> View:
    def check(outside: Array) -> None:
        if outside.size:
            ops.bernoulli.function(outside)

    x = x if x.dtype.itemsize >= 4 else ops.cast(x, "float32")
    check_flagged(planner, x, ~((x >= 0) & (x <= 1)), check)
    return mapped(planner, _is_drawn, [_words(planner, x.shape), x], out.dtype)


def _waiting_time(word: Expr, weight: Expr) -> Expr:
    return -lang.log(_fraction(word)) / lang.absolute(weight)


@STAND_INS.add("multinomial")
def multinomial(planner: GpuPlanner, out: TensorType, x: View, replacement: bool, **_: Any) -> View | None:
    count, length = out.shape[-1], x.shape[-1]
    least = 1 if replacement else count
    if least > length:
        return None  # the reference refuses it

    def check(faults: Array) -> None:
        """A fault is a bad weight, or 0 for a row with too few. The reference raises before it draws."""
        if faults.size:
            ops.multinomial.function(faults[:1], least)

    rows = planner.reshape(as_dtype(x, FLOAT64), (x.size // length, length))
    check_flagged(planner, rows, ~(ops.isfinite(rows) & (rows >= 0)), check)
    is_short = ops.sum(rows > 0, [1]) < least
    check_flagged(planner, ops.full(is_short.shape, 0, FLOAT64), is_short, check)
    if least > 1:
        times = mapped(planner, _waiting_time, [_words(planner, rows.shape), rows], FLOAT64)
        return planner.reshape(first_in_order(planner, times, count), out.shape)
    fractions = mapped(planner, _fraction, [_words(planner, (rows.shape[0], count))], FLOAT64)
    totals = ops.cumsum(rows, 1)
    return planner.reshape(ops.searchsorted(totals / totals.narrowed(1, length - 1, 1), fractions), out.shape)
