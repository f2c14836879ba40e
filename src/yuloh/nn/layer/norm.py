"""Normalisation layers."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..._engine.eager import EagerTensor, overwrite
from ..._engine.ranks import summing
from ...framework._dtypes import engine_dtype, get_default_dtype
from ...tensor._arguments import integers
from ...tensor._declare import aliases
from ...tensor._ops import C
from ...tensor._tensor import Tensor, wrap
from .. import functional as F
from .._parameters import ParamAttr
from ..functional._arguments import require_rank, two_way_layout
from ..initializer import Constant, Normal
from ._function_layer import FunctionLayer, describe
from .layers import Layer

__all__ = [
    "BatchNorm",
    "BatchNorm1D",
    "BatchNorm2D",
    "BatchNorm3D",
    "GroupNorm",
    "InstanceNorm1D",
    "InstanceNorm2D",
    "InstanceNorm3D",
    "LayerNorm",
    "LocalResponseNorm",
    "SpectralNorm",
    "SyncBatchNorm",
]


def _scale(layer: Layer, size: int, attr: Any, dtype: Any = None, device: Any = None) -> Any:
    return layer.create_parameter([size], attr, dtype, False, Constant(1.0), device)


def _shift(layer: Layer, size: int, attr: Any, dtype: Any = None, device: Any = None) -> Any:
    return layer.create_parameter([size], attr, dtype, True, None, device)


def _untrained(layer: Layer, size: int, initializer: Any, dtype: Any, name: str | None = None) -> Any:
    """Paddle keeps running statistics as frozen parameters, not as buffers."""
    return layer.create_parameter([size], ParamAttr(name, initializer, trainable=False), dtype)


def _at_least_float32(dtype: Any) -> Any:
    return "float32" if engine_dtype(dtype).itemsize < 4 else dtype


class _BatchNormBase(Layer):
    _ranks: tuple[int, ...] = (2, 3, 4, 5)
    _layouts: tuple[str, ...] = ("NC", "NCL", "NCHW", "NCDHW", "NLC", "NHWC", "NDHWC")

    def __init__(
        self,
        num_features: int,
        momentum: float = 0.9,
        epsilon: float = 1e-5,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCHW",
        use_global_stats: bool | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=_at_least_float32(get_default_dtype()))
        self._num_features, self._momentum, self._epsilon = num_features, momentum, epsilon
        self._weight_attr, self._bias_attr, self._name = weight_attr, bias_attr, name
        self._data_format, self._use_global_stats = data_format, use_global_stats
        self.weight = _scale(self, num_features, weight_attr, self._dtype)
        self.bias = _shift(self, num_features, bias_attr, self._dtype)
        self._mean = _untrained(self, num_features, Constant(0.0), self._dtype, name and f"{name}_mean")
        self._variance = _untrained(
            self, num_features, Constant(1.0), self._dtype, name and f"{name}_variance"
        )

    def forward(self, input: Tensor) -> Tensor:
        kind, layout = type(self).__name__, self._data_format
        if layout not in self._layouts:
            raise ValueError(f"{kind}: data_format is {layout!r}, but must be {' or '.join(self._layouts)}.")
        require_rank(kind, input, *self._ranks)
        return self._normalise(input)

    def _normalise(self, input: Tensor) -> Tensor:
        options = self.training, self._momentum, self._epsilon, self._data_format, self._use_global_stats
        return F.batch_norm(input, self._mean, self._variance, self.weight, self.bias, *options)

    def extra_repr(self) -> str:
        layout = {} if self._data_format == "NCHW" else {"data_format": self._data_format}
        return describe(
            num_features=self._num_features,
            momentum=self._momentum,
            epsilon=self._epsilon,
            **layout,
            name=self._name,
        )


class BatchNorm1D(_BatchNormBase):
    """`functional.batch_norm` for vectors or sequences, with its scale, shift and running statistics."""

    _ranks, _layouts = (2, 3), ("NC", "NCL", "NCHW", "NLC", "NHWC")

    def __init__(
        self,
        num_features: int,
        momentum: float = 0.9,
        epsilon: float = 1e-5,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCL",
        use_global_stats: bool | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(
            num_features, momentum, epsilon, weight_attr, bias_attr, data_format, use_global_stats, name
        )


class BatchNorm2D(_BatchNormBase):
    """`functional.batch_norm` for images, with its scale, shift and running statistics."""

    _ranks, _layouts = (4,), ("NCHW", "NHWC")


class BatchNorm3D(_BatchNormBase):
    """`functional.batch_norm` for volumes, with its scale, shift and running statistics."""

    _ranks, _layouts = (5,), ("NCDHW", "NCHW", "NDHWC", "NHWC")

    def __init__(
        self,
        num_features: int,
        momentum: float = 0.9,
        epsilon: float = 1e-5,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCDHW",
        use_global_stats: bool | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(
            num_features, momentum, epsilon, weight_attr, bias_attr, data_format, use_global_stats, name
        )


class SyncBatchNorm(_BatchNormBase):
    """A batch norm over the batches of all of a job's ranks, which may differ in size."""

    def __init__(
        self,
        num_features: int,
        momentum: float = 0.9,
        epsilon: float = 1e-5,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(num_features, momentum, epsilon, weight_attr, bias_attr, data_format, None, name)
        # Paddle's checkpoints hold a scale and a shift for this layer even if they are switched off.
        if weight_attr is False:
            self.weight = _scale(self, num_features, ParamAttr(trainable=False), self._dtype)
        if bias_attr is False:
            self.bias = _shift(self, num_features, ParamAttr(trainable=False), self._dtype)

    @aliases(input="x")
    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x)

    def _normalise(self, input: Tensor) -> Tensor:
        is_fixed = not self.training if self._use_global_stats is None else self._use_global_stats
        if is_fixed or not summing.everyone:
            return super()._normalise(input)
        x: Any = C.cast(input, self._mean.dtype)
        axis = 1 if two_way_layout("SyncBatchNorm", self._data_format) == "NCHW" else x.ndim - 1
        others = [other for other in range(x.ndim) if other != axis]
        shape = [-1 if other == axis else 1 for other in range(x.ndim)]
        own = math.prod(x.shape[other] for other in others)
        count = int(summing.summed(EagerTensor(np.array(own, np.int64))).data)

        def mean_of(values: Any) -> Any:
            return wrap(summing.summed(values.sum(others, keepdim=True)._value)) / count

        centred = x - (mean := mean_of(x))
        variance = mean_of(centred * centred)
        for running, new in ((self._mean, mean), (self._variance, variance)):
            blend = running * self._momentum + new.detach().flatten() * (1 - self._momentum)
            overwrite(running._value, blend._value.data)
        scale = (variance + self._epsilon).rsqrt() * self.weight.reshape(shape)
        return C.cast(centred * scale + self.bias.reshape(shape), input.dtype)

    @classmethod
    def convert_sync_batchnorm(cls, layer: Layer) -> Layer:
        """Replace each BatchNorm1D, 2D and 3D in `layer` by a SyncBatchNorm that has the same tensors."""
        converted = layer
        if isinstance(layer, _BatchNormBase):
            absent = (False if tensor is None else None for tensor in (layer.weight, layer.bias))
            converted = cls(
                layer._num_features,
                layer._momentum,
                layer._epsilon,
                next(absent),
                next(absent),
                layer._data_format,
                layer._name,
            )
            converted._parameters.update(
                {name: tensor for name, tensor in layer._parameters.items() if tensor is not None}
            )
            converted.training, converted._use_global_stats = layer.training, layer._use_global_stats
        for name, child in [*layer._sub_layers.items()]:
            converted.add_sublayer(name, None if child is None else cls.convert_sync_batchnorm(child))
        return converted


class BatchNorm(Layer):
    """Batch norm for any number of axes, followed by the activation that `act` names."""

    def __init__(
        self,
        num_channels: int,
        act: str | None = None,
        is_test: bool = False,
        momentum: float = 0.9,
        epsilon: float = 1e-5,
        param_attr: Any = None,
        bias_attr: Any = None,
        dtype: Any = "float32",
        data_layout: str = "NCHW",
        in_place: bool = False,
        moving_mean_name: str | None = None,
        moving_variance_name: str | None = None,
        do_model_average_for_mean_and_var: bool = True,
        use_global_stats: bool = False,
        trainable_statistics: bool = False,
    ) -> None:
        super().__init__(dtype=_at_least_float32(dtype))
        self.training = not is_test
        self._act, self._is_test, self._momentum, self._epsilon = act, is_test, momentum, epsilon
        self._param_attr, self._bias_attr, self._data_layout, self._in_place = (
            param_attr,
            bias_attr,
            data_layout,
            in_place,
        )
        self._use_global_stats, self._trainable_statistics = use_global_stats, trainable_statistics
        self.weight = _scale(self, num_channels, param_attr, self._dtype)
        self.bias = _shift(self, num_channels, bias_attr, self._dtype)
        self._mean = _untrained(self, num_channels, Constant(0.0), self._dtype, moving_mean_name)
        self._variance = _untrained(self, num_channels, Constant(1.0), self._dtype, moving_variance_name)
        self._mean.do_model_average = self._variance.do_model_average = do_model_average_for_mean_and_var

    def forward(self, input: Tensor) -> Tensor:
        is_training = self.training or self._trainable_statistics
        tensors = input, self._mean, self._variance, self.weight, self.bias
        options = self._momentum, self._epsilon, two_way_layout("batch_norm", self._data_layout)
        if is_training or self._use_global_stats:
            out = F.batch_norm(*tensors, not self._use_global_stats, *options)
        else:  # without use_global_stats, as in Paddle's files, so that the loaded layer can train them
            out = C.batch_norm(*tensors, True, *options, False)[0]
        return out if self._act is None else getattr(F, self._act)(out)


class LayerNorm(Layer):
    """`functional.layer_norm` with a learned scale and shift, which are flat whatever the shape is."""

    @aliases(eps="epsilon")
    def __init__(
        self,
        normalized_shape: Any,
        epsilon: float = 1e-5,
        *,
        elementwise_affine: bool = True,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
        weight_attr: Any = None,
        bias_attr: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=dtype or get_default_dtype())
        self._normalized_shape, self._epsilon = integers(normalized_shape), epsilon
        self._weight_attr = weight_attr if elementwise_affine else False
        self._bias_attr = bias_attr if elementwise_affine and bias else False
        size = math.prod(self._normalized_shape)
        self.weight = _scale(self, size, self._weight_attr, dtype, device)
        self.bias = _shift(self, size, self._bias_attr, dtype, device)

    def forward(self, input: Tensor) -> Tensor:
        return F.layer_norm(input, self._normalized_shape, self.weight, self.bias, self._epsilon)

    def extra_repr(self) -> str:
        return describe(normalized_shape=self._normalized_shape, epsilon=self._epsilon)


class GroupNorm(Layer):
    """`functional.group_norm` with a learned scale and shift for each channel."""

    @aliases(eps="epsilon")
    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        epsilon: float = 1e-5,
        *,
        affine: bool = True,
        device: Any = None,
        dtype: Any = None,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=dtype or get_default_dtype())
        self._num_groups, self._num_channels, self._epsilon = num_groups, num_channels, epsilon
        self._weight_attr = weight_attr if affine else False
        self._bias_attr = bias_attr if affine else False
        self._data_format = data_format
        two_way_layout("GroupNorm", data_format)
        self.weight = _scale(self, num_channels, self._weight_attr, dtype, device)
        self.bias = _shift(self, num_channels, self._bias_attr, dtype, device)
        for parameter in self._parameters.values():
            if parameter.optimize_attr["learning_rate"] == 0:  # only this norm takes that to mean frozen
                parameter.stop_gradient = True

    def forward(self, input: Tensor) -> Tensor:
        return F.group_norm(input, self._num_groups, self._epsilon, self.weight, self.bias, self._data_format)

    def extra_repr(self) -> str:
        return describe(num_groups=self._num_groups, num_channels=self._num_channels, epsilon=self._epsilon)


class _InstanceNormBase(Layer):
    _ranks: tuple[int, ...]

    def __init__(
        self,
        num_features: int,
        epsilon: float = 1e-5,
        momentum: float = 0.9,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__()
        if (weight_attr is False) != (bias_attr is False):
            raise AssertionError(
                f"{type(self).__name__}: switch off both weight_attr and bias_attr, or neither."
            )
        self._num_features, self._epsilon, self._momentum = num_features, epsilon, momentum
        self._weight_attr, self._bias_attr, self._data_format = weight_attr, bias_attr, data_format
        self.scale = _scale(self, num_features, weight_attr)
        self.bias = _shift(self, num_features, bias_attr)

    def forward(self, input: Tensor) -> Tensor:
        require_rank(type(self).__name__, input, *self._ranks)
        return F.instance_norm(
            input, weight=self.scale, bias=self.bias, eps=self._epsilon, data_format=self._data_format
        )

    def extra_repr(self) -> str:
        return describe(num_features=self._num_features, epsilon=self._epsilon)


class InstanceNorm1D(_InstanceNormBase):
    """`functional.instance_norm` for sequences, with a learned `scale` and `bias`. It keeps no statistics."""

    _ranks = (2, 3)

    def __init__(
        self,
        num_features: int,
        epsilon: float = 1e-5,
        momentum: float = 0.9,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCL",
        name: str | None = None,
    ) -> None:
        super().__init__(num_features, epsilon, momentum, weight_attr, bias_attr, data_format, name)


class InstanceNorm2D(_InstanceNormBase):
    """`functional.instance_norm` for images, with a learned `scale` and `bias`. It keeps no statistics."""

    _ranks = (4,)


class InstanceNorm3D(_InstanceNormBase):
    """`functional.instance_norm` for volumes, with a learned `scale` and `bias`. It keeps no statistics."""

    _ranks = (5,)

    def __init__(
        self,
        num_features: int,
        epsilon: float = 1e-5,
        momentum: float = 0.9,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCDHW",
        name: str | None = None,
    ) -> None:
        super().__init__(num_features, epsilon, momentum, weight_attr, bias_attr, data_format, name)


class LocalResponseNorm(
    FunctionLayer, calls=F.local_response_norm, operand="input", shows="size alpha beta k name"
):
    """`functional.local_response_norm` as a layer."""


class SpectralNorm(Layer):
    """Divides a weight by an estimate of its largest singular value. Axis `dim` gives the matrix's rows."""

    def __init__(
        self,
        weight_shape: Any,
        dim: int = 0,
        power_iters: int = 1,
        eps: float = 1e-12,
        dtype: Any = "float32",
    ) -> None:
        super().__init__(dtype=dtype)
        self._weight_shape, self._dim, self._power_iters, self._eps = (
            list(weight_shape),
            dim,
            power_iters,
            eps,
        )
        if dim >= len(self._weight_shape) or min(self._weight_shape) <= 0:
            raise AssertionError(f"SpectralNorm: shape {self._weight_shape} is empty or has no axis {dim}.")
        rows = self._weight_shape[dim]
        self.weight_u = _untrained(self, rows, Normal(), dtype)
        self.weight_v = _untrained(self, math.prod(self._weight_shape) // rows, Normal(), dtype)

    def forward(self, x: Tensor) -> Tensor:
        return C.spectral_norm(x, self.weight_u, self.weight_v, self._dim, self._power_iters, self._eps)
