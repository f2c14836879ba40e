"""Gives attention and its gradient to cuDNN whole, where the passes would write them out in plain ops."""

from __future__ import annotations

import dataclasses
import functools
from typing import Any

from ....eager import evaluate
from ....ir import Block, Node, Op, TensorType
from ....ops.attention import ATTENTION, ATTENTION_GRAD
from ....passes.rewriter import Rewriter, rewrite, rule
from ....passes.simplify import expand_composite
from ...planning.views import View
from ..device import Libraries
from ..planner import LOWERINGS, GpuPlanner
from .cudnn import Attention

_KINDS = {ATTENTION: "sdpa", ATTENTION_GRAD: "sdpa_backward"}
_HOLDERS = {"flash_attn", "memory_efficient_attention", ATTENTION.name, ATTENTION_GRAD.name}


def _as_primitive(op: Op) -> Op:
    @functools.wraps(op.function)
    def reference(**args: Any) -> Any:
        return evaluate(op, args)

    LOWERINGS.add(name := f"cudnn_{op.name}")(functools.partial(_lower, op))
    return dataclasses.replace(op, name=name, function=reference, is_composite=False)


def _lower(op: Op, planner: GpuPlanner, types: tuple[TensorType, ...], /, **args: Any) -> tuple[View, ...]:
    args = op.map_inputs(planner.dense_for_library, args)
    q, k, v = (args[name] for name in "qkv")
    problem = Attention(_KINDS[op], q.dtype, q.shape, k.shape, v.shape, args["scale"], args["causal"])
    results = tuple(planner.allocate(*type) for type in types)
    if planner.call_library(problem, [*(args[name] for name in op.inputs), *results]):
        return results
    return op.function(**args)


_PRIMITIVES = {op: _as_primitive(op) for op in _KINDS}


def keep_whole(block: Block, libraries: Libraries) -> Block:
    """Return the block with primitives in place of the attention that cuDNN may take."""

    @rule(ATTENTION.name, ATTENTION_GRAD.name)
    def use_cudnn(graph: Rewriter, node: Node) -> Any:
        q, v = node.args["q"], node.args["v"]
        # A decoder's one query meets new sizes at every token, and cuDNN compiles a kernel for each.
        if q.shape[1] == 1 or q.shape[3] % 8 or v.shape[3] % 8:
            return None
        return _PRIMITIVES[node.op](**node.args) if libraries.offers(_KINDS[node.op], q.dtype) else None

    if _HOLDERS.isdisjoint(node.op.name for node in block.walk()):
        return block
    return rewrite(block, [use_cudnn, expand_composite])
