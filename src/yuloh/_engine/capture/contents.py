"""Follows sizes through small integer tensors, so that `shape(x)[1]` is as well known as `x.shape[1]`."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from ..base.dtypes import INDICES
from ..eager import evaluate
from ..ir import Node, TensorType, Value, known

_MAX_SIZES = 32
_ARITHMETIC = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
}
# These only move the elements of their first input.
_MOVEMENT = frozenset(
    {"slice", "strided_slice", "gather", "unbind", "split", "split_with_num", "concat", "stack"}
    | {"reshape", "squeeze", "unsqueeze", "flatten", "cast", "assign"}
)


def _objects(items: Any, shape: tuple[int, ...]) -> Any:
    array = np.empty(len(items), object)
    for position, item in enumerate(items):
        array[position] = item
    return array.reshape(shape)


def _holds_sizes(value: Value) -> bool:
    type = value.type
    is_small = isinstance(type, TensorType) and known(*type.shape) and type.size <= _MAX_SIZES
    return is_small and value.dtype in INDICES


class Contents:
    """The elements of values, as object arrays of integers and symbolic sizes."""

    def __init__(self) -> None:
        self._known: dict[Value, Any] = {}

    def of(self, value: Value) -> Any:
        if value.data is not None and value.name is None and _holds_sizes(value):
            return value.data.astype(object)
        return self._known.get(value)

    def note(self, value: Value, sizes: list[Any]) -> None:
        if _holds_sizes(value):
            self._known[value] = _objects(sizes, value.shape)

    def follow(self, node: Node) -> None:
        name, operands = node.op.name, node.operands()
        if name in ("shape", "shape64", "numel") and isinstance(type := operands[0].type, TensorType):
            self.note(node.outputs[0], [type.size] if name == "numel" else [*type.shape])
            return
        if self._known.keys().isdisjoint(operands) or not all(map(_holds_sizes, node.outputs)):
            return
        given = [*map(self.of, operands)]
        if any(item is None for item in given) or node.computed_attributes():
            return
        if name in _ARITHMETIC:
            left, right = (array.ravel().tolist() for array in np.broadcast_arrays(*given))
            if not any(known(size) and size == 0 for size in right):
                self.note(node.outputs[0], [*map(_ARITHMETIC[name], left, right)])
        elif name in _MOVEMENT:
            self._move(node)

    def _move(self, node: Node) -> None:
        """Run the op on the elements' places in one list."""
        first = node.args[node.op.inputs[0]]
        moved, sizes, places = first if isinstance(first, list) else [first], list[Any](), {}
        for value in moved:
            places[value] = np.arange(len(sizes), len(sizes) + value.size, dtype=value.dtype).reshape(
                value.shape
            )
            sizes += self.of(value).ravel().tolist()
        if all(value in places or value.data is not None for value in node.operands()):
            args = node.map_args(lambda value: places.get(value, value.data))
            if sum(value in places for value in node.operands()) == len(moved):
                for value, result in zip(
                    node.outputs, node.outputs_among(evaluate(node.op, args)), strict=True
                ):
                    self.note(value, [sizes[place] for place in result.flat])
