"""Making sparse tensors from their parts."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .._engine.base import dtypes
from .._engine.base.dtypes import Array
from ..tensor._arguments import converted, integers, ndim_of, shape_of
from ..tensor._conversions import to_tensor
from ..tensor._extracting import to_numpy
from ..tensor._gradients import detach, requires_grad_
from ..tensor._sparse import SparseTensor
from ..tensor._tensor import Tensor


def _index(caller: str, name: str, given: Any, rank: int) -> Array:
    array = to_numpy(given) if isinstance(given, Tensor) else dtypes.array_of(given).copy()
    if array.ndim != rank:
        raise ValueError(f"{caller}: {name} must be {rank}-D, but has shape {list(array.shape)}.")
    if array.dtype.kind != "i" and array.size:
        raise TypeError(f"{caller}: {name} must hold signed integers, but is {array.dtype}.")
    if array.min(initial=0) < 0:
        raise ValueError(f"{caller}: {name} holds {array.min()}, but must not be negative.")
    return array if array.dtype.kind == "i" else array.astype(dtypes.INT64)


def _require_below(caller: str, what: str, index: Array, end: int) -> None:
    """Paddle's error here is a plain ValueError."""
    if (last := index.max(initial=-1)) >= max(end, 0):
        raise ValueError(f"{caller}: {what} {last} is out of range. It must be in [0, {end}).")


def _entries(caller: str, values: Any, count: int, dtype: Any, place: Any, stop_gradient: bool) -> Tensor:
    if not isinstance(values, Tensor):
        values = to_tensor(values, dtype, place)
    elif place is not None:
        values = values.to(place)
    if shape_of(values)[:1] != [count]:
        raise ValueError(f"{caller}: there are {count} positions, but values has shape {shape_of(values)}.")
    values = converted(values, dtype)
    return detach(values) if stop_gradient else requires_grad_(values)


def _shape(caller: str, given: Any, least: list[int], dense: list[int]) -> list[int]:
    shape = least + dense if given is None else integers(given)
    fits = len(shape) == len(least + dense) and shape[len(least) :] == dense
    if not fits or any(size < needed for size, needed in zip(shape, least, strict=False)):
        raise ValueError(
            f"{caller}: the shape is {shape}, but the positions and values need {least + dense}."
        )
    return shape


def sparse_coo_tensor(
    indices: Any,
    values: Any,
    shape: Any = None,
    dtype: Any = None,
    place: Any = None,
    stop_gradient: bool = True,
) -> Tensor:
    """Return a tensor that has `values[i]` at the coordinates `indices[:, i]`.

    `shape` is by default the smallest that fits. Gradients reach `values` only if `stop_gradient` is False.
    """
    caller = "sparse_coo_tensor"
    index = _index(caller, "indices", indices, 2)
    if not len(index):
        raise ValueError(f"{caller}: indices needs a row for at least one axis.")
    entries = _entries(caller, values, index.shape[1], dtype, place, stop_gradient)
    coordinates = index.astype(dtypes.INT64)
    for along, size in zip(coordinates, () if shape is None else integers(shape), strict=False):
        _require_below(caller, "index", along, size)
    shape = _shape(caller, shape, (coordinates.max(1, initial=-1) + 1).tolist(), shape_of(entries)[1:])
    return SparseTensor(coordinates, entries, shape, False, index.dtype)


def sparse_csr_tensor(
    crows: Any,
    cols: Any,
    values: Any,
    shape: Any = None,
    dtype: Any = None,
    place: Any = None,
    stop_gradient: bool = True,
) -> Tensor:
    """Return a matrix whose row `i` has the `values`, in the `cols`, from `crows[i]` up to `crows[i + 1]`.

    For a batch of matrices, give each of the three joined end to end. Each matrix's `crows` starts from 0.
    """
    caller = "sparse_csr_tensor"
    bounds, columns = _index(caller, "crows", crows, 1).astype(dtypes.INT64), _index(caller, "cols", cols, 1)
    entries = _entries(caller, values, len(columns), dtype, place, stop_gradient)
    width = int(columns.max(initial=-1)) + 1
    if shape is None:
        batch = 1 + int((np.diff(bounds) < 0).sum())
        shape = [batch, len(bounds) // batch - 1, width][batch == 1 :]
    shape = integers(shape)
    if len(shape) not in (2, 3) or ndim_of(entries) != 1 or min(shape) < 0:
        raise ValueError(f"{caller}: needs 1-D values, and 2 or 3 axes, but the shape is {shape}.")
    _require_below(caller, "column", columns, shape[-1])
    _require_below(caller, "crows", bounds, len(columns) + 1)
    if len(bounds) != (needed := math.prod(shape[:-2]) * (shape[-2] + 1)):
        raise ValueError(f"{caller}: the shape {shape} needs {needed} crows, but there are {len(bounds)}.")
    bounds = bounds.reshape(*shape[:-2], shape[-2] + 1)
    counts = np.diff(bounds)
    if bounds[..., 0].any() or (counts < 0).any() or counts.sum() != len(columns):
        raise ValueError(f"{caller}: crows must rise from 0, and account for all {len(columns)} values.")
    rows = np.repeat(np.nonzero(counts), counts[counts > 0], 1)
    return SparseTensor(np.vstack([rows, columns]), entries, shape, True, columns.dtype)
