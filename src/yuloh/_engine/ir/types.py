"""The types of graph values."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from ..base.dtypes import DType


class TensorType(NamedTuple):
    """A tensor's shape and dtype. Sizes may be symbolic; the rank never is."""

    shape: tuple[int, ...]
    dtype: DType

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __str__(self) -> str:
        return f"{self.dtype.name}{list(self.shape)}"


@dataclass(frozen=True)
class ArrayType:
    """A list of tensors whose length is known only at run time: a tensor array, or the levels of a LoD."""

    # Only the type of real data has these. A shape rule that needs them is undecided until the graph runs.
    elements: Sequence[TensorType] | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return "array"


Type: TypeAlias = TensorType | ArrayType


def type_of(data: Any) -> Type:
    """Return the type of run-time data: a NumPy array, or a list of them."""
    if isinstance(data, list):
        return ArrayType(tuple(TensorType(item.shape, item.dtype) for item in data))
    return TensorType(data.shape, data.dtype)


def passing_type_of(data: Any) -> Type:
    """Return `type_of(data)` for as long as the data is in use. A list is kept, and read on demand."""
    return ArrayType(_TypesOf(data)) if isinstance(data, list) else TensorType(data.shape, data.dtype)


class _TypesOf(Sequence[TensorType]):
    def __init__(self, arrays: list[Any]) -> None:
        self._arrays = arrays

    def __len__(self) -> int:
        return len(self._arrays)

    def __getitem__(self, index: Any) -> Any:
        found = self._arrays[index]
        return _TypesOf(found) if isinstance(index, slice) else TensorType(found.shape, found.dtype)
