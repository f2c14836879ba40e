"""Element types. The engine uses NumPy's dtype objects, with Paddle's promotion rules."""

from __future__ import annotations

from typing import Any, TypeAlias

import ml_dtypes
import numpy as np

DType: TypeAlias = np.dtype[Any]
Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]

BOOL: DType = np.dtype(np.bool_)
INT8: DType = np.dtype(np.int8)
INT16: DType = np.dtype(np.int16)
INT32: DType = np.dtype(np.int32)
INT64: DType = np.dtype(np.int64)
UINT8: DType = np.dtype(np.uint8)
UINT16: DType = np.dtype(np.uint16)
UINT32: DType = np.dtype(np.uint32)
UINT64: DType = np.dtype(np.uint64)
FLOAT8_E4M3FN: DType = np.dtype(ml_dtypes.float8_e4m3fn)
FLOAT8_E5M2: DType = np.dtype(ml_dtypes.float8_e5m2)
BFLOAT16: DType = np.dtype(ml_dtypes.bfloat16)
FLOAT16: DType = np.dtype(np.float16)
FLOAT32: DType = np.dtype(np.float32)
FLOAT64: DType = np.dtype(np.float64)
COMPLEX64: DType = np.dtype(np.complex64)
COMPLEX128: DType = np.dtype(np.complex128)

HALVES = frozenset({FLOAT16, BFLOAT16})
FLOATS = HALVES | {FLOAT32, FLOAT64}
COMPLEXES = frozenset({COMPLEX64, COMPLEX128})
INEXACT = FLOATS | COMPLEXES
INDICES = frozenset({INT32, INT64})
INTEGERS = INDICES | {INT8, INT16, UINT8, UINT16, UINT32, UINT64}
REALS = FLOATS | INTEGERS
NUMBERS = REALS | COMPLEXES
ALL = NUMBERS | {BOOL, FLOAT8_E4M3FN, FLOAT8_E5M2}

_BY_NAME = {dtype.name: dtype for dtype in ALL}


def as_dtype(spec: Any) -> DType:
    """Return the dtype that a name, a NumPy type or a dtype stands for."""
    try:
        dtype = _BY_NAME[spec] if isinstance(spec, str) else np.dtype(spec)
    except (KeyError, TypeError):
        dtype = None
    if spec is None or dtype is None or dtype not in ALL:
        raise TypeError(f"{spec!r} is not a tensor dtype. Choose from {', '.join(sorted(_BY_NAME))}.")
    return dtype


def array_of(data: Any) -> Array:
    """Return `np.asarray(data)`, but with Python's integers as int64. NumPy 1 on Windows makes them int32."""
    array = np.asarray(data)
    if array.dtype == INT32 and type(_first_item(data)) is int:
        return array.astype(INT64)
    return array


def _first_item(data: Any) -> Any:
    while isinstance(data, list | tuple | range) and data:
        data = data[0]
    return data


def promote(first: DType, second: DType) -> DType:
    """Return the dtype of a binary op's result. Unlike in NumPy, an integer never widens a float."""
    if first == second:
        return first
    if (first in INEXACT) != (second in INEXACT):
        return first if first in INEXACT else second
    return np.promote_types(at_least_float32(first), at_least_float32(second))


def at_least_float32(dtype: DType) -> DType:
    """Return the dtype that arithmetic on `dtype` is carried out in."""
    return FLOAT32 if dtype in HALVES else dtype
