"""What the distributions of counts share."""

from __future__ import annotations

import math

from .._engine.base import dtypes
from ..tensor._arguments import converted, ndim_of
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._tensors import weighted_log


def wide(x: Tensor) -> Tensor:
    """Return `x` in float64. Log factorials are large and nearly cancel, which float32 would not survive."""
    return converted(x, dtypes.FLOAT64)


def counts_up_to(bound: Tensor) -> Tensor:
    """Return 0, 1, ... up to the largest element of `bound`, on a new axis in front of those of `bound`."""
    end = wide(C.max(C.share_data(bound))) + 1
    return C.reshape(C.arange(0.0, end, 1.0, dtypes.FLOAT64), [-1, *[1] * ndim_of(bound)])


def log_binomial(value: Tensor, trials: Tensor, probs: Tensor) -> Tensor:
    """Return the log probability of `value` successes, in float64."""
    value, trials, probs = wide(value), wide(trials), wide(probs)
    is_possible = (value >= 0) & (value <= trials)
    value = C.where(is_possible, value, 0)
    ways = C.lgamma(trials + 1) - C.lgamma(value + 1) - C.lgamma(trials - value + 1)
    terms = ways + weighted_log(value, probs) + weighted_log(trials - value, 1 - probs)
    return C.where(is_possible, terms, -math.inf)


def expectation(log_probs: Tensor, values: Tensor) -> Tensor:
    """Return the mean of `values` along the first axis, leaving out those that cannot occur."""
    return C.sum(C.exp(log_probs) * C.where(log_probs > -math.inf, values, 0), [0])
