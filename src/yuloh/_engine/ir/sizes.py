"""Symbolic sizes: numbers that are not known until the graph runs.

Arithmetic on one gives another, which remembers its recipe, so that a graph can compute it. Anything that
needs its value raises `Undecided`, so a symbolic size can never be mistaken for a constant. The same
arithmetic gives the same symbol, and a symbol equals itself, which tells that two sizes are the same.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Callable
from typing import Any, NoReturn, cast

import numpy as np

_numbers = itertools.count()


class Undecided(Exception):
    """The answer depends on something that is known only at run time."""


def _operator(combine: Callable[[Any, Any], Any], *, reflected: bool = False) -> Callable[[Any, Any], Any]:
    def apply(self: Symbol, other: Any) -> Any:
        other = other.item() if isinstance(other, np.number) else other
        if not isinstance(other, int | float | Symbol):
            return NotImplemented
        return combine(other, self) if reflected else combine(self, other)

    return apply


def derived(operation: str, *operands: Any) -> Any:
    """Return the symbol for an operation on numbers, some of them symbolic. `measuring.py` lists these."""
    first = next(item for item in operands if type(item) is Symbol)
    key = (operation, *[id(item) if type(item) is Symbol else repr(item) for item in operands])
    if key not in first.results:
        is_float = operation == "divide" or (operation not in _ROUNDINGS and not all(map(is_whole, operands)))
        first.results[key] = Symbol((operation, *operands), is_float=is_float or operation in _INEXACT)
    return first.results[key]


_ROUNDINGS = frozenset({"floor", "ceil", "round", "trunc"})
_INEXACT = frozenset({"float", "sqrt", "exp", "log", "sin", "cos"})


def is_whole(number: Any) -> bool:
    return not number.is_float if type(number) is Symbol else isinstance(number, int)


def _factors(size: Any) -> tuple[int, Counter[Symbol]]:
    if type(size) is not Symbol:
        return size, Counter()
    if size.recipe and size.recipe[0] == "product":
        return size.recipe[1], Counter(size.recipe[2:])
    return 1, Counter([size])


def _product(coefficient: int, symbols: Counter[Symbol]) -> Any:
    ordered = sorted(symbols.elements(), key=lambda symbol: symbol.number)
    if not ordered or not coefficient:
        return coefficient
    return ordered[0] if coefficient == len(ordered) == 1 else derived("product", coefficient, *ordered)


def _multiply(x: Any, y: Any) -> Any:
    if not (is_whole(x) and is_whole(y)):
        return derived("multiply", x, y)
    (first, left), (second, right) = _factors(x), _factors(y)
    return _product(first * second, left + right)


def _exact_quotient(x: Any, y: Any) -> Any:
    """Return x / y if their factors show it to be whole, and otherwise None."""
    if not (is_whole(x) and is_whole(y)):
        return None
    (top, above), (bottom, below) = _factors(x), _factors(y)
    return _product(top // bottom, above - below) if not top % bottom and not below - above else None


def _floor_divide(x: Any, y: Any) -> Any:
    quotient = _exact_quotient(x, y)
    return derived("floor_divide", x, y) if quotient is None else quotient


def _remainder(x: Any, y: Any) -> Any:
    return derived("remainder", x, y) if _exact_quotient(x, y) is None else 0


def _split_offset(size: Any) -> tuple[Symbol | None, int]:
    if type(size) is not Symbol:
        return None, size
    if size.recipe and size.recipe[0] == "add" and type(size.recipe[2]) is int:
        return size.recipe[1], size.recipe[2]
    return size, 0


def _add(x: Any, y: Any) -> Any:
    if not (is_whole(x) and is_whole(y)):
        return derived("add", x, y)
    (left, first), (right, second) = _split_offset(x), _split_offset(y)
    total: Any = left if right is None else right
    if left is not None and right is not None:
        (a, these), (b, those) = _factors(left), _factors(right)
        is_alike = not these - those and not those - these
        total = _product(a + b, these) if is_alike else derived("add", left, right)
    if type(total) is not Symbol:
        return total + first + second
    return derived("add", total, int(first + second)) if first + second else total


def _subtract(x: Any, y: Any) -> Any:
    symbol, offset = _split_offset(y) if is_whole(y) else (y, 0)
    return x + -offset if symbol is None else (x + -offset) + symbol * -1


def _rounding(operation: str) -> Callable[[Symbol], Any]:
    return lambda self: derived(operation, self) if self.is_float else self


class Symbol:
    """`recipe` is None, or an operation and its operands. `is_float` is for the likes of `size / 2`."""

    __slots__ = ("is_float", "number", "recipe", "results")
    __array_ufunc__ = None

    def __init__(self, recipe: tuple[Any, ...] | None = None, *, is_float: bool = False) -> None:
        self.recipe, self.is_float = recipe, is_float
        self.results: dict[Any, Symbol] = {}
        self.number = next(_numbers)

    def _undecided(self, *_: object, **__: object) -> NoReturn:
        raise Undecided("this size is known only at run time")

    def __eq__(self, other: object) -> bool:
        return other is self or (isinstance(other, int | float | np.number | Symbol) and self._undecided())

    def __neg__(self) -> Any:
        return _multiply(self, -1)

    def __pos__(self) -> Symbol:
        return self

    def __abs__(self) -> Any:
        return derived("abs", self)

    def __copy__(self) -> Symbol:
        return self

    def __deepcopy__(self, memo: object) -> Symbol:
        return self

    def __repr__(self) -> str:
        return "?"

    __hash__ = object.__hash__
    __add__ = __radd__ = _operator(_add)
    __mul__ = __rmul__ = _operator(_multiply)
    __sub__, __rsub__ = _operator(_subtract), _operator(_subtract, reflected=True)
    __floordiv__, __rfloordiv__ = _operator(_floor_divide), _operator(_floor_divide, reflected=True)
    __mod__, __rmod__ = _operator(_remainder), _operator(_remainder, reflected=True)
    __truediv__ = _operator(lambda x, y: derived("divide", x, y))
    __rtruediv__ = _operator(lambda x, y: derived("divide", y, x))
    __pow__ = _operator(lambda x, y: derived("power", x, float(y) if type(y) is int and y < 0 else y))
    __rpow__ = _operator(lambda x, y: derived("power", y, x))
    __ceil__, __floor__, __trunc__, __round__ = map(_rounding, ("ceil", "floor", "trunc", "round"))
    __lt__ = __le__ = __gt__ = __ge__ = __bool__ = __index__ = __int__ = __float__ = __array__ = _undecided


def unknown() -> int:
    """Return a new symbolic size."""
    return cast(int, Symbol())


def known(*sizes: Any) -> bool:
    """Tell whether none of `sizes` is symbolic."""
    return Symbol not in map(type, sizes)


def differ(first: int, second: int) -> bool:
    """Tell whether two sizes are certain to be unequal."""
    return known(first, second) and first != second


def same(first: Any, second: Any) -> bool:
    """Tell whether two sizes are certain to be equal."""
    return first is second or (known(first, second) and first == second)


def larger(first: Any, second: Any) -> Any:
    """`max`, for sizes that may be symbolic."""
    return max(first, second) if known(first, second) else derived("maximum", first, second)


def smaller(first: Any, second: Any) -> Any:
    """`min`, for sizes that may be symbolic."""
    return min(first, second) if known(first, second) else derived("minimum", first, second)


def square_root(size: Any) -> Any:
    return math.sqrt(size) if known(size) else derived("sqrt", size)
