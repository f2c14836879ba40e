"""yuloh's public names beside those recorded from Paddle."""

import inspect
from typing import Any, NamedTuple

from tests.api.surface import member_parameters, module_of, parameters, recorded

ABSENT = object()


class Name(NamedTuple):
    module: str
    name: str
    item: Any
    ours: list | None
    theirs: list | None

    def __str__(self):
        return ".".join(filter(None, ["paddle", self.module, self.name]))


def _member(cls, name):
    """An attribute that only instances have counts if the class declares it or sets it."""
    if hasattr(cls, name):
        return getattr(cls, name)
    for base in cls.__mro__[:-1]:
        code = getattr(vars(base).get("__init__"), "__code__", None)
        if name in vars(base).get("__annotations__", ()) or (code and name in code.co_names):
            return None
    return ABSENT


def names():
    """Yield each of Paddle's names, apart from the members of a class that yuloh lacks."""
    for module_name, found in recorded().items():
        module = module_of("yuloh", module_name)
        for name, theirs in found.items():
            owner, _, member = name.partition(".")
            item = getattr(module, owner, ABSENT)
            if not member:
                yield Name(module_name, name, item, parameters(item), theirs)
            elif inspect.isclass(item):
                yield Name(module_name, name, _member(item, member), member_parameters(item, member), theirs)


def agrees(ours, theirs):
    """Tell whether a call written for Paddle's parameters means the same with ours. More may follow them."""
    if ours is None or theirs is None or theirs == ["*", "**"]:
        return True
    positional = [item for item in theirs if not item.startswith("*")]
    named = {item[1:] for item in theirs if item.startswith("*") and item.strip("*")}
    extra = [item for item in ours[len(positional) :] if item.lstrip("*") not in named]
    return (
        ours[: len(positional)] == positional
        and named <= {item.lstrip("*") for item in ours}
        and all("=" in item or not item.strip("*") for item in extra)
    )
