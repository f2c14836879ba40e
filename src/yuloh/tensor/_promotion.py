"""The dtype that mixed operands are computed in."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from .._engine.base import dtypes
from .._engine.base.dtypes import DType
from .._engine.eager import EAGER
from .._engine.ir.schema import capturing, special_mode
from .._engine.ir.sizes import Symbol
from ._arguments import dtype_of
from ._ops import C
from ._tensor import Tensor, wrap

NUMBERS = (int, float, complex, np.number, np.bool_, Symbol)
OPERANDS = (Tensor, *NUMBERS, np.ndarray)

# In order of width: what a number of each kind turns a tensor of a narrower kind into.
_KINDS = (dtypes.BOOL, dtypes.INT64, dtypes.FLOAT32, dtypes.COMPLEX64)


def _kind(dtype: DType) -> int:
    """Return a dtype's position in `_KINDS`."""
    if dtype == dtypes.BOOL:
        return 0
    if dtype in dtypes.INTEGERS:
        return 1
    return 3 if dtype in dtypes.COMPLEXES else 2


def constant(data: Any, dtype: DType | None = None) -> Tensor:
    """Return a copy of a number or array as a tensor. Integers that do not fit `dtype` wrap around."""
    if type(data) is Symbol:
        return wrap(capturing().size_as_tensor(data, dtype))
    if data is None:  # NumPy would take it for NaN
        raise TypeError("Expected a number, an array or a Tensor, but got None.")
    with np.errstate(all="ignore"):
        array = np.array(dtypes.array_of(data), order="C")
        array = array.astype(dtypes.as_dtype(array.dtype) if dtype is None else dtype, copy=False)
    return wrap((special_mode(None) or EAGER).constant(array))


def as_tensor(operand: Any) -> Tensor:
    """Return an operand as a tensor. Python floats become float32."""
    if isinstance(operand, Tensor):
        return operand
    if not isinstance(operand, (*OPERANDS, list, tuple)):
        raise TypeError(f"An operand must be a Tensor, an array or a number, not {type(operand).__name__}.")
    if type(operand) is Symbol:
        return constant(operand, _KINDS[1 + operand.is_float])
    array = np.asarray(operand)
    is_typed = isinstance(operand, np.ndarray)
    return constant(array, None if is_typed else _KINDS[_kind(dtypes.as_dtype(array.dtype))])


def _common_dtype(operands: list[Any]) -> DType:
    """Tensors with axes decide. A 0-D tensor, and after it a number, counts only if its kind is wider."""
    ranks: tuple[list[DType], ...] = ([], [], [])
    for operand in operands:
        if isinstance(operand, Tensor):
            ranks[operand._value.ndim == 0].append(operand._value.dtype)
        elif type(operand) is Symbol:
            ranks[2].append(_KINDS[1 + operand.is_float])
        else:
            ranks[2].append(_KINDS[_kind(np.asarray(operand).dtype)])
    common, *weaker = (functools.reduce(dtypes.promote, rank) for rank in ranks if rank)
    for dtype in weaker:
        if _kind(dtype) > _kind(common):
            common = dtypes.promote(common, dtype)
    return common


def alike(*operands: Any, inexact: bool = False) -> list[Tensor]:
    """Return tensors, arrays and numbers as tensors of one dtype. With `inexact`, integers give float32."""
    first = operands[0]._value.dtype if isinstance(operands[0], Tensor) and not inexact else None
    if first is not None and all(
        isinstance(item, Tensor) and item._value.dtype == first for item in operands
    ):
        return list(operands)
    items = [item if isinstance(item, (Tensor, *NUMBERS)) else as_tensor(item) for item in operands]
    dtype = _common_dtype(items)
    if inexact and _kind(dtype) < 2:
        dtype = dtypes.FLOAT32
    return [in_dtype(item, dtype) for item in items]


def alike_all(name: str, tensors: Any) -> list[Tensor]:
    """As `alike`, for an argument that is a list of tensors."""
    if not isinstance(tensors, list | tuple) or not tensors:
        given = "an empty one" if isinstance(tensors, list | tuple) else f"a {type(tensors).__name__}"
        raise ValueError(f"{name} takes a list of one or more Tensors, not {given}.")
    return alike(*tensors)


def in_dtype(operand: Any, dtype: DType) -> Tensor:
    """Return a tensor, array or number as a tensor of `dtype`."""
    if not isinstance(operand, Tensor):
        return constant(operand, dtype)
    return operand if operand._value.dtype == dtype else C.cast(operand, dtype)


def floating(x: Tensor) -> Tensor:
    """Return `x`, in float32 if it holds integers or booleans."""
    return x if dtype_of(x) in dtypes.INEXACT else C.cast(x, dtypes.FLOAT32)
