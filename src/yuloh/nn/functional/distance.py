"""Distances and similarities between vectors."""

from __future__ import annotations

import math

from ..._engine.ir.sizes import same_shape
from ...tensor._arguments import ndim_of, shape_of
from ...tensor._declare import aliases
from ...tensor._norms import row_differences
from ...tensor._ops import C
from ...tensor._tensor import Tensor

__all__ = ["cosine_similarity", "pairwise_distance", "pdist"]


@aliases(dim="axis")
def cosine_similarity(x1: Tensor, x2: Tensor, axis: int = 1, eps: float = 1e-8) -> Tensor:
    """Return the cosine of the angle between vectors along `axis`. The divisor is at least `eps`."""
    if not same_shape(shape_of(x1), shape_of(x2)):
        x1, x2 = C.broadcast_tensors([x1, x2])

    def dot(left: Tensor, right: Tensor) -> Tensor:
        return C.sum(C.multiply(left, right), [axis])

    squares = C.clip(C.multiply(dot(x1, x1), dot(x2, x2)), eps * eps, math.inf)
    return C.divide(dot(x1, x2), C.sqrt(squares))


@aliases(x1="x", x2="y", eps="epsilon")
def pairwise_distance(
    x: Tensor,
    y: Tensor,
    p: float = 2.0,
    epsilon: float = 1e-6,
    keepdim: bool = False,
    name: str | None = None,
) -> Tensor:
    """Return the `p`-norm of `x - y + epsilon` along the last axis."""
    return C.p_norm(C.scale(C.subtract(x, y), 1.0, epsilon), float(p), -1, keepdim=keepdim)


def pdist(x: Tensor, p: float = 2.0, name: str | None = None) -> Tensor:
    """Return the distance between each two rows of a matrix, in the order (0, 1), (0, 2), ..., (1, 2), ..."""
    if ndim_of(x) != 2:
        raise AssertionError(f"pdist: x has shape {shape_of(x)}, but must be a matrix.")
    return C.p_norm(row_differences(x), float(p), -1)
