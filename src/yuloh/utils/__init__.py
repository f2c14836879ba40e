"""Small helpers: names, nested containers, optional imports and version checks."""

import importlib as _importlib
import typing as _typing

from .._absent import explain_absent_names as _explain_absent_names
from . import layers_utils, unique_name
from ._arguments import convert_shape_to_list, convert_to_list, strtobool
from ._nests import (
    assert_same_structure,
    copy_mutable_vars,
    flatten,
    hold_mutable_vars,
    is_sequence,
    map_structure,
    pack_sequence_as,
    to_sequence,
)
from ._packages import deprecated, require_version, try_import

if _typing.TYPE_CHECKING:
    from . import cpp_extension as cpp_extension
    from . import dlpack as dlpack
    from . import download as download
    from ._check import run_check as run_check

__all__ = [
    "assert_same_structure",
    "convert_shape_to_list",
    "convert_to_list",
    "copy_mutable_vars",
    "deprecated",
    "flatten",
    "hold_mutable_vars",
    "is_sequence",
    "layers_utils",
    "map_structure",
    "pack_sequence_as",
    "require_version",
    "strtobool",
    "to_sequence",
    "try_import",
    "unique_name",
]


def __getattr__(name: str) -> _typing.Any:
    """These load slowly, or need tensors, which in turn need this package."""
    if name in ("cpp_extension", "dlpack", "download"):
        return _importlib.import_module(f"{__name__}.{name}")
    if name == "run_check":
        return _importlib.import_module(f"{__name__}._check").run_check
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


_explain_absent_names(globals())
