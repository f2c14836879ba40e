"""Math functions. On a CPU, the float32 ones that networks lean on are vector polynomials.

The rest call the C library a lane at a time. `tools/fit_polynomials.py` derives the coefficients.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence

from ...base.dtypes import FLOAT32, INT32
from .tree import Expr, current_function
from .values import bitcast, builtin, cast, clamp, fma, like, where


def _from_c_library(name: str) -> Callable[..., Expr]:
    return functools.partial(builtin, name)


sqrt, floor, ceil, trunc = map(_from_c_library, ("sqrt", "floor", "ceil", "trunc"))
round_half_even, round_half_away = map(_from_c_library, ("rint", "round"))
sin, cos, tan, asin, acos, atan = map(_from_c_library, ("sin", "cos", "tan", "asin", "acos", "atan"))
sinh, cosh, asinh, acosh, atanh = map(_from_c_library, ("sinh", "cosh", "asinh", "acosh", "atanh"))
log2, log10, log1p, expm1 = map(_from_c_library, ("log2", "log10", "log1p", "expm1"))
power, atan2, copysign = map(_from_c_library, ("pow", "atan2", "copysign"))


def _for_float32_on_cpus(approximation: Callable[[Expr], Expr]) -> Callable[[Expr], Expr]:
    @functools.wraps(approximation)
    def function(x: Expr) -> Expr:
        if x.dtype == FLOAT32 and not current_function().has_native_math:
            return approximation(x)
        return builtin(approximation.__name__, x)

    return function


def polynomial(x: Expr, coefficients: Sequence[float]) -> Expr:
    """The coefficients start with the lowest power."""
    total = like(coefficients[-1], x)
    for coefficient in reversed(coefficients[:-1]):
        total = fma(total, x, coefficient)
    return total


# ln 2 in two parts. The first has few enough bits that its product with an exponent is exact.
_LN2_HIGH = 0.693359375
_LN2_LOW = math.log(2) - _LN2_HIGH
_ROUNDER = 1.5 * 2**23  # adding this leaves a number's nearest integer in the low bits


@_for_float32_on_cpus
def exp(x: Expr) -> Expr:
    x = clamp(x, -104.0, 89.0)
    shifted = fma(x, 1 / math.log(2), _ROUNDER)
    whole = shifted - _ROUNDER
    rest = fma(whole, -_LN2_LOW, fma(whole, -_LN2_HIGH, x))
    near_one = polynomial(rest, (1, 1, 0.499999996, 0.166665773, 0.0416668533, 0.00836314503, 0.00139012961))
    # Scaling in two steps gives infinity and subnormal numbers where they are due.
    exponent = bitcast(shifted, INT32) - (0x4B400000 - 2 * 127)
    first = exponent >> 1
    return near_one * bitcast(first << 23, FLOAT32) * bitcast(exponent - first << 23, FLOAT32)


@_for_float32_on_cpus
def log(x: Expr) -> Expr:
    is_subnormal = x < 2.0**-126
    bits = bitcast(where(is_subnormal, x * 2.0**23, x), INT32)
    exponent = bits - 0x3F3504F3 >> 23  # so that the mantissa lies within a factor sqrt(2) of 1
    mantissa = bitcast(bits - (exponent << 23), FLOAT32)
    whole = cast(exponent, FLOAT32) - where(is_subnormal, like(23.0, x), 0.0)
    ratio = (mantissa - 1) / (mantissa + 1)
    result = ratio * polynomial(ratio * ratio, (2.0, 0.666668161, 0.399747813, 0.299260438))
    result = fma(whole, _LN2_HIGH, fma(whole, _LN2_LOW, result))
    special = where(x == 0, -math.inf, where(x < 0, math.nan, x))
    return where((x > 0) & (x < math.inf), result, special)


def _odd_ratio(x: Expr, limit: float, top: Sequence[float], bottom: Sequence[float]) -> Expr:
    """An odd function that is exactly 1 or -1 beyond `limit`, and a ratio of polynomials within it."""
    inside = clamp(x, -limit, limit)
    square = inside * inside
    result = inside * polynomial(square, top) / polynomial(square, bottom)
    # What was clamped off pushes the result past 1, whichever way the ratio was rounded.
    return clamp(result + (x - inside), -1.0, 1.0)


@_for_float32_on_cpus
def tanh(x: Expr) -> Expr:
    top = (0.999999977, 0.133744571, 0.00348778948, 2.04808352e-05, 1.31770515e-08)
    return _odd_ratio(x, 9.1, top, (1.0, 0.467077709, 0.0258473066, 0.0003272885, 7.7038495e-07))


@_for_float32_on_cpus
def erf(x: Expr) -> Expr:
    top = (1.12837914, 0.19154765, 0.0528750522, 0.00380803666, 0.000284683203, 2.0259058e-06)
    return _odd_ratio(
        x, 3.95, top, (1.0, 0.503087361, 0.114558486, 0.0150548398, 0.00117069232, 3.78315415e-05)
    )
