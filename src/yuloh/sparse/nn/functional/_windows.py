"""Which stored pixels each window of a convolution or pooling covers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...._engine.base.dtypes import Array
from ....nn.functional._arguments import per_axis, window_padding
from ....tensor._arguments import shape_of
from ....tensor._sparse import SparseTensor, flattened
from ....tensor._tensor import Tensor
from ..._checks import require_sparse


class Windows(NamedTuple):
    coordinates: Array  # of the results
    sizes: list[int]  # of the result's batch and spatial axes
    sources: list[Array]  # for each position in the kernel, the stored pixels that it reads
    targets: Array  # the result that each of those goes to, joined end to end


def require_pixels(caller: str, x: Tensor, rank: int, data_format: str) -> SparseTensor:
    """Return `x` with each pixel stored once."""
    if data_format != (layout := "NHWC" if rank == 2 else "NDHWC"):
        raise ValueError(f"sparse.{caller}: data_format must be {layout}, but is {data_format!r}.")
    x = require_sparse(caller, x)
    if x.ndim != rank + 2 or x.dense_dim() != 1:
        raise ValueError(
            f"sparse.{caller}: x must be {layout} with dense channels, as to_sparse_coo({rank + 1}) gives, "
            f"but has shape {list(x.shape)} and {x.dense_dim()} dense axes."
        )
    return x if x._is_coalesced else x._merged()


def _geometry(sizes: Array, spans: Array, steps: Array, padding: Any, ceil_mode: bool) -> tuple[Array, Array]:
    """Return the padding in front of each axis, and the result's sizes."""
    given, algorithm = window_padding(padding, len(sizes), True)
    if algorithm == "SAME":
        out = -(-sizes // steps)
        return np.maximum((out - 1) * steps + spans - sizes, 0) // 2, out
    sides = np.reshape(given, (len(sizes), -1)) * (algorithm != "VALID")
    room = sizes + sides[:, 0] + sides[:, -1] - spans
    return sides[:, 0], (room + (steps - 1) * ceil_mode) // steps + 1


def find_windows(
    caller: str,
    x: SparseTensor,
    kernel: Sequence[int],
    stride: Any,
    padding: Any,
    dilation: Any = 1,
    *,
    ceil_mode: bool = False,
    keeps_pixels: bool = False,
) -> Windows:
    """With `keeps_pixels`, the windows are just those that are centred on a stored pixel."""
    rank, inner = len(kernel), np.array(x._sizes[1:-1])
    steps, gaps = np.array(per_axis(stride, rank, "stride")), np.array(per_axis(dilation, rank, "dilation"))
    if min(*kernel, *steps, *gaps) < 1:
        raise ValueError(f"sparse.{caller}: the kernel size, stride and dilation must be at least 1.")
    if keeps_pixels:
        front, out = gaps * (np.array(kernel) // 2), inner
    else:
        front, out = _geometry(inner, gaps * (np.array(kernel) - 1) + 1, steps, padding, ceil_mode)
    if out.min() < 1:
        raise ValueError(
            f"sparse.{caller}: a kernel of {list(kernel)} does not fit the shape {list(x.shape)}."
        )
    sizes = [x._sizes[0], *out.tolist()]
    own = flattened(x._coordinates, x._sparse_sizes)
    sources, keys = [], []
    for offset in np.ndindex(*kernel):
        places, rest = np.divmod(x._coordinates[1:].T + (front - gaps * offset), steps)
        read = np.flatnonzero(((places >= 0) & (places < out) & (rest == 0)).all(1))
        reached = flattened(np.vstack([x._coordinates[0, read], places[read].T]), sizes)
        if keeps_pixels:
            found = np.minimum(np.searchsorted(own, reached), len(own) - 1)
            is_stored = own[found] == reached
            read, reached = read[is_stored], found[is_stored]
        sources.append(read)
        keys.append(reached)
    if keeps_pixels:
        return Windows(x._coordinates, sizes, sources, np.concatenate(keys))
    distinct, targets = np.unique(np.concatenate(keys), return_inverse=True)
    return Windows(np.stack(np.unravel_index(distinct, sizes)), sizes, sources, targets)


def result_of(windows: Windows, entries: Tensor, x: SparseTensor) -> SparseTensor:
    made = x._rebuilt(windows.coordinates, entries, [*windows.sizes, shape_of(entries)[1]])
    made._is_coalesced = True
    return made
