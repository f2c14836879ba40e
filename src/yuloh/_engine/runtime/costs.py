"""Counting a graph's arithmetic.

A FLOP count here is twice the multiply-adds of convolutions, matrix products and recurrent layers, as
their definitions give them. Biases, activations, norms and pooling are left out.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from ..base.dtypes import Array
from ..eager import EAGER, EagerTensor
from ..ir import Block, Graph, Node, Op
from ..ir.schema import using
from .interpreter import Interpreter, Step, node_step, variables

_Args = dict[str, Any]


def count_flops(graph: Graph, args: Sequence[Any]) -> Counter[str]:
    """Return the FLOPs of one run, by op name.

    The graph really runs, on reference kernels, since its loops and some of its sizes depend on the data.
    """
    flops: Counter[str] = Counter()
    Interpreter(graph.body, _counting_steps).run(args, flops)
    return +flops


def _matmul(args: _Args, out: Array) -> int:
    x = args["x"]
    return out.size * x.shape[-2 if args["transpose_x"] and x.ndim > 1 else -1]


def _convolution(args: _Args, out: Array) -> int:
    return out.size * math.prod(args["filter"].shape[1:])


def _transposed_convolution(args: _Args, out: Array) -> int:
    return args["x"].size * math.prod(args["filter"].shape[1:])


def _sequence_cell(args: _Args, out: Array) -> int:
    return len(out) * args["weight"].size


def _sequence_convolution(args: _Args, out: Array) -> int:
    return len(out) * args["filter"].size


def _scan(args: _Args, out: Array) -> int:
    return math.prod(out.shape[:2]) * args["weight"].size


# Multiply-adds, from a primitive op's arguments and first result. A composite op costs what its parts do.
_MULTIPLY_ADDS: dict[str, Callable[[_Args, Array], int]] = {
    "conv2d": _convolution,
    "conv2d_transpose": _transposed_convolution,
    "conv3d": _convolution,
    "conv3d_transpose": _transposed_convolution,
    "deformable_conv": _convolution,
    "gru": _sequence_cell,
    "gru_unit": _sequence_cell,
    "lstm": _sequence_cell,
    "matmul": _matmul,
    "rnn_scan": _scan,
    "sequence_conv": _sequence_convolution,
}


def flops_of(op: Op, args: _Args, results: Any) -> int:
    """Return the FLOPs of one eager call. A composite op has none of its own."""
    if op.name not in _MULTIPLY_ADDS or op.is_composite:
        return 0
    data = op.map_inputs(lambda tensor: tensor.data, args)
    return 2 * _MULTIPLY_ADDS[op.name](data, op.pack(results)[0].data)


class _CountingMode:
    """Eager mode, with a tally."""

    def __init__(self) -> None:
        self.flops = 0

    def constant(self, data: Array) -> EagerTensor:
        return EAGER.constant(data)

    def apply(self, op: Op, args: _Args) -> Any:
        results = EAGER.apply(op, args)
        self.flops += flops_of(op, args, results)
        return results


def _counting_steps(block: Block) -> list[Step]:
    return [node_step(node, _counting_steps) if node.blocks else _CountingStep(node) for node in block.nodes]


class _CountingStep:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.reads, self.writes = variables(node.operands()), node.outputs

    def run(self, data: list[Any], flops: Counter[str]) -> Sequence[Any]:
        op, scope, mode = self.node.op, dict(zip(self.reads, data, strict=True)), _CountingMode()
        args = self.node.map_args(lambda value: scope.get(value, value.data))
        for name in self.node.computed_attributes():
            args[name] = op.attribute_from_data(name, args[name])
        with using(mode):
            results = op.pack(mode.apply(op, op.map_inputs(EagerTensor, args)))
        flops[op.name] += mode.flops
        return self.node.outputs_among(op.map_results(lambda tensor: tensor.data, results))
