"""Masks for `memory_efficient_attention`, described by their shape and not by a tensor."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...tensor._conversions import to_tensor
from ...tensor._ops import C
from ...tensor._tensor import Tensor


def _additive(visible: Any, shape: Sequence[int], dtype: Any) -> Tensor:
    return to_tensor(np.where(visible, 0, -np.inf)).astype(dtype).expand(list(shape))


class AttentionBias:
    """The base of the masks."""

    def materialize(self, shape: Sequence[int], dtype: Any = "float32") -> Tensor:
        """Return the mask as a tensor to add to the scores, whose last axes are queries and keys."""
        raise NotImplementedError(f"{type(self).__name__} must define materialize.")


class LowerTriangularMask(AttentionBias):
    """Query i sees the keys up to i."""

    def materialize(self, shape: Sequence[int], dtype: Any = "float32") -> Tensor:
        return _additive(np.tri(shape[-2], shape[-1]), shape, dtype)

    def add_bias(self, bias: Tensor) -> LowerTriangularMaskWithTensorBias:
        """Return this mask with `bias` added."""
        return LowerTriangularMaskWithTensorBias(bias)


class LowerTriangularMaskWithTensorBias(LowerTriangularMask):
    """A causal mask, plus a tensor."""

    def __init__(self, bias: Tensor) -> None:
        self._bias = bias

    def materialize(self, shape: Sequence[int], dtype: Any = "float32") -> Tensor:
        return super().materialize(shape, dtype) + self._bias


@dataclass
class SeqLenInfo:
    """Where each of the sequences that lie end to end starts, and where the last one ends."""

    seqstart: Tensor
    max_seqlen: int
    seqstart_py: list[int]

    @classmethod
    def from_seqlens(cls, seqlens: Iterable[int]) -> SeqLenInfo:
        """Describe sequences of these lengths."""
        lengths = list(seqlens)
        starts = [0, *itertools.accumulate(lengths)]
        return cls(to_tensor(starts, "int32"), max(lengths, default=-1), starts)

    def intervals(self) -> Iterator[tuple[int, int]]:
        """Yield each sequence's start and end."""
        return itertools.pairwise(self.seqstart_py)

    def split(self, x: Tensor, batch_sizes: Sequence[int] | None = None) -> list[Tensor]:
        """Cut [1, tokens, ...] into batches of `batch_sizes` sequences, or of one each."""
        sizes = batch_sizes or [1] * (len(self.seqstart_py) - 1)
        bounds = [self.seqstart_py[index] for index in (0, *itertools.accumulate(sizes))]
        spans = zip(sizes, itertools.pairwise(bounds), strict=True)
        return [x[:, start:stop].reshape([size, -1, *x.shape[2:]]) for size, (start, stop) in spans]


@dataclass
class BlockDiagonalMask(AttentionBias):
    """Sequences lie end to end, and each sees only itself."""

    q_seqinfo: SeqLenInfo
    k_seqinfo: SeqLenInfo
    _batch_sizes: Sequence[int] | None = None

    def _block(self, queries: int, keys: int) -> Any:
        return True

    def materialize(self, shape: Sequence[int], dtype: Any = "float32") -> Tensor:
        visible = np.zeros((self.q_seqinfo.seqstart_py[-1], self.k_seqinfo.seqstart_py[-1]), bool)
        if visible.shape != tuple(shape[-2:]):
            raise AssertionError(
                f"The mask is for {list(visible.shape)} queries and keys, not {list(shape[-2:])}."
            )
        for rows, columns in zip(self.q_seqinfo.intervals(), self.k_seqinfo.intervals(), strict=True):
            block = visible[slice(*rows), slice(*columns)]
            block[:] = self._block(*block.shape)
        return _additive(visible, shape, dtype)

    @classmethod
    def from_seqlens(
        cls, q_seqlen: Sequence[int], kv_seqlen: Sequence[int] | None = None
    ) -> BlockDiagonalMask:
        """Return the mask for sequences of these lengths."""
        return cls(SeqLenInfo.from_seqlens(q_seqlen), SeqLenInfo.from_seqlens(kv_seqlen or q_seqlen))

    @classmethod
    def from_tensor_list(cls, tensors: Sequence[Tensor]) -> tuple[BlockDiagonalMask, Tensor]:
        """Lay batches [batch, length, ...] end to end, and return their mask and the result."""
        return cls.from_tensor_lists_qkv(tensors, tensors)[:2]

    @classmethod
    def from_tensor_lists_qkv(
        cls,
        tensors_q: Sequence[Tensor],
        tensors_k: Sequence[Tensor],
        tensors_v: Sequence[Tensor] | None = None,
    ) -> tuple[BlockDiagonalMask, Tensor, Tensor, Tensor | None]:
        """As `from_tensor_list`, for queries, keys and perhaps values."""

        def joined(batches: Sequence[Tensor]) -> Tensor:
            return C.concat([batch.flatten(0, 1).unsqueeze(0) for batch in batches], 1)

        lengths = (
            [x.shape[1] for x in batches for _ in range(x.shape[0])] for batches in (tensors_q, tensors_k)
        )
        mask = cls.from_seqlens(*lengths)
        mask._batch_sizes = [batch.shape[0] for batch in tensors_q]
        return mask, joined(tensors_q), joined(tensors_k), joined(tensors_v) if tensors_v else None

    def split_queries(self, tensor: Tensor) -> list[Tensor]:
        """Cut a tensor that is laid out like the queries back into its batches."""
        return self.q_seqinfo.split(tensor, self._batch_sizes)

    split = split_queries

    def split_kv(self, tensor: Tensor) -> list[Tensor]:
        """Cut a tensor that is laid out like the keys back into its batches."""
        return self.k_seqinfo.split(tensor, self._batch_sizes)

    def make_causal(self) -> BlockDiagonalCausalMask:
        """Return the mask that is also causal within each sequence."""
        return BlockDiagonalCausalMask(self.q_seqinfo, self.k_seqinfo, self._batch_sizes)


class BlockDiagonalCausalMask(BlockDiagonalMask):
    """Sequences lie end to end, and a query sees its own sequence up to its own position."""

    def _block(self, queries: int, keys: int) -> Any:
        return np.tri(queries, keys)
