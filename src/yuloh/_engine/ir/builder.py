"""`Builder`: the mode in which calling an op adds a node to a graph."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..base.dtypes import FLOAT64, INT64, Array, DType
from .graph import IF, WHILE, Block, Node, Value
from .schema import Kind, Op, using
from .sizes import Symbol, Undecided, is_whole, known, same, unknown
from .types import ArrayType, TensorType, Type, type_of


class Builder:
    """Builds a block. Inside `with builder.active():`, `ops.relu(value)` appends a node to it."""

    def __init__(self, block: Block | None = None) -> None:
        self.block = block or Block()

    @contextmanager
    def active(self) -> Iterator[Builder]:
        with using(self):
            yield self

    def argument(self, type: Type | None, name: str | None = None) -> Value:
        self.block.args.append(Value(type, name=name))
        return self.block.args[-1]

    def constant(self, data: Array, name: str | None = None) -> Value:
        return Value(type_of(data), data, name)

    def apply(self, op: Op, args: dict[str, Any], counts: Sequence[int] = ()) -> Any:
        """Append a node. `counts` gives the length of each list result, in case the shape rule cannot."""
        for name, parameter in op.parameters.items():
            if not parameter.is_input:
                args[name] = _settle_attribute(op, name, args[name])
        try:
            results = op.map_results(Value, infer_types(op, args))
        except Undecided:
            lengths = iter(counts)
            if len(counts) != sum(name.endswith("*") for name in op.outputs):
                raise
            results = tuple(
                [Value(None) for _ in range(next(lengths))] if name.endswith("*") else Value(None)
                for name in op.outputs
            )
        self.append(op, args, results)
        return op.unpack(results)

    def append(self, op: Op, args: dict[str, Any], results: tuple[Any, ...]) -> None:
        """Add a node whose attributes may still hold symbolic sizes, which this builder refuses."""
        for name, arg in args.items():
            if not known(*(arg if isinstance(arg, tuple) else (arg,))):
                raise Undecided(f"{op.name}: {name} holds a size that is known only at run time")
        self.block.nodes.append(Node(op, args, results))

    def size_as_tensor(self, size: Any, dtype: DType | None) -> Any:
        raise Undecided("a size that is known only at run time is used as a tensor")

    def branch(
        self, cond: Value, if_true: Callable[[], Sequence[Value]], if_false: Callable[[], Sequence[Value]]
    ) -> list[Value]:
        """Append an `if`. Each function builds one branch and returns its results."""
        blocks = (self._nested(Block(), if_true), self._nested(Block(), if_false))
        pairs = zip(blocks[0].results, blocks[1].results, strict=True)
        results = [Value(covering(first.type, second.type)) for first, second in pairs]
        self.block.nodes.append(Node(IF, {"cond": cond}, (results,), blocks))
        return results

    def loop(self, cond: Value, values: Sequence[Value], body: Callable[..., Sequence[Value]]) -> list[Value]:
        """Append a `while`. `body` takes the loop values, and returns the next condition and values."""
        # An iteration may change a value's rank or dtype, so nothing is assumed about them.
        block = self._nested(Block([Value(None) for _ in values]), body)
        assert len(block.results) == len(values) + 1
        results = [Value(None) for _ in values]
        self.block.nodes.append(Node(WHILE, {"cond": cond, "values": list(values)}, (results,), (block,)))
        return results

    def _nested(self, block: Block, build: Callable[..., Sequence[Value]]) -> Block:
        with self.inside(block):
            block.results = list(build(*block.args))
        return block

    @contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        """Append to a nested block for a while."""
        outer, self.block = self.block, block
        try:
            yield
        finally:
            self.block = outer


def infer_types(op: Op, args: dict[str, Any]) -> tuple[Any, ...]:
    """Return the result types of `op` on Values. Raises Undecided if a rank or dtype cannot be told."""
    typed = op.map_inputs(_decided_type, args)
    for name, parameter in op.parameters.items():
        if parameter.kind is Kind.SCALAR and isinstance(args[name], Value):
            typed[name] = Symbol(is_data=True)
        elif parameter.kind in (Kind.INT_ARRAY, Kind.FLOAT_ARRAY) and isinstance(args[name], Value):
            op.check_length(name, count := args[name].size)
            typed[name] = tuple(Symbol(is_data=True) for _ in range(count))
        elif parameter.kind in (Kind.INT_ARRAY, Kind.FLOAT_ARRAY) and args[name]:
            typed[name] = tuple(
                Symbol(is_data=True) if isinstance(item, Value) else item for item in args[name]
            )
    return op.infer(typed)


def infer_by_decomposing(op: Op, **args: Any) -> Any:
    """The shape rule of a composite op: follow its decomposition, on types alone."""
    with using(_TypesOnly()):
        results = op.pack(op.function(**op.map_inputs(Value, args)))
    return op.unpack(op.map_results(_decided_type, results))


class _TypesOnly:
    def constant(self, data: Array) -> Value:
        return Value(type_of(data))

    def size_as_tensor(self, size: Any, dtype: DType | None) -> Value:
        return Value(TensorType((), dtype_of_size(size) if dtype is None else dtype))

    def apply(self, op: Op, args: dict[str, Any]) -> Any:
        return op.unpack(op.map_results(Value, infer_types(op, args)))


def dtype_of_size(size: Any) -> DType:
    return INT64 if is_whole(size) else FLOAT64


def _decided_type(value: Value) -> Type:
    if value.type is None:
        raise Undecided("an input's rank and dtype are known only at run time")
    return value.type


def _settle_attribute(op: Op, name: str, arg: Any) -> Any:
    """Replace constant Values in an attribute by their numbers."""
    items = arg if isinstance(arg, tuple) else (arg,)
    if Value not in map(type, items):
        return arg
    if op.parameters[name].kind not in (Kind.INT_ARRAY, Kind.FLOAT_ARRAY, Kind.SCALAR):
        raise TypeError(f"{op.name}: {name} must be a constant, not a tensor.")
    items = tuple(item.data if _is_literal(item) else item for item in items)
    if Value not in map(type, items) and known(*items):
        return op.attribute_from_data(name, items if isinstance(arg, tuple) else items[0])
    if not isinstance(arg, tuple):
        return arg
    parts = [
        (item,) if isinstance(item, Value) or not known(item) else op.attribute_from_data(name, item)
        for item in items
    ]
    return tuple(item for part in parts for item in part)


def _is_literal(item: Any) -> bool:
    return isinstance(item, Value) and item.data is not None and item.name is None


def covering(first: Type | None, second: Type | None) -> Type | None:
    """Return a type that covers both."""
    if not isinstance(first, TensorType) or not isinstance(second, TensorType):
        return ArrayType() if isinstance(first, ArrayType) and isinstance(second, ArrayType) else None
    if first.dtype != second.dtype or first.ndim != second.ndim:
        return None
    pairs = zip(first.shape, second.shape, strict=True)
    return TensorType(tuple(a if same(a, b) else unknown() for a, b in pairs), first.dtype)
