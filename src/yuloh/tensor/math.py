"""Math functions of one tensor, element by element. Those that need floats take integers as float32."""

from __future__ import annotations

import math
from typing import Any

import ml_dtypes

from .._engine.base import dtypes
from .._engine.ir.sizes import Symbol
from ._arguments import converted, dtype_of, plain, takes_out, usual_aliases
from ._declare import public
from ._ops import C, in_place
from ._promotion import floating
from ._tables import forwarding, unary
from ._tensor import Tensor

__getattr__ = forwarding(
    __name__,
    "_arithmetic",
    "_reductions",
    "_scans",
    "linalg",
    also="bitwise_left_shift bitwise_left_shift_ bitwise_right_shift bitwise_right_shift_ cartesian_prod "
    "combinations inverse isin isneginf isposinf isreal multiplex renorm renorm_ take vander",
)

abs = unary("abs", "Return each element's distance from zero.")
sign = unary("sign", "Return -1, 0 or 1 by each element's sign.", in_place=False)
floor = unary("floor", "Round each element down.")
ceil = unary("ceil", "Round each element up.")
square = unary("square", "Return each element times itself.", out=False)
reciprocal = unary("reciprocal", "Return `1 / x`.", out=False)
sqrt = unary("sqrt", "Return the square root of each element.")
rsqrt = unary("rsqrt", "Return `1 / sqrt(x)`.")
exp = unary("exp", "Return e to the power of each element.")
expm1 = unary("expm1", "Return `exp(x) - 1`, precisely even near 0.")
log = unary("log", "Return the natural logarithm of each element.")
log2 = unary("log2", "Return the logarithm to base 2.")
log10 = unary("log10", "Return the logarithm to base 10.")
log1p = unary("log1p", "Return `log(1 + x)`, precisely even near 0.")
sigmoid = unary("sigmoid", "Return `1 / (1 + exp(-x))`.")
sin = unary("sin", "Return the sine of angles in radians.")
cos = unary("cos", "Return the cosine of angles in radians.")
tan = unary("tan", "Return the tangent of angles in radians.", out=False)
asin = unary("asin", "Return the inverse sine, in radians.")
acos = unary("acos", "Return the inverse cosine, in radians.")
atan = unary("atan", "Return the inverse tangent, in radians.", out=False)
sinh = unary("sinh", "Return the hyperbolic sine.")
cosh = unary("cosh", "Return the hyperbolic cosine.")
tanh = unary("tanh", "Return the hyperbolic tangent.")
asinh = unary("asinh", "Return the inverse hyperbolic sine.", out=False)
acosh = unary("acosh", "Return the inverse hyperbolic cosine.")
atanh = unary("atanh", "Return the inverse hyperbolic tangent.")
erf = unary("erf", "Return the Gauss error function.", out=False)
erfinv = unary("erfinv", "Return the inverse of `erf`.", out=False)
lgamma = unary("lgamma", "Return the logarithm of the gamma function's magnitude.", out=False)
gammaln = unary("gammaln", "Return the same as `lgamma`.", out=False)
digamma = unary("digamma", "Return the derivative of `lgamma`.", out=False)
i0 = unary("i0", "Return the modified Bessel function of the first kind, of order 0.", out=False)
i0e = unary("i0e", "Return `i0(x) * exp(-abs(x))`.", in_place=False, out=False)
i1 = unary(
    "i1", "Return the modified Bessel function of the first kind, of order 1.", in_place=False, out=False
)
i1e = unary("i1e", "Return `i1(x) * exp(-abs(x))`.", in_place=False, out=False)
angle = unary("angle", "Return the phase of complex numbers, in radians.", in_place=False, out=False)
real = unary("real", "Return the real parts of complex numbers.", in_place=False, out=False)
imag = unary("imag", "Return the imaginary parts of complex numbers.", in_place=False, out=False)
conj = unary("conj", "Return the complex conjugate.", in_place=False, out=False)


@public(in_place=True)
def scale(
    x: Tensor,
    scale: Any = 1.0,
    bias: float = 0.0,
    bias_after_scale: bool = True,
    act: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Return `scale * x + bias`, or `scale * (x + bias)`, passed through the activation that `act` names."""
    result = C.scale(x, scale, bias, bias_after_scale)
    return result if act is None else getattr(C, act)(result)


def _finite_range(x: Tensor) -> tuple[Any, Any]:
    is_integer = dtype_of(x) in dtypes.INTEGERS
    describe: Any = ml_dtypes.iinfo if is_integer else ml_dtypes.finfo
    limits = describe(dtype_of(x))
    return (int(limits.min), int(limits.max)) if is_integer else (float(limits.min), float(limits.max))


@public("clamp", in_place=True)
@usual_aliases
@takes_out
def clip(x: Tensor, min: Any = None, max: Any = None, name: str | None = None) -> Tensor:
    """Limit each element to the range from `min` to `max`, which default to the dtype's finite extremes."""
    if dtype_of(x) not in dtypes.INEXACT and any(isinstance(plain(bound), float) for bound in (min, max)):
        x = floating(x)
    lowest, highest = _finite_range(x)
    return C.clip(x, lowest if min is None else min, highest if max is None else max)


@public(in_place=True)
def nan_to_num(
    x: Tensor,
    nan: float = 0.0,
    posinf: float | None = None,
    neginf: float | None = None,
    name: str | None = None,
) -> Tensor:
    """Replace NaN and the infinities. These become the dtype's finite extremes by default."""
    lowest, highest = _finite_range(x)
    is_infinite = C.isinf(x)
    result = C.masked_fill(x, C.isnan(x), nan)
    for has_sign, number, default in ((C.greater_than, posinf, highest), (C.less_than, neginf, lowest)):
        mask = C.logical_and(is_infinite, has_sign(x, 0))
        result = C.masked_fill(result, mask, default if number is None else number)
    return result


@public()
def increment(x: Tensor, value: float = 1.0, name: str | None = None) -> Tensor:
    """Add `value` to a one-element tensor in place, and return the tensor."""
    return in_place("increment", C.increment, x, value)


@public(in_place=True)
def neg(x: Tensor, name: str | None = None) -> Tensor:
    """Return `-x`."""
    return C.scale(x, -1)


def _signable(name: str, x: Tensor) -> Tensor:
    if dtype_of(x) == dtypes.BOOL:
        raise TypeError(f"{name}: a bool tensor has no sign. Cast it, or use logical_not.")
    return x


@public()
def negative(x: Tensor, name: str | None = None) -> Tensor:
    """Return `-x`. Booleans are refused."""
    return neg(_signable("negative", x))


@public(method=False)
def positive(x: Tensor, name: str | None = None) -> Tensor:
    """Return `x` itself. Booleans are refused."""
    return _signable("positive", x)


@public()
def sgn(x: Tensor, name: str | None = None) -> Tensor:
    """As `sign`. A complex number is scaled to magnitude 1, unless it is 0."""
    if dtype_of(x) not in dtypes.COMPLEXES:
        return C.sign(x)
    magnitude = C.abs(x)
    return C.divide(x, C.cast(C.masked_fill(magnitude, C.equal(magnitude, 0), 1), dtype_of(x)))


@public()
def signbit(x: Tensor, name: str | None = None) -> Tensor:
    """Return whether each element's sign bit is set, as it is in -0.0."""
    x = floating(x)
    return C.less_than(C.copysign(C.ones_like(x), x), 0)


@public(in_place=True)
@usual_aliases
@takes_out
def round(x: Tensor, decimals: int = 0, name: str | None = None) -> Tensor:
    """Round to that many decimal places. A tie goes to the even neighbour."""
    return C.round(x, decimals)


@public(in_place=True)
def trunc(input: Tensor, name: str | None = None) -> Tensor:
    """Round each element towards zero."""
    return C.trunc(input)


@public(in_place=True)
@usual_aliases
@takes_out
def frac(x: Tensor, name: str | None = None) -> Tensor:
    """Return `x - trunc(x)`."""
    return C.subtract(x, C.trunc(x))


@public()
def frexp(x: Tensor, name: str | None = None) -> tuple[Tensor, Tensor]:
    """Return the mantissa, of magnitude in [0.5, 1), and the exponent: `x == mantissa * 2 ** exponent`."""
    x = floating(x)
    is_regular = C.logical_and(C.isfinite(x), C.not_equal(x, 0))
    magnitude = C.where(is_regular, C.abs(C.share_data(x)), 0.5)

    def shifted(tensor: Tensor, exponent: Tensor) -> Tensor:
        """Divide by a power of two in two steps, since the power itself may overflow."""
        half = C.floor(C.scale(exponent, 0.5))
        tensor = C.divide(tensor, C.elementwise_pow(2.0, half))
        return C.divide(tensor, C.elementwise_pow(2.0, C.subtract(exponent, half)))

    # The logarithm is rounded, so it only narrows the exponent down to two choices.
    exponent = C.round(C.log2(magnitude))
    exponent = C.add(exponent, C.cast(C.greater_equal(shifted(magnitude, exponent), 1), dtype_of(x)))
    return shifted(x, exponent), exponent


@public()
def deg2rad(x: Tensor, name: str | None = None) -> Tensor:
    """Turn degrees into radians."""
    return C.scale(floating(x), math.pi / 180)


@public()
def rad2deg(x: Tensor, name: str | None = None) -> Tensor:
    """Turn radians into degrees."""
    return C.scale(floating(x), 180 / math.pi)


@public(in_place=True)
def sinc(x: Tensor, name: str | None = None) -> Tensor:
    """Return `sin(pi * x) / (pi * x)`, which is 1 at 0."""
    # Near 0 the quotient's derivatives cancel, so its series stands in.
    is_small = C.less_than(C.abs(x := floating(x)), 3e-3)
    radians = C.scale(C.masked_fill(x, is_small, 1), math.pi)
    square = C.square(C.scale(C.masked_fill(x, C.logical_not(is_small), 0), math.pi))
    series = C.scale(C.multiply(square, C.scale(square, 1 / 120, -1 / 6)), 1.0, 1.0)
    return C.where(is_small, series, C.divide(C.sin(radians), radians))


@public()
def stanh(x: Tensor, scale_a: float = 0.67, scale_b: float = 1.7159, name: str | None = None) -> Tensor:
    """Return `scale_b * tanh(scale_a * x)`."""
    return C.stanh(floating(x), scale_a, scale_b)


@public(in_place=True)
def logit(x: Tensor, eps: float | None = None, name: str | None = None) -> Tensor:
    """Return `log(x / (1 - x))`. With `eps`, `x` is first kept that far inside (0, 1)."""
    return C.logit(floating(x), eps or 0.0)


@public(in_place=True)
def polygamma(x: Tensor, n: int, name: str | None = None) -> Tensor:
    """Return the `n`th derivative of `digamma`."""
    if not isinstance(n, int | Symbol):
        raise TypeError(f"polygamma: n must be an integer, not {n!r}.")
    if n < 0:
        raise ValueError(f"polygamma: n is {n}, but must not be negative.")
    return C.polygamma(floating(x), n) if n else digamma(x)


@public(in_place=True)
def multigammaln(x: Tensor, p: int, name: str | None = None) -> Tensor:
    """Return the logarithm of the multivariate gamma function of dimension `p`."""
    if p < 1:
        raise ValueError(f"multigammaln: p is {p}, but must be at least 1.")
    terms = [C.lgamma(C.scale(floating(x), 1.0, -step / 2)) for step in range(p)]
    return C.scale(C.add_n(terms), 1.0, p * (p - 1) / 4 * math.log(math.pi))


@public()
@takes_out
def softmax(input: Tensor, dim: int | None = None, dtype: Any = None) -> Tensor:
    """Return `exp(x)` scaled to sum to 1 along `dim`: by default 0 for ranks 0, 1 and 3, and else 1."""
    if dim is None:
        dim = 0 if input._value.ndim in (0, 1, 3) else 1
    return C.softmax(converted(input, dtype), dim)
