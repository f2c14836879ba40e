"""Math functions of two tensors, element by element."""

from __future__ import annotations

import itertools
from typing import Any

from .._engine.base import dtypes
from .._engine.ir.sizes import broadcast_size, known, same
from ._arguments import converted, dtype_of, integers, plain, takes_out, usual_aliases
from ._declare import aliases, public
from ._iterating import iterate
from ._ops import C
from ._promotion import NUMBERS, alike, alike_all
from ._tables import binary
from ._tensor import Tensor

multiply = binary("multiply mul", "Return `x * y`.")
floor_divide = binary("floor_divide", "Return `x / y`, rounded down.")
remainder = binary("remainder mod floor_mod", "Return what `x // y` leaves over. It has the sign of `y`.")
maximum = binary("maximum", "Return the larger of each pair, or NaN if either is.", in_place=False)
minimum = binary("minimum", "Return the smaller of each pair, or NaN if either is.", in_place=False)
fmax = binary("fmax", "Return the larger of each pair, passing over NaN.", in_place=False, out=False)
fmin = binary("fmin", "Return the smaller of each pair, passing over NaN.", in_place=False, out=False)
heaviside = binary(
    "heaviside", "Return 0 where `x < 0`, 1 where `x > 0`, else `y`.", in_place=False, out=False
)
atan2 = binary(
    "atan2", "Return the angle whose sine and cosine are as `x` to `y`.", in_place=False, out=False
)
nextafter = binary("nextafter", "Return the float next to `x`, towards `y`.", in_place=False, out=False)
gammaincc = binary("gammaincc", "Return `1 - gammainc(x, y)`.", inexact=True, out=False)


def _weighted(x: Tensor, y: Any, alpha: Any) -> list[Tensor]:
    x, y = alike(x, y)
    return [x, y] if isinstance(alpha, NUMBERS) and same(alpha, 1) else alike(x, C.multiply(*alike(y, alpha)))


@public(in_place=True)
@usual_aliases
@takes_out
def add(x: Tensor, y: Any, name: str | None = None, *, alpha: Any = 1) -> Tensor:
    """Return `x + alpha * y`."""
    return C.add(*_weighted(x, y, alpha))


@public("sub", in_place=True)
@usual_aliases
@takes_out
def subtract(x: Tensor, y: Any, name: str | None = None, *, alpha: Any = 1) -> Tensor:
    """Return `x - alpha * y`."""
    return C.subtract(*_weighted(x, y, alpha))


@public("div", in_place=True)
@usual_aliases
@takes_out
def divide(x: Tensor, y: Any, name: str | None = None, *, rounding_mode: str | None = None) -> Tensor:
    """Return `x / y`. Integers give float32, unless `rounding_mode` is "floor" or "trunc"."""
    if rounding_mode is None:
        return C.divide(*alike(x, y, inexact=True))
    if rounding_mode not in ("floor", "trunc"):
        raise ValueError(f"divide: rounding_mode is {rounding_mode!r}, but must be None, 'floor' or 'trunc'.")
    return (C.floor_divide if rounding_mode == "floor" else C.trunc_divide)(*alike(x, y))


@public(in_place=True)
@aliases(input="x", exponent="y")
@takes_out
def pow(x: Tensor, y: Any, name: str | None = None) -> Tensor:
    """Return `x` to the power `y`. Integers stay integers under a whole number, even one written as 2.0."""
    if (
        isinstance(x, Tensor)
        and isinstance(y, NUMBERS)
        and known(y)
        and not isinstance(number := plain(y), complex)
    ):
        if dtype_of(x) in dtypes.FLOATS:
            return C.pow(x, number)
        y = int(number) if float(number).is_integer() and number >= 0 else number
    return C.elementwise_pow(*alike(x, y))


@public()
@takes_out
def true_divide(input: Tensor, other: Any) -> Tensor:
    """Return `input / other`."""
    return divide(input, other)


@public()
def add_n(inputs: Any, name: str | None = None) -> Tensor:
    """Return the sum of tensors of one shape."""
    return C.add_n(alike_all("add_n", [inputs] if isinstance(inputs, Tensor) else inputs))


@public(in_place=True)
def lerp(x: Tensor, y: Tensor, weight: Any, name: str | None = None) -> Tensor:
    """Return `x + weight * (y - x)`."""
    return C.lerp(*alike(x, y, weight, inexact=True))


@public(in_place=True)
def copysign(x: Tensor, y: Any, name: str | None = None) -> Tensor:
    """Return the magnitudes of `x` with the signs of `y`."""
    result = C.copysign(*alike(x, y))
    return result if isinstance(y, Tensor) else converted(result, dtype_of(x))


@public(in_place=True)
def hypot(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Return `sqrt(x * x + y * y)`."""
    x, y = alike(x, y, inexact=True)
    return C.sqrt(C.add(C.square(x), C.square(y)))


@public(in_place=True)
def ldexp(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Return `x * 2 ** y`."""
    x, y, two = alike(x, y, 2, inexact=True)
    return C.multiply(x, C.elementwise_pow(two, y))


@public()
def logaddexp(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Return `log(exp(x) + exp(y))`, without overflow."""
    x, y = alike(x, y, inexact=True)
    is_larger = C.greater_than(x, y)
    larger, smaller = C.where(is_larger, x, y), C.where(is_larger, y, x)
    # Subtracting an infinity from itself would give NaN.
    gap = C.where(
        C.logical_and(C.isinf(larger), C.equal(x, y)), C.zeros_like(larger), C.subtract(smaller, larger)
    )
    return C.add(larger, C.log1p(C.exp(gap)))


@public(in_place=True)
@usual_aliases
def gcd(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Return the greatest common divisor of each pair of integers. That of 0 and 0 is 0."""
    x, y = C.broadcast_tensors([*map(C.abs, alike(x, y))])
    if dtype_of(x) not in dtypes.INTEGERS:
        raise TypeError(f"gcd: x and y must hold integers, not {dtype_of(x).name}.")

    def step(x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        return C.where(C.not_equal(y, 0), y, x), C.remainder(x, C.maximum(y, 1))

    return iterate(lambda _, y: C.any(C.not_equal(y, 0)), step, x, y)[0]


@public(in_place=True)
@usual_aliases
def lcm(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Return the least common multiple of each pair of integers."""
    return C.abs(multiply(floor_divide(x, C.maximum(gcd(x, y), 1)), y))


@public(in_place=True)
def gammainc(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Return the regularised lower incomplete gamma function of order `x`, at `y`."""
    return C.scale(gammaincc(x, y), -1.0, 1.0)


@public()
def broadcast_shapes(*shapes: Any) -> list[int]:
    """Return the shape that tensors of these shapes broadcast to. A size of -1 is unknown."""
    result = []
    for column in itertools.zip_longest(*(reversed(integers(shape)) for shape in shapes), fillvalue=1):
        fixed = {size for size in column if known(size)} - {1, -1}
        if len(fixed) > 1:
            raise ValueError(
                f"The shapes {', '.join(str(integers(shape)) for shape in shapes)} do not broadcast."
            )
        symbols = [size for size in column if not known(size)]
        result.append(fixed.pop() if fixed else broadcast_size(*symbols) if symbols else min(column))
    return result[::-1]


@public()
def broadcast_shape(x_shape: Any, y_shape: Any) -> list[int]:
    """As `broadcast_shapes`, for two."""
    return broadcast_shapes(x_shape, y_shape)
