"""Spelling a graph's nodes from last to first, and keeping only the steps whose results are needed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from ....ir import IF, WHILE, ArrayType, Block, Graph, Node, Value
from ....passes.rewriter import holds_check
from .forms import NO_NODE, Spelling, Step, spell
from .sequences import lod_source, with_lod

# Not a legacy op: an `assign` of a tensor array that nothing reads afterwards, so it can keep its variable.
MOVE = "move"


class Unavailable(Exception):
    """The model reads results that the forms of these ops do not give."""

    def __init__(self, reasons: dict[str, str]) -> None:
        self.reasons = reasons


@dataclass
class Control:
    """An `if` or `while`, with the positions of the results that it must carry out."""

    node: Node
    kept: list[int]
    blocks: list[Plan]
    movable: set[Value]  # the arrays among a loop's first values that nothing else reads any more


Plan: TypeAlias = list[Step | Control]


class GraphPlan(NamedTuple):
    steps: Plan
    outputs: list[Value]
    live: set[Value]


def plan_graph(graph: Graph, version: int) -> GraphPlan:
    results, lod_indices = graph.body.results, {port.lod_index for port in graph.outputs}
    live = {value for index, value in enumerate(results) if index not in lod_indices}
    steps = _plan_block(graph.body, live, version)
    # An input may have no LoD unless an op reads it. Then the outputs keep what Paddle's ops pass on.
    ending, outputs = Spelling(NO_NODE, version), []
    for port in graph.outputs:
        value, lod = results[port.index], None if port.lod_index is None else results[port.lod_index]
        is_certain = lod is not None and _has_levels(lod, live)
        # Pooling the only level leaves no LoD, and lod_reset would then read offsets from the elements.
        is_pooled = lod is not None and lod.producer is not None and lod.producer.op.name == "sequence_pool"
        outputs.append(with_lod(ending, value, lod) if is_certain and not is_pooled else value)
    if ending.steps:
        live.update(value for step in ending.steps for value in step.reads())
        steps = _plan_block(graph.body, live, version) + ending.steps
    return GraphPlan(steps, outputs, live)


def _has_levels(lod: Value, live: set[Value]) -> bool:
    """`lod_reset` fails on a LoD without levels, which is what some ops give."""
    if lod.producer is None:
        return lod in live
    return lod_source(lod) is lod and lod.producer.op.name not in (
        "sequence_pool",
        "sequence_expand",
        "ctc_align",
    )


def _plan_block(block: Block, live: set[Value], version: int) -> Plan:
    """`live` holds the values that are read after the block, and gains those that it reads."""
    plan: Plan = []
    own = {*block.args, *(value for node in block.nodes for value in node.outputs)}
    for node in reversed(block.nodes):
        if live.isdisjoint(node.outputs) and not holds_check(node):
            continue
        if node.op in (IF, WHILE):
            plan.append(_plan_control(node, live, own, version))
            continue
        steps = spell(node, version)
        written = {value for step in steps for value in step.writes()}
        if lacking := [value for value in node.outputs if value in live and value not in written]:
            raise Unavailable({node.op.name: f"its result {_output_name(node, lacking[0])}"})
        for step in reversed(steps):
            if step.writes() and live.isdisjoint(step.writes()):
                continue
            if step.type == "assign" and _is_movable(step.reads()[0], live, own):
                step.type = MOVE
            live.update(step.reads())
            plan.append(step)
    return plan[::-1]


def _is_movable(value: Value, live: set[Value], own: set[Value]) -> bool:
    return isinstance(value.type, ArrayType) and value in own and value not in live


def _plan_control(node: Node, live: set[Value], own: set[Value], version: int) -> Control:
    kept = [index for index, value in enumerate(node.outputs) if value in live]
    live.add(node.args["cond"])
    if node.op is IF:
        plans = []
        for block in node.blocks:
            live.update(block.results[index] for index in kept)
            plans.append(_plan_block(block, live, version))
        return Control(node, kept, plans, set())
    body = node.blocks[0]
    while True:
        inner = {body.results[0], *(body.results[index + 1] for index in kept)}
        plan = _plan_block(body, inner, version)
        needed = [index for index, arg in enumerate(body.args) if arg in inner or index in kept]
        if needed == kept:
            break
        kept = needed
    if any(_reads_as_lod(plan, body.args[index]) for index in kept):
        raise Unavailable({"while": "with a LoD among its loop values"})
    live.update(inner)
    first = [node.args["values"][index] for index in kept]
    movable = {value for value in first if _is_movable(value, live, own) and first.count(value) == 1}
    live.update(first)
    return Control(node, kept, [plan], movable)


def _reads_as_lod(plan: Plan, value: Value) -> bool:
    return isinstance(value.type, ArrayType) and any(
        any(_reads_as_lod(block, value) for block in item.blocks)
        if isinstance(item, Control)
        else item.type == "lod_reset" and value in item.reads()
        for item in plan
    )


def _output_name(node: Node, value: Value) -> str:
    pairs = zip(node.op.output_names, node.results, strict=True)
    return next(name for name, result in pairs if value in (result if type(result) is list else [result]))
