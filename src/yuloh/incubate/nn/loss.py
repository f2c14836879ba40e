"""Marking a tensor as a loss."""

from __future__ import annotations

from ...tensor._ops import C
from ...tensor._tensor import Tensor


def identity_loss(x: Tensor, reduction: str | int = "none") -> Tensor:
    """Reduce `x` by "sum" (or 0), "mean" (1) or "none" (2)."""
    kind = reduction.lower() if isinstance(reduction, str) else reduction
    if kind not in ("sum", "mean", "none", 0, 1, 2):
        raise TypeError(
            f"identity_loss: reduction is {reduction!r}, but must be sum, mean or none, or 0, 1 or 2."
        )
    return x.sum() if kind in ("sum", 0) else x.mean() if kind in ("mean", 1) else C.assign(x)
