"""Post-training quantisation."""

from __future__ import annotations

from ..nn import Layer
from .quantize import Quantization


class PTQ(Quantization):
    """Gives a trained model observers, which find its scales as it is run on typical inputs."""

    def quantize(self, model: Layer, inplace: bool = False) -> Layer:
        if model.training:
            raise AssertionError("PTQ.quantize needs a model in evaluation mode. Call model.eval() first.")
        return self._with_quanters(model, inplace)
