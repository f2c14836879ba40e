"""Parameters as tensors, and the small formulas that distributions share."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._engine.base import dtypes
from .._engine.ir.schema import capturing
from ..framework._dtypes import default_dtype
from ..tensor._arguments import converted, dtype_of, shape_of
from ..tensor._arithmetic import broadcast_shape
from ..tensor._conversions import to_tensor
from ..tensor._ops import C
from ..tensor._tensor import Tensor

Shape = Sequence[int]
ONCE: Shape = []  # the sample shape of a single draw


def floats(*given: Any) -> list[Tensor]:
    """Return tensors, arrays, lists and numbers as tensors of one floating dtype.

    A tensor that has that dtype is returned itself, so a distribution sees an optimizer's updates to it.
    """
    for one in given:
        if not isinstance(one, Tensor | np.ndarray | np.number | list | tuple | int | float):
            raise TypeError(f"A distribution's parameter must be a Tensor or real numbers, not {one!r:.60}.")
    typed = [dtype_of(one) for one in given if isinstance(one, Tensor)]
    if dtypes.FLOATS.isdisjoint(typed):
        typed = [one.dtype for one in given if isinstance(one, np.ndarray)]
    candidates = [dtype for dtype in typed if dtype in dtypes.FLOATS]
    dtype = functools.reduce(dtypes.promote, candidates) if candidates else default_dtype()
    return [
        converted(one, dtype) if isinstance(one, Tensor) else to_tensor(np.array(one, dtype)) for one in given
    ]


def constant(value: Any, like: Tensor) -> Tensor:
    """Return a tensor, an array or a number as a tensor in the dtype of `like`."""
    dtype = dtype_of(like)
    return converted(value, dtype) if isinstance(value, Tensor) else to_tensor(np.array(value, dtype))


def common_shape(*shapes: Shape) -> tuple[int, ...]:
    return tuple(functools.reduce(broadcast_shape, map(list, shapes)))


def expanded(x: Tensor, shape: Shape) -> Tensor:
    return x if shape_of(x) == list(shape) else C.expand(x, list(shape))


def aligned(*given: Any) -> list[Tensor]:
    """As `floats`, and broadcast to one shape."""
    tensors = floats(*given)
    shape = common_shape(*map(shape_of, tensors))
    return [expanded(tensor, shape) for tensor in tensors]


def inside_unit(probs: Tensor) -> Tensor:
    """Move probabilities of 0 and 1 inward by one rounding step, so that their logarithms are finite."""
    step = float(np.finfo(dtypes.FLOAT64 if dtype_of(probs) == dtypes.FLOAT64 else dtypes.FLOAT32).eps)
    return C.clip(probs, step, 1 - step)


def weighted_log(weight: Tensor, x: Tensor) -> Tensor:
    """Return `weight * log(x)`, which is 0 where both are 0."""
    return weight * C.log(C.where(C.logical_and(C.equal(weight, 0), C.equal(x, 0)), 1, x))


def sum_last(x: Tensor, count: int = 1, keepdim: bool = False) -> Tensor:
    return C.sum(x, [*range(-count, 0)], None, keepdim) if count else x


def require_positive(whose: str, **parameters: Tensor) -> None:
    """Check parameters whose values are known, which those of a captured function are not."""
    for name, value in {} if capturing() else parameters.items():
        if not C.all(value > 0):
            raise ValueError(f"{whose}: every element of {name} must be above 0.")
