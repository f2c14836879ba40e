"""Locks that a forked child can take, whoever held them in its parent."""

from __future__ import annotations

import os
import threading
import weakref

_locks: weakref.WeakSet[threading.Lock] = weakref.WeakSet()


def fork_safe_lock() -> threading.Lock:
    """What it guards must be usable wherever its holder stops, and the holder must not itself fork."""
    _locks.add(lock := threading.Lock())
    return lock


def _release_all() -> None:
    for lock in _locks:
        if lock.locked():  # by a thread that the child does not have
            lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_release_all)
