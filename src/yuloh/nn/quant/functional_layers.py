"""Functions as layers, so that quantisation can find them and watch what passes through."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...tensor._declare import FUNCTIONS
from ...tensor._tensor import Tensor
from ..layer.layers import Layer


class FloatFunctionalLayer(Layer):
    """The base of the layers that only call a function."""

    def __init__(self) -> None:
        super().__init__()


class add(FloatFunctionalLayer):
    """`paddle.add` as a layer."""

    def forward(self, x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
        return FUNCTIONS["add"](x, y)


class subtract(FloatFunctionalLayer):
    """`paddle.subtract` as a layer."""

    def forward(self, x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
        return FUNCTIONS["subtract"](x, y)


class multiply(FloatFunctionalLayer):
    """`paddle.multiply` as a layer."""

    def forward(self, x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
        return FUNCTIONS["multiply"](x, y)


class divide(FloatFunctionalLayer):
    """`paddle.divide` as a layer."""

    def forward(self, x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
        return FUNCTIONS["divide"](x, y)


class reshape(FloatFunctionalLayer):
    """`paddle.reshape` as a layer."""

    def forward(self, x: Tensor, shape: Any, name: str | None = None) -> Tensor:
        return FUNCTIONS["reshape"](x, shape)


class transpose(FloatFunctionalLayer):
    """`paddle.transpose` as a layer."""

    def forward(self, x: Tensor, perm: Sequence[int], name: str | None = None) -> Tensor:
        return FUNCTIONS["transpose"](x, perm)


class concat(FloatFunctionalLayer):
    """`paddle.concat` as a layer."""

    def forward(self, x: Sequence[Tensor], axis: int = 0, name: str | None = None) -> Tensor:
        return FUNCTIONS["concat"](x, axis)


class flatten(FloatFunctionalLayer):
    """`paddle.flatten` as a layer."""

    def forward(self, x: Tensor, start_axis: int = 0, stop_axis: int = -1, name: str | None = None) -> Tensor:
        return FUNCTIONS["flatten"](x, start_axis, stop_axis)


class matmul(FloatFunctionalLayer):
    """`paddle.matmul` as a layer."""

    def forward(
        self,
        x: Tensor,
        y: Tensor,
        transpose_x: bool = False,
        transpose_y: bool = False,
        name: str | None = None,
    ) -> Tensor:
        return FUNCTIONS["matmul"](x, y, transpose_x, transpose_y)
