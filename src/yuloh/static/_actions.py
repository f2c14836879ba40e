"""The nodes that only a static program has. The executor carries them out itself."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .._engine.base.dtypes import Array
from .._engine.ir import Node, Op, Value


@dataclass(eq=False)
class Differentiation:
    targets: list[Value]
    target_grads: list[Value]
    inputs: list[Value]
    blocked: list[Value]
    path: set[Value]  # what the gradients go back through


@dataclass(eq=False)
class Update:
    """One optimizer's step. `keys` has, for each parameter, the names of its state in a `.pdopt` file."""

    optimizer: Any
    parameters: list[Value]
    grads: list[Value]
    keys: list[list[str]]


def _never_run(values: list[Array], task: Any) -> None:
    raise AssertionError("an action is run by the executor")


GRADIENTS, UPDATE, STORE = ACTIONS = tuple(
    Op(name, _never_run, _never_run, outputs=("out*",)) for name in ("gradients", "update", "store")
)


def action(op: Op, reads: Sequence[Value], task: Any, outputs: Sequence[Value] = ()) -> Node:
    return Node(op, {"values": [*reads], "task": task}, ([*outputs],))
