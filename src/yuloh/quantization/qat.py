"""Quantisation-aware training."""

from __future__ import annotations

from ..nn import Layer
from .quantize import Quantization


class QAT(Quantization):
    """Prepares a model to be trained with simulated quantisation, so that it learns to bear the rounding."""

    def quantize(self, model: Layer, inplace: bool = False) -> Layer:
        if not model.training:
            raise AssertionError("QAT.quantize needs a model in training mode. Call model.train() first.")
        return self._with_quanters(model, inplace)
