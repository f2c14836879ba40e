"""Opens NVIDIA's shared libraries, from their wheels or else from the system."""

from __future__ import annotations

import ctypes
import importlib.util
import os
from pathlib import Path


class Absent(Exception):
    """A library is not installed. That is no fault, and nobody is warned."""


def open_shared(stem: str, major: int) -> ctypes.CDLL:
    """Once a library is open, those that ask for it by name find it too."""
    name = f"{stem}64_{major}.dll" if os.name == "nt" else f"lib{stem}.so.{major}"
    spec = importlib.util.find_spec("nvidia")
    for root in (spec and spec.submodule_search_locations) or ():
        for folder in ("*/lib", "*/bin", "*/bin/*"):
            for file in Path(root).glob(f"{folder}/{name}"):
                return ctypes.CDLL(str(file))
    try:
        return ctypes.CDLL(name, winmode=0)  # on Windows, this searches PATH
    except OSError:
        raise Absent(f"{name} was not found") from None
