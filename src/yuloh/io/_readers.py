"""Readers: Paddle 1's form of a dataset, a function that returns an iterator."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .dataloader.batch_sampler import _grouped


def batch(
    reader: Callable[[], Iterable[Any]], batch_size: int, drop_last: bool = False
) -> Callable[[], Iterator[list[Any]]]:
    """Return a reader of lists of `batch_size` samples. `drop_last` leaves out a shorter one at the end."""
    if (size := int(batch_size)) <= 0:
        raise ValueError(f"batch: batch_size must be positive, not {batch_size}.")

    def batches() -> Iterator[list[Any]]:
        yield from _grouped(reader(), size, drop_last)

    return batches
