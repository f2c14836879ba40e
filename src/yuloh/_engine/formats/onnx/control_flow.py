"""Gives every value the rank and dtype that ONNX needs, through branches, loops and tensor arrays.

Our graphs let a variable start as a blank, and let an array's items have any type. Here a blank gives way to
a stand-in of the type that the variable comes to have, and an array becomes a sequence of one rank and dtype.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...base.dtypes import BOOL, FLOAT32, INT32, INT64
from ...ir import ArrayType, Block, Graph, Node, TensorType, Type, Value, known, ops, unknown
from ...passes.assuming import TypedArray, covering, element_of
from ...passes.lowering import Lowerer
from ...passes.rewriter import Rewriter, Rule, remove_dead_nodes, rule
from .nodes import (
    any_sizes,
    as_dtype,
    as_size,
    code_of,
    constant,
    counting,
    emit,
    listed,
    number,
    take,
)
from .table import fold


def settle(graph: Graph) -> Graph:
    """Return the graph with an argument of the declared shape for each input, and with no LoD."""
    settler = _Settler(_RULES, graph.body)
    with settler.active():
        given = {}
        for port in graph.inputs:
            type = graph.body.args[port.index].tensor_type
            if port.shape is not None and len(port.shape) == type.ndim:
                pairs = zip(port.shape, type.shape, strict=True)
                type = type._replace(shape=tuple(own if size < 0 else size for size, own in pairs))
            given[port.index] = settler.argument(type, port.name)
        args = [given[index] if index in given else _empty(None) for index in range(len(graph.body.args))]
        results = settler.copy(graph.body, args)
    settler.block.results = [results[port.index] for port in graph.outputs]
    remove_dead_nodes(settler.block)
    inputs, outputs = (
        [dataclasses.replace(port, index=index, lod_index=None) for index, port in enumerate(ports)]
        for ports in (graph.inputs, graph.outputs)
    )
    return Graph(settler.block, inputs, outputs)


class _Settler(Lowerer):
    def __init__(self, rules: Sequence[Rule], body: Block) -> None:
        super().__init__(rules, body, with_checks=False)
        self._blanks: set[Value] = set()

    def _is_blank(self, value: Value) -> bool:
        if isinstance(value.type, ArrayType):
            return not isinstance(value.type, TypedArray)
        return value in self._blanks or (value.data is not None and value.type == ((0,), FLOAT32))

    def _copy_branch(self, cond: Value, if_true: Block, if_false: Block) -> list[Value]:
        if cond.data is not None and cond.data.size == 1:
            return super()._copy_branch(cond, if_true, if_false)
        results = super()._copy_branch(_condition(cond), if_true, if_false)
        node = self.block.nodes[-1]
        for index, result in enumerate(results):
            if all(self._is_blank(block.results[index]) for block in node.blocks):
                self._blanks.add(result)
            for block, other in (node.blocks, node.blocks[::-1]):
                own, wanted = block.results[index], other.results[index].type
                if self._is_blank(own) and wanted is not None and _kind(own.type) != _kind(wanted):
                    with self.inside(block):
                        block.results[index] = _stand_in(own, wanted)
            result.type = covering(*(block.results[index].type for block in node.blocks))
        return results

    def _copy_loop(self, cond: Value, values: list[Value], body: Block) -> list[Value]:
        """Assume that each loop value keeps its type, and build again with less assumed until that holds."""
        cond, values, types = _condition(cond), list(values), [value.type for value in values]
        # What the body never reads is a blank too, if it is a constant: Paddle 3 starts such values at 0.
        replaceable = {
            index
            for index, (value, arg) in enumerate(zip(values, body.args, strict=True))
            if self._is_blank(value) or (value.data is not None and not self._old_uses[arg])
        }

        def build(*args: Value) -> list[Value]:
            for arg, value, type in zip(args, values, types, strict=True):
                arg.type = _fresh(type)
                if self._is_blank(value):
                    self._blanks.add(arg)
            again, *yielded = self.copy(body, args)
            return [_condition(again), *yielded]

        while True:
            results = self.loop(cond, values, build)
            node = self.block.nodes.pop()
            yielded = [value.type for value in node.blocks[0].results[1:]]
            late = [
                index
                for index in sorted(replaceable)
                if yielded[index] is not None and _kind(yielded[index]) != _kind(types[index])
            ]
            for index in late:
                values[index] = _stand_in(values[index], yielded[index])
                types[index] = values[index].type
                replaceable.remove(index)
            if late:
                continue
            wider = list(map(covering, types, yielded))
            if list(map(_facts, wider)) == list(map(_facts, types)):
                break
            types = wider
        self.block.nodes.append(node)
        for result, type in zip(results, types, strict=True):
            result.type = _fresh(type)
        return results


def _condition(cond: Value) -> Value:
    return number(cond, BOOL) if isinstance(cond.type, TensorType) else cond


def _kind(type: Type | None) -> Any:
    if isinstance(type, TypedArray):
        return "array", _kind(type.element)
    return (type.ndim, type.dtype.name) if isinstance(type, TensorType) else type


def _facts(type: Type | None) -> Any:
    tensor = element_of(type) or type
    shape = tensor.shape if isinstance(tensor, TensorType) else ()
    return _kind(type), [size if known(size) else None for size in shape]


def _fresh(type: Type | None) -> Any:
    return covering(type, type)


def _stand_in(blank: Value, wanted: Any) -> Value:
    if not isinstance(wanted, TensorType):
        return _empty(element_of(wanted))
    if blank.data is not None and blank.data.size == 1:
        return constant(blank.data.reshape((1,) * wanted.ndim).astype(wanted.dtype))
    return constant(np.zeros((0,) * wanted.ndim, wanted.dtype))


def _empty(item: TensorType | None) -> Value:
    out = TypedArray(element=item) if item else ArrayType()
    return emit("SequenceEmpty", dtype=code_of(item.dtype if item else FLOAT32), out=out)


def _item_of(array: Value) -> TensorType | None:
    return _fresh(element_of(array.type))


def _length(array: Value) -> Value:
    return emit("SequenceLength", array, out=TensorType((), INT64))


@rule("create_array")
def create_array(graph: Rewriter, node: Node) -> Any:
    return _empty(None)


@rule("assign_array", "assign", "share_data")
def drop_copy(graph: Rewriter, node: Node) -> Any:
    return node.args["x"]


@rule("array_length")
def array_length(graph: Rewriter, node: Node) -> Any:
    return ops.unsqueeze(_length(node.args["x"]), 0)


@rule("array_write")
def array_write(graph: Any, node: Node) -> Any:
    array, x, i = node.args["array"], node.args["x"], node.args["i"]
    out = covering(array.type, TypedArray(element=_fresh(x.tensor_type)))
    if (item := element_of(out)) is None:
        return None
    appends = _is_length(i, array)
    array = array if isinstance(array.type, TypedArray) else _empty(item)
    if appends:
        return emit("SequenceInsert", array, x, out=out)
    place, filler = number(i), constant(np.zeros((0,) * item.ndim, item.dtype))

    def grow(items: Value) -> list[Any]:
        items.type = out
        longer = emit("SequenceInsert", items, filler)
        return [_length(longer) <= place, longer]

    (array,) = graph.loop(_length(array) <= place, [array], grow)
    array.type = out
    return emit("SequenceInsert", emit("SequenceErase", array, place), x, place)


def _is_length(i: Any, array: Value) -> bool:
    source = i.producer if isinstance(i, Value) else None
    while source and source.op.name in ("unsqueeze", "reshape", "cast"):
        source = source.args["x"].producer
    return bool(source and source.args.get("op_type") == "SequenceLength" and source.operands()[0] is array)


@rule("array_read", "slice_array_dense", "array_pop")
def array_read(graph: Rewriter, node: Node) -> Any:
    array, place = node.args.values()
    if (item := _item_of(array)) is None:
        return None
    place = number(listed(place)[0] if node.op.name == "slice_array_dense" else place)
    found = emit("SequenceAt", array, place, out=item)
    return (emit("SequenceErase", array, place), found) if node.op.name == "array_pop" else found


@rule("slice_array")
def slice_array(graph: Any, node: Node) -> Any:
    array, starts, ends = node.args.values()
    if (item := _item_of(array)) is None:
        return None
    places = ops.slice(counting(as_size(_length(array))), [0], starts, ends)

    def append(index: Value, kept: Value) -> list[Any]:
        index.type, kept.type = TensorType((), INT64), array.type
        one = emit("SequenceAt", array, take(places, index, 0), out=item)
        return [index + 1 < ops.numel(places), index + 1, emit("SequenceInsert", kept, one)]

    _, kept = graph.loop(ops.numel(places) > 0, [number(0), _empty(item)], append)
    kept.type = array.type
    return kept


@rule("array_to_tensor")
def array_to_tensor(graph: Any, node: Node) -> Any:
    array, axis, stacks = node.args.values()
    if (item := _item_of(array)) is None or not item.ndim + stacks:
        return None
    shape, axis = list(item.shape), axis % (item.ndim + stacks)
    shape[axis : axis + 1 - stacks] = [unknown()]
    out = TensorType(tuple(shape), item.dtype)
    joined = emit("ConcatFromSequence", array, axis=axis, new_axis=int(stacks), out=out)

    def measure(index: Value, sizes: Value) -> list[Any]:
        index.type, sizes.type = TensorType((), INT64), any_sizes(1, INT64)
        one = emit("SequenceAt", array, index, out=_item_of(array))
        own_axis = node.args["axis"]
        size = ops.full((1,), one.shape[own_axis] if -one.ndim <= own_axis < one.ndim else 1, INT64)
        return [index + 1 < _length(array), index + 1, ops.concat([sizes, size], 0)]

    _, sizes = graph.loop(_length(array) > 0, [number(0), constant(np.zeros(0, INT64))], measure)
    sizes.type = any_sizes(1, INT64)
    return joined, as_dtype(sizes, INT32)


@rule("slice")
def read_known_sizes(graph: Rewriter, node: Node) -> Any:
    """A slice of a shape is a constant if the sizes in it are, whatever the others are."""
    source = node.args["input"].producer
    if not source or source.op.name not in ("shape", "shape64") or node.computed_attributes():
        return None
    sizes = source.args["input"].shape
    marked = np.array([size if known(size) else -1 for size in sizes], node.args["input"].dtype)
    part = ops.slice(**node.args | {"input": marked})
    return part if part.data is not None and (part.data >= 0).all() else None


_RULES = [
    Rule(frozenset(), fold),
    create_array,
    drop_copy,
    array_length,
    array_write,
    array_read,
    slice_array,
    array_to_tensor,
    read_known_sizes,
]
