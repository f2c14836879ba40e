"""Lengths of vectors and matrices, and distances between points."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .._engine.base import dtypes
from .._engine.ir.sizes import below, differ, known
from ._arguments import axes_of, axis_of, converted, dtype_of, integers, ndim_of, shape_of, takes_out
from ._declare import aliases, public
from ._ops import C, store
from ._promotion import alike, constant, floating
from ._tensor import Tensor


def _real(x: Tensor) -> Tensor:
    return C.abs(x) if dtype_of(x) in dtypes.COMPLEXES else floating(x)


def _moved_last(x: Tensor, axes: list[int]) -> Tensor:
    return C.transpose(x, [axis for axis in range(ndim_of(x)) if axis not in axes] + axes)


@aliases(ord="p", dim="axis")
@takes_out
def vector_norm(
    x: Tensor,
    p: float = 2.0,
    axis: Any = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    dtype: Any = None,
) -> Tensor:
    """Return `sum(abs(x) ** p) ** (1 / p)` over `axis`. Order 0 counts nonzeros, and inf takes the most."""
    if isinstance(p, str):
        raise ValueError(f"vector_norm: p must be a number, not {p!r}.")
    x, axes = _real(converted(x, dtype)), axes_of("vector_norm", x, axis)
    if len(axes) in (1, ndim_of(x)):
        return C.p_norm(x, float(p), axes[0] if axes else -1, keepdim=keepdim, asvector=len(axes) != 1)
    result = C.p_norm(C.flatten(_moved_last(x, axes), -len(axes), -1), float(p))
    return C.unsqueeze(result, sorted(axes)) if keepdim else result


def matrix_norm(
    x: Tensor,
    p: Any = "fro",
    axis: Any = [-2, -1],  # noqa: B006
    keepdim: bool = False,
    name: str | None = None,
) -> Tensor:
    """Return a norm of the matrices on two axes.

    "fro" is their length as vectors, and "nuc" the sum of their singular values. 2 gives the largest singular
    value, 1 the largest sum of a column's magnitudes, and inf that of a row's. Negated, the least.
    """
    if len(integers(axis)) != 2 or ndim_of(x) < 2:
        raise ValueError(f"matrix_norm: needs two axes, but got {integers(axis)} of shape {shape_of(x)}.")
    if p not in ("fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf):
        raise ValueError(f"matrix_norm: p is {p!r}, but must be 'fro', 'nuc', or plus or minus 1, 2 or inf.")
    axes = axes_of("matrix_norm", x, axis)
    if p == "fro":
        return C.frobenius_norm(_real(x), axes, keepdim, False)
    matrices = _moved_last(floating(x), axes)
    if p in ("nuc", 2, -2):
        candidates = C.svdvals(matrices)
    else:
        candidates = C.sum(C.abs(matrices), -2 if abs(p) == 1 else -1)
    result = (C.sum if p == "nuc" else C.max if p > 0 else C.min)(candidates, -1)
    return C.unsqueeze(result, sorted(axes)) if keepdim else result


@public()
@aliases(input="x", A="x", ord="p", dim="axis")
def norm(
    x: Tensor,
    p: Any = None,
    axis: Any = None,
    keepdim: bool = False,
    out: Tensor | None = None,
    dtype: Any = None,
    name: str | None = None,
) -> Tensor:
    """Return `matrix_norm` if two axes are given or `p` is "nuc", and else `vector_norm`.

    `p` defaults to 2. "fro" gives the square root of the sum of squares in either case.
    """
    x, p = converted(x, dtype), 2 if p is None else p
    if p == "nuc" or len(integers(axis)) == 2:
        return store(out, matrix_norm(x, p, axes_of("norm", x, axis), keepdim))
    return store(out, vector_norm(x, 2 if p == "fro" else p, axis, keepdim))


@public(in_place=True)
def renorm(x: Tensor, p: float, axis: int, max_norm: float) -> Tensor:
    """Scale down each slice along `axis` whose `p`-norm is above `max_norm`, to have that norm."""
    axis = axis_of("renorm", x, axis)
    others = [index for index in range(ndim_of(x)) if index != axis]
    norms = vector_norm(x, p, others, True) if others else C.abs(x)
    is_within = C.less_equal(norms, max_norm)
    factors = C.divide(max_norm, C.masked_fill(norms, is_within, 1))
    return C.multiply(x, C.masked_fill(factors, is_within, 1))


@public()
def dist(x: Tensor, y: Tensor, p: float = 2, name: str | None = None) -> Tensor:
    """Return the `p`-norm of `x - y`, as one vector."""
    return C.dist(*alike(x, y, inexact=True), float(p))


# The most points for which each way of finding Euclidean distances still subtracts them pair by pair.
_MOST_SUBTRACTED = {
    "use_mm_for_euclid_dist_if_necessary": 25,
    "use_mm_for_euclid_dist": 0,
    "donot_use_mm_for_euclid_dist": math.inf,
}


@public()
def cdist(
    x: Tensor,
    y: Tensor,
    p: float = 2.0,
    compute_mode: str = "use_mm_for_euclid_dist_if_necessary",
    name: str | None = None,
) -> Tensor:
    """Return the `p`-norm distance from each row of `x` to each row of `y`.

    For `p` of 2, `compute_mode` says when to use a matrix product, which is quicker but less precise.
    """
    if compute_mode not in _MOST_SUBTRACTED or p < 0:
        raise ValueError(
            f"cdist: p is {p} and compute_mode {compute_mode!r}, but p must not be negative and compute_mode "
            f"must be one of {', '.join(_MOST_SUBTRACTED)}."
        )
    if min(ndim_of(x), ndim_of(y)) < 2 or differ(shape_of(x)[-1], shape_of(y)[-1]):
        raise ValueError(f"cdist: shapes {shape_of(x)} and {shape_of(y)} do not hold rows of one length.")
    x, y = alike(x, y, inexact=True)
    rows, most = (shape_of(x)[-2], shape_of(y)[-2]), _MOST_SUBTRACTED[compute_mode]
    if p != 2 or not any(below(most, count) for count in rows):
        return C.p_norm(C.subtract(C.unsqueeze(x, -2), C.unsqueeze(y, -3)), float(p))
    lengths = C.add(C.sum(C.square(x), -1, None, True), C.unsqueeze(C.sum(C.square(y), -1), -2))
    squares = C.subtract(lengths, C.scale(C.matmul(x, y, False, True), 2))
    # The square root has no finite slope at 0.
    is_zero = C.less_equal(squares, 0)
    return C.masked_fill(C.sqrt(C.masked_fill(squares, is_zero, 1)), is_zero, 0)


@public(method=False)
def pdist(x: Tensor, p: float = 2.0, name: str | None = None) -> Tensor:
    """Return the `p`-norm distance between each pair of rows, in the order (0, 1), (0, 2)... (1, 2)..."""
    if ndim_of(x) != 2:
        raise ValueError(f"pdist: x must be a matrix, but has shape {shape_of(x)}.")
    return vector_norm(row_differences(x), p, -1)


def row_differences(x: Tensor) -> Tensor:
    """Return each row less each later one."""
    if known(count := shape_of(x)[0]):
        pairs = [constant(rows, dtypes.INT64) for rows in np.triu_indices(count, 1)]
    else:
        pairs = C.unbind(C.nonzero(C.triu(C.full([count, count], 1, dtypes.INT32), 1)), 1)
    return C.subtract(*(C.gather(x, rows) for rows in pairs))
