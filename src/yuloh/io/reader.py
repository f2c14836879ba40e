"""`DataLoader`."""

from __future__ import annotations

import itertools
import os
import sys
from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from .._engine.eager import placement
from .._engine.ir.schema import tracing
from ..device._places import CPUPlace, CUDAPinnedPlace, CUDAPlace, device_or_current, names_pinned
from ..framework._modes import static_recorder
from ._batches import Source, as_arrays, as_tensors
from ._checks import count, require
from .dataloader.batch_sampler import BatchSampler
from .dataloader.dataset import IterableDataset
from .dataloader.sampler import RandomSampler
from .dataloader.worker import get_worker_info

if TYPE_CHECKING:
    from ._workers import Workers


class _NoLengthError(ValueError, TypeError):
    """Paddle raises the first of these. `list` and progress bars go on without a length after the second."""


def _place(given: Any) -> CPUPlace | CUDAPlace | CUDAPinnedPlace:
    if names_pinned(given):
        return CUDAPinnedPlace()
    return CUDAPlace(gpu.index) if (gpu := device_or_current(given, "DataLoader")) else CPUPlace()


class DataLoader:
    """Iterates over a dataset in batches of tensors.

    With `num_workers`, that many processes each prepare `prefetch_factor` batches ahead, and the order stays
    the same. `batch_size=None` takes each sample for a whole batch. `timeout` is the most seconds to wait
    for a worker's batch, where 0 means for ever. Batches are made on the CPU, and then sent to `places`, by
    default the device that is selected when the loader is made.
    """

    def __init__(
        self,
        dataset: Any,
        feed_list: Any = None,
        places: Any = None,
        return_list: bool = True,
        batch_sampler: Any = None,
        batch_size: int | None = 1,
        shuffle: bool = False,
        drop_last: bool = False,
        collate_fn: Callable[[Any], Any] | None = None,
        num_workers: int = 0,
        use_buffer_reader: bool = True,
        reader_buffer_size: int = 2,
        prefetch_factor: int = 2,
        use_shared_memory: bool = True,
        timeout: float = 0,
        worker_init_fn: Callable[[int], Any] | None = None,
        persistent_workers: bool = False,
    ) -> None:
        require(timeout >= 0, f"timeout must not be negative, not {timeout}.")
        self.dataset = dataset
        self.feed_list, self.return_list = feed_list, return_list  # these concern only static programs
        places = places if isinstance(places, list | tuple) else [places]
        self.places = [*map(_place, places or [None])]
        if len(set(self.places)) > 1:
            raise ValueError(f"DataLoader: batches go to one place, but places is {self.places}.")
        self.drop_last = drop_last
        self.collate_fn = collate_fn
        self.num_workers = count("num_workers", num_workers, least=0)
        self.use_buffer_reader, self.reader_buffer_size = use_buffer_reader, reader_buffer_size
        self.prefetch_factor = count("prefetch_factor", prefetch_factor)
        self.use_shared_memory = bool(use_shared_memory and num_workers)
        self.timeout = timeout
        self.worker_init_fn = worker_init_fn
        self._persistent_workers = persistent_workers
        self._idle_workers: Workers | None = None
        self._epoch = 0
        self._shuffle = shuffle

        self._is_stream = isinstance(dataset, IterableDataset)
        if self._is_stream and (shuffle or batch_sampler is not None):
            raise ValueError("An IterableDataset has its own order, so it takes no shuffle or batch_sampler.")
        if batch_sampler is not None:
            is_alone = batch_size == 1 and not shuffle and not drop_last
            require(is_alone, "batch_sampler takes the place of batch_size, shuffle and drop_last.")
            batch_size = None
        elif batch_size is not None:
            batch_size = count("batch_size", batch_size)
            if not self._is_stream:
                batch_sampler = BatchSampler(dataset, None, shuffle, batch_size, drop_last)
        self.batch_size, self.batch_sampler = batch_size, batch_sampler
        self.auto_collate_batch = batch_size is not None or batch_sampler is not None

    def __len__(self) -> int:
        if self._is_stream:
            raise _NoLengthError("A DataLoader over an IterableDataset has no length.")
        return len(self.batch_sampler if self.auto_collate_batch else self.dataset)

    def __iter__(self) -> _Pass:
        if static_recorder():
            with tracing(None):
                return self.__iter__()
        source = Source(
            self.dataset, self.collate_fn, self.auto_collate_batch, self.batch_size or 1, self.drop_last
        )
        if not self.num_workers:
            return _Pass(self, self._read_here(source))
        batches = self._read_in_workers(source)
        next(batches)  # which starts the workers
        return _Pass(self, batches)

    __call__ = __iter__

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_idle_workers": None}

    def _indices(self) -> Iterator[Any]:
        if self.auto_collate_batch:
            return iter(self.batch_sampler)
        return iter(RandomSampler(self.dataset) if self._shuffle else range(len(self.dataset)))

    def _read_here(self, source: Source) -> Generator[Any, None, None]:
        batches = source.stream() if self._is_stream else (source.fetch(item) for item in self._indices())
        for batch in _made_on_cpu(batches) if placement.opened else batches:
            yield as_tensors(batch, self._destination(), copy=not source.makes_new_arrays)

    def _destination(self) -> Any:
        """Return None for the CPU. A loader inside another's worker has nowhere else."""
        return None if isinstance(self.places[0], CPUPlace) or get_worker_info() else self.places[0]

    def _read_in_workers(self, source: Source) -> Generator[Any, None, None]:
        """Yield None once the workers are busy, and then the batches."""
        from ._serving import Job, NextInStream
        from ._workers import Workers

        # A pass borrows the persistent workers, so passes that overlap do not take each other's batches.
        workers, self._idle_workers = self._idle_workers, None
        if workers is None or workers.owner != os.getpid():
            seed = int(np.random.randint(sys.maxsize, dtype=np.int64))
            workers = Workers(
                Job(source.on_host(), self.num_workers, seed, self.worker_init_fn, self.use_shared_memory)
            )
        self._epoch += 1
        is_reusable = False
        try:
            requests = itertools.repeat(NextInStream(self._epoch)) if self._is_stream else self._indices()
            batches = workers.begin(requests, self.prefetch_factor, self.timeout)
            yield None
            for batch in batches:
                yield as_tensors(batch, self._destination(), copy=False)
            is_reusable = True
        except GeneratorExit:
            is_reusable = True
            raise
        finally:
            if is_reusable and self._persistent_workers and self._idle_workers is None:
                self._idle_workers = workers
            else:
                workers.close()


def _made_on_cpu(batches: Iterator[Any]) -> Iterator[Any]:
    """As in a worker, a dataset's tensors start on the CPU, so that a sample costs no launches."""
    end = object()
    while True:
        with placement.on(None):
            batch = next(batches, end)
        if batch is end:
            return
        yield batch


class _Pass:
    """One pass over a loader. Dropping it stops the workers."""

    def __init__(self, loader: DataLoader, batches: Iterator[Any]) -> None:
        self._loader, self._dataset, self._batch_sampler = loader, loader.dataset, loader.batch_sampler
        self._batches = batches

    def __iter__(self) -> _Pass:
        return self

    def __next__(self) -> Any:
        if not static_recorder():
            return next(self._batches)
        # In static mode a batch is arrays, to be fed to an Executor.
        with tracing(None):
            batch = as_arrays(next(self._batches))
        if self._loader.return_list:
            return batch
        if self._loader.feed_list is None:
            raise AssertionError("In static mode, a DataLoader without return_list needs a feed_list.")
        arrays = batch if isinstance(batch, list) else [batch]
        return [{item.name: data for item, data in zip(self._loader.feed_list, arrays, strict=True)}]

    def __len__(self) -> int:
        return len(self._loader)

    def __bool__(self) -> bool:
        return True
