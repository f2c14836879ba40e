"""Special functions of float64 scalars, from what CUDA's, HIP's and the C math libraries all have."""

from __future__ import annotations

import math

from ...base.dtypes import FLOAT64
from .. import lang
from ..lang import Expr
from ..lang.values import builtin

_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2
_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510)  # B2, B4, ...


def lgamma(x: Expr) -> Expr:
    return builtin("lgamma", x)


def _log_normal_share(z: Expr) -> Expr:
    """Return the logarithm of the normal distribution function, for z up to about 0."""
    inverse, series = 1 / (z * z), lang.like(1, z)
    for odd in range(11, 0, -2):
        series = 1 - odd * inverse * series
    far = lang.log(series / -z) - z * z / 2 - _LOG_ROOT_TWO_PI
    return lang.where(z < -30, far, lang.log(builtin("erfc", z * -math.sqrt(0.5)) / 2))


def normal_quantile(log_share: Expr) -> Expr:
    """Invert `_log_normal_share`. It is concave, so Newton's method closes in steadily from the left."""
    is_upper = log_share > -math.log(2)
    wanted = lang.where(is_upper, lang.log(-lang.expm1(log_share)), log_share)
    z = lang.Variable(-lang.sqrt(-2 * wanted))
    for _ in lang.loop(7):
        now = z.value
        share = _log_normal_share(now)
        slope = lang.where(now < -1000, -now, lang.exp(-now * now / 2 - _LOG_ROOT_TWO_PI - share))
        z.value = now - (share - wanted) / slope
    lower = lang.where(wanted == -math.inf, wanted, z.value)
    return lang.where(is_upper, -lower, lower)


def erfinv(x: Expr) -> Expr:
    size, slope = lang.minimum(lang.absolute(x), 1), math.sqrt(math.pi) / 2
    root = normal_quantile(lang.log((1 - size) / 2)) * -math.sqrt(0.5)
    # Near 0, subtracting from 1 lost digits, which a step on erf itself brings back.
    start = lang.where(size < 1e-6, size * slope, root)
    polished = start - (lang.erf(start) - size) * slope * lang.exp(start * start)
    return lang.copysign(lang.where(size < 0.5, polished, root), x)


def bessel(x: Expr, *, order: int, scaled: bool) -> Expr:
    """The modified function of the first kind: its power series, and far out its asymptotic one."""
    size = lang.absolute(x)
    term, total = lang.Variable(lang.like(1, x)), lang.Variable(lang.like(1, x))
    is_far = size > 25
    for turn in lang.loop(1, 48):
        k = lang.cast(turn, FLOAT64)
        far_ratio = ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * size)
        term.value *= lang.where(is_far, far_ratio, size * size / (4 * k * (k + order)))
        total.value += term.value
    near, far = total.value * (size / 2 if order else 1), total.value / lang.sqrt(2 * math.pi * size)
    if scaled:
        result = lang.where(is_far, far, near * lang.exp(-size))
    else:
        result = lang.where(is_far, far * lang.exp(size), near)
    return lang.copysign(result, x) if order else result


def _zeta(power: int, x: Expr) -> Expr:
    """Return the sum of (x + k) ** -power over k from 0, for x above 0. For a power of 1 that is -digamma."""
    total, shift = lang.Variable(lang.like(0, x)), 12 + power
    for turn in lang.loop(shift):
        total.value += lang.power(x + lang.cast(turn, FLOAT64), -power)
    far = x + shift
    term = lang.power(far, -power)
    result = (
        total.value + term / 2 + (-lang.log(far) if power == 1 else lang.power(far, 1 - power) / (power - 1))
    )
    term = term * (power / 2) / far
    for index, number in enumerate(_BERNOULLI, 1):
        result += number * term
        factor = (power + 2 * index - 1) * (power + 2 * index) / ((2 * index + 1) * (2 * index + 2))
        term = term * factor / (far * far)
    return result


def polygamma(x: Expr, *, n: int) -> Expr:
    result = lang.Variable(_zeta(n + 1, x))
    with lang.when(x <= 0):
        # The terms below 0 mirror a stretch of the series that starts at 1 - fraction.
        fraction, sign = x - lang.floor(x), (-1) ** (n + 1)
        mirrored = _zeta(n + 1, fraction) + sign * (_zeta(n + 1, lang.ceil(x) - x) - _zeta(n + 1, 1 - x))
        pole = lang.where(x == 0, 1 / x, math.nan) if n == 0 else lang.like(math.inf, x)
        result.value = lang.where(x == lang.floor(x), pole, mirrored)
    return result.value * ((-1) ** (n + 1) * (math.gamma(n + 1) if n < 171 else math.inf))
