"""Aligned host memory, for constants and packed weights."""

from __future__ import annotations

import numpy as np

from ...base import limits
from ...base.addresses import address_of
from ...base.dtypes import Array

_LINE = 64
_HUGE_PAGE = 2 << 20
_SLAB = 64 << 20  # more than the C library serves from its heap. Only what is written to takes memory.


def aligned_empty(size: int) -> Array:
    """Return `size` bytes that start on a cache line."""
    try:
        raw = np.empty(size + _LINE, np.uint8)
    except MemoryError:
        raise limits.exhausted(size, "A tensor, or a model's working memory,") from None
    start = -address_of(raw) % _LINE
    return raw[start : start + size]


def aligned_copy(data: Array) -> Array:
    return _filled(aligned_empty(data.nbytes), data)


def _filled(memory: Array, data: Array) -> Array:
    copy = memory.view(data.dtype).reshape(data.shape)
    copy[...] = data
    return copy


class WeightStore:
    """Lays one model's packed weights end to end, in blocks so large that NumPy asks Linux for huge pages.

    Every run reads them all, and with small pages a product of one row takes a tenth longer.
    """

    def __init__(self) -> None:
        self._total = 0
        self._spare: list[Array] = []  # a thread takes a block out while it uses it, so there is no lock

    def copy(self, data: Array) -> Array:
        size = data.nbytes
        self._total += size
        if self._total < _HUGE_PAGE or size > _SLAB // 2:
            return aligned_copy(data)
        try:
            block = self._spare.pop()
        except IndexError:
            block = None
        if block is None or block.size < size:
            block = np.empty(_SLAB, np.uint8)
            block = block[-block.ctypes.data % _HUGE_PAGE :]
        self._spare.append(block[size + -size % _LINE :])
        return _filled(block[:size], data)
