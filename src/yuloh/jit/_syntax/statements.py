"""Rewrites a function, so that its branches and loops are nested functions that runtime.py calls."""

from __future__ import annotations

import ast
import itertools
from typing import Any

from . import nodes
from .expressions import Expressions
from .jumps import can_lower, without_jumps
from .liveness import live_variables
from .nodes import RUNTIME, SCOPES, assigned, at, call, helper, name, own_nodes, thunk


def rewrite(function: Any, *, has_class: bool) -> None:
    """Rewrite a `def` or a lambda in place."""
    positional = [*function.args.posonlyargs, *function.args.args]
    owner = positional[0].arg if positional and has_class else None
    if isinstance(function, ast.Lambda):
        function.body = _Function([], [], owner, has_class).visit(function.body)
        return
    is_lowered = isinstance(function, ast.FunctionDef) and can_lower(function.body)
    function.body = _Function(function.body, nodes.parameter_names(function.args), owner, has_class).body(
        is_lowered
    )


class _Function(Expressions):
    def __init__(
        self, body: list[ast.stmt], parameters: list[str], owner: str | None, has_class: bool
    ) -> None:
        super().__init__(set(), owner)
        self._body, self._has_class = body, has_class
        own = [*own_nodes(body)]
        self._globals = {item for node in own if isinstance(node, ast.Global) for item in node.names}
        self._nonlocals = {item for node in own if isinstance(node, ast.Nonlocal) for item in node.names}
        self._locals = assigned(body).union(parameters) - self._globals - self._nonlocals
        inner = [node for node in own if isinstance(node, SCOPES)]
        self._shared = self._globals.union(self._nonlocals, *map(_free_names, inner))
        values = [node.value for node in own if isinstance(node, ast.Assign)]
        self._shared |= nodes.mentioned(value for value in values if isinstance(value, ast.GeneratorExp))
        self._live: dict[ast.AST, set[str]] = {}
        self._numbers = itertools.count()

    def body(self, is_lowered: bool) -> list[ast.stmt]:
        body, place = self._body, self._body[0]
        if is_lowered:
            body = without_jumps(body)
            self._live = live_variables(body)
            self.uncertain = (assigned(self._live) & self._locals) - self._shared
        variables = sorted(self._locals | (assigned(body) - self._globals - self._nonlocals))
        start: list[ast.stmt] = self._declarations(self._globals | self._nonlocals)
        if variables:  # this never runs, and makes them locals even if only nested functions assign them
            unbind = ast.Delete([ast.Name(item, ast.Del()) for item in variables])
            start.append(ast.If(ast.Constant(False), [unbind], []))
        return [at(node, place) for node in (*start, self._within(self._block(body)))]

    def _within(self, body: list[ast.stmt], *others: ast.expr) -> ast.stmt:
        managers = [call("Locals", nodes.texts(self._locals)), *others]
        return ast.With([ast.withitem(manager) for manager in managers], body)

    def _declarations(self, names: set[str]) -> list[ast.stmt]:
        kinds = [(ast.Global, names & self._globals), (ast.Nonlocal, names - self._globals)]
        return [kind(sorted(group)) for kind, group in kinds if group]

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        block: list[ast.stmt] = []
        for node in statements:
            new = self.visit(node)
            block += new if isinstance(new, list) else [new]
        return block

    def _nested(self, place: ast.AST, body: list[ast.stmt], names: set[str], *parameters: str) -> Any:
        body = [*self._declarations(names), *body] or [ast.Pass()]
        made = nodes.function(f"{RUNTIME}block{next(self._numbers)}", nodes.parameters(*parameters), body)
        return at(made, place)

    def _names(self, node: ast.AST, names: set[str]) -> ast.expr:
        private = names - self._shared
        return call("Names", nodes.texts(private & self._live[node]), nodes.texts(private - self._live[node]))

    def visit_If(self, node: ast.If) -> Any:
        if node not in self._live:
            return self.generic_visit(node)
        names = assigned(node.body + node.orelse)
        sides = [self._nested(node, self._block(side), names) for side in (node.body, node.orelse)]
        args = [self.condition(node.test), *[name(side.name) for side in sides], self._names(node, names)]
        return [*sides, at(ast.Expr(call("branch", *args)), node)]

    def _stopped(self, node: ast.AST) -> ast.expr:
        flag = getattr(node, "stop_flag", None)
        return thunk(name(flag) if flag else ast.Constant(False))

    def visit_While(self, node: ast.While) -> Any:
        if node not in self._live:
            return self.generic_visit(node)
        names = assigned([node])
        test = self._nested(node, [ast.Return(self.condition(node.test))], names)
        body = self._nested(node, self._block(node.body), names)
        args = [name(test.name), name(body.name), self._stopped(node), self._names(node, names)]
        return [test, body, at(ast.Expr(call("while_", *args)), node)]

    def visit_For(self, node: ast.For) -> Any:
        if node not in self._live:
            return self.generic_visit(node)
        names, item = assigned([node.target, *node.body]), f"{RUNTIME}item"
        take = at(ast.Assign([self.visit(node.target)], name(item)), node)
        body = self._nested(node, [take, *self._block(node.body)], names, item)
        args = [self.visit(node.iter), name(body.name), self._stopped(node), self._names(node, names)]
        return [body, at(ast.Expr(call("for_", *args)), node)]

    def visit_Try(self, node: Any) -> Any:
        for part in (node, *node.handlers):
            for field in ("body", "orelse", "finalbody"):
                if hasattr(part, field):
                    setattr(part, field, self._block(getattr(part, field)))
        if node.handlers:  # they must not take a refusal to capture for an error of the program
            node.body = [at(self._within(node.body, call("catching")), node)]
            node.handlers.insert(0, at(ast.ExceptHandler(helper("Undecided"), None, [ast.Raise()]), node))
        return node

    def visit_Assert(self, node: ast.Assert) -> Any:
        if node.msg is not None and nodes.contains([node.msg], ast.NamedExpr, ast.Yield, ast.Await):
            return self.generic_visit(node)
        message = thunk(ast.Tuple([self.message(node.msg)] if node.msg else [], ast.Load()))
        check = call("asserted", self.condition(node.test), message)
        return at(ast.If(name("__debug__"), [at(ast.Expr(check), node)], []), node)

    def visit_Raise(self, node: ast.Raise) -> Any:
        node.exc = node.exc and call("raised", self.message(node.exc))
        node.cause = node.cause and self.visit(node.cause)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        self.generic_visit(node)
        if isinstance(node.target, ast.Name) and node.target.id in self.uncertain:
            return [at(nodes.assign(node.target.id, self.visit(name(node.target.id))), node), node]
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        """A nonlocal name cannot have an annotation."""
        return self.visit(at(ast.Assign([node.target], node.value) if node.value else ast.Pass(), node))

    def visit_Global(self, node: Any) -> Any:
        return at(ast.Pass(), node)

    visit_Nonlocal = visit_Global

    def visit_FunctionDef(self, node: Any) -> Any:
        if not any("not_to_static" in ast.unparse(item) for item in getattr(node, "decorator_list", ())):
            rewrite(node, has_class=self._has_class)
        return node

    visit_AsyncFunctionDef = visit_Lambda = visit_FunctionDef

    def visit_ClassDef(self, node: ast.AST) -> Any:
        """Its methods are converted when they are called."""
        return node

    def visit_match_case(self, node: ast.match_case) -> Any:
        node.guard, node.body = node.guard and self.visit(node.guard), self._block(node.body)
        return node


def _free_names(scope: Any) -> set[str]:
    """Return the outer variables that a nested function or class may use."""
    if isinstance(scope, ast.ClassDef):
        return nodes.mentioned([scope])
    body = scope.body if isinstance(scope.body, list) else [scope.body]
    declared = {item for node in own_nodes(body) if isinstance(node, ast.Nonlocal) for item in node.names}
    own = assigned(body).union(nodes.parameter_names(scope.args)) - declared
    return nodes.mentioned(body) - own
