"""Pooling as layers."""

from __future__ import annotations

from typing import Any

from ...tensor._declare import aliases
from ...tensor._tensor import Tensor
from .. import functional as F
from ._function_layer import FunctionLayer

__all__ = [
    "AdaptiveAvgPool1D",
    "AdaptiveAvgPool1d",
    "AdaptiveAvgPool2D",
    "AdaptiveAvgPool2d",
    "AdaptiveAvgPool3D",
    "AdaptiveAvgPool3d",
    "AdaptiveMaxPool1D",
    "AdaptiveMaxPool1d",
    "AdaptiveMaxPool2D",
    "AdaptiveMaxPool2d",
    "AdaptiveMaxPool3D",
    "AdaptiveMaxPool3d",
    "AvgPool1D",
    "AvgPool2D",
    "AvgPool3D",
    "FractionalMaxPool2D",
    "FractionalMaxPool3D",
    "LPPool1D",
    "LPPool1d",
    "LPPool2D",
    "LPPool2d",
    "MaxPool1D",
    "MaxPool2D",
    "MaxPool3D",
    "MaxUnPool1D",
    "MaxUnPool2D",
    "MaxUnPool3D",
    "MaxUnpool1d",
    "MaxUnpool2d",
    "MaxUnpool3d",
]

_WINDOW = "kernel_size stride padding"
_KSIZE = {"kernel_size": "ksize", "divisor_override": "divisor"}
_ADAPTIVE_MAX = "output_size return_mask"
_INDICES = {"return_indices": "return_mask"}


class AvgPool1D(FunctionLayer, calls=F.avg_pool1d, shows=_WINDOW):
    """`functional.avg_pool1d` as a layer."""


class AvgPool2D(FunctionLayer, calls=F.avg_pool2d, stored=_KSIZE, shows=_WINDOW):
    """`functional.avg_pool2d` as a layer."""


class AvgPool3D(FunctionLayer, calls=F.avg_pool3d, stored=_KSIZE, shows=_WINDOW):
    """`functional.avg_pool3d` as a layer."""


class MaxPool1D(FunctionLayer, calls=F.max_pool1d, operand="input", shows=_WINDOW):
    """`functional.max_pool1d` as a layer."""


class MaxPool2D(FunctionLayer, calls=F.max_pool2d, stored=_KSIZE, shows=_WINDOW):
    """`functional.max_pool2d` as a layer."""


class MaxPool3D(FunctionLayer, calls=F.max_pool3d, stored=_KSIZE, shows=_WINDOW):
    """`functional.max_pool3d` as a layer."""


class LPPool1D(FunctionLayer, calls=F.lp_pool1d, shows=f"norm_type {_WINDOW}"):
    """`functional.lp_pool1d` as a layer."""


class LPPool2D(FunctionLayer, calls=F.lp_pool2d, stored=_KSIZE, shows=f"norm_type {_WINDOW}"):
    """`functional.lp_pool2d` as a layer."""


class AdaptiveAvgPool1D(FunctionLayer, calls=F.adaptive_avg_pool1d, operand="input", shows="output_size"):
    """`functional.adaptive_avg_pool1d` as a layer."""


class AdaptiveAvgPool2D(
    FunctionLayer,
    calls=F.adaptive_avg_pool2d,
    prefix="_",
    also={"output_size": "output_size"},
    shows="output_size",
):
    """`functional.adaptive_avg_pool2d` as a layer."""


class AdaptiveAvgPool3D(
    FunctionLayer,
    calls=F.adaptive_avg_pool3d,
    prefix="_",
    also={"output_size": "output_size"},
    shows="output_size",
):
    """`functional.adaptive_avg_pool3d` as a layer."""


class AdaptiveMaxPool1D(
    FunctionLayer, calls=F.adaptive_max_pool1d, operand="input", shows=_ADAPTIVE_MAX, also=_INDICES
):
    """`functional.adaptive_max_pool1d` as a layer."""


class AdaptiveMaxPool2D(
    FunctionLayer, calls=F.adaptive_max_pool2d, prefix="_", shows=_ADAPTIVE_MAX, also=_INDICES
):
    """`functional.adaptive_max_pool2d` as a layer."""


class AdaptiveMaxPool3D(
    FunctionLayer, calls=F.adaptive_max_pool3d, prefix="_", shows=_ADAPTIVE_MAX, also=_INDICES
):
    """`functional.adaptive_max_pool3d` as a layer."""


class FractionalMaxPool2D(FunctionLayer, calls=F.fractional_max_pool2d, prefix="_", shows=_ADAPTIVE_MAX):
    """`functional.fractional_max_pool2d` as a layer."""


class FractionalMaxPool3D(FunctionLayer, calls=F.fractional_max_pool3d, prefix="_", shows=_ADAPTIVE_MAX):
    """`functional.fractional_max_pool3d` as a layer."""


@aliases(input="x")
def _unpool(self: FunctionLayer, x: Tensor, indices: Tensor, output_size: Any = None) -> Tensor:
    return self._call(x, indices, output_size=self.output_size if output_size is None else output_size)


class MaxUnPool1D(FunctionLayer, calls=F.max_unpool1d, inputs=2, stored=_KSIZE, shows="output_size"):
    """`functional.max_unpool1d` as a layer."""

    forward = _unpool


class MaxUnPool2D(FunctionLayer, calls=F.max_unpool2d, inputs=2, stored=_KSIZE, shows="output_size"):
    """`functional.max_unpool2d` as a layer."""

    forward = _unpool


class MaxUnPool3D(FunctionLayer, calls=F.max_unpool3d, inputs=2, stored=_KSIZE, shows="output_size"):
    """`functional.max_unpool3d` as a layer."""

    forward = _unpool


# PyTorch's spellings
AdaptiveAvgPool1d = AdaptiveAvgPool1D
AdaptiveAvgPool2d = AdaptiveAvgPool2D
AdaptiveAvgPool3d = AdaptiveAvgPool3D
AdaptiveMaxPool1d = AdaptiveMaxPool1D
AdaptiveMaxPool2d = AdaptiveMaxPool2D
AdaptiveMaxPool3d = AdaptiveMaxPool3D
MaxUnpool1d = MaxUnPool1D
MaxUnpool2d = MaxUnPool2D
MaxUnpool3d = MaxUnPool3D
LPPool1d = LPPool1D
LPPool2d = LPPool2D
