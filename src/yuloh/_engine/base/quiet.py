"""Running NumPy without its warnings about NaN, overflow and division by zero, which Paddle does not give."""

from __future__ import annotations

import contextvars
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

Result = TypeVar("Result")
_numpy: Any = np


class _ErrorList:
    """NumPy 1 keeps a list for each thread: a buffer size, a mask in which 0 ignores all, and a handler."""

    @staticmethod
    def run(kernel: Callable[..., Result], *args: Any) -> Result:
        before = _numpy.geterrobj()
        _numpy.seterrobj([before[0], 0, None])
        try:
            return kernel(*args)
        finally:
            _numpy.seterrobj(before)


# `quiet().run(kernel, *args)` runs a function that uses only NumPy. NumPy 2 keeps its error state in a
# context variable, and copying a context costs a fraction of `np.errstate`.
quiet: Callable[[], Any] = _ErrorList
if int(np.__version__.split(".")[0]) >= 2:
    _context = contextvars.Context()
    _context.run(np.seterr, all="ignore")
    quiet = _context.copy


def quietly(kernel: Callable[..., Result]) -> Callable[..., Result]:
    return lambda *args: quiet().run(kernel, *args)
