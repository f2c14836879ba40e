"""Small helpers: names, nested containers, optional imports and version checks."""

import importlib as _importlib
import typing as _typing

from . import unique_name
from ._nests import flatten, map_structure, pack_sequence_as
from ._packages import deprecated, require_version, try_import

__all__ = [
    "deprecated",
    "flatten",
    "map_structure",
    "pack_sequence_as",
    "require_version",
    "try_import",
    "unique_name",
]


def __getattr__(name: str) -> _typing.Any:
    """These load slowly, or need tensors, which in turn need this package."""
    if name in ("dlpack", "download"):
        return _importlib.import_module(f"{__name__}.{name}")
    if name == "run_check":
        return _importlib.import_module(f"{__name__}._check").run_check
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
