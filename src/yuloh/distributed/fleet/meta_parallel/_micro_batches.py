"""Cutting a batch into micro-batches."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

from ....tensor import Tensor


def _cut(data: Any, count: int, size: int) -> list[Any]:
    if data is None:
        return [None] * count
    if isinstance(data, Tensor):
        if data.shape[:1] != [count * size]:
            raise AssertionError(
                f"A batch of shape {data.shape} is not accumulate_steps ({count}) micro-batches of "
                f"micro_batch_size ({size})."
            )
        return [data.detach()[at * size : (at + 1) * size] for at in range(count)]
    if isinstance(data, list):
        if len(data) != count:
            raise AssertionError(
                f"A list in a batch holds its micro-batches, but has {len(data)} where accumulate_steps is "
                f"{count}. Put several inputs in a tuple."
            )
        return [item.detach() if isinstance(item, Tensor) else item for item in data]
    if isinstance(data, tuple):
        parts = [_cut(item, count, size) for item in data]
        return [tuple(part[at] for part in parts) for at in range(count)]
    if isinstance(data, Mapping):
        return [dict(zip(data, items, strict=True)) for items in _cut(tuple(data.values()), count, size)]
    raise TypeError(f"A batch holds tensors, and tuples, dicts or lists of them, not {type(data).__name__}.")


def micro_batches(data: Any, count: int, size: int, wanted: tuple[bool, bool]) -> list[list[Any]]:
    """Return the micro-batches' inputs and their labels, each only if it is wanted.

    `data` is a pair of inputs and labels, or else yields such a pair for each micro-batch.
    """
    if not any(wanted):
        return [[], []]
    if not isinstance(data, tuple | list):
        if isinstance(data, Tensor) or len(pairs := list(itertools.islice(data, count))) < count:
            raise AssertionError(f"data must be [inputs, labels], or yield {count} such pairs.")
        return [[pair[side] for pair in pairs] if wanted[side] else [] for side in (0, 1)]
    if len(data) != 2:
        raise AssertionError(f"data must be [inputs, labels], but has {len(data)} entries.")
    return [_cut(data[side], count, size) if wanted[side] else [] for side in (0, 1)]
