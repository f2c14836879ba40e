"""Activations of a sparse tensor's stored values."""

from __future__ import annotations

import numpy as np

from ....tensor._gradients import detach
from ....tensor._ops import C
from ....tensor._sparse import beside, grouped, rows_of, summed_into
from ....tensor._tensor import Tensor
from ..._checks import axis_in, require_sparse


def relu(x: Tensor, name: str | None = None) -> Tensor:
    """Return `max(x, 0)`."""
    x = require_sparse("relu", x)
    return x._holding(C.relu(x._entries))


def relu6(x: Tensor, name: str | None = None) -> Tensor:
    """Return `x` limited to the range from 0 to 6."""
    x = require_sparse("relu6", x)
    return x._holding(C.relu6(x._entries))


def leaky_relu(x: Tensor, negative_slope: float = 0.01, name: str | None = None) -> Tensor:
    """Return `x`, with its negative values multiplied by `negative_slope`."""
    x = require_sparse("leaky_relu", x)
    return x._holding(C.leaky_relu(x._entries, negative_slope))


def softmax(x: Tensor, axis: int = -1, name: str | None = None) -> Tensor:
    """Return the softmax of the stored values along `axis`. The other elements take no share, and stay 0."""
    x = require_sparse("softmax", x)
    axis, rank = axis_in("softmax", x, axis), len(x._coordinates)
    if axis >= rank:
        return x._holding(C.softmax(x._entries, axis - rank + 1))
    sizes = x._sparse_sizes
    lines, groups = grouped(np.delete(x._coordinates, axis, 0), sizes[:axis] + sizes[axis + 1 :])
    peaks = C.segment_pool(detach(x._entries), beside(groups, x._entries), "MAX")[0]
    weights = C.exp(x._entries - rows_of(peaks, groups))
    return x._holding(weights / rows_of(summed_into(lines.shape[1], groups, weights), groups))
