"""Starts teams of worker threads, and lends each to one caller at a time."""

from __future__ import annotations

import ctypes
import functools
import os
from array import array
from collections import defaultdict
from typing import Any

from . import compiler, runner
from .target import host

_idle_teams: dict[int, list[int]] = defaultdict(list)

if hasattr(os, "register_at_fork"):
    # A forked child has none of its parent's threads, so it starts teams of its own.
    os.register_at_fork(after_in_child=_idle_teams.clear)


def run_table(table: int, end: int, bases: int, threads: int) -> None:
    """Run the calls between two addresses, with the GIL released. `bases` is the address of the bases."""
    if threads == 1:
        _entry_point("run_alone")(table, end, bases)
        return
    try:
        team = _idle_teams[threads].pop()
    except IndexError:
        team = _start_team(threads)
    try:
        _entry_point("lead")(table, end, bases, team)
    finally:
        _idle_teams[threads].append(team)


def run_call(function: int, items: int, chunks: int, words: list[int], threads: int) -> None:
    """Run one call, whose pointers are plain addresses."""
    call = array("q", [function, items, chunks, len(words), 0, *words])
    start = call.buffer_info()[0]
    run_table(start, start + 8 * len(call), 0, threads)


def _address(name: str) -> int:
    return compiler.function_address(name, None, host(), *runner.functions(host().triple)[name])


@functools.cache
def _entry_point(name: str) -> Any:
    types, _ = runner.functions(host().triple)[name]
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * len(types))(_address(name))


def _start_team(size: int) -> int:
    """Return the address of a new team. Its threads sleep when idle and end with the process."""
    words = (ctypes.c_int64 * runner.team_words(size))()
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(words))
    team = ctypes.addressof(words)
    _entry_point("start")(team, size, _address("walk"), _address("work"))
    return team
