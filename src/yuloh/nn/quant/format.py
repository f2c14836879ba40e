"""The layers of a converted model, which quantise with fixed scales."""

from __future__ import annotations

import abc
from typing import Any

import numpy as np

from ..._engine.base import dtypes
from ...tensor._arguments import converted, dtype_of, ndim_of, shape_of
from ...tensor._ops import C
from ...tensor._tensor import Tensor
from ..layer.layers import Layer
from ._parts import frozen, store

_FLOAT8 = {"e4m3": ("float8_e4m3fn", 448), "e5m2": ("float8_e5m2", 57344)}
_FLOAT8_BITS = {(4, 3): "e4m3", (5, 2): "e5m2"}


def _float8(input: Tensor, scale: Tensor, axis: int, type: str) -> tuple[str, int, Tensor]:
    if type not in _FLOAT8:
        raise NotImplementedError(f"The type of float8 must be 'e4m3' or 'e5m2', not {type!r}.")
    along = scale if axis < 0 else C.reshape(scale, [-1, *[1] * (ndim_of(input) - axis - 1)])
    return *_FLOAT8[type], converted(along, dtypes.FLOAT32)


def fake_fp8_quant(input: Tensor, scale: Tensor, axis: int = -1, type: str = "e4m3") -> Tensor:
    """Map `scale` to the largest float8, and round to float8. A negative `axis` means one scale."""
    narrow, largest, scale = _float8(input, scale, axis, type)
    stretched = C.clip(converted(input, dtypes.FLOAT32) * largest / scale, -largest, largest)
    return C.cast(C.cast(stretched, narrow), dtype_of(input))


def fake_fp8_dequant(input: Tensor, scale: Tensor, axis: int = -1, type: str = "e4m3") -> Tensor:
    """Undo the scaling of `fake_fp8_quant`."""
    _, largest, scale = _float8(input, scale, axis, type)
    return converted(converted(input, dtypes.FLOAT32) / largest * scale, dtype_of(input))


class _FixedScales(Layer):
    def __init__(
        self,
        scales: Any,
        zero_point: Any = None,
        quant_axis: int | None = None,
        bit_length: Any = 8,
        group_size: int = 128,
    ) -> None:
        super().__init__()
        if scales is None:
            raise ValueError(
                "A quanter has no scales yet. Run the model on some inputs before converting it."
            )
        if isinstance(bit_length, tuple) and bit_length not in _FLOAT8_BITS:
            raise NotImplementedError(f"A float8's bit_length is (4, 3) or (5, 2), not {bit_length}.")
        self._scales = frozen(self, "quant_dequant.scale", scales)
        zero_point = np.zeros(shape_of(self._scales)) if zero_point is None else zero_point
        self._zero_point = frozen(self, "quant_dequant.zero_point", zero_point)
        self._quant_axis = -1 if quant_axis is None else quant_axis
        self._bit_length, self._group_size = bit_length, group_size
        self._float8 = _FLOAT8_BITS.get(bit_length)
        self._qmax = _FLOAT8[self._float8][1] if self._float8 else 2 ** (bit_length - 1) - 1
        self._qmin = -self._qmax if self._float8 else -self._qmax - 1

    @classmethod
    def from_quanter(cls, quanter: Any) -> Any:
        """Return a layer with the scales that a quanter or an observer has found."""
        scales, group_size = quanter.scales(), getattr(quanter, "group_size", 128)
        return cls(scales, quanter.zero_points(), quanter.quant_axis(), quanter.bit_length(), group_size)

    def _linear(self, op: Any, x: Tensor) -> Tensor:
        options = self._quant_axis, self._bit_length, self._qmin, self._qmax
        return op(x, self._scales, self._zero_point, None, None, *options)[0]

    def _by_group(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return a scale and a zero point for each row, and the level that the scale stands for.

        As in Paddle, that level is 1 if any zero point is set.
        """
        parts = self._scales, self._zero_point
        groups, rows = shape_of(self._scales)[0], shape_of(x)[0]
        if groups not in (1, rows):
            if groups * self._group_size != rows:
                raise ValueError(
                    f"There are scales for {groups} groups of {self._group_size}, but {rows} rows."
                )
            parts = tuple(C.repeat_interleave(part, self._group_size, 0) for part in parts)
        is_shifted = C.any(C.not_equal(self._zero_point, 0))
        return parts[0], parts[1], C.where(is_shifted, 1, C.full([], self._qmax, dtypes.FLOAT32))


class LinearQuanter(_FixedScales):
    """Gives the levels of its input, as floats. A scale is the magnitude that maps to the highest level.

    There is one scale, one for each index along `quant_axis`, or a row of them for each `group_size` rows.
    """

    def forward(self, input: Tensor) -> Tensor:
        if self._float8:
            return fake_fp8_quant(input, self._scales, self._quant_axis, self._float8)
        x = converted(input, dtypes.FLOAT32)
        if ndim_of(self._scales) < 2:
            return converted(self._linear(C.quantize_linear, x), dtype_of(input))
        scales, zero_points, level = self._by_group(x)
        levels = C.clip(C.round(x / scales * level) + zero_points, self._qmin, self._qmax)
        return converted(levels, dtype_of(input))


class LinearDequanter(_FixedScales):
    """Turns the levels that a `LinearQuanter` gave back into values."""

    def forward(self, input: Tensor) -> Tensor:
        if self._float8:
            return fake_fp8_dequant(input, self._scales, self._quant_axis, self._float8)
        x = converted(input, dtypes.FLOAT32)
        if ndim_of(self._scales) < 2:
            return converted(self._linear(C.dequantize_linear, x), dtype_of(input))
        scales, zero_points, level = self._by_group(x)
        return converted((x - zero_points) / level * scales, dtype_of(input))


class LinearQuanterDequanter(Layer):
    """A quanter and then a dequanter. Either may be None."""

    def __init__(self, quanter: Layer | None, dequanter: Layer | None) -> None:
        super().__init__()
        self._quanter, self._dequanter = quanter, dequanter

    def forward(self, input: Tensor) -> Tensor:
        levels = input if self._quanter is None else self._quanter(input)
        return levels if self._dequanter is None else self._dequanter(levels)

    @staticmethod
    def from_quanter(quanter: Any) -> LinearQuanterDequanter:
        """Return a layer with the scales that a quanter or an observer has found."""
        return LinearQuanterDequanter(
            LinearQuanter.from_quanter(quanter), LinearDequanter.from_quanter(quanter)
        )


class ConvertibleQuantedLayer(Layer, metaclass=abc.ABCMeta):
    """A layer with quanters, which names them so that `convert` can fix their scales."""

    def __init__(self) -> None:
        super().__init__()
        self.converted = False

    @abc.abstractmethod
    def weights_to_quanters(self) -> list[tuple[str, str]]:
        """Return the attribute of each weight, paired with that of its quanter."""

    @abc.abstractmethod
    def activation_quanters(self) -> list[str]:
        """Return the attributes that hold the quanters of activations."""

    def _convert_quanter_to_qdq(self, quanter_name: str) -> LinearQuanterDequanter | None:
        if (quanter := getattr(self, quanter_name, None)) is None:
            return None
        setattr(self, quanter_name, fixed := LinearQuanterDequanter.from_quanter(quanter))
        return fixed

    def _quant_weights(self, weight_name: str, quanter: Any) -> None:
        weight = getattr(self, weight_name)
        store(weight, quanter(C.share_data(weight)))

    def _convert(self, remain_weight: bool = False) -> None:
        if self.converted:
            raise AssertionError(f"This {type(self).__name__} has been converted already.")
        for quanter_name in self.activation_quanters():
            self._convert_quanter_to_qdq(quanter_name)
        for weight_name, quanter_name in self.weights_to_quanters():
            fixed = self._convert_quanter_to_qdq(quanter_name)
            if fixed is not None and not remain_weight:
                self._quant_weights(weight_name, fixed._quanter)
                fixed._quanter = None
        self.converted = True
