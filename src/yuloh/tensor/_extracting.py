"""Getting a tensor's elements out, as Python numbers or NumPy arrays."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from .._engine.base import dtypes
from .._engine.base.dtypes import Array
from ..framework._flags import flag
from ._declare import method, public
from ._tensor import Tensor


def to_numpy(x: Tensor) -> Array:
    data = np.array(x._value.data, order="C")
    return data.view(dtypes.UINT16) if data.dtype == dtypes.BFLOAT16 else data


@method
def numpy(self: Tensor) -> Array:
    """Return a copy of the elements. As in Paddle, bfloat16 comes as its bits, in uint16.

    Under FLAGS_set_to_1d, a 0-D tensor gives an array of shape [1], for programs that index it.
    """
    data = to_numpy(self)
    return data.reshape(1) if not data.ndim and flag("FLAGS_set_to_1d") else data


@method
def __array__(self: Tensor, dtype: Any = None, copy: bool | None = None) -> Array:
    if copy is False:
        raise ValueError("A tensor becomes an array by copying. To share its memory, use numpy.from_dlpack.")
    return to_numpy(self) if dtype is None else np.array(self._value.data, dtype, order="C")


@public()
def tolist(x: Tensor) -> Any:
    """Return the elements as nested lists, or as a number if `x` is 0-D."""
    return x._value.data.tolist()


@method
def item(self: Tensor, *args: Any) -> Any:
    """Return the only element as a Python number, or the one at a flat index or at coordinates."""
    data = self._value.data
    if not args:
        if data.size != 1:
            raise ValueError(f"item: a tensor of shape {list(data.shape)} is not one number. Give an index.")
        return data.item()
    index, bounds = tuple(map(operator.index, args)), (data.size,) if len(args) == 1 else data.shape
    if len(index) != len(bounds) or not all(0 <= at < bound for at, bound in zip(index, bounds, strict=True)):
        raise ValueError(f"item: index {list(index)} is out of range. It must be below {list(bounds)}.")
    return data.item(*index)


def _only_element(x: Tensor, use: str) -> Any:
    data = x._value.data
    if data.size != 1:
        raise AssertionError(
            f"Only a tensor of one element can be {use}, not one of shape {list(data.shape)}."
        )
    return data.item()


@method
def __bool__(self: Tensor) -> bool:
    return bool(_only_element(self, "true or false"))


@method
def __float__(self: Tensor) -> float:
    return float(_only_element(self, "a float"))


@method
def __int__(self: Tensor) -> int:
    return int(_only_element(self, "an int"))


method(__bool__, "__nonzero__")
method(__int__, "__long__")


@method
def __index__(self: Tensor) -> int:
    return int(_only_element(self, "an index"))


@method
def __complex__(self: Tensor) -> complex:
    return complex(_only_element(self, "a complex number"))
