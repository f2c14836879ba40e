"""Every public class, function, method and property has a docstring."""

import functools
import inspect

from tests.api.coverage import names
from tests.api.surface import MODULES, module_of


def is_ours(item):
    return (getattr(item, "__module__", None) or "").partition(".")[0] == "yuloh"


def public_items():
    """Return {name: item} for Paddle's names that we have, and for those that are only ours."""
    items = {str(name): name.item for name in names() if not name.is_member}
    for path in [*MODULES, "extension"]:
        module = module_of("yuloh", path)
        items |= {f"paddle.{path}.{name}": getattr(module, name) for name in getattr(module, "__all__", ())}
    return {name: item for name, item in items.items() if is_ours(item)}


def undocumented_members(cls):
    """A member that replaces a documented one needs no words of its own."""
    for base in filter(is_ours, cls.__mro__):
        for name, member in vars(base).items():
            is_code = inspect.isroutine(member) or isinstance(member, property | functools.cached_property)
            versions = [vars(each)[name] for each in cls.__mro__ if name in vars(each)]
            if is_code and not name.startswith("_") and not any(each.__doc__ for each in versions):
                yield f"{base.__module__}.{base.__qualname__}.{name}"


def test_every_public_name_has_a_docstring():
    missing = set()
    for name, item in public_items().items():
        if (inspect.isclass(item) or inspect.isroutine(item)) and not item.__doc__:
            missing.add(name)
        if inspect.isclass(item):
            missing.update(undocumented_members(item))
    assert not missing, " ".join(sorted(missing))
