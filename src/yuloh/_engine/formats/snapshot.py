"""An optimised graph as bytes, for the disk cache. Only the code that wrote one ever reads it.

A snapshot is a length, that much JSON, and then the arrays' elements. Reading one builds graph objects and
named tuples, and calls nothing that it names. Symbolic sizes keep their identity but not their recipes.
"""

from __future__ import annotations

import importlib
import json
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..base import dtypes
from ..base.dtypes import Array
from ..ir import ArrayType, Block, Graph, Node, Op, Port, TensorType, Value, registry
from ..ir.sizes import Symbol
from ..kernels.elements import Recipe

_ALIGNMENT = 64
_ENGINE = __name__.rsplit(".", 2)[0] + "."


class Unsupported(Exception):
    """The graph holds something that a snapshot cannot."""


def write(graph: Graph) -> Iterator[Any]:
    """Return the buffers that make up a snapshot."""
    writer = _Writer()
    ports = [[list(vars(port).values()) for port in side] for side in (graph.inputs, graph.outputs)]
    text = json.dumps([writer.block(graph.body), writer.item(ports), sorted(graph.frozen)]).encode()
    text += b" " * (-(len(text) + 8) % _ALIGNMENT)

    def buffers() -> Iterator[Any]:
        yield len(text).to_bytes(8, "little") + text
        for array in writer.arrays:
            yield np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
            yield bytes(-array.nbytes % _ALIGNMENT)

    return buffers()


def read(memory: Any) -> Graph:
    """Return a snapshot's graph. Its arrays are views of `memory`."""
    start = 8 + int.from_bytes(memory[:8], "little")
    body, ports, frozen = json.loads(memory[8:start])
    reader = _Reader(memory, start)
    inputs, outputs = ([Port(*fields) for fields in side] for side in reader.item(ports))
    return Graph(reader.block(body), inputs, outputs, frozenset(frozen))


class _Writer:
    """Makes JSON in which a list is a tag and its fields. A shared object has fields only the first time."""

    def __init__(self) -> None:
        self.arrays: list[Array] = []
        self._size = 0
        self._numbers: dict[int, int] = {}

    def block(self, block: Block) -> list[Any]:
        return [self.item(block.args), [*map(self._node, block.nodes)], self.item(block.results)]

    def _node(self, node: Node) -> list[Any]:
        op = node.op
        # Ops that only passes make are not in the registry, but are globals of their functions' modules.
        home = op.function.__module__
        is_private = not home.startswith(f"{_ENGINE}ops.") and _private_op(home, op.name) is op
        if not is_private and registry.get(op.name) is not op:
            raise Unsupported(op.name)
        args = {name: self.item(arg) for name, arg in node.args.items()}
        return [op.name, is_private and home, args, self.item(node.results), [*map(self.block, node.blocks)]]

    def item(self, item: Any) -> Any:
        kind = type(item)
        if item is None or kind in (bool, int, str) or (kind is float and item == item):
            return item
        if kind in (list, tuple):
            return [kind.__name__, *map(self.item, item)]
        if kind in (Value, Symbol, np.ndarray):
            if id(item) in self._numbers:
                return ["again", self._numbers[id(item)]]
            number = self._numbers[id(item)] = len(self._numbers)
            return ["shared", number, self._shared(item)]
        if kind is TensorType:
            return ["type", self.item(item.dtype), *map(self.item, item.shape)]
        if kind is ArrayType:
            return ["array_type", self.item(item.elements)]
        if kind is Recipe:
            return ["recipe", self.item(item.steps)]
        if isinstance(item, np.dtype) and item in dtypes.ALL:
            return ["dtype", item.name]
        if kind in (float, complex) or isinstance(item, np.generic):
            data = np.asarray(item)
            return ["number", self.item(data.dtype), data.tobytes().hex(), isinstance(item, np.generic)]
        if isinstance(item, tuple) and _engine_names(kind.__module__).get(kind.__name__) is kind:
            return ["record", kind.__module__, kind.__name__, *map(self.item, item)]
        raise Unsupported(kind.__name__)

    def _shared(self, item: Any) -> list[Any]:
        if type(item) is Value:
            return ["value", self.item(item.type), self.item(item.data), item.name]
        if type(item) is Symbol:
            return ["symbol", item.is_float, item.is_data]
        # The layout is kept, since it steers the choice of kernels and so the rounding.
        distinct = item[(*(slice(None if stride else 1) for stride in item.strides), ...)]
        order = sorted(range(item.ndim), key=lambda axis: -abs(item.strides[axis]))
        self.arrays.append(stored := distinct.transpose(order))
        strides, stride = [0] * item.ndim, item.itemsize
        for axis in reversed(order):
            strides[axis] = stride if item.strides[axis] else 0
            stride *= distinct.shape[axis]
        start = self._size
        self._size += stored.nbytes + -stored.nbytes % _ALIGNMENT
        return ["array", *map(self.item, (item.shape, item.dtype, start, tuple(strides)))]


class _Reader:
    def __init__(self, memory: Any, start: int) -> None:
        self._shared: dict[int, Any] = {}
        by_name = {dtype.name: dtype for dtype in dtypes.ALL}
        self._makers: dict[str, Callable[..., Any]] = {
            "list": lambda *items: list(items),
            "tuple": lambda *items: items,
            "again": self._shared.__getitem__,
            "shared": self._shared.setdefault,
            "type": lambda dtype, *shape: TensorType(shape, dtype),
            "array_type": ArrayType,
            "recipe": Recipe,
            "dtype": by_name.__getitem__,
            "number": _number,
            "record": lambda home, name, *fields: tuple.__new__(_engine_names(home)[name], fields),
            "value": Value,
            "symbol": lambda is_float, is_data: Symbol(is_float=is_float, is_data=is_data),
            "array": lambda shape, dtype, skip, strides: np.ndarray(
                shape, dtype, memory, start + skip, strides
            ),
        }

    def block(self, fields: list[Any]) -> Block:
        args, nodes, results = fields
        return Block(self.item(args), [self._node(*node) for node in nodes], self.item(results))

    def _node(self, name: str, home: Any, args: dict[str, Any], results: Any, blocks: list[Any]) -> Node:
        op = _private_op(home, name) if home else registry[name]
        if op is None:
            raise KeyError(name)
        args = {name: self.item(arg) for name, arg in args.items()}
        return Node(op, args, self.item(results), tuple(map(self.block, blocks)))

    def item(self, item: Any) -> Any:
        return self._makers[item[0]](*map(self.item, item[1:])) if type(item) is list else item


def _number(dtype: dtypes.DType, digits: str, is_numpy: bool) -> Any:
    number = np.frombuffer(bytes.fromhex(digits), dtype)[0]
    return number if is_numpy else number.item()


def _engine_names(module: str) -> dict[str, Any]:
    if not module.startswith(_ENGINE):
        return {}
    return vars(importlib.import_module(module))


def _private_op(module: str, name: str) -> Op | None:
    ops = (item for item in _engine_names(module).values() if type(item) is Op)
    return next((op for op in ops if op.name == name), None)
