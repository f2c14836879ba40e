"""Small helpers for reading and building syntax trees."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

RUNTIME = "_yuloh_"  # the variable that holds runtime.py, and the start of every name that is made up
SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
Node = TypeVar("Node", bound=ast.AST)


def own_nodes(roots: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Yield the nodes that belong to one function. Nested functions and classes are not entered."""
    pending = list(roots)
    while pending:
        yield (node := pending.pop())
        if isinstance(node, ast.comprehension):
            pending += [node.iter, *node.ifs]
        elif not isinstance(node, SCOPES):
            pending += ast.iter_child_nodes(node)


def contains(roots: Iterable[ast.AST], *kinds: type) -> bool:
    return any(isinstance(node, kinds) for node in own_nodes(roots))


def assigned(roots: Iterable[ast.AST]) -> set[str]:
    names: set[Any] = set()
    for node in own_nodes(roots):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.MatchMapping):
            names.add(node.rest)
        elif isinstance(node, (*SCOPES, ast.ExceptHandler, ast.MatchAs, ast.MatchStar)):
            names.add(getattr(node, "name", None))
    return names - {None}


def mentioned(roots: Iterable[ast.AST]) -> set[str]:
    """Return the names whose values some code may need, nested functions included."""
    nodes = [node for root in roots for node in ast.walk(root)]
    names = {node.id for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store)}
    updated = [node.target for node in nodes if isinstance(node, ast.AugAssign)]
    shared = [name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names]
    return names.union(shared, [target.id for target in updated if isinstance(target, ast.Name)])


def parameter_names(args: ast.arguments) -> list[str]:
    every = [*args.posonlyargs, *args.args, args.vararg, *args.kwonlyargs, args.kwarg]
    return [arg.arg for arg in every if arg is not None]


def name(identifier: str) -> ast.Name:
    return ast.Name(identifier, ast.Load())


def assign(identifier: str, value: ast.expr) -> ast.Assign:
    return ast.Assign([ast.Name(identifier, ast.Store())], value)


def helper(attribute: str) -> ast.expr:
    return ast.Attribute(name(RUNTIME), attribute, ast.Load())


def call(attribute: str, *args: ast.expr) -> ast.Call:
    return ast.Call(helper(attribute), list(args), [])


def texts(items: Iterable[str]) -> ast.expr:
    return ast.Tuple([ast.Constant(item) for item in sorted(items)], ast.Load())


def parameters(*names: str) -> ast.arguments:
    return ast.arguments([], [ast.arg(item) for item in names], None, [], [], None, [])


def thunk(body: ast.expr, *names: str) -> ast.Lambda:
    return ast.Lambda(parameters(*names), body)


def function(identifier: str, args: ast.arguments, body: list[ast.stmt]) -> ast.FunctionDef:
    made: Any = ast.parse("def made(): pass").body[0]  # its fields differ between versions of Python
    made.name, made.args, made.body = identifier, args, body
    del made.lineno, made.col_offset, made.end_lineno, made.end_col_offset
    return made


def at(node: Node, place: Any) -> Node:
    """Put a new node on the first line of `place`."""
    new: Any = node
    new.lineno = new.end_lineno = place.lineno
    new.col_offset = place.col_offset
    new.end_col_offset = place.end_col_offset if place.end_lineno == place.lineno else place.col_offset
    return node
