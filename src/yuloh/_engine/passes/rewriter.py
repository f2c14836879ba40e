"""The rewrite engine: copies a block node by node, offering each node to the rules first.

What a rule builds is offered to the rules in turn, so one walk goes as far as they can.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..ir import IF, WHILE, ArrayType, Block, Builder, Node, Op, TensorType, Type, Undecided, Value, unknown
from ..ir.checking import OP_FAULTS, blame

# Folding may make this many elements, and so many more for each in the graph's constants. Without a bound,
# forty nodes that each join a constant to itself would fill any memory.
_FREELY_FOLDED, _FOLDED_PER_ELEMENT = 1 << 26, 64
_MOST_ATTEMPTS = 8  # at a loop, before nothing is assumed about any of its values


class Rule(NamedTuple):
    op_names: frozenset[str]  # empty for every op
    function: Callable[[Rewriter, Node], Any]


def rule(*op_names: str) -> Callable[[Callable[[Rewriter, Node], Any]], Rule]:
    """Declare a rule. It returns what the op would, built from other ops, or None to decline.

    Raising Undecided declines too, so a rule may ask for any size without checking that it is known.
    """
    return lambda function: Rule(frozenset(op_names), function)


def rewrite(block: Block, rules: Sequence[Rule], hits: Counter[str] | None = None) -> Block:
    return Rewriter(rules, use_counts(block), Counter() if hits is None else hits).rewritten(block)


def use_counts(block: Block) -> Counter[Value]:
    counts = Counter(block.results)
    for node in block.walk():
        counts.update(node.operands())
        for nested in node.blocks:
            counts.update(nested.results)
    return counts


def holds_check(node: Node) -> bool:
    return node.op.name == "check_condition" or any(
        holds_check(inner) for block in node.blocks for inner in block.nodes
    )


def remove_dead_nodes(block: Block) -> None:
    live, kept = set(block.results), []
    for node in reversed(block.nodes):
        if node.op.mutates or not live.isdisjoint(node.outputs) or holds_check(node):
            for nested in node.blocks:
                remove_dead_nodes(nested)
            live.update(node.reads())
            kept.append(node)
    block.nodes = kept[::-1]


class Rewriter(Builder):
    keeps_names = False  # of the parameters that come through unchanged, as a file needs

    def __init__(self, rules: Sequence[Rule], old_uses: Counter[Value], hits: Counter[str]) -> None:
        super().__init__()
        self._rules, self._hits = rules, hits
        self._old_uses, self._uses = old_uses, Counter[Value]()
        self._copies: dict[Value, Value] = {}
        self._root = self.block
        self._changing: dict[Block, set[int]] = {}  # each loop's values that change their rank or dtype
        stored = sum(value.data.size for value in old_uses if value.data is not None)
        self.elements_to_fold = _FREELY_FOLDED + _FOLDED_PER_ELEMENT * stored

    def rewritten(self, block: Block) -> Block:
        """Copy a whole graph's block into this rewriter's own, and return that."""
        with self.active():
            args = [self.argument(value.type, value.name) for value in block.args]
            self.block.results = self.copy(block, args)
        remove_dead_nodes(self.block)
        return self.block

    def sole_producer(self, value: Value, *op_names: str) -> Node | None:
        """Return the node that makes `value`, if it is one of these ops and nothing else needs its result."""
        node = value.producer
        return node if node and node.op.name in op_names and self._uses[value] <= 1 else None

    def apply(self, op: Op, args: dict[str, Any], counts: Sequence[int] = ()) -> Any:
        results = super().apply(op, args, counts)
        nodes = self.block.nodes
        position, node = len(nodes) - 1, nodes.pop()
        for op_names, function in self._rules:
            if op_names and op.name not in op_names:
                continue
            try:
                replacement = function(self, node)
            except Undecided:
                replacement = None
            if replacement is not None:
                self._hits[function.__name__] += 1
                return replacement
            del nodes[position:]
        nodes.append(node)
        return results

    def copy(self, block: Block, args: Sequence[Value]) -> list[Value]:
        self._map(block.args, args)
        for node in block.nodes:
            self._map(node.outputs, self._copy_node(node))
        return [self._copy_of(value) for value in block.results]

    def _map(self, old: Sequence[Value], new: Sequence[Value | None]) -> None:
        for before, after in zip(old, new, strict=True):
            after = self.constant(np.zeros(0, np.float32)) if after is None else after
            self._copies[before] = after
            self._uses[after] += self._old_uses[before]

    def _copy_of(self, value: Value) -> Value:
        if value.data is not None and value not in self._copies:
            self._map([value], [self.constant(value.data, value.name if self.keeps_names else None)])
        return self._copies[value]

    def _copy_node(self, node: Node) -> Sequence[Value | None]:
        args = node.map_args(self._copy_of)
        if node.op is IF:
            return self._copy_branch(args["cond"], *node.blocks)
        if node.op is WHILE:
            return self._copy_loop(args["cond"], args["values"], node.blocks[0])
        counts = [len(result) for result in node.results if isinstance(result, list)]
        try:
            return node.outputs_among(node.op.pack(self.apply(node.op, args, counts)))
        except OP_FAULTS as error:
            if self.block is self._root:
                blame(node.op, args, error)
        # A nested node may never run on such operands: a loop value can start as a placeholder that the
        # first iteration skips. If it does run on them, it raises then.
        results = node.op.map_results(
            lambda value: Value(ArrayType() if isinstance(value.type, ArrayType) else None), node.results
        )
        self.block.nodes.append(Node(node.op, args, results))
        return self.block.nodes[-1].outputs

    def _copy_branch(self, cond: Value, if_true: Block, if_false: Block) -> list[Value]:
        if cond.data is not None and cond.data.size == 1:
            return self.copy(if_true if cond.data.item() else if_false, [])
        return self.branch(cond, lambda: self.copy(if_true, []), lambda: self.copy(if_false, []))

    def _copy_loop(self, cond: Value, values: list[Value], body: Block) -> list[Value]:
        """Assume that each loop value keeps its rank and dtype, and build again without those that do not."""
        # An outer loop that is built again must not have to find these again, or nesting would cost 2**depth.
        changing = self._changing.setdefault(body, set())
        attempts = 0
        while True:
            types = [
                None if at in changing else _with_any_sizes(value.type) for at, value in enumerate(values)
            ]

            def build(*args: Value, types: list[Type | None] = types) -> list[Value]:
                for arg, type in zip(args, types, strict=True):
                    arg.type = type
                return self.copy(body, args)

            results = self.loop(cond, values, build)
            yielded = self.block.nodes[-1].blocks[0].results[1:]
            broken = [
                index
                for index, type in enumerate(types)
                if type and _kind(type) != _kind(yielded[index].type)
            ]
            if not broken:
                for result, type in zip(results, types, strict=True):
                    result.type = _with_any_sizes(type)
                return results
            self.block.nodes.pop()
            attempts += 1
            changing.update(broken if attempts < _MOST_ATTEMPTS else range(len(values)))


def _with_any_sizes(type: Type | None) -> Type | None:
    if isinstance(type, TensorType):
        return TensorType(tuple(unknown() for _ in type.shape), type.dtype)
    return type and ArrayType()


def _kind(type: Type | None) -> Any:
    return (type.ndim, type.dtype.name) if isinstance(type, TensorType) else type
