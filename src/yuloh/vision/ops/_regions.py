"""Pooling feature maps over boxes. `boxes_num` says how many of the boxes belong to each image."""

from __future__ import annotations

from typing import Any

from ...nn.functional._arguments import per_axis, require_rank
from ...nn.layer.layers import Layer
from ...tensor._ops import C
from ...tensor._tensor import Tensor


def roi_align(
    x: Tensor,
    boxes: Tensor,
    boxes_num: Tensor,
    output_size: Any,
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = True,
    name: str | None = None,
) -> Tensor:
    """Cut each box into `output_size` bins, and average bilinear samples of `x` in each.

    A bin has `sampling_ratio` samples a side, or about one a pixel. `aligned` moves boxes back half a pixel.
    """
    bins = per_axis(output_size, 2, "output_size")
    return C.roi_align(x, boxes, boxes_num, *bins, float(spatial_scale), sampling_ratio, aligned)


def roi_pool(
    x: Tensor,
    boxes: Tensor,
    boxes_num: Tensor,
    output_size: Any,
    spatial_scale: float = 1.0,
    name: str | None = None,
) -> Tensor:
    """Cut each box into `output_size` bins of whole pixels, and take the maximum of `x` in each."""
    return C.roi_pool(x, boxes, boxes_num, *per_axis(output_size, 2, "output_size"), float(spatial_scale))[0]


def psroi_pool(
    x: Tensor,
    boxes: Tensor,
    boxes_num: Tensor,
    output_size: Any,
    spatial_scale: float = 1.0,
    name: str | None = None,
) -> Tensor:
    """Average `x` over the bins of each box, where every bin has channels of its own, as in R-FCN."""
    require_rank("psroi_pool", x, 4)
    rows, columns = per_axis(output_size, 2, "output_size")
    if min(rows, columns) < 1:
        raise ValueError(f"psroi_pool: output_size must be positive, but is {output_size}.")
    channels = x.shape[1] // (rows * columns)
    return C.psroi_pool(x, boxes, boxes_num, rows, columns, channels, float(spatial_scale))


class _RegionLayer(Layer):
    def __init__(self, output_size: Any, spatial_scale: float = 1.0) -> None:
        super().__init__()
        self._output_size, self._spatial_scale = output_size, spatial_scale


class RoIAlign(_RegionLayer):
    """`roi_align` as a layer."""

    def forward(self, x: Tensor, boxes: Tensor, boxes_num: Tensor, aligned: bool = True) -> Tensor:
        return roi_align(x, boxes, boxes_num, self._output_size, self._spatial_scale, aligned=aligned)


class RoIPool(_RegionLayer):
    """`roi_pool` as a layer."""

    def forward(self, x: Tensor, boxes: Tensor, boxes_num: Tensor) -> Tensor:
        return roi_pool(x, boxes, boxes_num, self._output_size, self._spatial_scale)

    def extra_repr(self) -> str:
        return f"output_size={self._output_size}, spatial_scale={self._spatial_scale}"


class PSRoIPool(Layer):
    """`psroi_pool` as a layer."""

    def __init__(self, output_size: Any, spatial_scale: float = 1.0) -> None:
        super().__init__()
        self.output_size, self.spatial_scale = output_size, spatial_scale

    def forward(self, x: Tensor, boxes: Tensor, boxes_num: Tensor) -> Tensor:
        return psroi_pool(x, boxes, boxes_num, self.output_size, self.spatial_scale)
