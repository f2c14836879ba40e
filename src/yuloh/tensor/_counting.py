"""Histograms, and the distinct elements of a tensor."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .._engine.base import dtypes
from ._arguments import converted, dtype_of, integers, ndim_of, plain, shape_of, usual_aliases
from ._declare import public
from ._ops import C
from ._placing import sent_to_selected
from ._promotion import constant, floating
from ._scans import diff
from ._tensor import Tensor


def _requested(values: Tensor, *extras: tuple[Tensor, bool]) -> Any:
    wanted = [tensor for tensor, is_wanted in extras if is_wanted]
    return (values, *wanted) if wanted else values


@public()
def unique(
    x: Tensor,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    dtype: Any = "int64",
    sorted: bool = True,
    name: str | None = None,
) -> Any:
    """Return the distinct elements, or slices along `axis`. They come in order even without `sorted`.

    On request there follow, in `dtype`: where each first occurs, which one each of `x` is, and their counts.
    """
    requests = (return_index, return_inverse, return_counts)
    values, *extras = C.unique(x, *requests, integers(axis), dtype)
    return _requested(values, *zip(extras, requests, strict=True))


@public()
@usual_aliases
def unique_consecutive(
    x: Tensor,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    dtype: Any = "int64",
    name: str | None = None,
) -> Any:
    """As `unique`, but only runs of equal neighbours are merged."""
    requests = (return_inverse, return_counts)
    values, *extras = C.unique_consecutive(x, *requests, integers(axis), dtype)
    return _requested(values, *zip(extras, requests, strict=True))


@public()
def bincount(x: Tensor, weights: Tensor | None = None, minlength: Any = 0, name: str | None = None) -> Tensor:
    """Count how often each of 0, 1, 2... occurs in `x`, or add up the `weights` of its occurrences."""
    return C.bincount(x, weights, minlength)


@public()
def histogram(
    input: Tensor,
    bins: int = 100,
    min: float = 0.0,
    max: float = 0.0,
    weight: Tensor | None = None,
    density: bool = False,
    name: str | None = None,
) -> Tensor:
    """Count the elements in equal bins from `min` to `max`. If both are 0, the bins span the data."""
    return C.histogram(input, weight, bins, min, max, density)


def _even_edges(name: str, low: float, high: float, bins: int, dtype: Any) -> Tensor:
    if bins < 1 or not -math.inf < low <= high < math.inf:
        raise ValueError(f"{name}: cannot make {bins} bins from {low} to {high}.")
    return sent_to_selected(constant(np.linspace(low, high, bins + 1), dtype))


def _span(x: Tensor) -> tuple[float, float]:
    return (plain(C.min(x)), plain(C.max(x))) if x._value.size else (0.0, 1.0)


@public()
def histogram_bin_edges(
    input: Tensor, bins: int = 100, min: float = 0.0, max: float = 0.0, name: str | None = None
) -> Tensor:
    """Return the `bins + 1` edges of the bins that `histogram` counts in."""
    low, high = _span(input) if min == max == 0 else (min, max)
    margin = 0.5 if low == high else 0.0
    return _even_edges("histogram_bin_edges", low - margin, high + margin, bins, dtypes.FLOAT32)


@public()
def histogramdd(
    x: Tensor,
    bins: Any = 10,
    ranges: Any = None,
    density: bool = False,
    weights: Tensor | None = None,
    name: str | None = None,
) -> tuple[Tensor, list[Tensor]]:
    """Count points, whose coordinates lie along the last axis, in a grid. Return that and its edges.

    `bins` is a count, or a count or a tensor of edges per coordinate. `ranges` lists low, high, low, high...
    """
    if ndim_of(x) < 2:
        raise ValueError(f"histogramdd: x must have 2 or more dimensions, but has shape {shape_of(x)}.")
    *batch, depth = shape_of(x)
    columns = C.unstack(C.reshape(floating(x), [-1, depth]), 1)
    dtype = dtype_of(columns[0])
    bins = [bins] * depth if isinstance(bins, int) else bins
    if len(bins) != depth or (ranges is not None and len(ranges) != 2 * depth):
        raise ValueError(
            f"histogramdd: {depth} coordinates need {depth} bins and {2 * depth} ends in ranges."
        )
    if weights is not None and shape_of(weights) != batch:
        raise ValueError(f"histogramdd: weights must have shape {batch}, not {shape_of(weights)}.")
    masses = C.ones_like(columns[0]) if weights is None else C.reshape(converted(weights, dtype), [-1])
    grid, cells, volumes = [], C.zeros_like(columns[0], dtypes.INT64), C.ones([], dtype)
    for axis, (column, edges) in enumerate(zip(columns, bins, strict=True)):
        if not isinstance(edges, Tensor):
            low, high = _span(column) if ranges is None else ranges[2 * axis : 2 * axis + 2]
            edges = _even_edges("histogramdd", low, high, edges, dtype)
        grid.append(edges := converted(edges, dtype))
        count = shape_of(edges)[0] - 1
        is_inside = C.logical_and(C.greater_equal(column, C.min(edges)), C.less_equal(column, C.max(edges)))
        masses = C.where(is_inside, masses, 0)
        cell = C.clip(C.subtract(C.searchsorted(edges, column, False, True), 1), 0, count - 1)
        cells = C.add(C.multiply(cells, count), cell)
        volumes = C.multiply(C.unsqueeze(volumes, -1), diff(edges))
    counts = C.index_add(C.zeros([volumes._value.size], dtype), cells, masses)
    counts = C.reshape(counts, shape_of(volumes))
    return C.divide(counts, C.multiply(volumes, C.sum(counts))) if density else counts, grid
