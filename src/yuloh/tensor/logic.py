"""Comparisons, and functions of truth values and of bits."""

from __future__ import annotations

from typing import Any

from .._engine.base import dtypes
from ._arguments import dtype_of, takes_out, usual_aliases
from ._declare import public
from ._ops import C, store
from ._promotion import alike
from ._tables import binary, forwarding, unary
from ._tensor import Tensor

__getattr__ = forwarding(__name__, also="is_empty is_tensor")

equal = public("eq")(binary("equal", "Return whether `x == y`, for each pair."))
not_equal = public("ne")(binary("not_equal", "Return whether `x != y`, for each pair."))
less_than = public("lt")(binary("less_than less", "Return whether `x < y`, for each pair."))
less_equal = public("le")(binary("less_equal", "Return whether `x <= y`, for each pair."))
greater_than = public("gt", "greater")(binary("greater_than", "Return whether `x > y`, for each pair."))
greater_equal = public("ge")(binary("greater_equal", "Return whether `x >= y`, for each pair."))
logical_and = binary("logical_and", "Return whether both of each pair are nonzero.")
logical_or = binary("logical_or", "Return whether either of each pair is nonzero.")
logical_xor = binary("logical_xor", "Return whether exactly one of each pair is nonzero.")
logical_not = unary("logical_not", "Return whether each element is zero.")
isnan = unary("isnan", "Return whether each element is NaN.", in_place=False)
isinf = unary("isinf", "Return whether each element is infinite.", in_place=False)
isfinite = unary("isfinite", "Return whether each element is neither NaN nor infinite.", in_place=False)


@public()
def isposinf(x: Tensor, name: str | None = None) -> Tensor:
    """Return whether each element is positive infinity."""
    return C.logical_and(C.isinf(x), C.greater_than(x, 0))


@public()
def isneginf(x: Tensor, name: str | None = None) -> Tensor:
    """Return whether each element is negative infinity."""
    return C.logical_and(C.isinf(x), C.less_than(x, 0))


@public()
def isreal(x: Tensor, name: str | None = None) -> Tensor:
    """Return whether each element's imaginary part is 0."""
    return C.equal(C.imag(x), 0) if dtype_of(x) in dtypes.COMPLEXES else C.ones_like(x, dtypes.BOOL)


@public()
@usual_aliases
@takes_out
def isclose(
    x: Tensor,
    y: Tensor,
    rtol: Any = 1e-05,
    atol: Any = 1e-08,
    equal_nan: bool = False,
    name: str | None = None,
) -> Tensor:
    """Return whether `abs(x - y) <= atol + rtol * abs(y)`, for each pair."""
    return C.isclose(*alike(x, y), rtol, atol, equal_nan)


@public()
def allclose(
    x: Tensor,
    y: Tensor,
    rtol: Any = 1e-05,
    atol: Any = 1e-08,
    equal_nan: bool = False,
    name: str | None = None,
) -> Tensor:
    """Return whether `isclose` holds everywhere, as a 0-D tensor."""
    return C.allclose(*alike(x, y), rtol, atol, equal_nan)


@public()
def equal_all(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Return whether two tensors have the same shape and elements, as a 0-D tensor."""
    return C.equal_all(*alike(x, y))


@public(in_place=True)
@usual_aliases
def bitwise_and(x: Tensor, y: Any, out: Tensor | None = None, name: str | None = None) -> Tensor:
    """Return `x & y`."""
    return store(out, C.bitwise_and(*alike(x, y)))


@public(in_place=True)
@usual_aliases
def bitwise_or(x: Tensor, y: Any, out: Tensor | None = None, name: str | None = None) -> Tensor:
    """Return `x | y`."""
    return store(out, C.bitwise_or(*alike(x, y)))


@public(in_place=True)
@usual_aliases
def bitwise_xor(x: Tensor, y: Any, out: Tensor | None = None, name: str | None = None) -> Tensor:
    """Return `x ^ y`."""
    return store(out, C.bitwise_xor(*alike(x, y)))


@public("bitwise_invert", in_place=True)
def bitwise_not(x: Tensor, out: Tensor | None = None, name: str | None = None) -> Tensor:
    """Return `~x`."""
    return store(out, C.bitwise_not(x))


@public(in_place=True)
def bitwise_left_shift(
    x: Tensor, y: Any, is_arithmetic: bool = True, out: Tensor | None = None, name: str | None = None
) -> Tensor:
    """Return `x << y`."""
    return store(out, C.bitwise_left_shift(*alike(x, y), is_arithmetic))


@public(in_place=True)
def bitwise_right_shift(
    x: Tensor, y: Any, is_arithmetic: bool = True, out: Tensor | None = None, name: str | None = None
) -> Tensor:
    """Return `x >> y`. Without `is_arithmetic`, zeros are shifted in instead of the sign bit."""
    return store(out, C.bitwise_right_shift(*alike(x, y), is_arithmetic))
