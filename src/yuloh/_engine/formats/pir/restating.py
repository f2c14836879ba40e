"""Which nodes a `.json` file cannot take as they are, and what stands in for them."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from ...ir import IF, WHILE, Graph, Node, TensorType, Value, ops, registry
from ...passes.lowering import lower
from ..substitutes import CHECKING, SUBSTITUTES, by_arguments, current_builder
from .binding import LOD_INPUTS
from .encoding import ELEMENT_TAGS
from .limits import is_nan, limits_on
from .signatures import NEED_LOD, NOT_IN_PADDLE, signature_of

TARGET = "Paddle 3's .json format"


def restate(graph: Graph) -> Graph:
    """Return a graph whose nodes can all be written, and whose values all have types."""
    lowered = lower(_without_lod_outputs(graph), TARGET, _refusal, dict.fromkeys(registry, _restate_node))
    # The sizes that the inputs declare go only into types, since programs do run on other sizes.
    open_types = [arg.type for arg in lowered.body.args]
    try:
        _declare_sizes(lowered)
        return lower(lowered, TARGET, _refusal_of_types, {})
    except (ValueError, IndexError):  # the model cannot run on the sizes that it declares
        for arg, type in zip(lowered.body.args, open_types, strict=True):
            arg.type = type
        return lower(lowered, TARGET, _refusal_of_types, {})


def _without_lod_outputs(graph: Graph) -> Graph:
    """Paddle 3 keeps no LoD with an output. An op that reads one is still refused."""
    dropped = {port.lod_index for port in graph.outputs}
    kept = [index for index in range(len(graph.body.results)) if index not in dropped]
    body = dataclasses.replace(graph.body, results=[graph.body.results[index] for index in kept])
    outputs = [
        dataclasses.replace(port, index=kept.index(port.index), lod_index=None) for port in graph.outputs
    ]
    return dataclasses.replace(graph, body=body, outputs=outputs)


def _declare_sizes(graph: Graph) -> None:
    for port in graph.inputs:
        arg = graph.body.args[port.index]
        if port.shape is not None and isinstance(arg.type, TensorType) and arg.ndim == len(port.shape):
            sizes = (own if size < 0 else size for own, size in zip(arg.shape, port.shape, strict=True))
            arg.type = TensorType(tuple(sizes), arg.dtype)


def _refusal(node: Node) -> str | None:
    name = node.op.name
    if node.op in (IF, WHILE) or name == "check_condition":
        return None
    if name in NEED_LOD or any(node.args.get(lod) is not None for lod in LOD_INPUTS):
        return "it needs a LoD"
    if name in NOT_IN_PADDLE:
        return ""
    if limit := next(limits_on(node), None):
        return limit.reason
    if fixed := [item for item in node.computed_attributes() if item in signature_of(node.op).attributes]:
        return f"its {fixed[0]} must be a constant"
    if unreadable := [item for item in signature_of(node.op).attributes if is_nan(node.args[item])]:
        return f"its {unreadable[0]} is NaN"
    return None


def _restate_node(node: Node) -> Any:
    if limit := next(limits_on(node), None):
        return limit.restate and limit.restate(node, **node.args)
    return _SUBSTITUTES[node.op.name](node) if node.op.name in _SUBSTITUTES else None


def _refusal_of_types(node: Node) -> str | None:
    operands, values = node.operands(), [*node.outputs, *(arg for block in node.blocks for arg in block.args)]
    if any(value.type is None for value in values) and all(value.type is not None for value in operands):
        return "the rank or dtype of its result is known only at run time"
    for value in (*operands, *values):
        if isinstance(value.type, TensorType) and value.dtype not in ELEMENT_TAGS:
            return f"the format has no {value.dtype.name}"
    return None


def _mark_no_detections(detections: Value, counts: Value) -> Any:
    builder = current_builder()
    marker = builder.constant(np.full((1, 1), -1, detections.dtype))
    (out,) = builder.branch(ops.numel(detections) > 0, lambda: [detections], lambda: [marker])
    return out, ops.counts_to_lod(counts)


_SUBSTITUTES = SUBSTITUTES | CHECKING | {"mark_no_detections": by_arguments(_mark_no_detections)}
