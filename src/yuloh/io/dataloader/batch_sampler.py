"""Grouping indices into batches."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..._engine.ranks import environment
from .._checks import count, flag, require
from .dataset import IterableDataset
from .sampler import RandomSampler, Sampler, SequenceSampler


def _grouped(items: Iterable[Any], size: int, drop_last: bool) -> Iterator[list[Any]]:
    remaining = iter(items)
    while len(group := list(itertools.islice(remaining, size))) == size:
        yield group
    if group and not drop_last:
        yield group


def _group_count(length: int, size: int, drop_last: bool) -> int:
    return length // size if drop_last else -(-length // size)


class BatchSampler(Sampler[list[int]]):
    """Lists of `batch_size` indices, from either a dataset or a sampler."""

    def __init__(
        self,
        dataset: Any = None,
        sampler: Any = None,
        shuffle: bool = False,
        batch_size: int = 1,
        drop_last: bool = False,
    ) -> None:
        require((dataset is None) != (sampler is None), "BatchSampler takes one of dataset and sampler.")
        self.batch_size = count("batch_size", batch_size)
        self.shuffle = flag("shuffle", shuffle)
        self.drop_last = flag("drop_last", drop_last)
        if sampler is None:
            require(not isinstance(dataset, IterableDataset), "An IterableDataset has no indices to sample.")
            sampler = RandomSampler(dataset) if shuffle else SequenceSampler(dataset)
        else:
            require(isinstance(sampler, Iterable), f"sampler must be iterable, not {type(sampler).__name__}.")
            require(not shuffle, "The sampler decides the order, so shuffle must be False.")
        self.sampler = sampler

    def __iter__(self) -> Iterator[list[int]]:
        return _grouped(self.sampler, self.batch_size, self.drop_last)

    def __len__(self) -> int:
        return _group_count(len(self.sampler), self.batch_size, self.drop_last)


class DistributedBatchSampler(BatchSampler):
    """One rank's share of the batches. The first samples are repeated so that all ranks get equally many.

    The shuffle depends on `epoch` alone, so every rank agrees on it. Each shuffled pass adds one to `epoch`.
    """

    def __init__(
        self,
        dataset: Any,
        batch_size: int,
        num_replicas: int | None = None,
        rank: int | None = None,
        shuffle: bool = False,
        drop_last: bool = False,
    ) -> None:
        self._assumes_alone = num_replicas is None and not environment.is_one_job()
        if num_replicas is None:
            num_replicas = environment.size() if environment.is_one_job() else 1
        if rank is None:
            rank = environment.rank() if environment.is_one_job() else 0
        self.dataset = dataset
        self.batch_size = count("batch_size", batch_size)
        self.shuffle = flag("shuffle", shuffle)
        self.drop_last = flag("drop_last", drop_last)
        self.nranks = count("num_replicas", num_replicas)
        self.local_rank = count("rank", rank, least=0)
        require(rank < num_replicas, f"rank must be below num_replicas ({num_replicas}), not {rank}.")
        self.epoch = 0
        self.num_samples = -(-len(dataset) // self.nranks)
        self.total_size = self.num_samples * self.nranks

    def set_epoch(self, epoch: int) -> None:
        """Choose the next shuffle."""
        self.epoch = epoch

    def __iter__(self) -> Iterator[list[int]]:
        if getattr(self, "_assumes_alone", False) and environment.is_one_job() and environment.size() > 1:
            raise RuntimeError(
                "This DistributedBatchSampler would give every rank all the batches. Under mpiexec or srun, "
                "make it after init_parallel_env."
            )
        order = np.resize(np.arange(len(self.dataset)), self.total_size)
        if self.shuffle:
            np.random.RandomState(self.epoch).shuffle(order)
            self.epoch += 1
        # Each round gives every rank a batch. The last round's batches may all be short.
        step = self.batch_size * self.nranks
        for start in range(0, self.total_size, step):
            batch = order[start : start + step].reshape(self.nranks, -1)[self.local_rank]
            if len(batch) == self.batch_size or not self.drop_last:
                yield batch.tolist()

    def __len__(self) -> int:
        return _group_count(self.num_samples, self.batch_size, self.drop_last)
