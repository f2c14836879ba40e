"""How much a file may ask for. Each limit is read from the environment when it is needed."""

from __future__ import annotations

import functools
import math
import os
import re
import sys
from collections.abc import Callable
from typing import NamedTuple

from . import cgroups
from .errors import ModelError, TooLargeError

_UNITS = {"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40}
_ADDRESSABLE = 1 << 42  # bytes that a plan's offsets can span

SMALL = 1 << 20  # bytes that are never worth checking
ANY_FILE_MAY_GIVE = 64 << 20  # bytes


class Limit(NamedTuple):
    variable: str
    default: Callable[[], int]

    def value(self) -> int:
        if not (text := os.environ.get(self.variable, "").strip()):
            return self.default()
        if not (match := re.fullmatch(r"([1-9][0-9]*)([KMGT]?)", text.upper())):
            raise ValueError(
                f"{self.variable} is {text!r}. It must be a whole number, 1 or more, such as 5000 or 8G."
            )
        return int(match[1]) * _UNITS[match[2]]

    def advice(self) -> str:
        return f"The limit is {self.value():,}. To raise it, set {self.variable}."


def _usable_memory() -> int:
    if sys.platform == "win32":
        return _granted_memory()
    import resource

    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return min(cap, _granted_memory()) if cap > 0 else _granted_memory()


@functools.cache
def _granted_memory() -> int:
    """Past a container's cap, allocating succeeds and the process is killed later."""
    return min([_installed_memory(), *cgroups.memory_caps()])


def _installed_memory() -> int:
    try:
        return max(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), 0) or _ADDRESSABLE
    except (AttributeError, ValueError, OSError):  # Windows does not say, but never promises what it lacks.
        return _ADDRESSABLE


EXPANSION = Limit("YULOH_MAX_EXPANSION", lambda: 200)
OPS = Limit("YULOH_MAX_OPS", lambda: 2_000_000)
ITERATIONS = Limit("YULOH_MAX_ITERATIONS", lambda: 1000)
NESTING = Limit("YULOH_MAX_NESTING", lambda: 50)
MEMORY = Limit("YULOH_MAX_MEMORY", _usable_memory)
LOOP_STEPS = Limit("YULOH_MAX_LOOP_STEPS", lambda: 100_000_000)


def check_ops(count: int) -> None:
    if count > OPS.value():
        raise ModelError(f"It has {count:,} ops. {OPS.advice()}")


def check_nesting(depth: int, what: str = "Its control flow is") -> None:
    if depth > NESTING.value():
        raise ModelError(f"{what} nested {depth} deep or more. {NESTING.advice()}")


def check_memory(size: int, what: str) -> None:
    """Refuse `size` bytes before they are allocated. `what` is the subject of the message."""
    if size > SMALL and size > min(MEMORY.value(), _ADDRESSABLE):
        amount = f"{size:,}" if size < 1 << 64 else f"2**{math.log2(size):.0f}"
        raise TooLargeError(f"{what} would take {amount} bytes. {MEMORY.advice()}")


def exhausted(size: int, what: str) -> TooLargeError:
    """Return the error for bytes that are within the limit, but that the system would not give."""
    return TooLargeError(f"{what} needs {size:,} bytes, and the process has too little memory left.")


class Allowance:
    """Counts what a file gives, as bytes in memory or on disk, against the file's own size."""

    def __init__(self, file_size: int) -> None:
        self._file_size = file_size
        self.left = ANY_FILE_MAY_GIVE + EXPANSION.value() * file_size

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise ModelError(
                f"Its {self._file_size:,} bytes would expand too many times over. {EXPANSION.advice()}"
            )
