"""`Task`: what the planner takes at a time, which is a node with the fused node that is its tail, if any."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...ir import Node, Value
from ...ir.checking import OP_FAULTS, blame
from ...ir.schema import using
from ..interpreter import variables
from .planner import Planner, Tail
from .views import View

Views = dict[Value, View]


class Task:
    __slots__ = ("_lists", "_singles", "constants", "head", "node", "reads")

    def __init__(self, node: Node, head: Node | None) -> None:
        self.node, self.head = node, head
        operands = [*head.operands(), *node.operands()] if head else node.operands()
        self.reads = [value for value in variables(operands) if not (head and value in head.outputs)]
        self.constants = [value for value in operands if value.data is not None]
        args = (head or node).args.items()
        self._singles = [name for name, arg in args if type(arg) is Value]
        self._lists = [name for name, arg in args if type(arg) in (list, tuple) and Value in map(type, arg)]

    def plan(self, planner: Planner, views: Views) -> None:
        """Schedule the work, and add its results to `views`."""
        for value in self.constants:
            views[value] = planner.weight(value.data)  # type: ignore[arg-type]
        node, first = self.node, self.head or self.node
        args: dict[str, Any] = first.args.copy()
        for name in self._singles:
            args[name] = views[args[name]]
        for name in self._lists:
            items = args[name]
            args[name] = type(items)([views[item] if type(item) is Value else item for item in items])
        tail = Tail(node.args["recipe"], [*map(views.get, node.args["inputs"])]) if self.head else None
        try:
            results = planner.apply(first.op, args, tail)
        except OP_FAULTS as error:
            blame(first.op, args, error)
        if type(results) is View and len(node.outputs) == 1:
            views[node.outputs[0]] = results
        else:
            views.update(zip(node.outputs, node.outputs_among(node.op.pack(results)), strict=True))


def tasks_for(nodes: Sequence[Node], heads: dict[Node, Node]) -> list[Task]:
    """`heads` pairs fused nodes with the nodes that they are tails of."""
    waiting = set(heads.values())
    return [Task(node, heads.get(node)) for node in nodes if node not in waiting]


def reads_of(tasks: Sequence[Task]) -> list[Value]:
    """Return what the tasks read and do not make themselves, in the order of first use."""
    made = {value for task in tasks for value in task.node.outputs}
    return [*dict.fromkeys(value for task in tasks for value in task.reads if value not in made)]


def plan_tasks(planner: Planner, tasks: Sequence[Task], views: Views) -> None:
    with using(planner):
        for task in tasks:
            task.plan(planner, views)
