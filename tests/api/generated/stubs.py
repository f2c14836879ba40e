"""Stubs for the names that are attached at run time, so that editors and type checkers see them."""

import functools
import importlib
import inspect
import re
import sys
from pathlib import Path

import yuloh
from tests.api.generated.table import HEADING

# Such names as `bool` and `slice` are also functions here, so builtins are named in full.
IMPORTS = f"""# {HEADING}
# mypy: ignore-errors
import builtins as _builtins
import typing as _typing

import numpy as _numpy

from yuloh.framework._dtypes import dtype as _dtype
from yuloh.tensor._tensor import Tensor as _Tensor
"""
TYPES = {
    **{
        name: f"_builtins.{name}"
        for name in ("bool", "int", "float", "complex", "str", "list", "tuple", "dict")
    },
    **{
        name: f"_typing.{name}"
        for name in ("Any", "Callable", "Iterable", "Iterator", "NoReturn", "Sequence")
    },
    "Array": "_numpy.ndarray[_typing.Any, _typing.Any]",
    "None": "None",
    "Tensor": "_Tensor",
}


def _type(annotation):
    """Return an annotation in the stub's own names. One that needs any other becomes Any."""
    if not isinstance(annotation, str) or not set(re.findall(r"\w+", annotation)) <= TYPES.keys():
        return TYPES["Any"]
    return re.sub(r"\w+", lambda word: TYPES[word[0]], annotation)


class _Text(str):
    __repr__ = str.__str__


def _default(value):
    if value is inspect.Parameter.empty or value is None or type(value) in (bool, int, str):
        return value
    return value if type(value) is float and abs(value) < float("inf") else _Text("...")


def _signatures(function, is_method):
    """Return the declared parameters and, if wrappers accept aliases or spread sizes, an open form too."""
    signature = inspect.signature(function)
    parameters = [
        item.replace(annotation=_Text(_type(item.annotation)), default=_default(item.default))
        for item in signature.parameters.values()
    ]
    if is_method:
        is_spread = parameters[0].kind is inspect.Parameter.VAR_POSITIONAL
        own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
        parameters = [own, *parameters[not is_spread :]]
    result = _type(signature.return_annotation)
    declared = str(signature.replace(parameters=parameters, return_annotation=_Text(result)))
    if not hasattr(function, "__wrapped__"):
        return [declared]
    return [declared, f"({'self, ' * is_method}*args: _typing.Any, **named: _typing.Any) -> {result}"]


def _summary(item):
    return " ".join((inspect.getdoc(item) or "").partition("\n\n")[0].split())


def _definition(name, function, is_method=False):
    first, *others = _signatures(function, is_method)
    lines = [f"def {name}{first}:", f"    {repr(_summary(function)) if function.__doc__ else '...'}"]
    for other in others:
        lines = ["@_typing.overload", *lines, "@_typing.overload", f"def {name}{other}: ..."]
    return lines


@functools.cache
def _defined_in(module):
    source = Path(sys.modules[module].__file__).read_text(encoding="utf-8")
    return {"".join(match) for match in re.findall(r"^(?:def|class) (\w+)|^(\w+) = ", source, re.MULTILINE)}


def _home(name, item):
    """Return the module whose source defines an item, and its name there."""
    homes = [getattr(item, "__module__", None), *sorted(sys.modules, reverse=True)]
    for own_name in (getattr(item, "__name__", name), name):
        for home in homes:
            is_there = home and home.startswith("yuloh.") and vars(sys.modules[home]).get(own_name) is item
            if is_there and own_name in _defined_in(home):
                return home, own_name
    raise LookupError(f"No module defines {name}.")


def _declaration(name, item):
    if inspect.ismodule(item):
        package, _, own_name = item.__name__.rpartition(".")
        return [f"from {package} import {own_name} as {name}"]
    if isinstance(item, yuloh.dtype):
        return [f"{name}: _dtype"]
    if item is None or isinstance(item, float):
        return [f"{name}: {'None' if item is None else TYPES['float']}"]
    if inspect.isfunction(item) and item.__module__.startswith("yuloh.tensor"):
        return _definition(name, item)
    home, own_name = _home(name, item)
    return [f"from {home} import {own_name} as {name}"]


def package(name):
    """Return the stub of a package whose `__getattr__` loads its names."""
    module = importlib.import_module(name)
    public = {*module.__all__, *getattr(module, "_LAZY_MODULES", ())}
    public = sorted(public | {*module._lazy_modules(), "core"} if module is yuloh else public)
    lines = [line for each in public for line in _declaration(each, getattr(module, each))]
    return "\n".join([IMPORTS, *lines, "", "__all__ = [", *(f"    {each!r}," for each in public), "]", ""])


def _member(name, item):
    if isinstance(item, property):
        result = _type(getattr(item.fget, "__annotations__", {}).get("return"))
        lines = ["@property", f"def {name}(self) -> {result}:", f"    {_summary(item)!r}"]
        return lines + [f"@{name}.setter", f"def {name}(self, value: _typing.Any) -> None: ..."] * bool(
            item.fset
        )
    return _definition(name, item, is_method=True) if inspect.isfunction(item) else [f"{name}: _typing.Any"]


def tensor_members():
    """Return the stub of a base class that has the members which Tensor's own source does not show."""
    source = Path(sys.modules["yuloh.tensor._tensor"].__file__).read_text(encoding="utf-8")
    shown = set(re.findall(r"^ +(?:def )?(\w+)(?:\(self| =)", source, re.MULTILINE))
    shown |= set(re.findall(r"(__\w+__) =", source))
    members = {
        name: item
        for name, item in sorted(vars(yuloh.Tensor).items())
        if name not in shown
        and (not name.startswith("_") or (name.endswith("__") and inspect.isfunction(item)))
    }
    lines = [f"    {line}" for name, item in members.items() for line in _member(name, item)]
    return "\n".join([IMPORTS, "class Attached:", *lines, ""])
