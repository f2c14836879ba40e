"""Restates a graph in the ops that a file format has, keeping its dynamic sizes and its parameters' names."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import Any

from ..base.errors import ExportError
from ..ir import IF, Block, Graph, Node, Undecided, Value
from ..ir.measuring import MeasuringBuilder
from .assuming import Assuming
from .liveness import live_values
from .rewriter import Rewriter, Rule, holds_check, use_counts

# Takes a node, and returns what its op would, built from other ops. It returns None to leave the node alone.
Substitute = Callable[[Node], Any]


class Lowerer(Assuming, MeasuringBuilder):
    """It leaves out what no result needs. Exported loops carry many such values, whose types change."""

    keeps_names = True

    def __init__(self, rules: Sequence[Rule], body: Block, with_checks: bool) -> None:
        super().__init__(rules, use_counts(body), Counter())
        self.live, self._with_checks = live_values(body, with_checks), with_checks

    def copy(self, block: Block, args: Sequence[Value]) -> list[Value]:
        self._map(block.args, args)
        for node in block.nodes:
            if self.live.isdisjoint(node.outputs) and not (self._with_checks and holds_check(node)):
                continue
            if node.blocks:
                self._map([*filter(self.live.__contains__, node.outputs)], self._copy_live_part(node))
            else:
                self._map(node.outputs, self._copy_node(node))
        return [self._copy_of(value) for value in block.results]

    def _copy_live_part(self, node: Node) -> list[Value]:
        kept, cond = [value in self.live for value in node.outputs], self._copy_of(node.args["cond"])
        if node.op is IF:
            branches = [Block([], block.nodes, [*compress(block.results, kept)]) for block in node.blocks]
            return self._copy_branch(cond, *branches)
        (body,), values = node.blocks, [*map(self._copy_of, compress(node.args["values"], kept))]
        results = [*compress(body.results, [True, *kept])]
        return self._copy_loop(cond, values, Block([*compress(body.args, kept)], body.nodes, results))


def lower(
    graph: Graph,
    target: str,
    refusal: Callable[[Node], str | None],
    substitutes: Mapping[str, Substitute],
    with_checks: bool = True,
) -> Graph:
    """Return a graph for which `refusal` gives None on every node, or raise an ExportError that names ops.

    `refusal` says why the target cannot take a node as it is; "" will do. Such a node gives way to its
    substitute or else its decomposition. Both may use symbolic sizes as attributes and as operands.
    Without `with_checks`, asserts are left out.
    """
    undecided: dict[str, str] = {}

    def restate(builder: Rewriter, node: Node) -> Any:
        if refusal(node) is None:
            return None
        try:
            substitute = substitutes.get(node.op.name)
            if (results := substitute and substitute(node)) is not None:
                return results
            if node.op.is_composite and not node.computed_attributes():
                return node.op.function(**node.args)
        except Undecided as error:
            undecided[node.op.name] = str(error)
        return None

    body = Lowerer([Rule(frozenset(), restate)], graph.body, with_checks).rewritten(graph.body)
    reasons = {
        node.op.name: reason or undecided.get(node.op.name, "")
        for node in body.walk()
        if (reason := refusal(node)) is not None
    }
    if reasons:
        raise ExportError(target, reasons)
    return dataclasses.replace(graph, body=body)
