"""Arrays in host memory that is never paged out."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..base.dtypes import Array


class _Pinned:
    def __init__(self, memory: Any, size: int) -> None:
        self._memory = memory
        self.__array_interface__ = {
            "shape": (size,),
            "typestr": "|u1",
            "data": (memory.ptr, False),
            "version": 3,
        }


def pinned_copy(data: Any, gpu: Any) -> Array:
    """Return a dense copy of `data`, from any device, in memory that the GPU's driver has pinned."""
    with gpu.locked():
        memory = gpu.device.allocate_pinned(size := max(data.nbytes, 1))
    copy = np.ndarray(data.shape, data.dtype, np.asarray(_Pinned(memory, size)))
    np.copyto(copy, data)
    return copy


def is_pinned(data: Any) -> bool:
    while isinstance(data, np.ndarray):
        data = data.base
    return type(data) is _Pinned
