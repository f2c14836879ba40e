"""The typed tree that kernels are built as, and the operators on its values.

A kernel is an ordinary Python function. Running it appends an `Expr` to the current block for each
operation, so Python's own loops and conditions unroll and specialise the kernel.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...base import dtypes
from ...base.dtypes import DType


class Type(NamedTuple):
    """A scalar (one lane), a vector, or a pointer to elements of `dtype`."""

    dtype: DType
    lanes: int = 1
    is_pointer: bool = False

    @property
    def is_float(self) -> bool:
        return self.dtype.kind in "fV" and not self.is_pointer  # bfloat16 is of kind V

    def of(self, dtype: DType) -> Type:
        return Type(dtype, self.lanes)

    def __str__(self) -> str:
        return self.dtype.name + ("*" if self.is_pointer else f"x{self.lanes}" if self.lanes > 1 else "")


VOID = Type(dtypes.BOOL, 0)
INDEX = Type(dtypes.INT64)


def pointer_to(dtype: DType) -> Type:
    return Type(dtype, is_pointer=True)


def _binary(opcode: str, *, reflected: bool = False) -> Callable[[Any, Any], Expr]:
    def build(self: Expr, other: Any) -> Expr:
        return arithmetic(opcode, other, self) if reflected else arithmetic(opcode, self, other)

    return build


def _comparison(symbol: str) -> Callable[[Any, Any], Expr]:
    def build(self: Expr, other: Any) -> Expr:
        left, right = unify(self, other)
        return emit("compare", left.type.of(dtypes.BOOL), left, right, detail=symbol)

    return build


class Expr:
    """One operation, and the value it gives. Integer `//` and `%` round toward zero, as in C."""

    __slots__ = ("bodies", "detail", "opcode", "operands", "type")
    __array_ufunc__ = None

    def __init__(self, opcode: str, type: Type, operands: Sequence[Expr] = (), detail: Any = None) -> None:
        self.opcode = opcode
        self.type = type
        self.operands = tuple(operands)
        self.detail = detail
        self.bodies: list[list[Expr]] = []

    @property
    def dtype(self) -> DType:
        return self.type.dtype

    def __bool__(self) -> bool:
        raise TypeError("A kernel value is not known while the kernel is built. Use lang.where or lang.when.")

    def __repr__(self) -> str:
        return f"<{self.opcode} {self.type}>"

    def __neg__(self) -> Expr:
        return emit("negate", self.type, self) if self.type.is_float else 0 - self

    def __invert__(self) -> Expr:
        return self ^ (True if self.dtype == dtypes.BOOL else -1)

    __add__, __radd__ = _binary("add"), _binary("add", reflected=True)
    __sub__, __rsub__ = _binary("subtract"), _binary("subtract", reflected=True)
    __mul__, __rmul__ = _binary("multiply"), _binary("multiply", reflected=True)
    __truediv__, __rtruediv__ = _binary("divide"), _binary("divide", reflected=True)
    __floordiv__, __rfloordiv__ = _binary("quotient"), _binary("quotient", reflected=True)
    __mod__, __rmod__ = _binary("remainder"), _binary("remainder", reflected=True)
    __and__, __rand__ = _binary("and"), _binary("and", reflected=True)
    __or__, __ror__ = _binary("or"), _binary("or", reflected=True)
    __xor__, __lshift__, __rshift__ = _binary("xor"), _binary("shift_left"), _binary("shift_right")
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("<", "<=", ">", ">="))
    __eq__, __ne__ = _comparison("=="), _comparison("!=")  # type: ignore[assignment]
    __hash__ = object.__hash__


@dataclass(eq=False)
class Function:
    name: str
    parameters: list[Expr]
    body: list[Expr] = field(default_factory=list)
    has_native_math: bool = False  # the target has fast exp, log, tanh and erf of its own


_scope: ContextVar[tuple[Function, list[Expr]]] = ContextVar("kernel scope")


@contextmanager
def building(function: Function, block: list[Expr]) -> Iterator[None]:
    token = _scope.set((function, block))
    try:
        yield
    finally:
        _scope.reset(token)


def current_function() -> Function:
    return _scope.get()[0]


def current_block() -> list[Expr]:
    return _scope.get()[1]


def define(
    name: str, types: Sequence[Type], build: Callable[..., Any], *, native_math: bool = False
) -> Function:
    """Run `build` on parameters of the given types, and return the function that it describes."""
    parameters = [Expr("parameter", type, detail=index) for index, type in enumerate(types)]
    function = Function(name, parameters, has_native_math=native_math)
    with building(function, function.body):
        build(*parameters)
    return function


def emit(opcode: str, type: Type, *operands: Expr, detail: Any = None) -> Expr:
    expr = Expr(opcode, type, operands, detail)
    current_block().append(expr)
    return expr


def constant(number: Any, type: Type) -> Expr:
    """Return `number` in every lane, or a sequence of numbers as one vector."""
    convert = float if type.is_float else bool if type.dtype == dtypes.BOOL else int
    if isinstance(number, Sequence):
        return Expr("constant", type, detail=tuple(map(convert, number)))
    if convert is int and number != int(number):
        raise TypeError(f"{number} cannot be used as {type}")
    return Expr("constant", type, detail=convert(number))


def splat(value: Expr, lanes: int) -> Expr:
    """Return a scalar repeated in `lanes` lanes. A vector of that width is returned as it is."""
    if value.type.lanes == lanes:
        return value
    if value.type.lanes != 1:
        raise TypeError(f"{value.type} cannot be widened to {lanes} lanes")
    type = Type(value.dtype, lanes)
    return constant(value.detail, type) if value.opcode == "constant" else emit("splat", type, value)


def unify(*values: Any) -> list[Expr]:
    """Give values one type. Numbers take the others' dtype and scalars spread; dtypes never mix."""
    exprs = [value for value in values if isinstance(value, Expr)]
    if any(expr.dtype != exprs[0].dtype for expr in exprs):
        raise TypeError(f"operands differ in dtype: {', '.join(str(expr.type) for expr in exprs)}")
    type = max((expr.type for expr in exprs), key=lambda type: type.lanes, default=INDEX)
    return [
        splat(value, type.lanes) if isinstance(value, Expr) else constant(value, type) for value in values
    ]


_FLOAT_ONLY = {"divide"}
_INTEGER_ONLY = {"quotient", "and", "or", "xor", "shift_left", "shift_right"}


def arithmetic(opcode: str, first: Any, second: Any) -> Expr:
    if isinstance(first, Expr) and first.type.is_pointer:
        if opcode not in ("add", "subtract"):
            raise TypeError(f"a pointer has no {opcode}")
        if isinstance(second, int) and second == 0:
            return first
        return emit("offset", first.type, first, *unify(second if opcode == "add" else -second))
    left, right = unify(first, second)
    if opcode in (_INTEGER_ONLY if left.type.is_float else _FLOAT_ONLY):
        raise TypeError(f"{left.type} has no {opcode}")
    return emit(opcode, left.type, left, right)
