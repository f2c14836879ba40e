"""Functions of one sparse tensor. The elementwise ones change its stored values, and leave the zeros."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .._engine.base import dtypes
from ..framework._dtypes import engine_dtype
from ..tensor._declare import FUNCTIONS
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._checks import require_sparse
from ._layout import reshape, slice, sum, transpose
from ._products import pca_lowrank

__all__ = [
    "abs",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "cast",
    "coalesce",
    "deg2rad",
    "expm1",
    "isnan",
    "log1p",
    "neg",
    "pca_lowrank",
    "pow",
    "rad2deg",
    "reshape",
    "sin",
    "sinh",
    "slice",
    "sqrt",
    "square",
    "sum",
    "tan",
    "tanh",
    "transpose",
]


def _elementwise(dense_name: str) -> Callable[..., Tensor]:
    def function(x: Tensor, name: str | None = None) -> Tensor:
        x = require_sparse(dense_name, x)
        return x._holding(FUNCTIONS[dense_name](x._entries))

    function.__name__ = function.__qualname__ = dense_name
    function.__doc__ = f"Return a sparse tensor with `paddle.{dense_name}` of each stored value."
    return function


sin, tan, asin, atan = map(_elementwise, ("sin", "tan", "asin", "atan"))
sinh, tanh, asinh, atanh = map(_elementwise, ("sinh", "tanh", "asinh", "atanh"))
sqrt, square, log1p, expm1 = map(_elementwise, ("sqrt", "square", "log1p", "expm1"))
abs, neg, isnan, deg2rad, rad2deg = map(_elementwise, ("abs", "neg", "isnan", "deg2rad", "rad2deg"))


def pow(x: Tensor, factor: float, name: str | None = None) -> Tensor:
    """Return a sparse tensor with each stored value to the power `factor`."""
    x = require_sparse("pow", x)
    return x._holding(C.pow(x._entries, factor))


def cast(x: Tensor, index_dtype: Any = None, value_dtype: Any = None, name: str | None = None) -> Tensor:
    """Return a sparse tensor whose indices and values have other dtypes. None leaves one as it is."""
    x = require_sparse("cast", x)
    made = x._holding(C.cast(x._entries, x.dtype if value_dtype is None else engine_dtype(value_dtype)))
    if index_dtype is not None:
        made._index_dtype = wanted = engine_dtype(index_dtype)
        if wanted not in dtypes.INTEGERS or x._coordinates.max(initial=0) > np.iinfo(wanted).max:
            raise ValueError(f"sparse.cast: {wanted.name} cannot hold the indices.")
    return made


def coalesce(x: Tensor, name: str | None = None) -> Tensor:
    """Return a sparse tensor with its coordinates sorted, and the values of repeated ones added up."""
    return require_sparse("coalesce", x)._merged()
