"""Pointing at the line of the user's program that capture could not follow."""

from __future__ import annotations

import linecache
import os
import sys
import traceback

import numpy as np

_LIBRARIES = (
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    os.path.dirname(np.__file__) + os.sep,
    "<frozen",
)
_STANDARD = os.path.dirname(os.__file__) + os.sep


def is_standard(package: str) -> bool:
    """Tell whether a package is Python's own. The user may have a `code.py` or a `test.py` too."""
    if package not in sys.stdlib_module_names:
        return False
    path = getattr(sys.modules.get(package), "__file__", None)
    return path is None or str(path).startswith(os.path.dirname(os.path.dirname(os.__file__)))


def is_users_file(path: str) -> bool:
    return not path.startswith(_LIBRARIES) and (not path.startswith(_STANDARD) or "-packages" in path)


def users_line(error: BaseException) -> tuple[str, int] | None:
    """Return the innermost file and line of the error's traceback that is not in Python, NumPy or yuloh."""
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    own = next((place for place in reversed(places) if is_users_file(place[0])), None)
    return own or (users_line(error.__cause__) if error.__cause__ else None)


def where(error: BaseException) -> str:
    """Return such as "model.py, line 7: y = x.numpy()", or "" if the user's code was not running."""
    if (place := users_line(error)) is None:
        return ""
    text = linecache.getline(*place).strip()
    return f"{place[0]}, line {place[1]}" + (f": {text}" if text else "")
