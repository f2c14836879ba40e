"""`Assuming`: a rewriter that gives a type to values whose rank the shape rules leave open.

Files declare a type for every value, so they assume what Paddle's exporter does: a squeeze drops the axes
that it lists, and the tensors in an array are alike in rank and dtype. The placeholder of a variable that a
branch or loop has not yet set becomes zeros of the variable's type.
"""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..ir import ArrayType, Block, Node, Op, TensorType, Type, Undecided, Value, known, unknown
from ..ir.builder import infer_types
from ..ir.sizes import same
from .rewriter import Rewriter


@dataclasses.dataclass(frozen=True)
class TypedArray(ArrayType):
    """A tensor array whose tensors all have this type, or None if they differ. Each may have other sizes."""

    element: TensorType | None = dataclasses.field(default=None, compare=False)


def element_of(type: Type | None) -> TensorType | None:
    return type.element if isinstance(type, TypedArray) else None


def covering(first: Type | None, second: Type | None) -> Type | None:
    """Return a type that covers both. An array that nothing has written to fits any other."""
    if isinstance(first, ArrayType) and isinstance(second, ArrayType):
        if isinstance(first, TypedArray) and isinstance(second, TypedArray):
            element = covering(first.element, second.element)
            return TypedArray(element=element if isinstance(element, TensorType) else None)
        return first if isinstance(first, TypedArray) else second
    if not isinstance(first, TensorType) or not isinstance(second, TensorType):
        return None
    if first.dtype != second.dtype or first.ndim != second.ndim:
        return None
    pairs = zip(first.shape, second.shape, strict=True)
    return TensorType(tuple(a if known(a) and same(a, b) else unknown() for a, b in pairs), first.dtype)


def _outline(type: Type | None) -> Any:
    if isinstance(type, TensorType):
        return [size if known(size) else -1 for size in type.shape], type.dtype.name
    return [_outline(type.element)] if isinstance(type, TypedArray) else type


def _fresh(type: Type | None) -> Any:
    """Return the type with new symbols, for another tensor that has it."""
    return covering(type, type)


def _sharper(old: TensorType, new: Type | None) -> Type:
    if not isinstance(new, TensorType) or new.ndim != old.ndim:
        return new or old
    pairs = zip(old.shape, new.shape, strict=True)
    return TensorType(tuple(now if known(now) else before for before, now in pairs), new.dtype)


def _assumed_types(op: Op, args: dict[str, Any]) -> Sequence[Type | None]:
    first = args[op.inputs[0]].type if op.inputs and isinstance(args[op.inputs[0]], Value) else None
    element = _fresh(element_of(first))
    if op.name == "array_write":
        return [covering(first, TypedArray(element=_fresh(args["x"].type)))]
    if op.name in ("assign_array", "slice_array", "create_array_like"):
        return [first]
    if op.name in ("array_read", "slice_array_dense", "array_pop"):
        return [first, element][-len(op.outputs) :]
    if op.name == "array_to_tensor" and element is not None:
        out, sizes = op.infer({**args, "x": ArrayType((element,))})
        shape = list(out.shape)
        shape[args["axis"]] = unknown()
        return [TensorType(tuple(shape), out.dtype), TensorType((unknown(),), sizes.dtype)]
    if op.name == "squeeze" and isinstance(first, TensorType) and first.ndim and not _computed(args["axis"]):
        listed = {axis % first.ndim for axis in args["axis"]}
        shape = [1 if axis in listed and not known(size) else size for axis, size in enumerate(first.shape)]
        if listed:
            return infer_types(op, {**args, "x": Value(TensorType(tuple(shape), first.dtype))})
    return []


def _is_placeholder(value: Value) -> bool:
    """Tell whether a literal stands for a variable that has no value yet, in our readers or in Paddle 2."""
    if value.data is None or value.name or value.dtype.kind != "f":
        return False
    return value.shape == (0,) or (
        value.shape == (1,) and math.isclose(value.data[0], 1.77113e27, rel_tol=1e-6)
    )


def _is_filled_scalar(value: Value) -> bool:
    """Exporters start a variable that only the loop assigns as one of these."""
    is_filled = value.data is not None or (value.producer is not None and value.producer.op.name == "full")
    return is_filled and not value.name and isinstance(value.type, TensorType) and value.ndim == 0


def _computed(numbers: Any) -> bool:
    return isinstance(numbers, Value) or Value in map(type, numbers)


class Assuming(Rewriter):
    def append(self, op: Op, args: dict[str, Any], results: tuple[Any, ...]) -> None:
        super().append(op, args, results)
        outputs = self.block.nodes[-1].outputs
        if not all(isinstance(value.type, TensorType) for value in outputs):
            try:
                types = _assumed_types(op, args)
            except Undecided:
                return
            for value, type in zip(outputs, types, strict=False):
                value.type = type or value.type

    def _copy_node(self, node: Node) -> Sequence[Value | None]:
        """Keep what was known of the results' sizes. A computed attribute no longer shows it."""
        start, copies = len(self.block.nodes), super()._copy_node(node)
        made = self.block.nodes[start:]
        for old, new in zip(node.outputs, copies, strict=True):
            if new is not None and new.producer in made and isinstance(old.type, TensorType):
                new.type = _sharper(old.type, new.type)
        return copies

    def branch(
        self, cond: Value, if_true: Callable[[], Sequence[Value]], if_false: Callable[[], Sequence[Value]]
    ) -> list[Value]:
        results = super().branch(cond, if_true, if_false)
        blocks = self.block.nodes[-1].blocks
        for position, result in enumerate(results):
            first, second = (block.results[position] for block in blocks)
            if isinstance(result.type, ArrayType):
                result.type = covering(first.type, second.type)
            for block, own, other in ((blocks[0], first, second), (blocks[1], second, first)):
                if result.type is None and _is_placeholder(own) and isinstance(other.type, TensorType):
                    block.results[position], result.type = self._placeholder(other.type), _fresh(other.type)
        return results

    def _placeholder(self, like: TensorType) -> Value:
        return self.constant(np.zeros([size if known(size) else 1 for size in like.shape], like.dtype))

    def _copy_loop(self, cond: Value, values: list[Value], body: Block) -> list[Value]:
        """Build the body until the loop values' types cover what it yields. A size that stays is kept."""
        values, types = list(values), [_fresh(value.type) for value in values]
        is_unset = [
            _is_placeholder(value) or (not self._old_uses[arg] and _is_filled_scalar(value))
            for value, arg in zip(values, body.args, strict=True)
        ]

        def build(*args: Value) -> list[Value]:
            for arg, type in zip(args, types, strict=True):
                arg.type = type
            return self.copy(body, args)

        while True:
            results = self.loop(cond, values, build)
            yielded = self.block.nodes[-1].blocks[0].results[1:]
            wider = [covering(type, value.type) for type, value in zip(types, yielded, strict=True)]
            for position, value in enumerate(yielded):
                if is_unset[position] and wider[position] is None and isinstance(value.type, TensorType):
                    values[position], wider[position] = self._placeholder(value.type), _fresh(value.type)
                    is_unset[position] = False
            if [*map(_outline, wider)] == [*map(_outline, types)]:
                for result, type in zip(results, wider, strict=True):
                    result.type = type
                return results
            self.block.nodes.pop()
            types = wider
