"""Turning samples into a batch."""

from __future__ import annotations

import numbers
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ..._engine.base.dtypes import array_of
from ...tensor._ops import C
from ...tensor._tensor import Tensor


def default_collate_fn(batch: Sequence[Any]) -> Any:
    """Stack the samples along a new first axis, field by field. Strings are left in a sequence."""
    first = batch[0]
    if isinstance(first, np.ndarray):
        return _stacked(np.stack, batch)
    if isinstance(first, Tensor):
        return C.stack(list(batch), 0)
    if isinstance(first, numbers.Number | np.bool_):
        return _stacked(array_of, list(batch))
    if isinstance(first, str | bytes):
        return batch
    if isinstance(first, Mapping):
        fields = {key: default_collate_fn(_field(batch, key)) for key in first}
        _warn_of_further_keys(batch)
        return fields
    if isinstance(first, Sequence):
        for kind in set(map(type, batch)):
            if issubclass(kind, Mapping) or not hasattr(kind, "__len__"):
                raise _unlike(first, kind)
        if len(lengths := {len(sample) for sample in batch}) > 1:
            raise RuntimeError(
                f"Samples with {sorted(lengths)} fields cannot form a batch. Pass a collate_fn."
            )
        return [default_collate_fn(field) for field in zip(*batch, strict=True)]
    raise TypeError(
        f"A sample holds a {type(first).__name__}. Without a collate_fn it may hold only tensors, arrays, "
        "numbers and strings, in lists, tuples and dicts."
    )


def _stacked(stack: Callable[[Any], Any], batch: Sequence[Any]) -> Any:
    try:
        return stack(batch)
    except ValueError:
        shapes = list(dict.fromkeys(np.shape(sample) for sample in batch))
        raise ValueError(
            f"Samples of shapes {shapes} cannot form a batch. Give them one size, or pass a collate_fn."
        ) from None


def _field(batch: Sequence[Any], key: Any) -> list[Any]:
    try:
        return [sample[key] for sample in batch]
    except (LookupError, TypeError):
        for number, sample in enumerate(batch):
            if not isinstance(sample, Mapping):
                raise _unlike(batch[0], type(sample)) from None
            if key not in sample:
                raise KeyError(f"Sample {number} of a batch has no {key!r}, which the first has.") from None
        raise


def _warn_of_further_keys(batch: Sequence[Any]) -> None:
    """As in Paddle, a batch has only the keys of its first sample."""
    first = batch[0]
    for sample in batch:
        if isinstance(sample, Mapping) and len(sample) > len(first):
            warnings.warn(
                f"The keys {[key for key in sample if key not in first]} are left out of a batch, as its "
                "first sample lacks them. Give all samples the same keys, or pass a collate_fn.",
                stacklevel=2,
            )
            return


def _unlike(first: Any, kind: type) -> TypeError:
    return TypeError(
        f"Samples hold a {type(first).__name__} and a {kind.__name__} in the same place, so they cannot form "
        "a batch. Make them alike, or pass a collate_fn."
    )


def default_convert_fn(batch: Any) -> Any:
    """Return a ready-made batch, with its mappings as dicts and its sequences as lists."""
    if isinstance(batch, Mapping):
        return {key: default_convert_fn(value) for key, value in batch.items()}
    if isinstance(batch, Sequence) and not isinstance(batch, str | bytes):
        return [default_convert_fn(item) for item in batch]
    return batch
