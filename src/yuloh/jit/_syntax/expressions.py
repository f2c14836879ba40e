"""Rewrites the expressions of one function as calls of runtime.py."""

from __future__ import annotations

import ast
from typing import Any

from .nodes import RUNTIME, call, contains, name, thunk


def _can_delay(*nodes: ast.AST) -> bool:
    """Tell whether code means the same inside a lambda."""
    found = contains(nodes, ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)
    return not found and not any(getattr(inner, "is_async", 0) for node in nodes for inner in ast.walk(node))


class Expressions(ast.NodeTransformer):
    """`uncertain` are the variables that a path may leave without a value. `owner` names `self`."""

    def __init__(self, uncertain: set[str], owner: str | None) -> None:
        self.uncertain, self.owner = uncertain, owner
        self._is_message = False

    def visit(self, node: ast.AST) -> Any:
        new = super().visit(node)
        if isinstance(new, ast.expr) and hasattr(node, "lineno") and not hasattr(new, "lineno"):
            ast.copy_location(new, node)
        return new

    def condition(self, node: ast.expr) -> ast.expr:
        """Rewrite an expression of which only the truth matters."""
        if isinstance(node, ast.BoolOp) and _can_delay(*node.values[1:]):
            return self._joined(node, [call("truth", self.condition(value)) for value in node.values])
        return self.visit(node)

    def message(self, node: ast.expr) -> ast.expr:
        """Rewrite an expression that makes an exception, or its text."""
        outer, self._is_message = self._is_message, True
        new = self.visit(node)
        self._is_message = outer
        return new

    def _as_text(self, node: ast.expr) -> ast.expr:
        return call("described" if self._is_message else "shown", node)

    def _joined(self, node: ast.BoolOp, values: list[Any]) -> ast.expr:
        result = values[-1]
        for value in values[-2::-1]:
            result = call("both" if isinstance(node.op, ast.And) else "either", value, thunk(result))
        return ast.copy_location(result, node)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        if not _can_delay(*node.values[1:]):
            return self.generic_visit(node)
        return self._joined(node, [*map(self.visit, node.values)])

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        if isinstance(node.op, ast.Not):
            return call("negated", self.condition(node.operand))
        return self.generic_visit(node)

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        if not _can_delay(node.body, node.orelse):
            return self.generic_visit(node)
        sides = [thunk(self.visit(side)) for side in (node.body, node.orelse)]
        return call("branch", self.condition(node.test), *sides)

    def visit_Compare(self, node: ast.Compare) -> Any:
        kinds = [ast.Constant(type(op).__name__) for op in node.ops]
        if len(kinds) == 1:
            is_identity = isinstance(node.ops[0], ast.Is | ast.IsNot)
            sides = (node.left, node.comparators[0])
            return call(
                "compare",
                kinds[0],
                *[s if is_identity and isinstance(s, ast.Name) else self.visit(s) for s in sides],
            )
        if not _can_delay(*node.comparators):
            return self.generic_visit(node)
        pairs = zip(kinds, node.comparators, strict=True)
        links = [ast.Tuple([kind, thunk(self.visit(operand))], ast.Load()) for kind, operand in pairs]
        return call("chain", self.visit(node.left), *links)

    def visit_Name(self, node: ast.Name) -> Any:
        is_uncertain = node.id in self.uncertain and isinstance(node.ctx, ast.Load)
        return call("read", node, ast.Constant(node.id)) if is_uncertain else node

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            node.value = call("indexed", node.value)
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        plain = node.func.id if isinstance(node.func, ast.Name) else None
        if plain == "super":
            if not node.args and self.owner:
                node.args = [name("__class__"), name(self.owner)]
            return self.generic_visit(node)
        is_text = plain in ("str", "repr") or getattr(node.func, "attr", None) == "format"
        args = [self._printed(arg) if plain == "print" else self.visit(arg) for arg in node.args]
        if is_text and self._is_message:
            args = [arg if isinstance(arg, ast.Starred) else self._as_text(arg) for arg in args]
        node.func = ast.copy_location(call("call", self.visit(node.func)), node.func)
        node.args, node.keywords = args, [*map(self.visit, node.keywords)]
        return node

    def _printed(self, node: ast.expr) -> Any:
        if not isinstance(node, ast.JoinedStr) or not _can_delay(node):
            return self.visit(node)
        fields = [part for part in node.values if isinstance(part, ast.FormattedValue)]
        values = [self.visit(field.value) for field in fields]
        names = [f"{RUNTIME}{position}" for position in range(len(fields))]
        for field, identifier in zip(fields, names, strict=True):
            field.value = name(identifier)
        return call("later", name("print"), thunk(node, *names), *values)

    def visit_FormattedValue(self, node: ast.FormattedValue) -> Any:
        self.generic_visit(node)
        node.value = self._as_text(node.value)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        self.generic_visit(node)
        if isinstance(node.op, ast.Mod) and isinstance(getattr(node.left, "value", None), str):
            node.right = self._as_text(node.right)
        return node

    def visit_ListComp(self, node: Any) -> Any:
        is_movable = _can_delay(node)
        self.generic_visit(node)
        if not is_movable:
            return node
        items, node.generators[0].iter = node.generators[0].iter, name(f"{RUNTIME}items")
        return call("collected", items, thunk(node, f"{RUNTIME}items"))

    visit_GeneratorExp = visit_ListComp
