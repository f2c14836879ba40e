"""Stand-ins for NumPy's unpickling functions, which take what they are given on trust.

A false dtype or shape makes those follow wild pointers, so a pickle's values never reach them unchecked.
"""

from __future__ import annotations

import pickle
import re
from typing import Any

import numpy as np

from .._engine.base.dtypes import Array

NDARRAY = object()  # stands for the class, whose constructor can read any bytes as pointers
_HOLDS_OBJECTS, _IS_ALIGNED = 0x01, 0x80  # among a dtype's flags
_FIELD_PARTS = ("formats", "offsets", "titles")
_numpy_scalar: Any = np.float32().__reduce__()[0]


def empty_array(kind: Any, shape: Any, dtype: Any) -> Array:
    if kind is not NDARRAY and not issubclass(kind, np.ndarray):
        raise pickle.UnpicklingError("an array has no array class")
    return np.ndarray.__new__(np.ndarray if kind is NDARRAY else kind, (0,), np.int8)


def array_from_buffer(buffer: Any, dtype: Any, shape: Any, order: Any, axes: Any = None) -> Array:
    flat = np.frombuffer(bytearray(memoryview(buffer)), dtype)
    return flat.reshape(shape, order=order) if axes is None else flat.reshape(shape).transpose(axes)


def scalar(dtype: Any, data: Any) -> Any:
    if dtype.hasobject:
        raise pickle.UnpicklingError("a NumPy scalar holds objects")
    return _numpy_scalar(dtype, data)


def check_state(array: Array, state: Any) -> int:
    """Check what an array is about to be filled with, and return how many bytes that takes."""
    if array.size:  # Its memory would be freed under any views of it.
        raise pickle.UnpicklingError("an array is filled twice")
    if type(array) is not np.ndarray:  # A trusted subclass has a state of its own.
        return 0
    shape, dtype, _, elements = state[-4:]
    if not isinstance(dtype, np.dtype) or dtype.subdtype or any(type(size) is not int for size in shape):
        raise pickle.UnpicklingError("an array's shape or dtype is not valid")
    if len(elements) != np.broadcast_to(False, shape).size * (1 if dtype.hasobject else dtype.itemsize):
        raise pickle.UnpicklingError("an array's shape does not match its elements")
    return len(elements) * (dtype.itemsize if dtype.hasobject else 1)


class PendingDtype:
    """Stands for a dtype until its state arrives. NumPy's constructor then makes it, and checks its parts."""

    def __init__(self, spec: str, align: Any = False, copy: Any = True) -> None:
        self.spec = spec

    def finish(self, state: Any) -> Any:
        if not re.fullmatch("[<>|=][biufcmMOSUV][0-9]+", spec := state[1] + self.spec):
            raise pickle.UnpicklingError("a dtype is of no known kind")
        subarray, names, fields, size, _, flags = state[2:8]
        metadata: Any = state[8] if len(state) > 8 else None
        dtype: Any
        if names is not None:
            parts = [(*fields[name], None) for name in names]
            columns = {key: [part[at] for part in parts] for at, key in enumerate(_FIELD_PARTS)}
            layout: Any = {"names": [*names], **columns, "itemsize": size}
            dtype = np.dtype(layout, align=bool(flags & _IS_ALIGNED))
        elif subarray is not None:
            dtype = np.dtype((subarray[0], subarray[1]))
        elif self.spec[0] in "mM":
            metadata, (unit, count, *_) = metadata
            unit = unit.decode() if isinstance(unit, bytes) else unit
            dtype = np.dtype(f"{spec}[{count:d}{unit}]")
        else:
            dtype = np.dtype(spec)
        if size not in (-1, dtype.itemsize) or bool(flags & _HOLDS_OBJECTS) != dtype.hasobject:
            raise pickle.UnpicklingError("a dtype contradicts itself")
        return np.dtype(dtype, metadata=dict(metadata)) if metadata else dtype
