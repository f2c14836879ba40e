"""Symbolic sizes: numbers that are not known until the graph runs.

Arithmetic on one gives another, which remembers its recipe, so that a graph can compute it. Anything that
needs its value raises `Undecided`, so a symbolic size can never be mistaken for a constant. The same
arithmetic gives the same symbol, and a symbol equals itself, which tells that two sizes are the same.
"""

from __future__ import annotations

import functools
import itertools
import math
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from numbers import Number
from typing import Any, NoReturn, cast

import numpy as np

_numbers = itertools.count()


class Undecided(Exception):
    """The answer depends on something that is known only at run time."""


def _operator(combine: Callable[[Any, Any], Any], *, reflected: bool = False) -> Callable[[Any, Any], Any]:
    def apply(self: Symbol, other: Any) -> Any:
        other = other.item() if isinstance(other, np.number) else other
        if not isinstance(other, int | float | Symbol):
            return self._undecided() if isinstance(other, np.ndarray | complex) else NotImplemented
        return combine(other, self) if reflected else combine(self, other)

    return apply


def derived(operation: str, *operands: Any) -> Any:
    """Return the symbol for an operation on numbers, some of them symbolic. `measuring.py` lists these."""
    first = next(item for item in operands if type(item) is Symbol)
    key = (operation, *[id(item) if type(item) is Symbol else repr(item) for item in operands])
    if key not in first.results:
        is_float = operation == "divide" or (operation not in _ROUNDINGS and not all(map(is_whole, operands)))
        first.results[key] = Symbol(
            (operation, *operands),
            is_float=is_float or operation in _INEXACT,
            is_data=any(map(is_data, operands)),
        )
    return first.results[key]


_ROUNDINGS = frozenset({"floor", "ceil", "round", "trunc"})
_KEEP_SIGN = _ROUNDINGS | {"product", "multiply", "divide", "floor_divide", "float", "sqrt", "power"}
_INEXACT = frozenset({"float", "sqrt", "exp", "log", "sin", "cos"})


def is_whole(number: Any) -> bool:
    return not number.is_float if type(number) is Symbol else isinstance(number, int)


def is_data(number: Any) -> bool:
    """Tell whether a number comes from a tensor's elements, and so may be anything, such as -1."""
    return type(number) is Symbol and number.is_data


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


def _terms(size: Any) -> tuple[int, Counter[Symbol]]:
    """Return a whole number as a constant plus multiples of symbols."""
    if type(size) is not Symbol:
        return size, Counter()
    if size.recipe and size.recipe[0] == "add":
        (first, terms), (second, more) = map(_terms, size.recipe[1:])
        terms.update(more)
        return first + second, terms
    coefficient, symbols = _factors(size)
    base = _product(1, symbols)
    constant, terms = (0, Counter([size])) if base is size else _terms(base)
    return constant * coefficient, Counter({term: count * coefficient for term, count in terms.items()})


def _add(x: Any, y: Any) -> Any:
    if not (is_whole(x) and is_whole(y)):
        return derived("add", x, y)
    if known(y) and y == 0:
        return x
    if type(x) is Symbol and type(y) is int:  # Windows ask for the same few sums in every pass.
        if (key := ("offset", y)) not in x.results:
            x.results[key] = _sum(x, y)
        return x.results[key]
    return _sum(x, y)


def _sum(x: Any, y: Any) -> Any:
    (first, terms), (second, more) = _terms(x), _terms(y)
    terms.update(more)
    parts = [term * terms[term] for term in sorted(terms, key=lambda term: term.number) if terms[term]]
    parts += [int(first + second)] if first + second or not parts else []
    return functools.reduce(functools.partial(derived, "add"), parts)


def total(sizes: Sequence[Any]) -> Any:
    """Return the sum. A size that comes many times is multiplied, as adding symbols one by one is slow."""
    counts, distinct = Counter(map(id, sizes)), {id(size): size for size in sizes}
    return sum(size if counts[key] == 1 else size * counts[key] for key, size in distinct.items())


def _subtract(x: Any, y: Any) -> Any:
    return x + y * -1


def _lowest(size: Any) -> float:
    """Return a number that `size` is never below."""
    return size.lowest if type(size) is Symbol else size


def _lowest_result(operation: str, *operands: Any) -> float:
    lows = [*map(_lowest, operands)]
    if operation in ("add", "maximum", "minimum"):
        return sum(lows) if operation == "add" else max(lows) if operation == "maximum" else min(lows)
    if operation == "floor_divide" and known(operands[1]) and lows[1] > 0 and lows[0] > -math.inf:
        return lows[0] // lows[1]
    if operation in ("abs", "broadcast") or (operation == "remainder" and lows[1] >= 0):
        return 0
    return 0 if operation in _KEEP_SIGN and min(lows) >= 0 else -math.inf


def at_least(first: Any, second: Any) -> bool:
    """Tell whether one size is certain not to be below another."""
    if known(second):
        return _lowest(first) >= second
    return _lowest(first - second) >= 0


def below(first: Any, second: Any) -> bool:
    """Tell whether one size is certain to be below another. Only known sizes count, as in `differ`."""
    return known(first, second) and first < second


def _comparison(self: Symbol, other: object) -> Any:
    """A tensor on the other side is left to do the comparing."""
    return self._undecided() if isinstance(other, Number | np.ndarray | Symbol) else NotImplemented


def _rounding(operation: str) -> Callable[[Symbol], Any]:
    return lambda self: derived(operation, self) if self.is_float else self


class Symbol:
    """`recipe` is None, or an operation and its operands. `is_float` is for the likes of `size / 2`."""

    __slots__ = ("answer", "is_data", "is_float", "lowest", "number", "recipe", "results")
    __array_ufunc__ = None

    def __init__(
        self, recipe: tuple[Any, ...] | None = None, *, is_float: bool = False, is_data: bool = False
    ) -> None:
        self.recipe, self.is_float, self.is_data = recipe, is_float, is_data
        self.lowest: float = _lowest_result(*recipe) if recipe else -math.inf if is_data else 0
        self.answer: Callable[..., Any] | None = None  # for `Tensor.size`, which may also be called
        self.results: dict[Any, Symbol] = {}
        self.number = next(_numbers)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """To `isinstance` in a program's code, a size is the number that it stands for. To ours it is not."""
        frame: Any = sys._getframe(1)
        while frame.f_globals.get("__name__") == "abc":
            frame = frame.f_back
        if str(frame.f_globals.get("__name__")).partition(".")[0] == __name__.partition(".")[0]:
            return Symbol
        return float if self.is_float else int

    def _undecided(self, *_: object, **__: object) -> NoReturn:
        raise Undecided("this size is known only at run time")

    def __eq__(self, other: object) -> bool:
        return other is self or _comparison(self, other)

    def __call__(self, *args: Any, **named: Any) -> Any:
        if self.answer is None:
            raise TypeError("A size is a number, and cannot be called.")
        return self.answer(*args, **named)

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __format__(self, spec: str) -> str:
        return self._undecided() if spec else "?"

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
    __lt__ = __le__ = __gt__ = __ge__ = _comparison
    __bool__ = __index__ = __int__ = __float__ = __array__ = _undecided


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


def same_shape(first: Sequence[Any], second: Sequence[Any]) -> bool:
    """Tell whether two shapes are certain to be equal."""
    return len(first) == len(second) and all(map(same, first, second))


def shapes_differ(first: Sequence[Any], second: Sequence[Any]) -> bool:
    """Tell whether two shapes are certain to be unequal."""
    return len(first) != len(second) or any(map(differ, first, second))


def larger(first: Any, second: Any) -> Any:
    """`max`, for sizes that may be symbolic."""
    if known(first, second):
        return max(first, second)
    ordered = _in_order(first, second)
    return derived("maximum", first, second) if ordered is None else ordered[1]


def smaller(first: Any, second: Any) -> Any:
    """`min`, for sizes that may be symbolic."""
    if known(first, second):
        return min(first, second)
    ordered = _in_order(first, second)
    return derived("minimum", first, second) if ordered is None else ordered[0]


def _in_order(first: Any, second: Any) -> tuple[Any, Any] | None:
    if not (is_whole(first) and is_whole(second)):
        return None
    return (
        (second, first) if at_least(first, second) else (first, second) if at_least(second, first) else None
    )


def broadcast_size(*sizes: Any) -> Any:
    """Return what symbolic sizes broadcast to. It is the same symbol however they are ordered or grouped."""
    parts: dict[Symbol, None] = {}
    for size in sizes:
        parts |= dict.fromkeys(size.recipe[1:] if size.recipe and size.recipe[0] == "broadcast" else [size])
    ordered = sorted(parts, key=lambda symbol: symbol.number)
    return derived("broadcast", *ordered) if len(ordered) > 1 else ordered[0]


def answering(size: Symbol, answer: Callable[..., Any]) -> Symbol:
    """Return a symbol for the same number, which can also be called."""
    coefficient, symbols = _factors(size)
    twin = Symbol(("product", coefficient, *symbols.elements()), is_data=size.is_data)
    twin.answer = answer
    return twin
