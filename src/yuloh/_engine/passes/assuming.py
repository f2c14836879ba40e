"""`Assuming`: a rewriter that gives a type to values whose rank the shape rules leave open.

Files declare a type for every value, so they assume what Paddle's exporter does: a squeeze drops the axes
that it lists, and the tensors in an array are alike in rank and dtype.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

from ..ir import ArrayType, Block, Op, TensorType, Type, Undecided, Value, known, unknown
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

    def branch(
        self, cond: Value, if_true: Callable[[], Sequence[Value]], if_false: Callable[[], Sequence[Value]]
    ) -> list[Value]:
        results = super().branch(cond, if_true, if_false)
        blocks = self.block.nodes[-1].blocks
        for result, first, second in zip(results, blocks[0].results, blocks[1].results, strict=True):
            if isinstance(result.type, ArrayType):
                result.type = covering(first.type, second.type)
        return results

    def _copy_loop(self, cond: Value, values: list[Value], body: Block) -> list[Value]:
        """Build the body until the loop values' types cover what it yields. A size that stays is kept."""
        types = [_fresh(value.type) for value in values]

        def build(*args: Value) -> list[Value]:
            for arg, type in zip(args, types, strict=True):
                arg.type = type
            return self.copy(body, args)

        while True:
            results = self.loop(cond, values, build)
            yielded = self.block.nodes[-1].blocks[0].results[1:]
            wider = [covering(type, value.type) for type, value in zip(types, yielded, strict=True)]
            if [*map(_outline, wider)] == [*map(_outline, types)]:
                for result, type in zip(results, wider, strict=True):
                    result.type = type
                return results
            self.block.nodes.pop()
            types = wider
