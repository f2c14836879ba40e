"""`MeasuringBuilder`: a builder that lets symbolic sizes be arguments, by adding nodes that compute them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..base.dtypes import FLOAT64, INT64, DType
from .builder import Builder, dtype_of_size
from .graph import Block, Value
from .schema import Kind, Op, ops, using
from .sizes import Symbol, Undecided, is_whole, known
from .types import TensorType

_COMPUTABLE = (Kind.INT_ARRAY, Kind.FLOAT_ARRAY, Kind.SCALAR)

# An operation of a symbol's recipe that is not here has the name of its op.
_OPERATIONS: dict[str, Any] = {
    "product": lambda *factors: functools.reduce(ops.multiply, factors[_is_one(factors[0]) :]),
    "power": lambda x, y: ops.elementwise_pow(x, y),
    "float": lambda x: x,
    "broadcast": lambda *sizes: functools.reduce(lambda x, y: ops.where(ops.equal(x, 1), y, x), sizes),
}


def _is_one(value: Value) -> bool:
    return value.data is not None and bool(value.data == 1)


class MeasuringBuilder(Builder):
    """A size is read from the shape of a value that has it, or else worked out by its recipe."""

    def __init__(self, block: Block | None = None) -> None:
        super().__init__(block)
        self._enclosing: list[Block] = []
        self._computed: dict[Block, dict[Any, Value]] = {}

    def append(self, op: Op, args: dict[str, Any], results: tuple[Any, ...]) -> None:
        for name, arg in args.items():
            if op.parameters[name].kind in _COMPUTABLE:
                items = arg if isinstance(arg, tuple) else (arg,)
                if not known(*items):
                    items = tuple(item if known(item) else self.size_value(item) for item in items)
                    args[name] = items if isinstance(arg, tuple) else items[0]
        super().append(op, args, results)

    def size_as_tensor(self, size: Any, dtype: DType | None) -> Any:
        return self.size_value(size, dtype)

    def size_value(self, size: Any, dtype: DType | None = None) -> Value:
        """Return a 0-D value that holds a number or a symbolic size. It is int64 or float64 by default."""
        dtype = dtype_of_size(size) if dtype is None else dtype
        if known(size):
            return Builder.constant(self, np.asarray(size, dtype))
        value = self._once(size, lambda: self._compute(size))
        return value if value.dtype == dtype else self._once((size, dtype), lambda: ops.cast(value, dtype))

    def can_measure(self, size: Any) -> bool:
        """Tell whether `size_value` would succeed here."""
        blocks = (*self._enclosing, self.block)
        if known(size) or any(size in self._computed.get(block, ()) for block in blocks):
            return True
        return bool(self._home_of(size) or (size.recipe and all(map(self.can_measure, size.recipe[1:]))))

    def hold_size(self, size: Symbol, value: Value) -> None:
        """Say that a 0-D value is a size that no shape has."""
        self._computed.setdefault(self.block, {})[size] = value

    def _once(self, key: Any, build: Callable[[], Value]) -> Value:
        blocks = (*self._enclosing, self.block)
        for found in (self._computed.get(block, {}).get(key) for block in blocks):
            # A rewriter may have taken the node back.
            if found is not None and (
                found.producer is None or any(found.producer in block.nodes for block in blocks)
            ):
                return found
        with using(_Plain(self)):
            value = build()
        self._computed.setdefault(self.block, {})[key] = value
        return value

    def _compute(self, size: Symbol) -> Value:
        if home := self._home_of(size):
            value, axis = home
            shape = self._once(value, lambda: ops.shape64(value))
            return ops.slice(shape, [0], [axis], [axis + 1], [1], [0])
        if size.recipe is None:
            raise Undecided("a size that is known only at run time is used where no tensor has it")
        operation, *operands = size.recipe
        dtype = INT64 if is_whole(size) and all(map(is_whole, operands)) else FLOAT64
        function = _OPERATIONS.get(operation) or getattr(ops, operation)
        result = function(*[self.size_value(operand, dtype) for operand in operands])
        return result if result.dtype == dtype_of_size(size) else ops.cast(result, dtype_of_size(size))

    def _home_of(self, size: Any) -> tuple[Value, int] | None:
        """Return the first value in scope that has this size, and the axis."""
        for block in (*self._enclosing, self.block):
            for value in (*block.args, *(value for node in block.nodes for value in node.outputs)):
                if isinstance(value.type, TensorType):
                    for axis, own in enumerate(value.type.shape):
                        if own is size:
                            return value, axis
        return None

    @contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        self._enclosing.append(self.block)
        try:
            with super().inside(block):
                yield
        finally:
            self._enclosing.pop()


class _Plain:
    """The mode in which sizes are computed: it goes straight to the builder, whatever mode lies over that."""

    def __init__(self, builder: Builder) -> None:
        self.builder, self.constant, self.apply = builder, builder.constant, builder.apply
