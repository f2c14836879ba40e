"""Node and edge ids as arrays, for the work on a graph's structure that the host does."""

from __future__ import annotations

from .._engine.base.dtypes import INDICES, Array
from ..tensor._arguments import dtype_of, shape_of
from ..tensor._extracting import to_numpy
from ..tensor._tensor import Tensor


def ids_of(caller: str, name: str, ids: Tensor) -> Array:
    if dtype_of(ids) not in INDICES:
        raise TypeError(f"{caller}: {name} must be int32 or int64, but is {dtype_of(ids).name}.")
    if not (shape := shape_of(ids)) or shape[1:] not in ([], [1]):
        raise ValueError(f"{caller}: {name} must have shape [n] or [n, 1], but has {shape}.")
    return to_numpy(ids).ravel()
