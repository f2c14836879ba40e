"""Follows sizes through small integer tensors, so that `shape(x)[1]` is as well known as `x.shape[1]`."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from ..base.dtypes import INDICES
from ..eager import evaluate
from ..ir import Node, TensorType, Value, known
from ..ir.sizes import at_least, differ, larger, same, smaller

_MAX_SIZES = 32
_EXACT_FLOATS = 2**23
_ARITHMETIC = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "maximum": larger,
    "minimum": smaller,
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
        if name in ("arange", "linspace", "logspace"):
            self._measure_range(node)
            return
        if self._known.keys().isdisjoint(operands) or not all(map(_holds_sizes, node.outputs)):
            return
        given = [*map(self.of, operands)]
        if any(item is None for item in given) or node.computed_attributes():
            return
        if name in _ARITHMETIC:
            left, right = (array.ravel().tolist() for array in np.broadcast_arrays(*given))
            if name not in ("floor_divide", "remainder") or not any(same(size, 0) for size in right):
                self.note(node.outputs[0], [*map(_ARITHMETIC[name], left, right)])
        elif name in _MOVEMENT:
            self._move(node)

    def _measure_range(self, node: Node) -> None:
        """Give a range the length that follows from its bounds. Its shape rule sees only their types."""
        out = node.outputs[0]
        if not isinstance(out.type, TensorType):
            return
        start, end, third = (self._whole_number(value) for value in node.operands()[:3])
        if node.op.name != "arange":
            length = third if third is not None and at_least(third, 0) else None
        elif start is None or end is None or third is None or not differ(third, 0):
            length = None
        elif out.dtype in INDICES or not known(start, end) or max(abs(start), abs(end)) < _EXACT_FLOATS:
            span, step = (end - start, third) if third > 0 else (start - end, -third)
            length = larger((span + step - 1) // step, 0)
        else:
            length = None
        if length is not None:
            out.type = TensorType((length,), out.dtype)

    def _whole_number(self, value: Value) -> Any:
        sizes = self.of(value)
        return None if sizes is None else sizes.item()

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
