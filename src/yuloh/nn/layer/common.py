"""Linear maps, embeddings, dropout, padding and reshaping as layers."""

from __future__ import annotations

from typing import Any

from ...framework._dtypes import get_default_dtype
from ...framework._modes import static_recorder
from ...tensor._arguments import axis_of, integers
from ...tensor._declare import aliases
from ...tensor._ops import C
from ...tensor._parameter import EagerParamBase
from ...tensor._tensor import Tensor
from .. import functional as F
from ._function_layer import FunctionLayer, describe
from ._padding import (
    CircularPad1D,
    CircularPad1d,
    CircularPad2D,
    CircularPad2d,
    CircularPad3D,
    CircularPad3d,
    ConstantPad1D,
    ConstantPad1d,
    ConstantPad2D,
    ConstantPad2d,
    ConstantPad3D,
    ConstantPad3d,
    Pad1D,
    Pad2D,
    Pad3D,
    ReflectionPad1D,
    ReflectionPad1d,
    ReflectionPad2D,
    ReflectionPad2d,
    ReflectionPad3D,
    ReflectionPad3d,
    ReplicationPad1D,
    ReplicationPad1d,
    ReplicationPad2D,
    ReplicationPad2d,
    ReplicationPad3D,
    ReplicationPad3d,
    ZeroPad1D,
    ZeroPad1d,
    ZeroPad2D,
    ZeroPad2d,
    ZeroPad3D,
    ZeroPad3d,
)
from ._upsampling import (
    Upsample,
    UpsamplingBilinear2D,
    UpsamplingBilinear2d,
    UpsamplingNearest2D,
    UpsamplingNearest2d,
)
from .distance import CosineSimilarity
from .layers import Layer

__all__ = [
    "AlphaDropout",
    "Bilinear",
    "CircularPad1D",
    "CircularPad1d",
    "CircularPad2D",
    "CircularPad2d",
    "CircularPad3D",
    "CircularPad3d",
    "ConstantPad1D",
    "ConstantPad1d",
    "ConstantPad2D",
    "ConstantPad2d",
    "ConstantPad3D",
    "ConstantPad3d",
    "CosineSimilarity",
    "Dropout",
    "Dropout2D",
    "Dropout3D",
    "Embedding",
    "FeatureAlphaDropout",
    "Flatten",
    "Fold",
    "Identity",
    "Linear",
    "Pad1D",
    "Pad2D",
    "Pad3D",
    "ReflectionPad1D",
    "ReflectionPad1d",
    "ReflectionPad2D",
    "ReflectionPad2d",
    "ReflectionPad3D",
    "ReflectionPad3d",
    "ReplicationPad1D",
    "ReplicationPad1d",
    "ReplicationPad2D",
    "ReplicationPad2d",
    "ReplicationPad3D",
    "ReplicationPad3d",
    "Unflatten",
    "Unfold",
    "Upsample",
    "UpsamplingBilinear2D",
    "UpsamplingBilinear2d",
    "UpsamplingNearest2D",
    "UpsamplingNearest2d",
    "ZeroPad1D",
    "ZeroPad1d",
    "ZeroPad2D",
    "ZeroPad2d",
    "ZeroPad3D",
    "ZeroPad3d",
]

_WINDOW = {"kernel_size": "kernel_sizes", "dilation": "dilations", "padding": "paddings", "stride": "strides"}


class Identity(Layer):
    """Returns its input. It accepts any arguments, so that it can take another layer's place."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__()

    def forward(self, input: Any) -> Any:
        return input


class Linear(Layer):
    """Computes `input @ weight + bias`. The weight's shape is [in_features, out_features]."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        weight_attr: Any = None,
        bias_attr: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=get_default_dtype())
        self._weight_attr, self._bias_attr, self.name = weight_attr, bias_attr, name
        self.weight = self.create_parameter([in_features, out_features], weight_attr)
        self.bias = self.create_parameter([out_features], bias_attr, is_bias=True)

    def forward(self, input: Tensor) -> Tensor:
        return F.linear(input, self.weight, self.bias)

    def extra_repr(self) -> str:
        rows, columns = self.weight._value.shape
        return describe(in_features=rows, out_features=columns, dtype=self._dtype, name=self.name)


class Bilinear(Layer):
    """Output feature `k` is `x1 @ weight[k] @ x2 + bias[0, k]`, for each row of `x1` and of `x2`."""

    def __init__(
        self,
        in1_features: int,
        in2_features: int,
        out_features: int,
        weight_attr: Any = None,
        bias_attr: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=get_default_dtype())
        self._in1_features, self._in2_features, self._out_features = in1_features, in2_features, out_features
        self._weight_attr, self._bias_attr, self._name = weight_attr, bias_attr, name
        self.weight = self.create_parameter([out_features, in1_features, in2_features], weight_attr)
        self.bias = self.create_parameter([1, out_features], bias_attr, is_bias=True)

    def forward(self, x1: Tensor, x2: Tensor) -> Tensor:
        return F.bilinear(x1, x2, self.weight, self.bias)

    def extra_repr(self) -> str:
        return describe(
            in1_features=self._in1_features,
            in2_features=self._in2_features,
            out_features=self._out_features,
            dtype=self._dtype,
            name=self._name,
        )


class Embedding(Layer):
    """A table with a learned row for each id. The row at `padding_idx` is zeros, and is not trained."""

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        *,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        _weight: Tensor | None = None,
        _freeze: bool = False,
        device: Any = None,
        dtype: Any = None,
        weight_attr: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=dtype or get_default_dtype())
        self._size = [num_embeddings, embedding_dim]
        if min(self._size) <= 0:
            raise ValueError(
                f"Embedding: the table's shape is {self._size}, but both sizes must be positive."
            )
        if padding_idx is not None and not -num_embeddings <= padding_idx < num_embeddings:
            raise ValueError(
                f"Embedding: padding_idx {padding_idx} is out of range for {num_embeddings} rows."
            )
        self._num_embeddings, self._embedding_dim, self._padding_idx = (
            num_embeddings,
            embedding_dim,
            padding_idx,
        )
        self._max_norm, self._norm_type, self._scale_grad_by_freq = max_norm, norm_type, scale_grad_by_freq
        self._sparse, self._weight_attr, self._name = sparse, weight_attr, name
        if _weight is None:
            self.weight = self.create_parameter(self._size, weight_attr, dtype, device=device)
        elif list(_weight._value.shape) == self._size:
            is_parameter = isinstance(_weight, EagerParamBase)
            self.weight = _weight if is_parameter else EagerParamBase.from_tensor(_weight)
        else:
            raise AssertionError(
                f"Embedding: _weight has shape {list(_weight._value.shape)}, not {self._size}."
            )
        if _freeze:
            self.weight.trainable = False
        if padding_idx is not None and (recorder := static_recorder()):
            recorder.initialise(self.weight._value, lambda table: table._value.data[padding_idx].fill(0))
        elif padding_idx is not None:
            self.weight._value.data[padding_idx] = 0

    @property
    def padding_idx(self) -> int | None:
        """The id whose row reads as zeros, if any."""
        return self._padding_idx

    @padding_idx.setter
    def padding_idx(self, padding_idx: int | None) -> None:
        self._padding_idx = padding_idx

    @aliases(input="x")
    def forward(self, x: Tensor) -> Tensor:
        options = self._max_norm, self._norm_type, self._sparse, self._scale_grad_by_freq
        return F.embedding(x, self.weight, self._padding_idx, *options)

    def extra_repr(self) -> str:
        padding = {} if self._padding_idx is None else {"padding_idx": self._padding_idx}
        rest = describe(
            **padding, sparse=self._sparse, scale_grad_by_freq=self._scale_grad_by_freq, name=self._name
        )
        return f"{self._num_embeddings}, {self._embedding_dim}, {rest}"


class Flatten(Layer):
    """Merges the axes from `start_axis` to `stop_axis`, both included."""

    def __init__(self, start_axis: int = 1, stop_axis: int = -1) -> None:
        super().__init__()
        self.start_axis, self.stop_axis = start_axis, stop_axis

    def forward(self, input: Tensor) -> Tensor:
        return C.flatten(input, self.start_axis, self.stop_axis)


class Unflatten(Layer):
    """Splits an axis into several. One size in `shape` may be -1."""

    def __init__(self, axis: int, shape: Any, name: str | None = None) -> None:
        super().__init__()
        self.axis, self.shape, self.name = axis, shape, name

    def forward(self, input: Tensor) -> Tensor:
        axis, shape = axis_of("Unflatten", input, self.axis), input._value.shape
        return C.reshape(input, [*shape[:axis], *integers(self.shape), *shape[axis + 1 :]])

    def extra_repr(self) -> str:
        return describe(axis=self.axis, shape=self.shape, name=self.name)


class Dropout(
    FunctionLayer,
    calls=F.dropout,
    operand="input",
    takes="p inplace axis mode name",
    shows="p axis mode name inplace",
):
    """`functional.dropout` as a layer."""


class Dropout2D(FunctionLayer, calls=F.dropout2d, operand="input"):
    """`functional.dropout2d` as a layer."""


class Dropout3D(FunctionLayer, calls=F.dropout3d, operand="input"):
    """`functional.dropout3d` as a layer."""


class AlphaDropout(FunctionLayer, calls=F.alpha_dropout, operand="input"):
    """`functional.alpha_dropout` as a layer."""


class FeatureAlphaDropout(FunctionLayer, calls=F.feature_alpha_dropout, operand="input"):
    """`functional.feature_alpha_dropout` as a layer."""


class Unfold(
    FunctionLayer,
    calls=F.unfold,
    operand="input",
    takes="kernel_sizes dilations paddings strides name",
    shows=" ".join([*_WINDOW, "name"]),
    also=_WINDOW,
):
    """`functional.unfold` as a layer."""


class Fold(
    FunctionLayer,
    calls=F.fold,
    operand="input",
    takes="output_sizes kernel_sizes dilations paddings strides name",
    shows=" ".join([*_WINDOW, "name"]),
    also=_WINDOW | {"output_size": "output_sizes"},
):
    """`functional.fold` as a layer."""
