"""Batch axes as part of the event."""

from __future__ import annotations

from typing import Any

from ..tensor._tensor import Tensor
from ._tensors import ONCE, Shape, sum_last
from .distribution import Distribution


class Independent(Distribution):
    """`base`, with its last `reinterpreted_batch_rank` batch axes counted as part of one event."""

    def __init__(self, base: Distribution, reinterpreted_batch_rank: int) -> None:
        if not isinstance(base, Distribution):
            raise TypeError(f"Independent: base must be a Distribution, not {type(base).__name__}.")
        if not 0 < reinterpreted_batch_rank <= len(base.batch_shape):
            raise ValueError(
                f"Independent: reinterpreted_batch_rank must be from 1 to {len(base.batch_shape)}, the "
                f"number of batch axes, but is {reinterpreted_batch_rank}."
            )
        self._base, self._reinterpreted_batch_rank = base, reinterpreted_batch_rank
        cut = -reinterpreted_batch_rank
        super().__init__(base.batch_shape[:cut], (*base.batch_shape[cut:], *base.event_shape))

    @property
    def mean(self) -> Tensor:
        return self._base.mean

    @property
    def variance(self) -> Tensor:
        return self._base.variance

    def sample(self, shape: Shape = ONCE) -> Tensor:
        return self._base.sample(shape)

    def rsample(self, shape: Shape = ONCE) -> Tensor:
        return self._base.rsample(shape)

    def log_prob(self, value: Any) -> Tensor:
        return sum_last(self._base.log_prob(value), self._reinterpreted_batch_rank)

    def entropy(self) -> Tensor:
        return sum_last(self._base.entropy(), self._reinterpreted_batch_rank)
