"""TensorRT checks no index. Those that follow from a model's integer inputs are checked on the host first."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ...base.dtypes import BOOL, INTEGERS
from ...ir import Block, Node, TensorType, Value, known
from ...ops.indices import check_range
from ...passes.rewriter import remove_dead_nodes
from ..interpreter import Interpreter

# An op's index, the input that it picks from, the axis if the op has no such argument, and whether it may be
# negative.
_INDEXED = {
    "embedding": ("x", "weight", 0, False),
    "gather": ("index", "x", None, True),
    "index_select": ("index", "x", None, True),
    "index_add": ("index", "x", None, True),
    "index_sample": ("index", "x", 1, False),
    "scatter": ("index", "x", 0, True),
    "take_along_axis": ("indices", "arr", None, True),
    "put_along_axis": ("indices", "arr", None, True),
}


class _Check(NamedTuple):
    op_name: str
    indices: Value
    size: Callable[[Sequence[Any]], int]  # of the model's arguments
    from_end: bool
    padding: int = -1


class IndexChecks:
    def __init__(self, body: Block) -> None:
        cheap, nodes = set(filter(_is_whole, body.args)), []
        self._checks: list[_Check] = []
        for node in body.nodes:
            if (check := _check_for(node, body)) and check.indices in cheap:
                self._checks.append(check)
            if _is_integer_work(node) and all(
                item in cheap or item.data is not None for item in node.operands()
            ):
                nodes.append(node)
                cheap.update(node.outputs)
        block = Block(body.args, nodes, [check.indices for check in self._checks])
        remove_dead_nodes(block)
        self._indices = Interpreter(block)

    def run(self, args: Sequence[Any]) -> None:
        for check, index in zip(self._checks, self._indices.run(args), strict=True):
            used = index if check.padding == -1 else index[index != check.padding]
            check_range(check.op_name, used, check.size(args), from_end=check.from_end)


def _is_whole(value: Value) -> bool:
    return isinstance(value.type, TensorType) and (value.dtype in INTEGERS or value.dtype == BOOL)


def _is_integer_work(node: Node) -> bool:
    return not (node.blocks or node.op.random or node.op.mutates) and all(map(_is_whole, node.outputs))


def _check_for(node: Node, body: Block) -> _Check | None:
    name, args, padding = node.op.name, node.args, node.args.get("padding_idx", -1)
    if node.computed_attributes():
        return None
    if name == "one_hot":
        return _Check(name, args["x"], lambda _: int(args["num_classes"]), False)
    if name not in _INDEXED:
        return None
    index, source_name, fixed_axis, from_end = _INDEXED[name]
    source, axis = args[source_name], int(args["axis"]) if fixed_axis is None else fixed_axis
    if source in body.args:
        position = body.args.index(source)
        return _Check(name, args[index], lambda data: data[position].shape[axis], from_end, padding)
    if isinstance(source.type, TensorType) and known(source.shape[axis]):
        return _Check(name, args[index], lambda _: source.shape[axis], from_end, padding)
    return None
