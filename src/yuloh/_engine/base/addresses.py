"""The address of an array's first element, without the microsecond that `array.ctypes.data` takes."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from .dtypes import Array

_word_at = ctypes.c_size_t.from_address
_HEADER = object.__basicsize__


def _from_object(array: Array) -> int:
    """In NumPy's C interface, the pointer is the first field after the object's header."""
    return _word_at(id(array) + _HEADER).value


def _from_ctypes(array: Array) -> int:
    return array.ctypes.data


_probe = np.empty(3)[1:]
_is_direct = sys.implementation.name == "cpython" and _from_object(_probe) == _from_ctypes(_probe)
address_of: Callable[[Array], int] = _from_object if _is_direct else _from_ctypes


def span_of(array: Any) -> tuple[int, int]:
    """Return the address of the lowest byte of an array that is not empty, and the one past its highest."""
    steps = [(size - 1) * stride for size, stride in zip(array.shape, array.strides, strict=True)]
    start = array.ctypes.data + sum(step for step in steps if step < 0)
    return start, start + sum(map(abs, steps)) + array.itemsize
