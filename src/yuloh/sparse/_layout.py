"""The functions that give a sparse tensor another shape."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._engine.base import dtypes
from ..tensor._arguments import integers, shape_of
from ..tensor._declare import FUNCTIONS, aliases
from ..tensor._ops import C
from ..tensor._sparse import beside, flattened, rows_of
from ..tensor._tensor import Tensor
from ._checks import axis_in, require_sparse


def transpose(x: Tensor, perm: Sequence[int], name: str | None = None) -> Tensor:
    """Return a sparse tensor whose axis `i` is axis `perm[i]` of `x`."""
    x = require_sparse("transpose", x)
    order = [axis_in("transpose", x, axis) for axis in perm]
    if sorted(order) != [*range(x.ndim)]:
        raise ValueError(f"sparse.transpose: perm must name each of {x.ndim} axes once, but is {list(perm)}.")
    x = x._spread() if max(order[: len(x._coordinates)]) >= len(x._coordinates) else x
    rank = len(x._coordinates)
    entries = C.transpose(x._entries, [0, *(axis - rank + 1 for axis in order[rank:])])
    return x._rebuilt(x._coordinates[order[:rank]], entries, [x._sizes[axis] for axis in order])


@aliases(input="x")
def reshape(x: Tensor, shape: Any, name: str | None = None) -> Tensor:
    """Return a sparse tensor in another shape. One size may be -1, and 0 copies the size of that axis."""
    x, given = require_sparse("reshape", x), integers(shape)
    sizes = [x._sizes[axis] if size == 0 and axis < x.ndim else size for axis, size in enumerate(given)]
    if sizes.count(-1) == 1:
        sizes[sizes.index(-1)] = x.size // max(1, -math.prod(sizes))
    if not sizes or min(sizes) < 0 or math.prod(sizes) != x.size:
        raise ValueError(f"sparse.reshape: the shape {list(x.shape)} cannot become {given}.")
    rank = len(sizes) - x.dense_dim()
    if rank < 1 or sizes[rank:] != shape_of(x._entries)[1:]:
        x, rank = x._spread(), len(sizes)
    coordinates = np.stack(np.unravel_index(flattened(x._coordinates, x._sparse_sizes), sizes[:rank]))
    return x._rebuilt(coordinates, C.assign(x._entries), sizes)


def slice(x: Tensor, axes: Any, starts: Any, ends: Any, name: str | None = None) -> Tensor:
    """Return the part of a sparse tensor from `starts` up to `ends` along `axes`."""
    x, axes, starts, ends = require_sparse("slice", x), integers(axes), integers(starts), integers(ends)
    if not len(axes) == len(starts) == len(ends):
        raise ValueError(f"sparse.slice: axes {axes}, starts {starts} and ends {ends} differ in length.")
    coordinates, entries, sizes = x._coordinates.copy(), x._entries, list(x._sizes)
    is_kept, rank = np.ones(x.nnz(), bool), len(coordinates)
    for given, start, end in zip(axes, starts, ends, strict=True):
        axis = axis_in("slice", x, given)
        span = range(sizes[axis])[start:end]
        sizes[axis] = len(span)
        if axis < rank:
            coordinates[axis] -= span.start
            is_kept &= (coordinates[axis] >= 0) & (coordinates[axis] < len(span))
        else:
            entries = C.gather(entries, beside(np.arange(span.start, span.stop), entries), axis - rank + 1)
    return x._rebuilt(coordinates[:, is_kept], rows_of(entries, np.flatnonzero(is_kept)), sizes)


def sum(
    x: Tensor, axis: Any = None, dtype: Any = None, keepdim: bool = False, name: str | None = None
) -> Tensor:
    """Return the sums along `axis`, or of everything, as a sparse tensor.

    A COO tensor keeps at least one sparse axis, and a CSR tensor two, which then have size 1.
    """
    x = require_sparse("sum", x)
    given = [] if axis is None else integers(axis if isinstance(axis, list | tuple | Tensor) else [axis])
    axes, rank = {axis_in("sum", x, one) for one in given} or {*range(x.ndim)}, len(x._coordinates)
    # A further axis of size 1 makes one call both convert the values and add up their dense axes.
    dense_axes = [one - rank + 2 for one in sorted(axes) if one >= rank]
    entries = FUNCTIONS["sum"](C.unsqueeze(x._entries, [1]), [1, *dense_axes], dtype, keepdim)
    entries = C.squeeze(entries, [1]) if keepdim else entries
    if x._is_csr and x.ndim - len(axes) < 2 and not keepdim:
        kept = [one for one in range(rank) if one not in axes or x.ndim == 2]
    else:
        kept = [one for one in range(rank) if keepdim or one not in axes]
    coordinates = x._coordinates[kept] * np.array([one not in axes for one in kept], bool)[:, np.newaxis]
    sizes = [1 if one in axes else x._sizes[one] for one in kept]
    missing = max(0, (2 if x._is_csr else 1) - len(kept))
    coordinates = np.vstack([coordinates, np.zeros((missing, x.nnz()), dtypes.INT64)])
    return x._rebuilt(coordinates, entries, [*sizes, *[1] * missing, *shape_of(entries)[1:]])._merged()
