"""Scalar functions that have no `per_element` formula. Integers come as int64, and no operand traps."""

from __future__ import annotations

from ...base.dtypes import INT64, UINT64
from .. import lang
from ..lang import Expr
from ..lang.values import builtin


def _quotient_and_rest(x: Expr, y: Expr) -> tuple[Expr, Expr]:
    """Divide as C does. The host refuses a divisor of 0, and -1 would overflow on the least number."""
    divisor = lang.where((y == 0) | (y == -1), 1, y)
    negated = lang.cast(0 - lang.cast(x, UINT64), INT64)
    return lang.where(y == -1, negated, x // divisor), x % divisor


def _has_wrong_sign(rest: Expr, y: Expr) -> Expr:
    return (rest != 0) & ((rest < 0) ^ (y < 0))


def divide(x: Expr, y: Expr) -> Expr:
    return _quotient_and_rest(x, y)[0]


def remainder(x: Expr, y: Expr) -> Expr:
    rest = _quotient_and_rest(x, y)[1]
    return rest + lang.where(_has_wrong_sign(rest, y), y, 0)


def floor_divide(x: Expr, y: Expr) -> Expr:
    if not x.type.is_float:
        quotient, rest = _quotient_and_rest(x, y)
        return quotient - lang.cast(_has_wrong_sign(rest, y), INT64)
    # Flooring a rounded quotient would give 10 for 1 // 0.1.
    rest = x % y
    quotient = (x - rest) / y - lang.cast(_has_wrong_sign(rest, y), x.dtype)
    whole = lang.floor(quotient)
    whole = lang.where(quotient - whole > 0.5, whole + 1, whole)
    return lang.where(y == 0, x / y, lang.where(quotient == 0, lang.copysign(lang.like(0, x), x / y), whole))


def power(x: Expr, y: Expr) -> Expr:
    """A negative power is a fraction, which rounds to zero unless x is 1 or -1."""
    exponent, base = lang.where(y < 0, y & 1, y), lang.Variable(lang.cast(x, UINT64))
    result = lang.Variable(lang.like(1, base.value))
    for bit in lang.loop(63):
        result.value *= lang.where((exponent >> bit & 1) != 0, base.value, 1)
        base.value *= base.value
    return lang.where((y < 0) & (x != 1) & (x != -1), 0, lang.cast(result.value, INT64))


def shift_left(x: Expr, y: Expr) -> Expr:
    shifted = lang.cast(x, UINT64) << lang.cast(y & 63, UINT64)
    return lang.where((y >= 0) & (y < 64), lang.cast(shifted, INT64), 0)


def shift_right(x: Expr, y: Expr, *, bits: int, is_arithmetic: bool) -> Expr:
    is_within = (y >= 0) & (y < bits)
    if is_arithmetic:
        return x >> lang.where(is_within, y, 63)
    shifted = (lang.cast(x, UINT64) & 2**bits - 1) >> lang.cast(y & 63, UINT64)
    return lang.where(is_within, lang.cast(shifted, INT64), 0)


def nextafter(x: Expr, y: Expr) -> Expr:
    return builtin("nextafter", x, y)
