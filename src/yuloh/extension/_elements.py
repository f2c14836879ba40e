"""What a `per_element` function computes with: values of the kernel language that follow NumPy's rules.

The engine's own values follow C's, and never mix dtypes. Raising NotImplementedError here leaves the call
to the op's NumPy function.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import numpy as np

from .._engine.base import dtypes
from .._engine.kernels import lang
from .._engine.kernels.lang.tree import constant, splat

Function = Callable[..., Any]
_real: ContextVar[np.dtype[Any]] = ContextVar("the float dtype that numbers and integers become")


def _typed(value: Any, dtype: Any) -> lang.Expr:
    if isinstance(value, Element):
        return lang.cast(value._expr, dtype)
    if dtype.kind in "iu" and not np.iinfo(dtype).min <= value <= np.iinfo(dtype).max:
        raise NotImplementedError
    return constant(value, lang.Type(dtype))


def _alike(*values: Any, inexact: bool = False) -> list[lang.Expr]:
    """Give values one dtype. A Python number decides its kind, but not its width."""
    held = [value._expr.dtype for value in values if isinstance(value, Element)]
    kinds = {np.asarray(value).dtype.kind for value in values if not isinstance(value, Element)}
    if not kinds <= set("biuf"):
        raise TypeError("A per_element function computes with its inputs and real numbers.")
    dtype = np.result_type(dtypes.BOOL, *held)
    if dtype.kind != "f" and (inexact or "f" in kinds):
        dtype = _real.get()
    elif dtype == dtypes.BOOL and kinds - {"b"}:
        dtype = dtypes.INT64
    return [_typed(value, dtype) for value in values]


def lifted(function: Function, *, inexact: bool = False) -> Function:
    """Return a function of the engine's values as one of elements and numbers."""
    return functools.wraps(function)(lambda *values: Element(function(*_alike(*values, inexact=inexact))))


def _pair(function: Function, *, inexact: bool = False) -> tuple[Function, Function]:
    forward = lifted(function, inexact=inexact)
    return forward, lambda self, other: forward(other, self)


def _remainder(x: lang.Expr, y: lang.Expr) -> lang.Expr:
    if not x.type.is_float:  # a divisor of 0 would end the process
        raise NotImplementedError
    rest = x % y
    return lang.where((rest != 0) & ((rest < 0) ^ (y < 0)), rest + y, rest)


def _quotient(x: lang.Expr, y: lang.Expr) -> lang.Expr:
    whole = x - _remainder(x, y)
    return lang.where(y == 0, x / y, lang.round_half_even(whole / y))


def power(x: lang.Expr, y: lang.Expr) -> lang.Expr:
    """Return `x ** y`."""
    if y.opcode == "constant" and y.detail in (1, 2, 3, 4):
        return functools.reduce(operator.mul, [x] * int(y.detail))
    if not x.type.is_float:
        raise NotImplementedError
    return lang.power(x, y)


def magnitude(x: lang.Expr) -> lang.Expr:
    """Return `abs(x)`."""
    return x if x.dtype.kind in "bu" else lang.absolute(x)


def maximum(x: lang.Expr, y: lang.Expr) -> lang.Expr:
    """Return the greater, or NaN if either is."""
    return x | y if x.dtype == dtypes.BOOL else lang.where(y != y, y, lang.maximum(x, y))


def minimum(x: lang.Expr, y: lang.Expr) -> lang.Expr:
    """Return the lesser, or NaN if either is."""
    return x & y if x.dtype == dtypes.BOOL else lang.where(y != y, y, lang.minimum(x, y))


def _on_numbers(function: Function) -> Function:
    """Leave arithmetic and order among bools to NumPy."""

    def checked(*values: lang.Expr) -> Any:
        if values[0].dtype == dtypes.BOOL:
            raise NotImplementedError
        return function(*values)

    return checked


class Element:
    """One element of a tensor, whose value is not known until the kernel runs."""

    __array_ufunc__ = None

    def __init__(self, expr: lang.Expr) -> None:
        self._expr = expr

    def __bool__(self) -> bool:
        raise TypeError("An element's value is not known while the kernel is built. Use lang.where.")

    __add__, __radd__ = _pair(_on_numbers(operator.add))
    __sub__, __rsub__ = _pair(_on_numbers(operator.sub))
    __mul__, __rmul__ = _pair(_on_numbers(operator.mul))
    __truediv__, __rtruediv__ = _pair(operator.truediv, inexact=True)
    __floordiv__, __rfloordiv__ = _pair(_quotient)
    __mod__, __rmod__ = _pair(_remainder)
    __pow__, __rpow__ = _pair(power)
    __and__, __rand__ = _pair(operator.and_)
    __or__, __ror__ = _pair(operator.or_)
    __xor__, __rxor__ = _pair(operator.xor)
    __lt__, __gt__ = _pair(_on_numbers(operator.lt))
    __le__, __ge__ = _pair(_on_numbers(operator.le))
    __eq__, __ne__ = lifted(operator.eq), lifted(operator.ne)
    __neg__, __pos__ = lifted(_on_numbers(operator.neg)), lifted(lambda x: x)
    __abs__, __invert__ = lifted(magnitude), lifted(operator.invert)


def where(condition: Any, if_true: Any, if_false: Any) -> Any:
    """Return `if_true` where `condition` is not zero, and `if_false` elsewhere. Both are computed."""
    return Element(lang.where(_typed(condition, dtypes.BOOL), *_alike(if_true, if_false)))


def for_engine(function: Function) -> Function:
    """Return a `per_element` function as the engine calls it."""

    @functools.wraps(function)
    def element(**args: Any) -> lang.Expr:
        inputs = {name: arg for name, arg in args.items() if isinstance(arg, lang.Expr)}
        floats = [dtypes.at_least_float32(arg.dtype) for arg in inputs.values() if arg.type.is_float]
        token = _real.set(np.result_type(*floats or [dtypes.FLOAT64]))
        try:
            for name, arg in inputs.items():
                args[name] = Element(
                    lang.cast(arg, dtypes.at_least_float32(arg.dtype)) if arg.type.is_float else arg
                )
            (result,) = _alike(function(**args))
        finally:
            _real.reset(token)
        return splat(result, max(value.type.lanes for value in (result, *inputs.values())))

    return element
