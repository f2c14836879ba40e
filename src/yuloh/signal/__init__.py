"""Short-time Fourier transforms, and the framing that they are built on."""

from __future__ import annotations

from ..tensor._ops import C as _C
from ..tensor._short_time import istft, stft
from ..tensor._tensor import Tensor

__all__ = ["istft", "stft"]


def frame(x: Tensor, frame_length: int, hop_length: int, axis: int = -1, name: str | None = None) -> Tensor:
    """Cut the last axis into [frame_length, frames], or the first into [frames, frame_length]."""
    return _C.frame(x, frame_length, hop_length, axis)


def overlap_add(x: Tensor, hop_length: int, axis: int = -1, name: str | None = None) -> Tensor:
    """Put frames back where `frame` took them from, adding where they overlap."""
    return _C.overlap_add(x, hop_length, axis)
