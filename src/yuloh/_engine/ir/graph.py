"""The graph: blocks of nodes in SSA form. Nothing in it is changed in place."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..base.dtypes import Array, DType
from .operand import Operand
from .schema import Op
from .types import Type


class Value(Operand):
    """A node's result, a block's argument, or a constant. A constant with a name is a model parameter."""

    __slots__ = ("data", "name", "producer")

    def __init__(self, type: Type | None, data: Array | None = None, name: str | None = None) -> None:
        self.type = type
        self.data = data
        self.name = name
        self.producer: Node | None = None

    def __repr__(self) -> str:
        return f"<value {self.name or ''} {self.type}>"


@dataclass(eq=False, repr=False)
class Node:
    """One use of an op. An argument is an attribute, a Value, or a sequence that holds Values."""

    op: Op
    args: dict[str, Any]
    results: tuple[Any, ...]
    blocks: tuple[Block, ...] = ()

    def __post_init__(self) -> None:
        self.outputs: list[Value] = self.op.flat_results(self.results)
        for value in self.outputs:
            value.producer = self

    def operands(self) -> list[Value]:
        """Return the values among the arguments."""
        found: list[Value] = []
        self.map_args(found.append)
        return found

    def reads(self) -> list[Value]:
        """Return the operands, and the outer values that the nested blocks use."""
        return self.operands() + [value for block in self.blocks for value in block.free_values()]

    def map_args(self, function: Callable[[Value], Any]) -> dict[str, Any]:
        """Return the arguments with `function` applied to each Value."""
        mapped = dict(self.args)
        for name, arg in self.args.items():
            if type(arg) is Value:
                mapped[name] = function(arg)
            elif type(arg) in (list, tuple) and Value in map(type, arg):
                mapped[name] = type(arg)(function(item) if type(item) is Value else item for item in arg)
        return mapped

    def computed_attributes(self) -> list[str]:
        """Return the names of the IntArray and Scalar arguments that are known only at run time."""
        return [
            name
            for name, arg in self.args.items()
            if name not in self.op.inputs
            and (type(arg) is Value or (type(arg) is tuple and Value in map(type, arg)))
        ]

    def outputs_among(self, results: Sequence[Any]) -> list[Any]:
        """Line the op's results up with `outputs`, which may have been made before their types were known."""
        flat = []
        for name, declared, result in zip(self.op.outputs, self.results, results, strict=True):
            if isinstance(declared, list):
                if len(result) != len(declared):
                    raise ValueError(
                        f"{self.op.name}: the model uses {len(declared)} tensors from {name[:-1]}, but these "
                        f"inputs give {len(result)}."
                    )
                flat += result
            elif declared is not None:
                flat.append(result)
        return flat

    def __repr__(self) -> str:
        return f"<node {self.op.name}>"


@dataclass(eq=False)
class Block:
    """Nodes in the order they run. They may read the values of enclosing blocks."""

    args: list[Value] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)

    def walk(self) -> Iterator[Node]:
        """Yield every node, nested ones too."""
        for node in self.nodes:
            yield node
            for block in node.blocks:
                yield from block.walk()

    def free_values(self) -> list[Value]:
        """Return the values, constants included, that this block uses and does not define."""
        defined = {*self.args, *(value for node in self.nodes for value in node.outputs)}
        used = [value for node in self.nodes for value in node.reads()] + self.results
        return [value for value in dict.fromkeys(used) if value not in defined]


@dataclass(frozen=True)
class Port:
    """A model's input or output, as its file declares it."""

    name: str
    index: int  # into the body's args or results
    shape: tuple[int, ...] | None = None  # -1 for an open size
    dtype: DType | None = None
    lod_index: int | None = None  # where its LoD travels, as a list of int64 offset arrays
    lod_level: int = 0  # how many levels the file says that has


@dataclass(eq=False)
class Graph:
    body: Block
    inputs: list[Port]
    outputs: list[Port]
    frozen: frozenset[str] = frozenset()  # the parameters that are not trained

    def parameters(self) -> dict[str, Array]:
        """Return the named constants that the graph reads."""
        values = self.body.free_values()
        return {value.name: value.data for value in values if value.name and value.data is not None}


def _if(cond: Array) -> None:
    raise AssertionError("control flow is run by the runtime")


def _while(cond: Array, values: list[Array]) -> None:
    raise AssertionError("control flow is run by the runtime")


# `if` has two blocks without arguments, and gives the results of the one that ran. The block of `while`
# takes the loop values, and gives the next condition and then the next values.
IF = Op("if", _if, _if, outputs=("out*",), data_dependent=True)
WHILE = Op("while", _while, _while, outputs=("out*",), data_dependent=True)
