"""The distribution of a function of samples."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..tensor._tensor import Tensor
from ._tensors import ONCE, Shape, sum_last
from ._transform import summed_log_det
from .distribution import Distribution
from .independent import Independent
from .transform import ChainTransform, Transform


class TransformedDistribution(Distribution):
    """What comes of passing samples of `base` through each of `transforms` in turn."""

    def __init__(self, base: Distribution, transforms: Sequence[Transform]) -> None:
        if not isinstance(base, Distribution):
            raise TypeError(
                f"TransformedDistribution: base must be a Distribution, not {type(base).__name__}."
            )
        self._chain = chain = ChainTransform(transforms)
        shape, needed = (*base.batch_shape, *base.event_shape), chain._domain.event_rank
        if len(shape) < needed:
            raise ValueError(f"The transforms need {needed} axes, but the samples of base have {len(shape)}.")
        spare = len(base.event_shape) - needed
        self._base, self._transforms = Independent(base, -spare) if spare < 0 else base, transforms
        shape = tuple(chain.forward_shape(shape))
        cut = len(shape) - chain._codomain.event_rank - max(spare, 0)
        super().__init__(shape[:cut], shape[cut:])

    def sample(self, shape: Shape = ONCE) -> Tensor:
        return self._chain.forward(self._base.sample(shape))

    def rsample(self, shape: Shape = ONCE) -> Tensor:
        return self._chain.forward(self._base.rsample(shape))

    def log_prob(self, value: Any) -> Tensor:
        stretch: Any = 0
        rank = len(self.event_shape)
        for transform in reversed(self._transforms):
            value = transform.inverse(value)
            spare = rank - transform._codomain.event_rank
            rank = spare + transform._domain.event_rank
            stretch = stretch + summed_log_det(transform, value, spare)
        return sum_last(self._base.log_prob(value), rank - len(self._base.event_shape)) - stretch
