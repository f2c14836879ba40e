"""Gathers elementwise nodes into `fused` nodes, each of which makes one pass over memory."""

from __future__ import annotations

from collections import Counter, defaultdict

from ..base.dtypes import FLOAT32
from ..ir import Block, Node, Op, Operand, TensorType, Value, registry
from ..ir.builder import infer_by_decomposing
from ..ir.sizes import same
from ..kernels.elements import Recipe, Step
from ..ops.declare import Tensor

_MAX_INPUTS = 12
_MAX_STEPS = 32


def _replay(inputs: list[Tensor], recipe: Recipe) -> Operand:
    values = list(inputs)
    for step in recipe.steps:
        values.append(registry[step.op](**step.arguments(values)))
    return values[-1]


FUSED = Op("fused", _replay, infer_by_decomposing, is_composite=True)


def _reduce(inputs: list[Tensor], recipe: Recipe, kind: str, axis: tuple[int, ...], keepdim: bool) -> Operand:
    return registry[kind](FUSED(inputs, recipe), axis, keepdim=keepdim)


FUSED_REDUCTION = Op("fused_reduction", _reduce, infer_by_decomposing, is_composite=True)


def fuse_reductions(block: Block, uses: Counter[Value]) -> None:
    """Let each float32 sum or mean do the fused node before it, in place, if nothing else reads that."""
    fused = {node.outputs[0]: node for node in block.nodes if node.op is FUSED}
    taken: set[Node] = set()
    for position, node in enumerate(block.nodes):
        for nested in node.blocks:
            fuse_reductions(nested, uses)
        if node.op.name not in ("sum", "mean") or node.computed_attributes():
            continue
        x, out = node.args["x"], node.outputs[0]
        if x in fused and uses[x] == 1 and x.type is not None and x.dtype == out.dtype == FLOAT32:
            attributes = {"kind": node.op.name, "axis": node.args["axis"], "keepdim": node.args["keepdim"]}
            block.nodes[position] = Node(FUSED_REDUCTION, fused[x].args | attributes, node.results)
            taken.add(fused[x])
    block.nodes = [node for node in block.nodes if node not in taken]


def fuse_elementwise(block: Block) -> None:
    """Replace every elementwise node, in place. A node joins a group when only that group reads it."""
    groups: dict[Node, list[Node]] = {}  # by last node, with the members in reverse
    readers: dict[Value, set[Node | None]] = defaultdict(set)  # the groups that read a value; None for others
    for value in block.results:
        readers[value].add(None)
    for node in reversed(block.nodes):
        for nested in node.blocks:
            fuse_elementwise(nested)
        last = None
        if is_elementwise(node):
            last, *others = readers[node.outputs[0]] or {None}
            if last is None or others or not _can_join(node, groups[last]):
                last = node
            groups.setdefault(last, []).append(node)
        for value in node.reads():
            readers[value].add(last)
    block.nodes = [
        _fused_node(groups[node][::-1]) if node in groups else node
        for node in block.nodes
        if node in groups or not is_elementwise(node)
    ]


def is_elementwise(node: Node) -> bool:
    op = node.op
    has_plain_inputs = all(isinstance(node.args[name], Value) for name in op.inputs)
    return op.element is not None and has_plain_inputs and not node.computed_attributes()


def _can_join(node: Node, members: list[Node]) -> bool:
    fits = len(members) < _MAX_STEPS and len(_inputs_of([node, *members])) <= _MAX_INPUTS
    return fits and not _is_broadcast(node.outputs[0], members[0].outputs[0])


def _is_broadcast(value: Value, result: Value) -> bool:
    """Tell whether `value` seems smaller than `result`, so that fusing would compute it many times over."""
    if not isinstance(value.type, TensorType) or not isinstance(result.type, TensorType):
        return False
    padded = (1,) * (result.ndim - value.ndim) + value.shape
    return any(same(size, 1) and not same(full, 1) for size, full in zip(padded, result.shape, strict=False))


def _inputs_of(members: list[Node]) -> list[Value]:
    inner = {node.outputs[0] for node in members}
    operands = (node.args[name] for node in members for name in node.op.inputs)
    return list(dict.fromkeys(value for value in operands if value not in inner))


def _fused_node(members: list[Node]) -> Node:
    inputs = _inputs_of(members)
    return Node(FUSED, {"inputs": inputs, "recipe": recipe_of(members, inputs)[0]}, members[-1].results)


def recipe_of(members: list[Node], inputs: list[Value]) -> tuple[Recipe, dict[Value, int]]:
    """Return the recipe of some elementwise nodes, and the number that each value has in it."""
    numbers = {value: index for index, value in enumerate([*inputs, *(node.outputs[0] for node in members)])}
    steps = [
        Step(
            node.op.name,
            tuple(numbers[node.args[name]] for name in node.op.inputs),
            tuple((name, arg) for name, arg in node.args.items() if name not in node.op.inputs),
        )
        for node in members
    ]
    return Recipe(steps), numbers
