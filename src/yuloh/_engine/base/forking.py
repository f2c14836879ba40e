"""What lets a forked child carry on, whatever its parent's other threads were doing.

A fork waits for an import or a compile, which cannot be left half done. Other locks are freed in the child.
"""

from __future__ import annotations

import os
import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from . import importing

_Value = TypeVar("_Value")

llvm_lock = threading.RLock()  # held for every use of LLVM
_locks: weakref.WeakSet[threading.Lock] = weakref.WeakSet()


def fork_safe_lock() -> threading.Lock:
    """What it guards must be usable wherever its holder stops, and the holder must not itself fork."""
    _locks.add(lock := threading.Lock())
    return lock


class cached_property(Generic[_Value]):
    """Unlike that of `functools` before Python 3.12, it holds no lock for a child to inherit."""

    def __init__(self, compute: Callable[[Any], _Value]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: Any = None) -> _Value:
        if instance is None:
            return self  # type: ignore[return-value]
        return vars(instance).setdefault(self._compute.__name__, self._compute(instance))


def _wait() -> None:
    # `logging` may have taken its lock for the fork already, and an import that makes a logger needs it.
    logging_lock = getattr(sys.modules.get("logging"), "_lock", None)
    held = logging_lock if logging_lock is not None and logging_lock._is_owned() else None
    if held:
        held.release()
    try:
        llvm_lock.acquire()  # first, since a compile imports
        importing.lock.acquire()
    finally:
        if held:
            held.acquire()


def _resume_parent() -> None:
    importing.lock.release()
    llvm_lock.release()


def _resume_child() -> None:
    importing.free_in_child()
    for lock in _locks:
        if lock.locked():  # by a thread that the child does not have
            lock.release()
    llvm_lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_wait, after_in_parent=_resume_parent, after_in_child=_resume_child)
