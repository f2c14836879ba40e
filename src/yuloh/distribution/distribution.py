"""The base class of distributions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..autograd import no_grad
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._tensors import ONCE, Shape


class Distribution:
    """A batch of probability distributions, over events that are each a tensor of `event_shape`.

    Samples have the shape `[*shape, *batch_shape, *event_shape]`.
    """

    def __init__(self, batch_shape: Shape = (), event_shape: Shape = ()) -> None:
        self._batch_shape, self._event_shape = tuple(batch_shape), tuple(event_shape)

    @property
    def batch_shape(self) -> tuple[int, ...]:
        """The axes along which the parameters differ."""
        return self._batch_shape

    @property
    def event_shape(self) -> tuple[int, ...]:
        """The shape of one draw from one distribution."""
        return self._event_shape

    @property
    def mean(self) -> Tensor:
        """The expected value."""
        raise self._lacks("mean")

    @property
    def variance(self) -> Tensor:
        """The expected squared distance from the mean."""
        raise self._lacks("variance")

    def sample(self, shape: Shape = ONCE) -> Tensor:
        """Draw samples."""
        with no_grad():
            return self.rsample(shape)

    def rsample(self, shape: Shape = ONCE) -> Tensor:
        """Draw samples through which gradients reach the parameters."""
        raise self._lacks("rsample")

    def entropy(self) -> Tensor:
        """Return the entropy, in nats."""
        raise self._lacks("entropy")

    def kl_divergence(self, other: Any) -> Tensor:
        """Return the Kullback-Leibler divergence `KL(self || other)`."""
        from .kl import kl_divergence

        return kl_divergence(self, other)

    def prob(self, value: Any) -> Tensor:
        """Return the density, or the probability, of `value`."""
        return C.exp(self.log_prob(value))

    probs: Any = prob  # Its older name, which some subclasses use for their parameter.

    def log_prob(self, value: Any) -> Tensor:
        """Return the logarithm of `prob`."""
        raise self._lacks("log_prob")

    def _lacks(self, what: str) -> NotImplementedError:
        return NotImplementedError(f"{type(self).__name__} does not define {what}.")

    def _require_kind(self, other: Any, kind: type) -> None:
        if not isinstance(other, kind):
            raise TypeError(
                f"{kind.__name__}.kl_divergence needs a {kind.__name__}, not {type(other).__name__}."
            )

    def _extend_shape(self, sample_shape: Shape) -> tuple[int, ...]:
        if not isinstance(sample_shape, Iterable):
            raise TypeError(f"The shape of a sample must be a list or tuple, not {sample_shape!r}.")
        return (*sample_shape, *self._batch_shape, *self._event_shape)
