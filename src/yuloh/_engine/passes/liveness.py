"""Which values a block's results depend on, looking through branches and loops value by value."""

from __future__ import annotations

from ..ir import IF, WHILE, Block, Value
from .rewriter import holds_check


def live_values(block: Block, with_checks: bool) -> set[Value]:
    """A loop's result and its body's argument are live together."""
    needs: dict[Value, list[Value]] = {}
    for node in block.walk():
        for position, value in enumerate(node.outputs):
            if node.op is IF:
                needs[value] = [node.args["cond"], *(branch.results[position] for branch in node.blocks)]
            elif node.op is WHILE:
                (body,), first = node.blocks, node.args["values"][position]
                arg, following = body.args[position], body.results[position + 1]
                needs[value], needs[arg] = (
                    [node.args["cond"], body.results[0], first, following, arg],
                    [value],
                )
            else:
                needs[value] = node.operands()
    live, pending = set(), list(block.results)
    for node in filter(holds_check, block.walk() if with_checks else ()):
        pending += [node.args["cond"]] if node.blocks else node.outputs
        pending += node.blocks[0].results[:1] if node.op is WHILE else []
    while pending:
        if (value := pending.pop()) not in live:
            live.add(value)
            pending += needs.get(value, ())
    return live
