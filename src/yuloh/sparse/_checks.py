"""Checking the arguments of the sparse functions."""

from __future__ import annotations

from typing import Any

from ..tensor._sparse import SparseTensor
from ..tensor._tensor import Tensor


def require_sparse(caller: str, x: Any, name: str = "x") -> SparseTensor:
    if not isinstance(x, SparseTensor):
        kind = "dense" if isinstance(x, Tensor) else f"a {type(x).__name__}"
        raise TypeError(f"sparse.{caller}: {name} must be a sparse tensor, but is {kind}.")
    return x


def axis_in(caller: str, x: Tensor, axis: int) -> int:
    if not -x.ndim <= axis < x.ndim:
        raise ValueError(f"sparse.{caller}: there is no axis {axis} in the shape {list(x.shape)}.")
    return axis % x.ndim
