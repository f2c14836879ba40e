"""Reductions of the rows that share an id. The result has a row for each id up to the largest."""

from __future__ import annotations

from ..tensor._ops import C
from ..tensor._tensor import Tensor


def segment_sum(data: Tensor, segment_ids: Tensor, name: str | None = None) -> Tensor:
    """Return the sum of each segment's rows."""
    return C.segment_pool(data, segment_ids, "SUM")[0]


def segment_mean(data: Tensor, segment_ids: Tensor, name: str | None = None) -> Tensor:
    """Return the mean of each segment's rows, or 0 if it has none."""
    return C.segment_pool(data, segment_ids, "MEAN")[0]


def segment_min(data: Tensor, segment_ids: Tensor, name: str | None = None) -> Tensor:
    """Return the minimum of each segment's rows, or 0 if it has none."""
    return C.segment_pool(data, segment_ids, "MIN")[0]


def segment_max(data: Tensor, segment_ids: Tensor, name: str | None = None) -> Tensor:
    """Return the maximum of each segment's rows, or 0 if it has none."""
    return C.segment_pool(data, segment_ids, "MAX")[0]
