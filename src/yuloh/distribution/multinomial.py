"""The multinomial distribution."""

from __future__ import annotations

import math
from typing import Any

from ..tensor._arguments import dtype_of, shape_of
from ..tensor._gradients import detach
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._counts import counts_up_to, expectation, log_binomial, wide
from ._tensors import ONCE, Shape, constant, expanded, floats, sum_last, weighted_log
from .distribution import Distribution


class Multinomial(Distribution):
    """How often each category comes up in `total_count` draws. `probs` is scaled to add up to 1."""

    def __init__(self, total_count: int, probs: Any) -> None:
        if not isinstance(total_count, int) or total_count < 1:
            raise ValueError(f"Multinomial: total_count must be an int above 0, not {total_count!r}.")
        (probs,) = floats(probs)
        if not (shape := shape_of(probs)):
            raise ValueError("Multinomial: probs must have at least one axis, but is 0-D.")
        self.total_count, self.probs = total_count, probs / sum_last(probs, keepdim=True)
        super().__init__(shape[:-1], shape[-1:])

    @property
    def mean(self) -> Tensor:
        return self.total_count * self.probs

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.probs)

    def sample(self, shape: Shape = ONCE) -> Tensor:
        shape = self._extend_shape(shape)
        rows = C.reshape(expanded(detach(self.probs), shape), [-1, shape[-1]])
        chosen = C.multinomial(rows, self.total_count, True)
        ones = C.full_like(chosen, 1, dtype_of(rows))
        return C.reshape(C.put_along_axis(C.full_like(rows, 0), chosen, ones, 1, "add"), list(shape))

    def log_prob(self, value: Any) -> Tensor:
        counts = wide(constant(value, self.probs))
        terms = weighted_log(counts, wide(self.probs)) - C.lgamma(counts + 1)
        return constant(C.lgamma(sum_last(counts) + 1) + sum_last(terms), self.probs)

    def entropy(self) -> Tensor:
        probs = wide(self.probs)
        trials = C.full_like(probs, self.total_count)
        counts = counts_up_to(trials)
        log_factorials = expectation(log_binomial(counts, trials, probs), C.lgamma(counts + 1))
        terms = log_factorials - self.total_count * weighted_log(probs, probs)
        return constant(sum_last(terms) - math.lgamma(self.total_count + 1), self.probs)
