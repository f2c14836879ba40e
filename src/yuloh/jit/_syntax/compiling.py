"""Finds the source of a code object, and compiles its rewritten form with the same file name and lines."""

from __future__ import annotations
import __future__

import ast
import copy
import dis
import functools
import linecache
import warnings
import weakref
from types import CodeType
from typing import Any

from . import nodes
from .nodes import RUNTIME
from .statements import rewrite

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_INSPECTING = frozenset({"locals", "eval", "exec"})
_NAME = f"{RUNTIME}function"
_cache: dict[int, CodeType | str] = {}  # by identity, since equal code may come from different files


def converted_code(code: CodeType, space: dict[str, Any]) -> CodeType | str:
    """Return the rewritten code, or the reason why there is none. `space` has the function's globals."""
    if id(code) not in _cache:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the source has had its warnings
            _cache[id(code)] = _convert(code, space)
        weakref.finalize(code, _cache.pop, id(code), None)
    return _cache[id(code)]


def _convert(code: CodeType, space: dict[str, Any]) -> CodeType | str:
    if not (source := "".join(linecache.getlines(code.co_filename, space))):
        return "its source is not available"
    wanted = _fingerprint(code)
    for node, owner in _functions_in(source).get((code.co_firstlineno, code.co_name), ()):
        node = _bare(node)
        try:
            if not _has_rewritten_asserts(code) and _fingerprint(_compiled(node, owner, code)) != wanted:
                continue
            if _inspects_locals(node):
                return "it looks at its own variables, with locals, eval or exec"
            rewrite(node, has_class="__class__" in code.co_freevars)
            return _renamed(_compiled(node, owner, code), code)
        except (SyntaxError, RecursionError) as error:
            return f"its source could not be rewritten: {error}"
    return "its source file has changed since it was loaded"


def _inspects_locals(function: ast.AST) -> bool:
    calls = [node for node in ast.walk(function) if isinstance(node, ast.Call)]
    names = [(node.func.id, node.args) for node in calls if isinstance(node.func, ast.Name)]
    return any(
        (name in _INSPECTING and len(args) < 2) or (name in ("vars", "dir") and not args)
        for name, args in names
    )


@functools.lru_cache(maxsize=64)
def _functions_in(source: str) -> dict[tuple[int, str], list[tuple[Any, str | None]]]:
    """Return the functions by first line and name, each with the class that mangles its private names."""
    found: dict[tuple[int, str], list[tuple[Any, str | None]]] = {}
    try:
        pending: list[tuple[Any, str | None]] = [(ast.parse(source), None)]
    except (SyntaxError, ValueError):
        return found
    while pending:
        node, owner = pending.pop()
        if isinstance(node, _FUNCTIONS):
            line = min(item.lineno for item in (node, *getattr(node, "decorator_list", ())))
            found.setdefault((line, getattr(node, "name", "<lambda>")), []).append((node, owner))
        owner = node.name if isinstance(node, ast.ClassDef) else owner
        pending += [(child, owner) for child in ast.iter_child_nodes(node)]
    return found


def _bare(function: Any) -> Any:
    """Return a copy without what was evaluated when the function was defined."""
    function = copy.deepcopy(function)
    args = function.args
    args.defaults, args.kw_defaults = [], [None] * len(args.kwonlyargs)
    for arg in filter(None, [*args.posonlyargs, *args.args, args.vararg, *args.kwonlyargs, args.kwarg]):
        arg.annotation = None
    if not isinstance(function, ast.Lambda):
        function.name, function.decorator_list, function.returns, function.type_params = _NAME, [], None, []
    return function


def _compiled(function: Any, owner: str | None, like: CodeType) -> CodeType:
    """Compile a function inside another that has its free variables, and inside its class."""
    inner = nodes.at(ast.Expr(function), function) if isinstance(function, ast.Lambda) else function
    outer: Any = nodes.at(
        nodes.function("outer", nodes.parameters(RUNTIME, *like.co_freevars), [inner]), function
    )
    module: Any = ast.parse(f"class {owner or 'Owner'}: pass")
    (module.body[0] if owner else module).body = [outer]
    flags = like.co_flags & __future__.annotations.compiler_flag
    code = compile(_located(module, outer), like.co_filename, "exec", flags, dont_inherit=True)
    for _ in range(3 if owner else 2):
        code = next(item for item in code.co_consts if isinstance(item, CodeType))
    return code


def _located(node: Any, place: Any) -> Any:
    """Give each new node the position of the one around it."""
    if "lineno" in node._attributes:
        place = node if hasattr(node, "lineno") else nodes.at(node, place)
    for child in ast.iter_child_nodes(node):
        _located(child, place)
    return node


def _renamed(code: CodeType, like: CodeType) -> CodeType:
    """Have tracebacks show the user's name for the function and for its blocks."""
    if code.co_name.startswith(RUNTIME):
        qualified: Any = {"co_qualname": like.co_qualname} if hasattr(like, "co_qualname") else {}
        code = code.replace(co_name=like.co_name, **qualified)
    return code.replace(
        co_consts=tuple(
            _renamed(item, code) if isinstance(item, CodeType) else item for item in code.co_consts
        )
    )


def _has_rewritten_asserts(code: CodeType) -> bool:
    """pytest compiles test modules from a tree that it has changed."""
    inner = [item for item in code.co_consts if isinstance(item, CodeType)]
    return "@pytest_ar" in code.co_names or any(map(_has_rewritten_asserts, inner))


def _fingerprint(code: CodeType) -> list[Any]:
    """Return what the code does, less the details that depend on the module around it."""
    found: list[Any] = [code.co_varnames, code.co_argcount]
    steps = [step for step in dis.get_instructions(code) if step.opname not in ("PUSH_NULL", "EXTENDED_ARG")]
    for position, step in enumerate(steps):
        value = step.argval
        if isinstance(value, CodeType):
            value = _fingerprint(value)
        elif step.opcode in dis.hasjrel or step.opcode in dis.hasjabs:
            value = next(at for at, other in enumerate(steps) if other.offset >= value) - position
        elif isinstance(value, str):
            value = value.rpartition("<locals>.")[2]
        elif step.opcode in dis.hasconst and not isinstance(value, frozenset):
            value = repr(value)
        found.append((step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), value))
    return found
