"""`InputSpec`: what a captured function is told about a tensor that it will be given."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..framework._dtypes import public_dtype
from ..tensor._tensor import Tensor


def _size(axis: int, size: Any) -> int:
    if size is None:
        return -1
    if not isinstance(size, int | np.integer):
        raise ValueError(f"InputSpec: shape[{axis}] must be an integer or None, not {size!r}.")
    return max(int(size), -1)


class InputSpec:
    """The shape, dtype and name of an input. A size of None or -1 is open: it may differ on every call."""

    def __init__(
        self,
        shape: Sequence[int | None],
        dtype: Any = "float32",
        name: str | None = None,
        stop_gradient: bool = False,
    ) -> None:
        if not isinstance(shape, list | tuple):
            raise TypeError(f"InputSpec: shape must be a list or tuple, not {type(shape).__name__}.")
        self.shape = tuple(_size(axis, size) for axis, size in enumerate(shape))
        self.dtype: Any = None if dtype is None else public_dtype(dtype)
        self.name = name
        self.stop_gradient = stop_gradient

    @classmethod
    def from_tensor(cls, tensor: Any, name: str | None = None) -> InputSpec:
        """Describe a tensor. Without `name`, the spec takes the tensor's."""
        if not isinstance(tensor, Tensor):
            raise ValueError(f"InputSpec.from_tensor needs a Tensor, not {type(tensor).__name__}.")
        shape = [size if isinstance(size, int) else None for size in tensor._value.shape]
        return cls(shape, tensor._value.dtype, name or tensor.name)

    @classmethod
    def from_numpy(cls, ndarray: Any, name: str | None = None) -> InputSpec:
        """Describe an array."""
        return cls(ndarray.shape, ndarray.dtype, name)

    def batch(self, batch_size: Any) -> InputSpec:
        """Put a size in front of the shape, and return this spec."""
        if isinstance(batch_size, list | tuple):
            if len(batch_size) != 1:
                raise ValueError(f"InputSpec.batch takes one size, not {batch_size!r}.")
            (batch_size,) = batch_size
        if not isinstance(batch_size, int):
            raise TypeError(f"InputSpec.batch: the size must be an integer, not {batch_size!r}.")
        self.shape = (_size(0, batch_size), *self.shape)
        return self

    def unbatch(self) -> InputSpec:
        """Drop the shape's first size, and return this spec."""
        if not self.shape:
            raise ValueError("InputSpec.unbatch: the shape has no size to drop.")
        self.shape = self.shape[1:]
        return self

    def __eq__(self, other: object) -> bool:
        fields = ("shape", "dtype", "name", "stop_gradient")
        return type(other) is type(self) and all(getattr(self, key) == getattr(other, key) for key in fields)

    def __hash__(self) -> int:
        return hash((tuple(self.shape), self.dtype, self.stop_gradient))

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}(shape={self.shape}, dtype={self.dtype}, name={self.name}, "
            f"stop_gradient={self.stop_gradient})"
        )
