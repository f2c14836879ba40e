"""A kernel that reads the clock, so that the calls in a table can be timed without leaving native code."""

from __future__ import annotations

import ctypes
import functools
import sys
import time
from typing import Any

from ...base.dtypes import INT32, INT64
from .. import lang
from ..lang import Expr
from . import compiler
from .kernel import Call, Indices, Kernel, Size
from .target import host


@Kernel
def read_clock(call: Call, function: Size, clock: Size, out: Indices) -> None:
    """Store the seconds and nanoseconds of `perf_counter_ns`. `source` gives the first two words."""
    lang.call(function, lang.Type(INT32), lang.cast(clock, INT32), out)


def _python_clock(clock: int, out: Any) -> int:
    out[0], out[1] = divmod(time.perf_counter_ns(), 10**9)
    return 0


@functools.cache
def _callback() -> Any:
    """Made on first use, as it takes executable memory."""
    return ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.POINTER(ctypes.c_int64))(_python_clock)


def _performance_counter(clock: Expr, out: Expr) -> None:
    """Windows' clock, in the form of `clock_gettime`."""
    lang.call("QueryPerformanceCounter", lang.Type(INT32), out)
    lang.call("QueryPerformanceFrequency", lang.Type(INT32), out + 1)
    ticks, frequency = lang.load(out), lang.load(out + 1)
    lang.store(out, ticks // frequency)
    lang.store(out + 1, ticks % frequency * 10**9 // frequency)


def _system_clock() -> tuple[int, int]:
    if sys.platform == "win32":
        types = lang.Type(INT32), lang.pointer_to(INT64)
        return compiler.function_address("performance_counter", None, host(), types, _performance_counter), 0
    clock = getattr(time, "CLOCK_UPTIME_RAW", time.CLOCK_MONOTONIC)  # the first is macOS's
    return _address_of(ctypes.CDLL(None).clock_gettime), clock


def _address_of(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0


@functools.cache
def source() -> tuple[int, int]:
    """Return a function like `clock_gettime`, and its first argument.

    Python does not promise which clock `perf_counter` reads. If it is not the expected one, Python is asked.
    """
    function, clock = _system_clock()
    read, out = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p)(function), (ctypes.c_int64 * 2)()
    before = time.perf_counter_ns()
    read(clock, out)
    if before <= out[0] * 10**9 + out[1] <= time.perf_counter_ns():
        return function, clock
    return _address_of(_callback()), 0
