"""Which nodes a `.json` file cannot take as they are, and what stands in for them."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from ...ir import IF, WHILE, Graph, Node, TensorType, Value, ops
from ...passes.lowering import Substitute, lower
from ..substitutes import SUBSTITUTES, as_type, by_arguments, current_builder
from .encoding import ELEMENT_TAGS
from .signatures import LOD_INPUTS, NEED_LOD, NOT_IN_PADDLE, signature_of

TARGET = "Paddle 3's .json format"

_SUBSTITUTES: dict[str, Substitute] = dict(SUBSTITUTES)
_LIMITS: dict[str, Callable[[Node], Any]] = {}


def restate(graph: Graph) -> Graph:
    """Return a graph whose nodes can all be written, and whose values all have types."""
    lowered = lower(_without_lod_outputs(graph), TARGET, _refusal, _SUBSTITUTES)
    # The sizes that the inputs declare go only into types, since programs do run on other sizes.
    open_types = [arg.type for arg in lowered.body.args]
    try:
        _declare_sizes(lowered)
        return lower(lowered, TARGET, _refusal_of_types, _SUBSTITUTES)
    except (ValueError, IndexError):  # the model cannot run on the sizes that it declares
        for arg, type in zip(lowered.body.args, open_types, strict=True):
            arg.type = type
        return lower(lowered, TARGET, _refusal_of_types, _SUBSTITUTES)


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
    if fixed := [item for item in node.computed_attributes() if item in signature_of(node.op).attributes]:
        return f"its {fixed[0]} must be a constant"
    return (_LIMITS[name](node) or None) if name in _LIMITS else None


def _refusal_of_types(node: Node) -> str | None:
    if (reason := _refusal(node)) is not None:
        return reason
    operands, values = node.operands(), [*node.outputs, *(arg for block in node.blocks for arg in block.args)]
    if any(value.type is None for value in values) and all(value.type is not None for value in operands):
        return "the rank or dtype of its result is known only at run time"
    for value in (*operands, *values):
        if isinstance(value.type, TensorType) and value.dtype not in ELEMENT_TAGS:
            return f"the format has no {value.dtype.name}"
    return None


def _substitute(function: Callable[..., Any]) -> Callable[..., Any]:
    _SUBSTITUTES[function.__name__] = by_arguments(function)
    return function


def _limit(*names: str) -> Callable[[Callable[[Node], Any]], Any]:
    """Declare the calls of an op that Paddle cannot take. The function gives the reason, if any."""
    return lambda function: _LIMITS.update(dict.fromkeys(names, function))


def _as_tensor(number: Any, dtype: Any) -> Any:
    if isinstance(number, Value):
        return as_type(number if number.ndim == 0 else ops.reshape(number, ()), dtype)
    with np.errstate(all="ignore"):
        return current_builder().constant(np.array(number).astype(dtype))


@_limit("full")
def _inexact_full(node: Node) -> Any:
    value = node.args["value"]
    return (isinstance(value, complex) or (isinstance(value, int) and abs(value) > 2**53)) and "its value"


@_substitute
def full(shape: Any, value: Any, dtype: Any) -> Any:
    return ops.full_with_tensor(_as_tensor(value, dtype), shape, dtype)


@_substitute
def scale(x: Value, scale: Any, bias: Any, bias_after_scale: bool) -> Any:
    offset = _as_tensor(bias, x.dtype)
    return ops.scale(x, scale) + offset if bias_after_scale else ops.scale(x + offset, scale)


@_substitute
def pow(x: Value, y: Any) -> Any:
    return ops.elementwise_pow(x, _as_tensor(y, x.dtype))
