"""Replaces `return`, `break` and `continue` by flags, which can be tensors, and by `if`s that test them."""

from __future__ import annotations

import ast
import itertools
from dataclasses import dataclass
from typing import Any

from .nodes import RUNTIME, SCOPES, assign, at, contains, helper, name, own_nodes

_RESULT, _RETURNED = f"{RUNTIME}result", f"{RUNTIME}returned"
_LOOPS = (ast.For, ast.While)


@dataclass
class _Flags:
    stop: str  # no further iteration is to run
    skip: str  # nor is the rest of this one


def _jumps(statements: list[Any]) -> set[type]:
    """Return the kinds of statement by which control may leave these."""
    found: set[type] = set()
    for node in statements:
        if isinstance(node, ast.Return | ast.Break | ast.Continue):
            found.add(type(node))
        elif isinstance(node, _LOOPS):
            found |= (_jumps(node.body) & {ast.Return}) | _jumps(node.orelse)
        elif not isinstance(node, (*SCOPES, ast.expr)):
            found |= _jumps([*ast.iter_child_nodes(node)])
    return found


def _never_ends(statements: list[ast.stmt]) -> bool:
    """Tell whether control is sure not to reach what follows."""
    for node in statements:
        if isinstance(node, ast.Return | ast.Break | ast.Continue | ast.Raise):
            return True
        if isinstance(node, ast.If) and _never_ends(node.body) and _never_ends(node.orelse):
            return True
        if isinstance(node, _LOOPS) and ast.Break not in _jumps(node.body):
            test = getattr(node, "test", None)
            if _never_ends(node.orelse) or (isinstance(test, ast.Constant) and test.value):
                return True
    return False


def _returns(statements: list[ast.stmt]) -> bool:
    """Like `_never_ends`, but supposing that no context manager swallows an exception."""
    last = statements[-1]
    if isinstance(last, ast.Try):
        return all(map(_returns, [last.body + last.orelse, *[handler.body for handler in last.handlers]]))
    if isinstance(last, ast.If) and last.orelse:
        return _returns(last.body) and _returns(last.orelse)
    return _never_ends(statements) or (isinstance(last, ast.With) and _returns(last.body))


def can_lower(body: list[ast.stmt]) -> bool:
    """A generator cannot be cut into functions, and a jump out of `finally` drops an exception."""
    if contains(body, ast.Yield, ast.YieldFrom):
        return False
    return not any(_jumps(getattr(node, "finalbody", [])) for node in own_nodes(body))


def without_jumps(body: list[ast.stmt]) -> list[ast.stmt]:
    """Return a function's body. A loop that can be left early gets the name of its flag as `stop_flag`."""
    if not contains(body, ast.If, *_LOOPS):
        return body
    first, last = body[0], body[-1]
    if not _returns(body):
        body = [*body, at(ast.Return(None), last)]
    start = [at(assign(_RESULT, helper("ANY")), first), _set(_RETURNED, False, first)]
    result = ast.IfExp(
        ast.Compare(name(_RESULT), [ast.Is()], [helper("ANY")]), ast.Constant(None), name(_RESULT)
    )
    return [*start, *_Lowering().block(body, []), at(ast.Return(result), last)]


def _set(flag: str, value: bool, place: ast.AST) -> ast.stmt:
    return at(assign(flag, ast.Constant(value)), place)


def _unless(flag: str, body: list[ast.stmt]) -> list[ast.stmt]:
    return [at(ast.If(name(flag), [], body), body[0])] if body else []


class _Lowering:
    def __init__(self) -> None:
        self._numbers = itertools.count()

    def block(self, statements: list[ast.stmt], loops: list[_Flags]) -> list[ast.stmt]:
        lowered: list[ast.stmt] = []
        for position, node in enumerate(statements):
            rest, jumps = statements[position + 1 :], _jumps([node])
            if _never_ends([node]):
                rest = []
            elif jumps and isinstance(node, ast.If) and (_never_ends(node.body) or _never_ends(node.orelse)):
                (node.orelse if _never_ends(node.body) else node.body).extend(rest)
                rest = []
            lowered += self._statement(node, loops)
            if jumps or not rest:
                return lowered + _unless(self._pending(loops), self.block(rest, loops))
        return lowered

    def _pending(self, loops: list[_Flags]) -> str:
        return loops[-1].skip if loops else _RETURNED

    def _statement(self, node: Any, loops: list[_Flags]) -> list[ast.stmt]:
        if isinstance(node, ast.Return):
            result = at(assign(_RESULT, node.value or ast.Constant(None)), node)
            return [result, *[_set(flag, True, node) for flag in _every_flag(loops)]]
        if isinstance(node, ast.Break | ast.Continue):
            flags = [loops[-1].skip, loops[-1].stop][: 1 + isinstance(node, ast.Break)]
            return [_set(flag, True, node) for flag in flags]
        if isinstance(node, _LOOPS):
            return self._loop(node, loops)
        if type(node) in SCOPES:
            return [node]
        leaves_body = hasattr(node, "handlers") and _jumps(node.body)
        for part in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
            for field in ("body", "orelse", "finalbody"):
                if hasattr(part, field):
                    setattr(part, field, self.block(getattr(part, field), loops))
        if leaves_body:
            node.orelse = _unless(self._pending(loops), node.orelse)
            for handler in node.handlers:  # an exception cancels a jump
                handler.body[:0] = [_set(flag, False, handler) for flag in _every_flag(loops)]
                handler.body.insert(0, at(assign(_RESULT, helper("ANY")), handler))
        return [node]

    def _loop(self, node: Any, loops: list[_Flags]) -> list[ast.stmt]:
        number, jumps = next(self._numbers), _jumps(node.body)
        flags = _Flags(f"{RUNTIME}stop{number}", f"{RUNTIME}skip{number}")
        node.body = [_set(flags.skip, False, node)] * bool(jumps) + self.block(node.body, [*loops, flags])
        orelse, node.orelse = self.block(node.orelse, loops), []
        if not jumps - {ast.Continue}:
            return [node, *orelse]
        node.stop_flag = flags.stop
        return [_set(flags.stop, False, node), node, *_unless(flags.stop, orelse)]


def _every_flag(loops: list[_Flags]) -> list[str]:
    return [_RETURNED, *[flag for loop in loops for flag in (loop.stop, loop.skip)]]
