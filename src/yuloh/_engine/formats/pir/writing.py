"""Writes a graph as a `.json` program of format version 4, which Paddle 3.3 reads."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...base import dtypes
from ...base.dtypes import Array
from ...ir import IF, WHILE, ArrayType, Block, Graph, Node, TensorType, Value
from ...ir.catalogue import CUSTOM_PREFIX
from ...ir.schema import Kind
from ...passes.assuming import element_of
from . import encoding
from .document import RESPELLED
from .encoding import Record, attribute
from .program import Program, Slot
from .restating import restate
from .signatures import signature_of

_SPELLINGS = {(op, ours): theirs for (op, theirs), ours in RESPELLED.items()}
_CHANGE_THEIR_ARRAY = {"array_write": "array_write_", "array_pop": "array_pop"}
_UNUSED = TensorType((-1,), dtypes.FLOAT32)
# The results that we may not compute, and that do not have the dtype of the op's first result.
_UNUSED_DTYPES = {"reserve_space": dtypes.UINT8, "mask": dtypes.UINT8, "dropout_state_out": dtypes.UINT8}


def write_graph(graph: Graph) -> tuple[bytes, dict[str, Array]]:
    """Return the program, and its parameters in the order of the params file."""
    writer = _Writer(restate(graph))
    document = writer.document()
    parameters = dict(sorted(writer.program.parameters.items()))
    return json.dumps(document, separators=(",", ":"), allow_nan=False).encode(), parameters


class _Writer:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.program = Program(reserved=graph.parameters().keys() | {port.name for port in graph.inputs})
        self.slots: dict[Value, Slot] = {}
        self.elements = _array_elements(graph.body)
        self.read = {value for node in graph.body.walk() for value in node.reads()} | {*graph.body.results}

    def document(self) -> Record:
        body, program = self.graph.body, self.program
        for port in self.graph.inputs:
            type = body.args[port.index].tensor_type
            self.slots[body.args[port.index]] = program.input(port.name, type)
        self.nodes(body)
        for column, port in enumerate(self.graph.outputs):
            program.output(port.name, column, self.slot(body.results[port.index]))
        return program.document()

    # Values

    def slot(self, value: Value) -> Slot:
        if value.data is None:
            return self.slots[value]
        if value.name:
            return self.program.parameter(value.name, value.data, value.name not in self.graph.frozen)
        return self.program.literal(value.data)

    def type(self, value: Value) -> Record:
        if isinstance(value.type, ArrayType):
            return encoding.array_type(self.elements.get(value, _UNUSED))
        return encoding.tensor_type(value.tensor_type)

    def yield_results(self, block: Block) -> list[Slot]:
        """Paddle hands results on by sharing their memory, in whatever layout, so each is a plain copy."""
        local = {*block.args, *(value for node in block.nodes for value in node.outputs)}
        slots = []
        for value in block.results:
            is_spare = isinstance(value.type, ArrayType) and value in local
            slots.append(self.slot(value) if is_spare else self.program.distinct_copy(self.slot(value)))
            local.discard(value)
        self.program.append("2.yield", slots, [], [])
        return slots

    def operand(self, node: Node, name: str) -> Slot | None:
        arg, kind, program = node.args[name], node.op.parameters[name].kind, self.program
        if arg is None:
            return program.full((0,), 0, dtypes.UINT8) if name == "dropout_state_in" else None
        if name == "size_tensor":
            items = [arg] if isinstance(arg, Value) else arg
            return program.combine([self.number(item, dtypes.INT32) for item in items]) if items else None
        if isinstance(arg, Value):
            return self.slot(arg)
        if kind is Kind.TENSORS:
            return program.combine([*map(self.slot, arg)])
        if kind is Kind.SCALAR:
            return self.number(arg, _scalar_dtype(arg))
        if kind is Kind.FLOAT_ARRAY or name == "out_size":
            return (
                self.vector(arg, dtypes.FLOAT32 if kind is Kind.FLOAT_ARRAY else dtypes.INT32)
                if arg
                else None
            )
        # oneDNN's pooling takes no list.
        return self.vector(arg, dtypes.INT64, joined=name == "kernel_size")

    def number(self, item: Any, dtype: dtypes.DType) -> Slot:
        """Return a vector of one element."""
        if not isinstance(item, Value):
            return self.program.literal(np.array([item], dtype), for_attribute=True)
        slot = self.slot(item)
        if item.ndim != 1:
            shape = self.program.literal(np.array([1], np.int64), for_attribute=True)
            slot = self.program.simple("reshape", [slot, shape], TensorType((1,), item.dtype))
        return slot if item.dtype == dtype else self.program.cast(slot, TensorType((1,), dtype))

    def vector(self, items: Sequence[Any], dtype: dtypes.DType, *, joined: bool = False) -> Slot:
        if Value not in map(type, items):
            return self.program.literal(np.array(items, dtype), for_attribute=True)
        parts = self.program.combine([self.number(item, dtype) for item in items])
        if dtype == dtypes.INT64 and not joined:
            return parts
        axis = self.number(0, dtypes.INT32)
        return self.program.simple("concat", [parts, axis], TensorType((len(items),), dtype))

    # Nodes

    def nodes(self, block: Block) -> None:
        last_reader = {value: node for node in block.nodes for value in node.reads()}
        local = {*block.args, *(value for node in block.nodes for value in node.outputs)} - {*block.results}
        for node in block.nodes:
            # The arrays that this node may change, since nothing needs them as they were.
            spent = {value for value in node.operands() if value in local and last_reader[value] is node}
            if node.op is IF:
                self.branch(node)
            elif node.op is WHILE:
                self.loop(node, spent - {*node.blocks[0].free_values()})
            elif node.op.name == "check_condition":
                self.check(node)
            else:
                self.declared_op(node, spent)

    def declared_op(self, node: Node, spent: set[Value]) -> None:
        op, signature, program = node.op, signature_of(node.op), self.program
        operands = [self.operand(node, name) for name in signature.operands]
        if op.name in _CHANGE_THEIR_ARRAY and (array := node.args[op.inputs[0]]) not in spent:
            operands[0] = program.copy(self.slot(array))
        args = node.args
        if op.name == "create_array":
            args = {"dtype": self.elements.get(node.outputs[0], _UNUSED).dtype}
        attributes = [
            attribute(_SPELLINGS.get((op.name, name), name), kind, args[name])
            for name, kind in signature.attributes.items()
        ]
        attributes += [attribute("place", "place", "any")] if signature.takes_place else []
        results = [pair for pair in zip(op.outputs, node.results, strict=True) if pair[0] != "out_lod"]
        types = [self.result_type(node, name, result) for name, result in results]
        slots = program.append(self.name_of(node), operands, attributes, types, is_constant=op.is_constant)
        for (_, result), slot in zip(results, slots, strict=True):
            if isinstance(result, list):
                self.slots.update(zip(result, program.split(slot), strict=False))
            elif result is not None:
                self.slots[result] = slot
        self.pass_through(node)

    def pass_through(self, node: Node) -> None:
        """Our op gives back some of its inputs, where Paddle's leaves those results unset."""
        args, results = node.args, dict(zip(node.op.output_names, node.results, strict=True))
        if node.op.name == "einsum":
            given = dict(zip(node.outputs[1:], args["x"] * 2, strict=True))
        elif "out_scale" in results and args.get("is_test"):
            given = {results["out_scale"]: args.get("in_scale", args.get("scale"))}
        else:
            return
        self.slots.update(
            {result: self.slot(x) for result, x in given.items() if result in self.read and x is not None}
        )

    def name_of(self, node: Node) -> str:
        name = node.op.name.replace(CUSTOM_PREFIX, "3.")  # the number of that dialect
        if name == "batch_norm":
            # Only the in-place form moves the running statistics when Paddle trains the model.
            is_stored = all(
                node.args[name].data is not None and node.args[name].name for name in ("mean", "variance")
            )
            return "batch_norm_" if is_stored and self.read.isdisjoint(node.outputs[1:]) else name
        return "share_data_" if name == "share_data" else _CHANGE_THEIR_ARRAY.get(name, name)

    def result_type(self, node: Node, name: str, result: Any) -> Record:
        if isinstance(result, Value):
            return self.type(result)
        if isinstance(result, list) and result:
            return encoding.list_type([*map(self.type, result)])
        if name.endswith("*"):
            inputs = node.args[node.op.inputs[0]]
            return encoding.list_type([*map(self.type, inputs)] if isinstance(inputs, list) else [])
        return encoding.tensor_type(_UNUSED._replace(dtype=_UNUSED_DTYPES.get(name, node.outputs[0].dtype)))

    def check(self, node: Node) -> None:
        program, scalar = self.program, TensorType((), dtypes.BOOL)
        settings = [attribute("axis", "[i64]", []), attribute("keepdim", "bool", False)]
        holds = program.simple("all", [self.slot(node.args["cond"])], scalar, settings)
        program.append("assert", [holds, program.combine([holds])], [attribute("summarize", "i64", 20)], [])
        self.slots[node.outputs[0]] = holds

    def branch(self, node: Node) -> None:
        cond, regions, yielded = self.slot(node.args["cond"]), [], []
        for block in node.blocks:
            with self.program.region([]) as region:
                self.nodes(block)
                yielded += self.yield_results(block)
            regions.append(region)
        self.control("if", node, [cond], regions, yielded)

    def loop(self, node: Node, spent: set[Value]) -> None:
        block, program, values = node.blocks[0], self.program, node.args["values"]
        operands = [program.copy(self.slot(node.args["cond"]))]
        for position, value in enumerate(values):
            is_spare = value in spent and isinstance(value.type, ArrayType) and value not in values[:position]
            operands.append(self.slot(value) if is_spare else program.copy(self.slot(value)))
        args = [program.argument(self.type(value)) for value in block.args]
        self.slots.update(zip(block.args, args, strict=True))
        with program.region(args) as region:
            self.nodes(block)
            yielded = self.yield_results(block)
        self.control("while", node, operands, [region], yielded)

    def control(
        self, name: str, node: Node, operands: list[Slot], regions: list[Record], yielded: list[Slot]
    ) -> None:
        types = [*map(self.type, node.outputs)]
        slots = self.program.append(name, operands, [], types, regions=regions, also_reads=yielded)
        self.slots.update(zip(node.outputs, slots, strict=True))


def _scalar_dtype(number: Any) -> dtypes.DType:
    return np.asarray(number).dtype


def _array_elements(body: Block) -> dict[Value, TensorType]:
    """Return what each tensor array holds, or will hold. Paddle declares that even for an empty one."""
    groups: list[list[Value]] = []
    for node in body.walk():
        if node.op is IF:
            groups += map(list, zip(node.outputs, *(block.results for block in node.blocks), strict=True))
        elif node.op is WHILE:
            block = node.blocks[0]
            groups += map(
                list, zip(node.outputs, node.args["values"], block.args, block.results[1:], strict=True)
            )
        else:
            groups.append([*node.outputs, *node.operands()])
    groups = [arrays for group in groups if (arrays := [v for v in group if isinstance(v.type, ArrayType)])]
    elements: dict[Value, TensorType] = {}
    for group in [*reversed(groups)] * 2:
        found = (elements.get(value) or element_of(value.type) for value in group)
        if (element := next(filter(None, found), None)) is not None:
            elements.update(dict.fromkeys(group, TensorType((-1,) * element.ndim, element.dtype)))
    return elements
