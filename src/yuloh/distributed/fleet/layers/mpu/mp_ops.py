"""The exchanges that tensor-parallel layers are made of. Gradients flow through them.

Without a `group`, all of the job's ranks take part.
"""

from __future__ import annotations

import functools
from typing import Any

from ....._engine.base.dtypes import at_least_float32
from .....nn import functional
from .....tensor import Tensor
from .....tensor._ops import C
from ...._collectives import ReduceOp
from ...._groups import Group, get_world_size, group_or_all
from ._exchanges import exchange, joined, own_part, same, total


def _members(group: Group | None) -> Group | None:
    return None if group is None and get_world_size() == 1 else group_or_all(group, "A tensor-parallel layer")


def _c_identity(tensor: Tensor, group: Group | None = None, skip_c_identity_dynamic: bool = False) -> Tensor:
    """Return `tensor`, for each rank to use in its own way. Its gradient is the sum of theirs."""
    return exchange(tensor, _members(group), -1, same, total)


def _c_concat(tensor: Tensor, group: Group | None = None) -> Tensor:
    """Join the ranks' tensors along the last axis."""
    return exchange(tensor, _members(group), -1, joined, own_part)


def _c_split(tensor: Tensor, group: Group | None = None) -> Tensor:
    """Return this rank's part of the last axis."""
    return exchange(tensor, _members(group), -1, own_part, joined)


def _mp_allreduce(
    tensor: Tensor,
    op: int = ReduceOp.SUM,
    group: Group | None = None,
    use_calc_stream: bool = True,
    use_model_parallel: bool = True,
    skip_c_identity_dynamic: bool = False,
) -> Tensor:
    """Return the combination of the ranks' tensors, for all to use alike. The gradient passes unchanged."""
    return exchange(tensor, _members(group), -1, functools.partial(total, op=op), same)


def _local(indices: Any, start: int, count: int) -> tuple[Tensor, Tensor]:
    """Return the indices within a rank's rows, and which of them really lie there."""
    is_own = (indices >= start) & (indices < start + count)
    return (indices - start) * is_own.astype(indices.dtype), is_own


def _check_range(what: str, indices: Any, count: int) -> None:
    if indices.size and not 0 <= int(indices.min()) <= int(indices.max()) < count:
        raise ValueError(
            f"{what} must be from 0 to {count - 1}, but go from {int(indices.min())} to {int(indices.max())}."
        )


def _c_lookup_table(
    table: Tensor, index: Tensor, start_index: int = 0, vocab_size: int = -1, name: str | None = None
) -> Tensor:
    """Look up in the rows of a larger table that begin at `start_index`. Other rows give zeros."""
    if vocab_size >= 0:
        _check_range("An embedding's ids", index, vocab_size)
    rows, is_own = _local(index, start_index, table.shape[0])
    found = functional.embedding(rows, table)
    return C.where(is_own.unsqueeze(-1), found, C.full([], 0, found._value.dtype))


def _c_softmax_with_cross_entropy(
    logits: Tensor,
    label: Tensor,
    group: Group | None = None,
    return_softmax: bool = False,
    ignore_index: int = -100,
) -> Any:
    """Return the loss of each sample, with a last axis of 1, where each rank has a run of the classes."""
    group, classes, dtype = _members(group), logits.shape[-1], logits._value.dtype
    rank, ranks = (0, 1) if group is None else (group.rank, group.nranks)
    labels: Any = label.unsqueeze(-1) if label.ndim == logits.ndim - 1 else label
    if labels.shape != [*logits.shape[:-1], 1]:
        raise ValueError(f"Logits of shape {logits.shape} need a label each, not the shape {label.shape}.")
    counts = labels != ignore_index
    _check_range("Labels", labels * counts.astype(labels.dtype), classes * ranks)
    scores: Any = C.cast(logits, at_least_float32(dtype))
    scores = scores - _mp_allreduce(scores.detach().max(-1, keepdim=True), ReduceOp.MAX, group)
    columns, is_own = _local(labels, rank * classes, classes)
    zero, powers = C.full([], 0, scores._value.dtype), scores.exp()
    chosen = C.where(is_own, scores.take_along_axis(columns, -1), zero)
    sums: Any = _mp_allreduce(C.concat([powers.sum(-1, keepdim=True), chosen], -1), group=group)
    loss = C.cast(C.where(counts, sums[..., :1].log() - sums[..., 1:], zero), dtype)
    if not return_softmax:
        return loss
    return loss, C.cast(powers / _c_identity(sums[..., :1], group), dtype)
