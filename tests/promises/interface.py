"""What programs can rely on today, as {(owner, name): description}.

A description is empty, or parameters in brackets, or any other text, which must then stay as it is.
Parameters are written as in `tests/api/surface.py`. `_` is one without a name, and `~name` is an alias.
"""

import argparse
import enum
import importlib
import inspect
import re
from pathlib import Path

import yuloh
from tests.api.coverage import refuses
from tests.api.surface import modules_in, spelled

SOURCE = Path(yuloh.__file__).parent
# Python adds these by itself, or calls them only for the class's own ends.
_MACHINERY = re.compile(r"__(init|new|post_init|init_subclass|del|replace|getnewargs|annotate\w*|repr|str)__")


def _is_ours(item):
    return str(getattr(item, "__module__", "")).partition(".")[0] == "yuloh"


def _aliases(item):
    while item is not None:
        if inspect.isfunction(item) and item.__code__.co_name == "renaming":
            yield from inspect.getclosurevars(item).nonlocals["names"]
        item = vars(item).get("__wrapped__") if inspect.isfunction(item) else None


def _spelling(parameter):
    if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
        return "*" if parameter.kind is parameter.VAR_POSITIONAL else "**"
    names = {parameter.POSITIONAL_ONLY: "_", parameter.KEYWORD_ONLY: f"*{parameter.name}"}
    default = "" if parameter.default is parameter.empty else f"={spelled(parameter.default)}"
    return names.get(parameter.kind, parameter.name) + default.replace(", ", ",")


def _call(item, is_method=False):
    """What refuses every call promises only its name."""
    if not callable(item) or isinstance(item, enum.EnumMeta) or refuses(item, is_method):
        return ""
    if inspect.isfunction(item) and item.__code__.co_name == "change":  # It takes more than it shows.
        item = inspect.getclosurevars(item).nonlocals["function"]
    try:
        declared = [*map(_spelling, inspect.signature(item).parameters.values())]
    except (TypeError, ValueError):
        return ""
    aliases = sorted({f"~{name}" for name in _aliases(item.__init__ if inspect.isclass(item) else item)})
    return f"({', '.join(declared[is_method and declared[:1] != ['*'] :] + aliases)})"


def _exports(module):
    """Names that a plain module merely imports are not its interface."""
    listed = set(getattr(module, "__all__", ()))
    for name in sorted(listed | set(dir(module))):
        if not name.startswith("_") and not inspect.ismodule(item := getattr(module, name)):
            is_here = getattr(item, "__module__", None) == module.__name__ or hasattr(module, "__path__")
            if name in listed or (_is_ours(item) and is_here):
                yield name, item


def _members(cls, public):
    """Yield each member's name and description, and whether a public base class already shows it."""
    bases = [base for base in cls.__mro__[1:] if base in public]
    for base in cls.__mro__[1:-1]:
        if base in public or base.__module__ == "builtins":
            is_implied = any(base in other.__mro__[1:] for other in bases)
            for path in public.get(base, [base.__name__]):
                yield f"<{path}", "", is_implied or path != public.get(base, [path])[0]
    names = {name for base in cls.__mro__ if _is_ours(base) for name in vars(base)}
    for name in names.union(cls.__members__ if isinstance(cls, enum.EnumMeta) else ()):
        own = inspect.getattr_static(cls, name, None)
        is_shown = any(inspect.getattr_static(base, name, cls) is own for base in bases)
        if not name.startswith("_"):
            is_plain = isinstance(own, staticmethod | classmethod) or inspect.isclass(own)
            yield name, _call(getattr(cls, name, None), not is_plain), is_shown
            if isinstance(own, property) and own.fset:
                yield f"{name}=", "", is_shown
        elif name.endswith("__") and inspect.isfunction(own) and not _MACHINERY.fullmatch(name):
            yield name, "", is_shown


def _python():
    items, public = {}, {}
    for path in sorted(["", *modules_in(SOURCE)], key=lambda path: (bool(path), path.count("."), path)):
        yield "modules", path or "yuloh", "", False
        for name, item in _exports(importlib.import_module(f"yuloh.{path}".rstrip("."))):
            items[path, name] = item
            if inspect.isclass(item) and _is_ours(item):
                public.setdefault(item, []).append(f"{path}.{name}".lstrip("."))
    for (path, name), item in items.items():
        yield path or "yuloh", name, _call(item), False
    for cls, paths in public.items():
        for name, description, is_shown in () if refuses(cls) else _members(cls, public):
            yield from ((path, name, description, is_shown or path != paths[0]) for path in paths)


def _command(owner, parser):
    needed = []
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from _command(f"{owner}:{name}", inner)
            continue
        if not action.option_strings:
            # Pythons disagree on whether a remainder, which may be empty, counts as required.
            needed.append("_" if action.required and action.nargs != argparse.REMAINDER else "_=None")
        elif action.required:
            needed.append(f"*{action.option_strings[-1]}")
        for flag in action.option_strings:
            yield owner, flag, "" if action.nargs == 0 else f"VALUE, by default {spelled(action.default)}"
        for choice in action.choices or ():
            yield owner, f"{(action.option_strings or ['_'])[-1]}={choice}", ""
    yield owner, "needs", f"({', '.join(needed)})"


def _commands():
    from yuloh._cli.parser import _build
    from yuloh.distributed.launch._command import _parser

    return [*_command("command", _build()), *_command("command:launch", _parser())]


def _settings():
    from yuloh._engine.base.settings import DEBUG_FLAGS
    from yuloh.framework._flags import _DEFAULTS

    for file in SOURCE.rglob("*.py"):
        for name in re.findall(r'"(YULOH_[A-Z_]+[A-Z])"', file.read_text(encoding="utf-8")):
            yield "environment", name, ""
    yield from (("environment", f"YULOH_DEBUG={flag}", "") for flag in DEBUG_FLAGS)
    yield from (("environment", name, f"by default {value!r}") for name, value in _DEFAULTS.items())


def _c():
    """Another test finds that libraries export exactly the functions of this header."""
    text = (SOURCE / "_deploy/include/pd_inference_api.h").read_text(encoding="utf-8")
    text = " ".join(re.sub(r"/\*.*?\*/|^#.*?$", "", text, flags=re.DOTALL | re.MULTILINE).split())
    for result, name, given in re.findall(r"PD_API ([\w *]+?)(PD_\w+)\(([^)]*)\);", text):
        types = [re.sub(r"(?<=[ *])\w+$", "", item.strip()).strip() for item in given.split(",")]
        yield "c", name, f"{result.strip()} ({', '.join(types)})"
    for body, name in re.findall(r"typedef ([^{;]*(?:\{[^}]*\})?) (PD_\w+);", text):
        yield "c", name, body
    for body in re.findall(r"enum \{([^}]*)\}", text):
        value = -1
        for name, _, given in (item.partition("=") for item in body.split(",")):
            yield "c", name.strip(), str(value := int(given) if given else value + 1)


def today():
    """Return everything, and the part of it that is worth recording, as it does not follow from the rest."""
    facts = [*_python(), *((*fact, False) for fact in (*_commands(), *_settings(), *_c()))]
    everything = {(owner, name): text for owner, name, text, _ in facts}
    return everything, {(owner, name): text for owner, name, text, follows in facts if not follows}
