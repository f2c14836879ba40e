"""yuloh's public names beside those recorded from Paddle."""

import dis
import functools
import inspect
from typing import Any, NamedTuple

import yuloh
from tests.api.surface import member_parameters, module_of, parameters, recorded

ABSENT = object()
# These classes' attributes come from tables, so only an instance shows them.
_MADE = ("DistributedStrategy",)


class Name(NamedTuple):
    module: str
    name: str
    item: Any
    ours: list | None
    theirs: list | None

    def __str__(self):
        return ".".join(filter(None, ["paddle", self.module, self.name]))

    @property
    def is_member(self):
        return "." in self.name

    @property
    def refuses(self):
        return self.name != "Variable" and refuses(self.item, self.is_member)


def refuses(item, is_member=False):
    """Tell whether every call raises. A method that just raises is left for subclasses to write."""
    function = inspect.unwrap(item.__init__ if inspect.isclass(item) else item)
    if not inspect.isfunction(function):
        return False
    if "NoReturn" in str(function.__annotations__.get("return")):
        return True
    steps = " ".join({dis.opname[code] for code in function.__code__.co_code[::2]})
    if "JUMP" not in steps and any(name.lstrip("_") == "refuse" for name in function.__code__.co_names):
        return True
    return not is_member and "RETURN" not in steps and "YIELD" not in steps


def _member(cls, name):
    """An attribute that only instances have counts if the class declares it or sets it."""
    if hasattr(cls, name):
        return getattr(cls, name)
    if cls.__name__ in _MADE and hasattr(cls(), name):
        return None
    for base in cls.__mro__[:-1]:
        code = getattr(vars(base).get("__init__"), "__code__", None)
        if name in (*vars(base), *inspect.get_annotations(base), *getattr(code, "co_names", ())):
            return None
    return ABSENT


def _names_in(module_name, found, tensor_names):
    module = module_of("yuloh", module_name)
    for name, theirs in found.items():
        owner, _, member = name.partition(".")
        item = getattr(module, owner, ABSENT)
        if not member:
            yield Name(module_name, name, item, parameters(item), theirs)
        elif owner == "Variable":  # a variable is a Tensor here, so what both have counts once
            if f"Tensor.{member}" not in tensor_names:
                yield Name(module_name, name, _member(yuloh.Tensor, member), None, None)
        elif inspect.isclass(item) and not refuses(item):
            yield Name(module_name, name, _member(item, member), member_parameters(item, member), theirs)


@functools.cache
def names():
    """Return Paddle's names, apart from the members of a class that yuloh lacks or refuses to make."""
    surface = recorded()["names"]
    return [name for module, found in surface.items() for name in _names_in(module, found, surface[""])]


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
