"""Quantisation-aware training with the layers of `nn.quant.quant_layers`."""

from __future__ import annotations

from typing import Any

from ... import jit, nn
from ...nn.quant import add, divide, multiply, quant_layers, subtract
from ..quantize import replace_sublayers

_FORMS: dict[type, Any] = {
    nn.Conv2D: quant_layers.QuantizedConv2D,
    nn.Linear: quant_layers.QuantizedLinear,
    nn.Conv2DTranspose: quant_layers.QuantizedConv2DTranspose,
}
_PARALLEL = ["ColumnParallelLinear", "RowParallelLinear"]
_ALL = ["Conv2D", "Linear", "Conv2DTranspose", *_PARALLEL]


class ImperativeQuantAware:
    """Prepares a model for training with simulated quantisation, except layers with `skip_quant` set."""

    def __init__(
        self,
        quantizable_layer_type: Any = _ALL,
        weight_quantize_type: str = "abs_max",
        activation_quantize_type: str = "moving_average_abs_max",
        weight_bits: int = 8,
        activation_bits: int = 8,
        moving_rate: float = 0.9,
        fuse_conv_bn: bool = False,
        weight_preprocess_layer: Any = None,
        act_preprocess_layer: Any = None,
        weight_quantize_layer: Any = None,
        act_quantize_layer: Any = None,
        onnx_format: bool = False,
    ) -> None:
        names = [getattr(kind, "__name__", kind) for kind in quantizable_layer_type]
        if unknown := [name for name in names if name not in _ALL]:
            raise AssertionError(
                f"ImperativeQuantAware cannot quantise {unknown[0]}, only {', '.join(_ALL)}."
            )
        if not (1 <= weight_bits <= 16 and 1 <= activation_bits <= 16):
            raise AssertionError(f"Bits must be from 1 to 16, but are {weight_bits} and {activation_bits}.")
        if activation_quantize_type != "moving_average_abs_max":
            raise AssertionError(
                f"Activations take moving_average_abs_max, not {activation_quantize_type!r}."
            )
        if fuse_conv_bn or onnx_format:
            raise NotImplementedError(
                "ImperativeQuantAware has neither fuse_conv_bn nor onnx_format. For the latter, use QAT."
            )
        self._names, self._bits, self._moving_rate = names, activation_bits, moving_rate
        self._options = (
            *(weight_bits, activation_bits, moving_rate, weight_quantize_type, activation_quantize_type),
            *(weight_preprocess_layer, act_preprocess_layer, weight_quantize_layer, act_quantize_layer),
        )

    def _quantised(self, layer: nn.Layer) -> nn.Layer | None:
        is_wanted = not getattr(layer, "skip_quant", False)
        if is_wanted and type(layer).__name__ in _PARALLEL and type(layer).__name__ in self._names:
            raise NotImplementedError(f"A {type(layer).__name__} cannot be quantised. Set its skip_quant.")
        for kind, form in _FORMS.items():
            if is_wanted and isinstance(layer, kind) and kind.__name__ in self._names:
                return quant_layers.MAOutputScaleLayer(form(layer, *self._options), self._moving_rate)
        if isinstance(layer, add | subtract | multiply | divide):
            return quant_layers.FakeQuantMAOutputScaleLayer(
                layer, activation_bits=self._bits, moving_rate=self._moving_rate
            )
        is_container = isinstance(
            layer, nn.Sequential | nn.LayerList | nn.LayerDict | nn.ParameterList | nn.ParameterDict
        )
        return (
            None
            if layer._sub_layers or is_container
            else quant_layers.MAOutputScaleLayer(layer, self._moving_rate)
        )

    def quantize(self, model: nn.Layer) -> nn.Layer:
        """Return `model` with quantised layers in it, and with the scales of layers' results tracked."""
        replace_sublayers(model, self._quantised, {})
        return model

    def save_quantized_model(self, layer: nn.Layer, path: str, input_spec: Any = None, **config: Any) -> None:
        """Export a quantised model, as `jit.save` does."""
        jit.save(layer, path, input_spec, **config)
