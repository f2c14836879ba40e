"""Which variables may be read after each branch and loop. Only those need be carried out of it."""

from __future__ import annotations

import ast
from typing import Any

from .nodes import mentioned


def live_variables(body: list[ast.stmt]) -> dict[ast.AST, set[str]]:
    """`body` has no jumps. For a loop, the variables that its next iteration may read are included."""
    found: dict[ast.AST, set[str]] = {}

    def before_all(statements: list[ast.stmt], live: set[str], always: set[str]) -> set[str]:
        for node in reversed(statements):
            live = before(node, live | always, always)
        return live

    def before(node: Any, live: set[str], always: set[str]) -> set[str]:
        if isinstance(node, ast.If):
            found[node] = live
            return mentioned([node.test]).union(
                *[before_all(s, live, always) for s in (node.body, node.orelse)]
            )
        if isinstance(node, ast.For | ast.While):
            head: Any = node.iter if isinstance(node, ast.For) else node.test
            live = live | {getattr(node, "stop_flag", "")}
            targets = [node.target] if isinstance(node, ast.For) else []
            live |= mentioned(targets or [head])
            live |= before_all(node.body, live, always) - _replaced(targets)
            before_all(node.body, live, always)
            found[node] = live
            return live | mentioned([head])
        if isinstance(node, ast.With):
            return live | before_all(node.body, live, always) | mentioned(node.items)
        if hasattr(node, "handlers") or isinstance(node, ast.Match):
            live = live | mentioned([node])  # control may go from anywhere in it to anywhere else
            for part in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
                for field in ("body", "orelse", "finalbody"):
                    before_all(getattr(part, field, []), live, live)
            return live
        return (live - _replaced(node.targets if isinstance(node, ast.Assign) else [])) | mentioned([node])

    before_all(body, set(), set())
    return found


def _replaced(targets: list[Any]) -> set[str]:
    names = {target.id for target in targets if isinstance(target, ast.Name)}
    return names.union(
        *[_replaced(target.elts) for target in targets if isinstance(target, ast.Tuple | ast.List)]
    )
