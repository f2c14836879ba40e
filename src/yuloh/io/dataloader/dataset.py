"""Datasets, and ways to combine and split them."""

from __future__ import annotations

import bisect
import itertools
import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

from ..._engine.base import dtypes
from ..._engine.eager import placement
from ...tensor._ops import C
from .._checks import require

_T = TypeVar("_T")


class Dataset(Generic[_T]):
    """Samples that are read by index. A subclass defines `__getitem__` and `__len__`."""

    def __init__(self) -> None:
        pass

    def __getitem__(self, idx: int) -> _T:
        raise NotImplementedError(f"{type(self).__name__} must define __getitem__.")

    def __len__(self) -> int:
        raise NotImplementedError(f"{type(self).__name__} must define __len__.")


class _NoLengthError(RuntimeError, TypeError):
    """Paddle raises the first of these. `list` and progress bars go on without a length after the second."""


class IterableDataset(Dataset[_T]):
    """A stream of samples. A subclass defines `__iter__`, and can share it out with `get_worker_info`."""

    def __iter__(self) -> Iterator[_T]:
        raise NotImplementedError(f"{type(self).__name__} must define __iter__.")

    def __getitem__(self, idx: int) -> _T:
        raise RuntimeError(f"{type(self).__name__} is an IterableDataset, which cannot be indexed.")

    def __len__(self) -> int:
        raise _NoLengthError(f"{type(self).__name__} is an IterableDataset, which has no length.")


class TensorDataset(Dataset[tuple[Any, ...]]):
    """Sample i is row i of each tensor."""

    def __init__(self, tensors: Sequence[Any]) -> None:
        rows = [tensor.shape[0] for tensor in tensors]
        require(len(set(rows)) == 1, f"TensorDataset needs tensors with equally many rows, not {rows}.")
        self.tensors = tensors

    def __getitem__(self, index: int) -> tuple[Any, ...]:
        return tuple(tensor[index] for tensor in self.tensors)

    def __len__(self) -> int:
        return self.tensors[0].shape[0]


def _members(owner: str, datasets: Iterable[Any], *, streams: bool) -> list[Any]:
    members = list(datasets)
    require(members, f"{owner} needs at least one dataset.")
    for member in members:
        require(
            isinstance(member, IterableDataset) == streams,
            f"{owner} takes {'only' if streams else 'no'} IterableDatasets, but got {type(member).__name__}.",
        )
    return members


class ComposeDataset(Dataset[tuple[Any, ...]]):
    """Sample i is the fields of sample i of each dataset, side by side."""

    def __init__(self, datasets: Iterable[Any]) -> None:
        self.datasets = _members("ComposeDataset", datasets, streams=False)
        lengths = [len(dataset) for dataset in self.datasets]
        require(len(set(lengths)) == 1, f"ComposeDataset needs datasets of one length, not {lengths}.")

    def __getitem__(self, idx: int) -> tuple[Any, ...]:
        fields: list[Any] = []
        for dataset in self.datasets:
            sample = dataset[idx]
            fields += sample if isinstance(sample, list | tuple) else [sample]
        return tuple(fields)

    def __len__(self) -> int:
        return len(self.datasets[0])


class ChainDataset(IterableDataset[Any]):
    """Several streams, one after another."""

    def __init__(self, datasets: Iterable[Any]) -> None:
        self.datasets = _members("ChainDataset", datasets, streams=True)

    def __iter__(self) -> Iterator[Any]:
        return itertools.chain.from_iterable(self.datasets)


class ConcatDataset(Dataset[_T]):
    """Several indexed datasets, end to end."""

    def __init__(self, datasets: Iterable[Any]) -> None:
        self.datasets = _members("ConcatDataset", datasets, streams=False)
        self.cumulative_sizes = self.cumsum(self.datasets)

    @staticmethod
    def cumsum(sequence: Iterable[Any]) -> list[int]:
        """Return the running totals of the lengths."""
        return list(itertools.accumulate(map(len, sequence)))

    def __getitem__(self, idx: int) -> _T:
        length = self.cumulative_sizes[-1]
        if not -length <= idx < length:
            error = ValueError if idx < 0 else IndexError
            raise error(f"Index {idx} is out of range for a dataset of {length} samples.")
        position = idx % length
        part = bisect.bisect_right(self.cumulative_sizes, position)
        return self.datasets[part][position - (self.cumulative_sizes[part - 1] if part else 0)]

    def __len__(self) -> int:
        return self.cumulative_sizes[-1]


class Subset(Dataset[_T]):
    """The samples of `dataset` at `indices`."""

    def __init__(self, dataset: Any, indices: Sequence[int]) -> None:
        self.dataset = dataset
        self.indices = indices

    def __getitem__(self, idx: int) -> _T:
        return self.dataset[self.indices[idx]]

    def __len__(self) -> int:
        return len(self.indices)


def _permutation(length: int) -> list[int]:
    """Draw from the stream that `paddle.seed` sets."""
    with placement.on(None):
        return C.randperm(length, dtypes.INT64)._value.data.tolist()


def random_split(dataset: Any, lengths: Sequence[float], generator: Any = None) -> list[Subset[Any]]:
    """Share the samples out at random. `lengths` are counts, or fractions that add up to 1."""
    require(generator is None, "random_split takes no generator. Call paddle.seed to fix it.", ValueError)
    require(min(lengths) >= 0, f"random_split: the lengths {lengths} must not be negative.", ValueError)
    total = len(dataset)
    if math.isclose(sum(lengths), 1):
        floors = [math.floor(total * fraction) for fraction in lengths]
        lengths = [floor + (part < total - sum(floors)) for part, floor in enumerate(floors)]
        if 0 in lengths:
            warnings.warn(f"random_split: part {lengths.index(0)} has no samples.", stacklevel=2)
    if sum(lengths) != total or any(length % 1 for length in lengths):
        raise ValueError(f"random_split: the lengths {lengths} do not make up the {total} samples.")
    order = iter(_permutation(total))
    return [Subset(dataset, list(itertools.islice(order, int(length)))) for length in lengths]
