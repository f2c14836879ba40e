"""How reductions and interpolations join values, on every back end."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence

from . import lang
from .lang import Expr

# Each keeps a NaN from either side.
COMBINE: dict[str, Callable[[Expr, Expr], Expr]] = {
    "sum": operator.add,
    "max": lambda total, value: lang.where(lang.is_nan(value), value, lang.maximum(total, value)),
    "min": lambda total, value: lang.where(lang.is_nan(value), value, lang.minimum(total, value)),
}
IDENTITY = {"sum": 0.0, "max": -math.inf, "min": math.inf}


def blend(source: Expr, lanes: int, axes: Sequence[Sequence[tuple[Expr, Expr]]]) -> Expr:
    """Interpolate along each axis in turn, given its taps' offsets and weights. A lone tap is copied."""
    if not axes:
        return lang.load(source, lanes)
    parts = [(blend(source + offset, lanes, axes[1:]), weight) for offset, weight in axes[0]]
    total = parts[0][0] if len(parts) == 1 else parts[0][0] * parts[0][1]
    for part, weight in parts[1:]:
        total = lang.fma(part, weight, total)
    return total
