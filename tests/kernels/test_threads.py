"""The generated thread pool: a team's whole life here, and its code for other systems."""

from __future__ import annotations

import ctypes
import os
import re
import time

import numpy as np
import pytest

from yuloh._engine.kernels import lang
from yuloh._engine.kernels.cpu import compiler, pool, runner, target
from yuloh._engine.kernels.cpu.kernel import Call, Indices, Kernel, Size
from yuloh._engine.kernels.cpu.threads import system_of, wait_while


@Kernel
def meet(call: Call, size: Size, arrived: Indices, members: Indices) -> None:
    """Ends only if `size` threads are in it at once."""
    for item in call.items():
        lang.store(members + item, call.thread)
        lang.atomic("add", arrived, 1)
        wait_while(system_of(call.target.triple), lambda: lang.atomic("load", arrived) < size)


def members_that_meet(team, size):
    arrived, members = np.zeros(1, np.int64), np.zeros(size, np.int64)
    arguments = [size, arrived.ctypes.data, members.ctypes.data]
    table = np.array([meet.address(target.host(), {}), size, size, len(arguments), 0, *arguments], np.int64)
    pool._entry_point("lead")(table.ctypes.data, table.ctypes.data + table.nbytes, 0, team)
    return sorted(members)


def thread_ids():
    return set(os.listdir("/proc/self/task")) if os.path.isdir("/proc/self/task") else set()


@pytest.mark.parametrize("rest", [0, 0.05], ids=["spinning", "asleep"])
@pytest.mark.parametrize("size", [1, 2, 5])
def test_a_team_works_and_then_stops(size, rest):
    words = (ctypes.c_int64 * runner.team_words(size))()
    team, functions = ctypes.addressof(words), [pool._address("walk"), pool._address("work")]
    start, before = pool._entry_point("start"), thread_ids()
    start(team, size, *functions)
    workers = thread_ids() - before
    for _ in range(3):
        assert members_that_meet(team, size) == list(range(size))
        time.sleep(rest)
    pool._entry_point("stop")(team)
    deadline = time.monotonic() + 10  # Linux lists a joined thread for a moment longer
    while workers & thread_ids():
        assert time.monotonic() < deadline


@pytest.mark.parametrize(
    ("triple", "features", "creates"),
    [
        ("x86_64-pc-windows-msvc", "+sse2", "CreateThread"),
        ("x86_64-w64-windows-gnu", "+sse2", "CreateThread"),
        ("x86_64-apple-darwin", "+sse2", "pthread_create"),
        ("arm64-apple-darwin", "+neon", "pthread_create"),
        ("aarch64-unknown-linux-gnu", "+neon", "pthread_create"),
    ],
)
def test_the_target_chooses_the_threads(triple, features, creates):
    foreign = target.describe(triple, "", features)
    functions = [lang.define(name, *parts) for name, parts in runner.functions(triple).items()]
    text = "".join(compiler.assembly(function, foreign) for function in functions)
    assert re.search(rf"\b_?{creates}\b", text)
    assert ("pthread" in text) == ("sched_yield" in text) == ("windows" not in triple)
