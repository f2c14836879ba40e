"""Layers that simulate quantisation in training, for models that are wrapped by hand.

Gradients pass straight through the rounding.
"""

from __future__ import annotations

from typing import Any

from ..._absent import explain_absent_names
from ...tensor._arguments import shape_of
from ...tensor._ops import C
from ...tensor._tensor import Tensor
from .. import functional as F
from ..layer.conv import _convolve, _convolve_transposed
from ..layer.layers import Layer
from ._parts import MovingScale, adopt, frozen, store

__all__ = [
    "FakeQuantAbsMax",
    "FakeQuantChannelWiseAbsMax",
    "FakeQuantMAOutputScaleLayer",
    "FakeQuantMovingAverageAbsMax",
    "MAOutputScaleLayer",
    "MovingAverageAbsMaxScale",
    "QuantStub",
    "QuantizedConv2D",
    "QuantizedConv2DTranspose",
    "QuantizedLinear",
    "QuantizedMatmul",
]


def _refuse_sharing(reduce_type: str | None) -> None:
    if reduce_type is not None:
        raise NotImplementedError("Scales cannot be shared between ranks. Leave reduce_type as None.")


class FakeQuantAbsMax(Layer):
    """Rounds to levels that span the input's largest magnitude. With `quant_on_weight` that scale is kept."""

    def __init__(
        self,
        name: str | None = None,
        quant_bits: int = 8,
        dtype: Any = "float32",
        quant_on_weight: bool = False,
        reduce_type: str | None = None,
    ) -> None:
        super().__init__()
        _refuse_sharing(reduce_type)
        self._quant_bits = quant_bits
        self._scale = (
            frozen(self, f"{name or 'quant_dequant'}.scale", [0.001], dtype) if quant_on_weight else None
        )

    def forward(self, input: Tensor) -> Tensor:
        out, scale = C.fake_quantize_dequantize_abs_max(input, self._quant_bits)
        if self._scale is not None and self.training:
            store(self._scale, scale)
        return out


class FakeQuantChannelWiseAbsMax(Layer):
    """As `FakeQuantAbsMax` for a weight, with a scale for each of the `channel_num` along `quant_axis`."""

    def __init__(
        self,
        name: str | None = None,
        channel_num: int | None = None,
        quant_bits: int = 8,
        quant_axis: int = 0,
        dtype: Any = "float32",
        quant_on_weight: bool = False,
        reduce_type: str | None = None,
    ) -> None:
        super().__init__()
        _refuse_sharing(reduce_type)
        if not quant_on_weight or channel_num is None:
            raise AssertionError("FakeQuantChannelWiseAbsMax needs quant_on_weight=True and a channel_num.")
        self._quant_bits, self._quant_axis = quant_bits, quant_axis
        self._scale = frozen(self, f"{name or 'quant_dequant'}.scale", [0.0] * channel_num, dtype)

    def forward(self, input: Tensor) -> Tensor:
        out, scale = C.fake_channel_wise_quantize_dequantize_abs_max(
            input, self._quant_bits, 1, self._quant_axis
        )
        if self.training:
            store(self._scale, scale)
        return out


class FakeQuantMovingAverageAbsMax(MovingScale):
    """Rounds to levels that span a decaying mean of the largest magnitudes seen in training."""

    def __init__(
        self,
        name: str | None = None,
        moving_rate: float = 0.9,
        quant_bits: int = 8,
        dtype: Any = "float32",
        reduce_type: str | None = None,
    ) -> None:
        super().__init__()
        _refuse_sharing(reduce_type)
        self._quant_bits = quant_bits
        self._keep_scale(name or "quant_dequant", moving_rate, 0.001, 1, dtype)

    def forward(self, input: Tensor) -> Tensor:
        return self._round_trip(input, self._quant_bits)


class MovingAverageAbsMaxScale(MovingScale):
    """Passes its input on, and in training keeps a decaying mean of its largest magnitude."""

    def __init__(
        self,
        name: str | None = None,
        moving_rate: float = 0.9,
        dtype: Any = "float32",
        reduce_type: str | None = None,
    ) -> None:
        super().__init__()
        _refuse_sharing(reduce_type)
        self._keep_scale(name or "outscale", moving_rate, 0, 0, dtype)

    def forward(self, input: Tensor) -> Tensor:
        self._observe(input)
        return input


QuantStub = MovingAverageAbsMaxScale


def _quanter(kind: str, name: str | None, bits: int, rate: float, weight: Any = None, axis: int = 0) -> Layer:
    if kind == "abs_max":
        return FakeQuantAbsMax(name, bits, quant_on_weight=weight is not None)
    if kind == "moving_average_abs_max":
        return FakeQuantMovingAverageAbsMax(name, rate, bits)
    if kind == "channel_wise_abs_max":
        channels = None if weight is None else shape_of(weight)[axis]
        return FakeQuantChannelWiseAbsMax(name, channels, bits, axis, quant_on_weight=weight is not None)
    raise KeyError(
        f"A quantize type is abs_max, moving_average_abs_max or channel_wise_abs_max, not {kind!r}."
    )


def _through(x: Tensor, before: Layer | None, quanter: Layer) -> Tensor:
    return quanter(x if before is None else before(x))


class _Quantized(Layer):
    """The `*_pre_layer` and `*_quant_layer` arguments are classes, or other functions that make a layer."""

    _quant_axis = 1  # the weight's output channels

    def __init__(
        self,
        layer: Any,
        weight_bits: int = 8,
        activation_bits: int = 8,
        moving_rate: float = 0.9,
        weight_quantize_type: str = "abs_max",
        activation_quantize_type: str = "abs_max",
        weight_pre_layer: Any = None,
        act_pre_layer: Any = None,
        weight_quant_layer: Any = None,
        act_quant_layer: Any = None,
    ) -> None:
        super().__init__()
        adopt(self, layer)
        of_weight = (
            weight_quantize_type,
            self.weight.name,
            weight_bits,
            moving_rate,
            self.weight,
            self._quant_axis,
        )
        of_input = activation_quantize_type, layer.full_name(), activation_bits, moving_rate
        self._fake_quant_weight = weight_quant_layer() if weight_quant_layer else _quanter(*of_weight)
        self._fake_quant_input = act_quant_layer() if act_quant_layer else _quanter(*of_input)
        self._act_preprocess = act_pre_layer and act_pre_layer()
        self._weight_preprocess = weight_pre_layer and weight_pre_layer()

    def _operands(self, input: Tensor) -> tuple[Tensor, Tensor]:
        x = _through(input, self._act_preprocess, self._fake_quant_input)
        return x, _through(self.weight, self._weight_preprocess, self._fake_quant_weight)


class QuantizedLinear(_Quantized):
    """A `Linear` whose input and weight are rounded first."""

    def forward(self, input: Tensor) -> Tensor:
        return F.linear(*self._operands(input), self.bias)


class QuantizedConv2D(_Quantized):
    """A `Conv2D` whose input and weight are rounded first."""

    _quant_axis = 0

    def forward(self, input: Tensor) -> Tensor:
        return _convolve(self, F.conv2d, *self._operands(input))


class QuantizedConv2DTranspose(_Quantized):
    """A `Conv2DTranspose` whose input and weight are rounded first."""

    def forward(self, input: Tensor, output_size: Any = None) -> Tensor:
        return _convolve_transposed(self, F.conv2d_transpose, *self._operands(input), output_size)


class QuantizedMatmul(Layer):
    """A product of two activations, which are rounded first. The arguments for weights are unused."""

    def __init__(
        self,
        layer: Any = None,
        weight_bits: int = 8,
        activation_bits: int = 8,
        moving_rate: float = 0.9,
        weight_quantize_type: str = "abs_max",
        activation_quantize_type: str = "abs_max",
        weight_pre_layer: Any = None,
        act_pre_layer: Any = None,
        weight_quant_layer: Any = None,
        act_quant_layer: Any = None,
    ) -> None:
        super().__init__()
        options = activation_quantize_type, None, activation_bits, moving_rate
        self._fake_quant_x, self._fake_quant_y = (
            act_quant_layer() if act_quant_layer else _quanter(*options) for _ in "xy"
        )
        self._act_preprocess_x, self._act_preprocess_y = (act_pre_layer and act_pre_layer() for _ in "xy")

    def forward(
        self,
        x: Tensor,
        y: Tensor,
        transpose_x: bool = False,
        transpose_y: bool = False,
        name: str | None = None,
    ) -> Tensor:
        x = _through(x, self._act_preprocess_x, self._fake_quant_x)
        return C.matmul(x, _through(y, self._act_preprocess_y, self._fake_quant_y), transpose_x, transpose_y)


class MAOutputScaleLayer(Layer):
    """`layer`, and a `MovingAverageAbsMaxScale` that watches its result, if that is one tensor."""

    def __init__(
        self,
        layer: Any = None,
        moving_rate: float = 0.9,
        name: str | None = None,
        dtype: Any = "float32",
        reduce_type: str | None = None,
    ) -> None:
        super().__init__()
        self._layer = layer
        self._ma_output_scale = MovingAverageAbsMaxScale(
            name or layer.full_name(), moving_rate, dtype, reduce_type
        )

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        out = self._layer(*inputs, **kwargs)
        return self._ma_output_scale(out) if isinstance(out, Tensor) else out


class FakeQuantMAOutputScaleLayer(Layer):
    """`layer`, and a `FakeQuantMovingAverageAbsMax` that rounds its result, if that is one tensor."""

    def __init__(
        self,
        layer: Any,
        weight_bits: int = 8,
        activation_bits: int = 8,
        moving_rate: float = 0.9,
        name: str | None = None,
        reduce_type: str | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        super().__init__()
        self._layer = layer
        self._fake_quant_output = FakeQuantMovingAverageAbsMax(
            name or layer.full_name(), moving_rate, activation_bits, reduce_type=reduce_type
        )

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        out = self._layer(*inputs, **kwargs)
        return self._fake_quant_output(out) if isinstance(out, Tensor) else out


explain_absent_names(globals())
