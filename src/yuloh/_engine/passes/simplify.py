"""Rules that fold constants, expand composites, and say the same thing in fewer ways."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..base.dtypes import FLOAT32, FLOAT64
from ..eager import evaluate
from ..ir import Node, TensorType, known, ops
from ..ir.checking import OP_FAULTS
from .rewriter import Rewriter, rule

_MAX_GROWTH = 1 << 20  # elements that folding may add to a model's weights, for each node
_MAX_FILLED = 1 << 13  # a plan reads a larger `full` from one element, where a constant would hold them all


@rule()
def fold_constants(graph: Rewriter, node: Node) -> Any:
    operands = node.operands()
    if node.op.random or node.op.mutates or any(value.data is None for value in operands):
        return None
    types = [value.type for value in node.outputs]
    if not all(isinstance(type, TensorType) for type in types):
        return None
    size = sum(value.size for value in node.outputs)
    if known(size) and size > sum(value.size for value in operands) + _MAX_GROWTH:
        return None
    if node.op.name == "full" and known(size) and size > _MAX_FILLED:
        return None
    if graph.elements_to_fold < (size if known(size) else 0):
        return None
    try:
        results = evaluate(node.op, node.map_args(lambda value: value.data))
    except OP_FAULTS:
        return None  # The node may lie in a branch that never runs. If it does run, it raises then.
    graph.elements_to_fold -= sum(map(np.size, node.op.flat_results(results)))
    return node.op.unpack(node.op.map_results(graph.constant, results))


@rule()
def expand_composite(graph: Rewriter, node: Node) -> Any:
    if (
        not node.op.is_composite
        or node.computed_attributes()
        or any(value.type is None for value in node.outputs)
    ):
        return None
    return node.op.function(**node.args)


@rule("assign", "share_data", "cast")
def drop_identity(graph: Rewriter, node: Node) -> Any:
    """Values never change, so a copy is the thing itself."""
    (x,) = node.operands()
    return x if node.op.name != "cast" or x.dtype == node.args["dtype"] else None


@rule("scale")
def split_scale(graph: Rewriter, node: Node) -> Any:
    """As operands, the two numbers can fold into weights, and need no kernel of their own."""
    x, scale, bias = node.args["x"], node.args["scale"], node.args["bias"]
    if node.computed_attributes() or x.dtype not in (FLOAT32, FLOAT64):
        return None
    if bias != 0 and not node.args["bias_after_scale"]:
        x, bias = x + bias, 0
    x = x if scale == 1 else x * scale
    return x if bias == 0 else x + bias


@rule("add", "multiply")
def put_constant_last(graph: Rewriter, node: Node) -> Any:
    x, y = node.args["x"], node.args["y"]
    return node.op(y, x) if x.data is not None and y.data is None else None


@rule("subtract")
def add_negated_constant(graph: Rewriter, node: Node) -> Any:
    x, y = node.args["x"], node.args["y"]
    return ops.add(x, np.negative(y.data)) if y.data is not None and y.dtype == x.dtype == FLOAT32 else None


RULES = [
    fold_constants,
    expand_composite,
    drop_identity,
    split_scale,
    put_constant_last,
    add_negated_constant,
]
