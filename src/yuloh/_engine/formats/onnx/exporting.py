"""From a graph to the bytes of an ONNX file, in the lowest opset that will do."""

from __future__ import annotations

import functools
import operator
import warnings
from collections.abc import Mapping
from typing import Any

from ...base.dtypes import COMPLEXES
from ...base.errors import ExportError
from ...ir import Graph, Node, TensorType, registry
from ...passes.lowering import Substitute, lower
from . import creation, detection, elementwise, images, indexing, layers, nms, reductions, shapes  # noqa: F401
from .control_flow import settle
from .nodes import NEWEST_OPSET, NODE, OLDEST_OPSET, NeedsOpset, builder, opset
from .table import restate
from .writing import write_model

DEFAULT_OPSET = 17


def encode(
    graph: Graph, asked: int | None, with_shapes: bool = False, made: Mapping[str, set[str]] | None = None
) -> bytes:
    """For each op that `made` names, its set gains the types of the ONNX nodes that the op became."""
    if asked is not None and not 1 <= operator.index(asked) <= NEWEST_OPSET:
        raise ValueError(
            f"ONNX opset {asked} cannot be written. Choose from {OLDEST_OPSET} to {NEWEST_OPSET}."
        )
    version = DEFAULT_OPSET if asked is None else max(operator.index(asked), OLDEST_OPSET)
    cause = "it is the oldest that yuloh writes"
    while True:
        token = opset.set(version)
        try:
            data = write_model(_lowered(graph, made or {}), version, with_shapes)
            break
        except NeedsOpset as need:
            version, cause = need.version, f"the model needs its {need.feature}"
        finally:
            opset.reset(token)
    if asked is not None and version != asked:
        message = f"ONNX opset {version} is used instead of {asked}, because {cause}."
        warnings.warn(message, stacklevel=4)
    return data


def check(graph: Graph) -> None:
    """Raise an op's own error if it cannot take what the inputs' declared shapes lead to."""
    token = opset.set(NEWEST_OPSET)
    try:
        settle(graph)
    finally:
        opset.reset(token)


def _lowered(graph: Graph, made: Mapping[str, set[str]]) -> Graph:
    reasons: dict[str, str] = {}

    def refusal(node: Node) -> str | None:
        if node.blocks:
            is_typed = all(value.type is not None for value in node.blocks[0].args or node.outputs)
            return None if is_typed else "when a value's rank or dtype depends on the path taken"
        return None if node.op is NODE else reasons.get(node.op.name, "")

    def watched(node: Node) -> Any:
        start = len(nodes := builder().block.nodes)
        results = restate(node, reasons)
        if results is None and node.op.is_composite and not node.computed_attributes():
            results = node.op.function(**node.args)
        made[node.op.name].update(new.args["op_type"] for new in nodes[start:] if new.op is NODE)
        return results

    substitutes: dict[str, Substitute] = dict.fromkeys(registry, functools.partial(restate, reasons=reasons))
    substitutes.update(dict.fromkeys(made, watched))
    lowered = lower(settle(graph), "ONNX", refusal, substitutes, with_checks=False)
    for port, value in zip(lowered.outputs, lowered.body.results, strict=True):
        if not isinstance(value.type, TensorType):
            raise ExportError("ONNX", {"fetch": f"of {port.name}, which is a tensor array"})
        if value.dtype in COMPLEXES:
            raise ExportError("ONNX", {"fetch": f"of {port.name}, which is {value.dtype.name}"})
    return lowered
