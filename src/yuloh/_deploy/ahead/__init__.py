"""The library that has one model compiled into it. See docs/export-c.md."""

from .identity import load_identified
from .library import export_library
from .toolchains import find_toolchain

__all__ = ["export_library", "find_toolchain", "load_identified"]
