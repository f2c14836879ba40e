"""The categorical distribution."""

from __future__ import annotations

import math
from typing import Any

from ..tensor._arguments import ndim_of, shape_of
from ..tensor._gradients import detach
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._tensors import ONCE, Shape, expanded, floats, sum_last
from .distribution import Distribution


class Categorical(Distribution):
    """An index into the last axis of `logits`.

    As in Paddle, `logits` is read in two ways. `sample`, `entropy` and `kl_divergence` take its softmax as
    the probabilities. `probs` and `log_prob` divide it by its sum.
    """

    def __init__(self, logits: Any, name: str | None = None) -> None:
        (self.logits,) = floats(logits)
        if not ndim_of(self.logits):
            raise ValueError("Categorical: logits must have at least one axis, but is 0-D.")
        self.name, self.dtype = name or "Categorical", self.logits.dtype
        super().__init__(shape_of(self.logits)[:-1])

    def sample(self, shape: Shape = ONCE) -> Tensor:
        whole = self._extend_shape(shape)
        rows = C.reshape(C.softmax(detach(self.logits), -1), [-1, shape_of(self.logits)[-1]])
        return C.reshape(C.transpose(C.multinomial(rows, math.prod(shape), True), [1, 0]), list(whole))

    def _expectation(self, values: Tensor, keepdim: bool) -> Tensor:
        weights = C.softmax(self.logits, -1)
        return sum_last(weights * C.where(weights > 0, values, 0), keepdim=keepdim)

    def entropy(self) -> Tensor:
        return -self._expectation(C.log_softmax(self.logits, -1), keepdim=False)

    def kl_divergence(self, other: Categorical) -> Tensor:
        """Return `KL(self || other)`, with a last axis of size 1."""
        self._require_kind(other, Categorical)
        return self._expectation(
            C.log_softmax(self.logits, -1) - C.log_softmax(other.logits, -1), keepdim=True
        )

    def probs(self, value: Tensor) -> Tensor:
        """Return the shares of the categories in `value`, which is one list for all rows, or one for each."""
        shares = self.logits / sum_last(self.logits, keepdim=True)
        if ndim_of(shares) == 1:
            return C.reshape(C.gather(shares, C.reshape(value, [-1]), 0), shape_of(value))
        if ndim_of(value) not in (1, ndim_of(shares)):
            raise ValueError(
                f"Categorical: value must have 1 axis or as many as logits ({ndim_of(shares)}), but has "
                f"shape {shape_of(value)}."
            )
        return C.take_along_axis(shares, expanded(value, [*self.batch_shape, shape_of(value)[-1]]), -1)

    def log_prob(self, value: Tensor) -> Tensor:
        return C.log(self.probs(value))
