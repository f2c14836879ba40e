"""Casts for decompositions and gradients. Unlike `ops.cast`, they add no op where nothing would change."""

from __future__ import annotations

from ..base.dtypes import at_least_float32
from .declare import DType, Tensor, ops


def converted(x: Tensor, dtype: DType) -> Tensor:
    return x if x.dtype == dtype else ops.cast(x, dtype)


def cast_like(x: Tensor, like: Tensor) -> Tensor:
    return converted(x, like.dtype)


def widened(x: Tensor) -> Tensor:
    """Squares and powers overflow in half precision, so they are summed in float32."""
    return converted(x, at_least_float32(x.dtype))
