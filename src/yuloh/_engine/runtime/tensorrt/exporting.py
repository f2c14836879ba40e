"""A graph as the ONNX model that TensorRT is given."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Sequence
from typing import NamedTuple

from ...base.dtypes import BFLOAT16
from ...base.errors import ExportError
from ...formats.legacy.arithmetic import WITH_AXIS
from ...formats.legacy.table import RENAMINGS, RULES
from ...formats.onnx.exporting import check, encode
from ...ir import Graph, registry

Shapes = Sequence[tuple[int, ...] | None]  # one for each input, with -1 for an open size


class Export(NamedTuple):
    data: bytes
    excluded_types: set[str]  # ONNX's, for the ops that must stay out of the engines
    is_quantised: bool


def input_name(position: int) -> str:
    """A model's own names may hold the commas and colons that divide the provider's lists of shapes."""
    return f"input_{position}"


def export(graph: Graph, shapes: Shapes, excluded_ops: Sequence[str]) -> Export:
    for port in (*graph.inputs, *graph.outputs):
        if port.dtype == BFLOAT16:
            raise NotImplementedError(f"TensorRT cannot exchange {port.name!r} with NumPy: it is bfloat16.")
    excluded = [op for name in excluded_ops for op in _ops_called(name)]
    made = {op: set[str]() for op in (*excluded, "dequantize_linear")}
    try:
        # The provider refuses to cut a model at a value whose shape is not declared.
        data = encode(_declared(graph, shapes), None, with_shapes=True, made=made)
    except ExportError as error:
        raise NotImplementedError(
            f"{error} TensorRT takes models through ONNX, so run this one without enable_tensorrt_engine."
        ) from error
    except ValueError as error:
        raise ValueError(f"TensorRT takes models through ONNX, and the export failed. {error}") from error
    types = {type for op in excluded for type in made[op]}
    return Export(data, types, "DequantizeLinear" in made["dequantize_linear"])


def check_shapes(graph: Graph, shapes: Shapes) -> None:
    """Raise what any other predictor would, if an op cannot take inputs of these shapes."""
    check(_declared(graph, shapes))


def _declared(graph: Graph, shapes: Shapes) -> Graph:
    inputs = [
        dataclasses.replace(port, name=input_name(position), shape=shape)
        for position, (port, shape) in enumerate(zip(graph.inputs, shapes, strict=True))
    ]
    return dataclasses.replace(graph, inputs=inputs)


def _ops_called(name: str) -> set[str]:
    """Return our ops for a name of Paddle's, in either of its formats."""
    bare = name.removeprefix("pd_op.").removesuffix("_")
    candidates = {bare, WITH_AXIS.get(bare, bare)}
    if bare in RENAMINGS:
        candidates.add(RENAMINGS[bare].target)
    elif bare in RULES:
        stem = re.sub("^reduce_|_v2$|2$", "", bare)
        candidates |= {stem, stem.replace("_", "")}
    if not (found := {op for op in candidates if op in registry}):
        raise ValueError(
            f"exp_disable_tensorrt_ops: {name!r} is not an op of Paddle 3, or a plain alias of one. Name ops "
            "as in 'conv2d' or 'pd_op.softmax'. Tensors cannot be named."
        )
    return found
