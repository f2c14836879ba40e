"""Lets one thread at a time import yuloh's modules, most of which load on first use.

Python locks each module by itself, and a module before its package. So two threads that enter a package by
different modules deadlock, and Python ends that by failing an import or handing over a half-made module. No
public hook runs before those locks are taken, so one lock is entered in Python's table under all our names.
"""

from __future__ import annotations

import os
import sys
import threading
import weakref
from collections.abc import Iterator
from typing import Any

_machinery = sys.modules.get("_frozen_importlib")
_table = getattr(_machinery, "_module_locks", None)
_kind = getattr(_machinery, "_ModuleLock", None)

lock: Any = _kind("yuloh") if _kind else threading.RLock()


def share_lock(package: str, folder: str) -> None:
    """A frozen or zipped package has no folder to list, and keeps Python's own locks."""
    if _kind and isinstance(_table, dict):
        reference = weakref.ref(lock)
        for name in _modules(package, folder):
            _table.setdefault(name, reference)


def free_in_child() -> None:
    """Releasing it would not do: a thread that was waiting may have held the locks that it is made of."""
    if _kind:
        lock.__init__("yuloh")
    else:
        lock.release()


def _modules(package: str, folder: str) -> Iterator[str]:
    try:
        names = os.listdir(folder)
    except OSError:
        return
    for name in names:
        if name.endswith(".py"):
            yield f"{package}.{name[:-3]}"
        elif "." not in name and name != "__pycache__":
            yield f"{package}.{name}"
            yield from _modules(f"{package}.{name}", f"{folder}{os.sep}{name}")
