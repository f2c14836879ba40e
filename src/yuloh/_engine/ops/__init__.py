"""Every op, a module per family. A family is imported when `registry` is first asked for one of its ops."""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
import re
from collections import defaultdict

from .. import eager  # noqa: F401  (makes eager the default mode)
from ..ir import ops, registry

__all__ = ["ops", "registry"]

# An op is named by a top-level function, or by the first string of a top-level call.
_NAMING = re.compile(rb'\n(?:def (\w+)|[\w@][^\n"]*"(\w+)")')


@functools.cache
def _likely_families() -> dict[str, list[str]]:
    """Scan the sources for names. That is far quicker than running them, and a miss costs only time."""
    families = defaultdict(list)
    with contextlib.suppress(OSError):
        for file in os.listdir(__path__[0]):
            if file.endswith(".py") and file[0] not in "_.":
                with open(os.path.join(__path__[0], file), "rb", 0) as stream:
                    for function, string in _NAMING.findall(stream.read()):
                        families[(function or string).decode().removesuffix("_")].append(file[:-3])
    return families


@functools.cache
def _import_all() -> None:
    import pkgutil

    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(module.name)


def _import_for(name: str | None) -> None:
    if name is None or not (families := _likely_families().get(name.removesuffix("_"))):
        _import_all()
        return
    for family in families:
        importlib.import_module(f"{__name__}.{family}")


registry.import_for = _import_for
