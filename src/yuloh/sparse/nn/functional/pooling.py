"""Pooling of sparse volumes."""

from __future__ import annotations

from typing import Any

import numpy as np

from ....nn.functional._arguments import per_axis
from ....tensor._ops import C
from ....tensor._sparse import beside, rows_of
from ....tensor._tensor import Tensor
from ._windows import find_windows, require_pixels, result_of


def max_pool3d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    data_format: str = "NDHWC",
    name: str | None = None,
) -> Tensor:
    """Return the largest stored value in each window that has any. `stride` is by default `kernel_size`."""
    x, kernel = require_pixels("max_pool3d", x, 3, data_format), per_axis(kernel_size, 3, "kernel_size")
    windows = find_windows(
        "max_pool3d", x, kernel, kernel if stride is None else stride, padding, ceil_mode=ceil_mode
    )
    pixels = rows_of(x._entries, np.concatenate(windows.sources))
    return result_of(windows, C.segment_pool(pixels, beside(windows.targets, pixels), "MAX")[0], x)
