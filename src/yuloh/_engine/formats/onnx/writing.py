"""Writes a graph of ONNX nodes as a ModelProto."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
import onnx
from onnx import helper

from ...base.dtypes import BOOL, INT64
from ...ir import IF, WHILE, Block, Graph, Node, TensorType, Value, known
from .nodes import NODE, code_of, require_opset

SIZE_LIMIT = 2**31 - 1  # protobuf's
_SHARED_BYTES = 256  # equal constants up to this size are stored once


def write_model(graph: Graph, opset: int, with_shapes: bool = False) -> bytes:
    """`with_shapes` declares the shape of every value in the main graph, and not only of its ports."""
    _check_size(sum(value.data.nbytes for value in _constants(graph.body) if value.data is not None))
    imports = [helper.make_opsetid("", opset)]
    model = helper.make_model(
        _Writer().main_graph(graph, with_shapes),
        opset_imports=imports,
        ir_version=helper.find_min_ir_version_for(imports),
        producer_name="yuloh",
    )
    _check_size(model.ByteSize())
    return model.SerializeToString()


def _constants(block: Block) -> list[Value]:
    return list({id(value.data): value for value in block.free_values()}.values())


def _check_size(size: int) -> None:
    if size > SIZE_LIMIT:
        raise ValueError(
            f"The model takes {size / 2**30:.1f} GiB, and an ONNX file holds less than 2 GiB. "
            "Export it in parts, or in float16."
        )


def _source(value: Value) -> Value:
    while value.producer and value.producer.op is NODE and value.producer.args["op_type"] == "Identity":
        (value,) = value.producer.operands()
    return value


class _Writer:
    def __init__(self) -> None:
        self._names: dict[Any, str] = {}
        self._taken: set[str] = set()
        self._numbers = itertools.count()
        self._scopes: list[tuple[Block | None, list[onnx.TensorProto]]] = [(None, [])]
        self._size_names: dict[Any, str] = {}

    def main_graph(self, graph: Graph, with_shapes: bool) -> onnx.GraphProto:
        body = graph.body
        for port, value in zip(graph.inputs, body.args, strict=True):
            self._names[value] = self._claim(port.name)
        names, copies = [], []
        for port, value in zip(graph.outputs, map(_source, body.results), strict=True):
            is_input = value in body.args and self._names[value] == port.name and port.name not in names
            names.append(port.name if is_input else self._claim(port.name))
            if value.producer and value not in self._names:
                self._names[value] = names[-1]
            elif not is_input:
                copies.append((value, names[-1]))
        nodes = self._nodes(body) + [self._copy(value, name) for value, name in copies]
        inputs = [self._port(self._name(value), value) for value in body.args]
        outputs = list(map(self._port, names, body.results))
        shapes = self._inner_shapes(body, names) if with_shapes else []
        return helper.make_graph(nodes, "model", inputs, outputs, self._scopes[0][1], value_info=shapes)

    def _inner_shapes(self, block: Block, outputs: list[str]) -> list[onnx.ValueInfoProto]:
        values = [value for node in block.nodes for value in node.outputs if value in self._names]
        return [
            self._port(self._names[value], value)
            for value in values
            if isinstance(value.type, TensorType) and self._names[value] not in outputs
        ]

    def _claim(self, wanted: str) -> str:
        name = wanted
        while not name or name in self._taken:
            name = f"{wanted}.{next(self._numbers)}"
        self._taken.add(name)
        return name

    def _fresh(self, stem: str) -> str:
        return self._claim(f"{stem}.{next(self._numbers)}")

    def _name(self, value: Value) -> str:
        value = _source(value)
        if (data := value.data) is None:
            return self._names[value]
        # Shape inference sees only the constants of a node's own block.
        is_small = data.nbytes <= _SHARED_BYTES and not value.name
        scope, initializers = self._scopes[-1 if is_small else 0]
        key = (scope, data.dtype, data.shape, data.tobytes()) if is_small else id(data)
        if key not in self._names:
            name = self._names[key] = self._claim(value.name) if value.name else self._fresh("constant")
            tensor = onnx.TensorProto(name=name, data_type=code_of(data.dtype), dims=data.shape)
            tensor.raw_data = np.ascontiguousarray(data).tobytes()
            initializers.append(tensor)
        return self._names[key]

    def _define(self, value: Value, stem: str) -> str:
        if value not in self._names:
            self._names[value] = self._fresh(stem)
        return self._names[value]

    def _port(self, name: str, value: Value) -> onnx.ValueInfoProto:
        sizes = [
            int(size) if known(size) else self._size_names.setdefault(size, f"{name}_dim{axis}")
            for axis, size in enumerate(value.shape)
        ]
        return helper.make_tensor_value_info(name, code_of(value.dtype), sizes)

    def _copy(self, value: Value, name: str) -> onnx.NodeProto:
        return helper.make_node("Identity", [self._name(value)], [name], self._fresh("Identity"))

    def _nodes(self, block: Block) -> list[onnx.NodeProto]:
        return [self._node(node) for node in block.nodes if node.args.get("op_type") != "Identity"]

    def _node(self, node: Node) -> onnx.NodeProto:
        inputs = list(map(self._name, node.operands()))
        attributes: dict[str, Any]
        if node.op is IF:
            op_type = "If"
            attributes = dict(
                zip(("then_branch", "else_branch"), map(self._nested, node.blocks), strict=True)
            )
        elif node.op is WHILE:
            op_type, inputs = "Loop", ["", *inputs]
            counters = [Value(TensorType((), INT64)), Value(TensorType((), BOOL))]
            attributes = {"body": self._nested(node.blocks[0], *counters)}
        else:
            op_type, attributes = node.args["op_type"], node.args["attributes"]
            placed = dict(zip(node.args["slots"], inputs, strict=True))
            inputs = [placed.get(slot, "") for slot in range(max(placed, default=-1) + 1)]
        outputs = [self._define(value, op_type.lower()) for value in node.outputs]
        return helper.make_node(op_type, inputs, outputs, self._fresh(op_type), **attributes)

    def _nested(self, block: Block, *leading: Value) -> onnx.GraphProto:
        inputs = [_described(self._define(value, "loop_value"), value) for value in (*leading, *block.args)]
        self._scopes.append((block, []))
        nodes, outputs = self._nodes(block), []
        own = {value for node in block.nodes for value in node.outputs}
        for value in block.results:
            if not isinstance(value.type, TensorType):
                require_opset(13, "control flow on sequences")
            # Each result needs a name of its own, from a node of this block.
            if _source(value) in own:
                own.remove(_source(value))
                name = self._name(value)
            else:
                name = self._fresh("result")
                if not isinstance(value.type, TensorType):
                    require_opset(14, "Identity of a sequence")
                nodes.append(self._copy(value, name))
            outputs.append(_described(name, value))
        return helper.make_graph(nodes, self._fresh("block"), inputs, outputs, self._scopes.pop()[1])


def _described(name: str, value: Value) -> onnx.ValueInfoProto:
    if not isinstance(value.type, TensorType):
        return onnx.ValueInfoProto(name=name)
    return helper.make_tensor_value_info(name, code_of(value.dtype), [None] * value.ndim)
