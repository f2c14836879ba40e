"""Batch norms whose statistics are those of the stored pixels."""

from __future__ import annotations

from typing import Any

from ....nn.layer import norm
from ....tensor._sparse import SparseTensor
from ....tensor._tensor import Tensor
from ..._checks import require_sparse


def _normalised(layer: Any, x: Tensor) -> Tensor:
    x = require_sparse(type(layer).__name__, x)
    if x.dense_dim() != 1:
        raise ValueError(
            f"{type(layer).__name__}: x needs one dense axis, its channels, but has {x.dense_dim()}."
        )
    return x._holding(layer._normalise(x._entries))


class BatchNorm(norm.BatchNorm1D):
    """A batch norm over the stored pixels of a COO tensor, whose last axis holds dense channels."""

    def __init__(
        self,
        num_features: int,
        momentum: float = 0.9,
        epsilon: float = 1e-5,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NDHWC",
        use_global_stats: bool | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(
            num_features, momentum, epsilon, weight_attr, bias_attr, data_format, use_global_stats, name
        )

    def forward(self, input: Tensor) -> Tensor:
        if self._data_format not in ("NDHWC", "NHWC"):
            raise ValueError(
                f"sparse.nn.BatchNorm: data_format must be NDHWC or NHWC, not {self._data_format!r}."
            )
        return _normalised(self, input)


class SyncBatchNorm(norm.SyncBatchNorm):
    """`BatchNorm` over the pixels of all of a job's ranks. It takes dense tensors too."""

    def forward(self, x: Tensor) -> Tensor:
        return _normalised(self, x) if isinstance(x, SparseTensor) else super().forward(x)
