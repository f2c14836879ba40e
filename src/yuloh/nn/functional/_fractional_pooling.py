"""Graham's fractional max pooling, which shrinks by a factor that need not be whole."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._engine.base import dtypes
from ..._engine.base.dtypes import Array
from ...tensor._arguments import plain, shape_of
from ...tensor._ops import C, from_numpy
from ...tensor._tensor import Tensor
from ._arguments import per_axis, pooled_size, require_rank


def _fractional_cells(length: int, count: int, size: int, u: float) -> Array:
    """Return [count, width] places along an axis. Windows narrower than `width` repeat their last place."""
    step: Any = np.float32((length - size) / (count - 1) if size and count > 1 else length / count)
    if not size:  # Limit u, so that the first and last windows differ from the others by at most one cell.
        narrow = length // count
        u *= min((narrow + 2) / step - 1, (length + 1 - narrow) / step - (count - 1))
    edges = ((np.arange(count + 1, dtype=np.float32) + np.float32(u)) * step).astype(np.int64)
    starts = (edges - edges[0])[:-1, None]
    stops = np.minimum(starts + size if size else (edges - edges[0])[1:, None], length)
    return np.minimum(starts + np.arange((stops - starts).max()), stops - 1)


def _fractional(
    rank: int, x: Tensor, output_size: Any, kernel_size: Any, random_u: float | None, return_mask: bool
) -> Any:
    function = f"fractional_max_pool{rank}d"
    require_rank(function, x, rank + 2)
    if random_u is not None and not 0 < random_u < 1:
        raise ValueError(f"{function}: random_u is {random_u}, but must lie strictly between 0 and 1.")
    batch, channels, *spatial = shape_of(x)
    counts, window = pooled_size(output_size, spatial), per_axis(kernel_size or 0, rank, "kernel_size")
    if not all(
        0 < count <= length - max(size - 1, 0)
        for length, count, size in zip(spatial, counts, window, strict=True)
    ):
        raise ValueError(f"{function}: an input of size {spatial} is too small for {counts} windows.")
    u = random_u or plain(C.uniform([], dtypes.FLOAT32, 0.0, 1.0))
    places = np.zeros((1, 1), np.int64)  # each window's cells, as places in a flattened channel
    for length, count, size in zip(spatial, counts, window, strict=True):
        cells = _fractional_cells(length, count, size, u)
        places = (places[:, None, :, None] * length + cells[:, None]).reshape(len(places) * count, -1)
    flat, table = C.flatten(x, 2, -1), from_numpy(places.ravel())
    best = C.argmax(C.reshape(C.index_select(C.share_data(flat), table, 2), [-1, *places.shape]), -1)
    firsts = from_numpy(np.arange(0, places.size, places.shape[1], dtype=np.int64))
    mask = C.reshape(C.gather(table, C.flatten(C.add(best, firsts), 0, -1)), [batch, channels, len(places)])
    out = C.reshape(C.take_along_axis(flat, mask, 2), [batch, channels, *counts])
    return (out, C.cast(C.reshape(mask, shape_of(out)), dtypes.INT32)) if return_mask else out


def fractional_max_pool2d(
    x: Tensor,
    output_size: Any,
    kernel_size: Any = None,
    random_u: float | None = None,
    return_mask: bool = False,
    name: str | None = None,
) -> Any:
    """Reduce images to `output_size` by the maxima of unevenly spaced windows.

    `random_u` fixes their spacing, which is otherwise drawn. Without `kernel_size` they tile the input.
    """
    return _fractional(2, x, output_size, kernel_size, random_u, return_mask)


def fractional_max_pool3d(
    x: Tensor,
    output_size: Any,
    kernel_size: Any = None,
    random_u: float | None = None,
    return_mask: bool = False,
    name: str | None = None,
) -> Any:
    """Reduce volumes to `output_size` by the maxima of unevenly spaced windows.

    `random_u` fixes their spacing, which is otherwise drawn. Without `kernel_size` they tile the input.
    """
    return _fractional(3, x, output_size, kernel_size, random_u, return_mask)
