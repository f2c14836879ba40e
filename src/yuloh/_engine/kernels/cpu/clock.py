"""A kernel that reads the clock, so that the calls in a table can be timed without leaving native code."""

from __future__ import annotations

import ctypes
import functools
import sys
import time
from typing import Any

from ...base.dtypes import INT32
from .. import lang
from .kernel import Call, Indices, Kernel, Size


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


@functools.cache
def source() -> tuple[int, int]:
    """Return a function like `clock_gettime`, and its first argument."""
    if sys.platform == "linux":  # where `perf_counter` is known to be this clock
        function, clock = ctypes.CDLL(None).clock_gettime, time.CLOCK_MONOTONIC
    else:
        function, clock = _callback(), 0
    return ctypes.cast(function, ctypes.c_void_p).value or 0, clock
