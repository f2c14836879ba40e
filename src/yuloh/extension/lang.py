"""The functions that a `per_element` kernel may call, beside Python's arithmetic and comparisons."""

from .._engine.kernels import lang as _lang
from . import _elements
from ._elements import lifted as _lifted
from ._elements import where

__all__ = [
    "absolute",
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "ceil",
    "clamp",
    "copysign",
    "cos",
    "cosh",
    "erf",
    "exp",
    "expm1",
    "floor",
    "fma",
    "is_nan",
    "log",
    "log1p",
    "log2",
    "log10",
    "maximum",
    "minimum",
    "power",
    "round_half_even",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "trunc",
    "where",
]

absolute = _lifted(_elements.magnitude)
acos = _lifted(_lang.acos, inexact=True)
acosh = _lifted(_lang.acosh, inexact=True)
asin = _lifted(_lang.asin, inexact=True)
asinh = _lifted(_lang.asinh, inexact=True)
atan = _lifted(_lang.atan, inexact=True)
atan2 = _lifted(_lang.atan2, inexact=True)
atanh = _lifted(_lang.atanh, inexact=True)
ceil = _lifted(_lang.ceil, inexact=True)
clamp = _lifted(_lang.clamp)
copysign = _lifted(_lang.copysign, inexact=True)
cos = _lifted(_lang.cos, inexact=True)
cosh = _lifted(_lang.cosh, inexact=True)
erf = _lifted(_lang.erf, inexact=True)
exp = _lifted(_lang.exp, inexact=True)
expm1 = _lifted(_lang.expm1, inexact=True)
floor = _lifted(_lang.floor, inexact=True)
fma = _lifted(_lang.fma)
is_nan = _lifted(_lang.is_nan)
log = _lifted(_lang.log, inexact=True)
log1p = _lifted(_lang.log1p, inexact=True)
log2 = _lifted(_lang.log2, inexact=True)
log10 = _lifted(_lang.log10, inexact=True)
maximum = _lifted(_elements.maximum)
minimum = _lifted(_elements.minimum)
power = _lifted(_elements.power)
round_half_even = _lifted(_lang.round_half_even, inexact=True)
sin = _lifted(_lang.sin, inexact=True)
sinh = _lifted(_lang.sinh, inexact=True)
sqrt = _lifted(_lang.sqrt, inexact=True)
tan = _lifted(_lang.tan, inexact=True)
tanh = _lifted(_lang.tanh, inexact=True)
trunc = _lifted(_lang.trunc, inexact=True)
