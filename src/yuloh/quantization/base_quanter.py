"""The base class of quanters."""

from __future__ import annotations

import abc
from typing import Any

from ..nn import Layer
from ..tensor._tensor import Tensor


class BaseQuanter(Layer, metaclass=abc.ABCMeta):
    """A layer that simulates the quantisation of its input, and can say with which scales."""

    def __init__(self) -> None:
        super().__init__()

    @abc.abstractmethod
    def forward(self, input: Tensor) -> Tensor:
        """Return what the next layer is to see in place of `input`."""

    @abc.abstractmethod
    def scales(self) -> Any:
        """Return the magnitudes that map to the highest level."""

    @abc.abstractmethod
    def zero_points(self) -> Any:
        """Return the levels that stand for 0, or None for level 0."""

    @abc.abstractmethod
    def quant_axis(self) -> Any:
        """Return the axis that has a scale for each index, or -1 if there is one scale."""

    @abc.abstractmethod
    def bit_length(self) -> Any:
        """Return the number of bits in a level."""
