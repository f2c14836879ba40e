"""Turning samples into a batch."""

from __future__ import annotations

import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..._engine.base.dtypes import array_of
from ...tensor._ops import C
from ...tensor._tensor import Tensor


def default_collate_fn(batch: Sequence[Any]) -> Any:
    """Stack the samples along a new first axis, field by field. Strings are left in a sequence."""
    first = batch[0]
    if isinstance(first, np.ndarray):
        try:
            return np.stack(batch)
        except ValueError:
            shapes = list(dict.fromkeys(np.shape(sample) for sample in batch))
            raise ValueError(
                f"Samples of shapes {shapes} cannot form a batch. Give them one size, or pass a collate_fn."
            ) from None
    if isinstance(first, Tensor):
        return C.stack(list(batch), 0)
    if isinstance(first, numbers.Number | np.bool_):
        return array_of(list(batch))
    if isinstance(first, str | bytes):
        return batch
    if isinstance(first, Mapping):
        return {key: default_collate_fn([sample[key] for sample in batch]) for key in first}
    if isinstance(first, Sequence):
        if len(lengths := {len(sample) for sample in batch}) > 1:
            raise RuntimeError(
                f"Samples with {sorted(lengths)} fields cannot form a batch. Pass a collate_fn."
            )
        return [default_collate_fn(field) for field in zip(*batch, strict=True)]
    raise TypeError(
        f"A sample holds a {type(first).__name__}. Without a collate_fn it may hold only tensors, arrays, "
        "numbers and strings, in lists, tuples and dicts."
    )


def default_convert_fn(batch: Any) -> Any:
    """Return a ready-made batch, with its mappings as dicts and its sequences as lists."""
    if isinstance(batch, Mapping):
        return {key: default_convert_fn(value) for key, value in batch.items()}
    if isinstance(batch, Sequence) and not isinstance(batch, str | bytes):
        return [default_convert_fn(item) for item in batch]
    return batch
