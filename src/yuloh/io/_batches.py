"""Making batches from a dataset, in whichever process reads it, and handing them over as tensors."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._engine.base import dtypes
from .._engine.eager.device_array import DeviceArray
from ..tensor._indexing import __getitem__
from ..tensor._ops import from_numpy
from ..tensor._placing import data_in
from ..tensor._tensor import Tensor
from .dataloader.batch_sampler import _grouped
from .dataloader.collate import default_collate_fn
from .dataloader.dataset import TensorDataset


@dataclass
class Source:
    """A dataset, and how its samples become batches. If `is_batched` is False, each sample is a batch."""

    dataset: Any
    collate_fn: Callable[[Any], Any] | None
    is_batched: bool
    stream_batch_size: int
    drop_last: bool

    @property
    def makes_new_arrays(self) -> bool:
        return self.is_batched and self.collate_fn is None

    def on_host(self) -> Source:
        """Return a source that a forked worker can read, as far as it is known where its tensors are."""
        if type(self.dataset) is not TensorDataset:
            return self
        arrays = [*map(_elements, self.dataset.tensors)]
        if DeviceArray not in map(type, arrays):
            return self
        return replace(self, dataset=TensorDataset([from_numpy(np.array(data)) for data in arrays]))

    def fetch(self, indices: Any) -> Any:
        """Return the batch at a list of indices, or at one index if samples are not batched."""
        if not self.is_batched:
            return self._collate(self.dataset[indices])
        if self.collate_fn is None and type(self.dataset) is TensorDataset:
            rows = np.asarray(indices)
            if rows.ndim == 1 and rows.dtype.kind == "i":  # one gather a tensor, not an op a sample
                return [_rows(_elements(tensor), rows) for tensor in self.dataset.tensors]
        return self._collate([self.dataset[index] for index in indices])

    def stream(self) -> Iterator[Any]:
        """Yield the batches of an IterableDataset."""
        dataset = self.dataset
        for samples in (
            _grouped(dataset, self.stream_batch_size, self.drop_last) if self.is_batched else dataset
        ):
            yield self._collate(samples)

    def _collate(self, samples: Any) -> Any:
        if self.collate_fn is not None:
            return self.collate_fn(samples)
        return default_collate_fn(samples) if self.is_batched else samples


def _elements(value: Any) -> Any:
    return value._value.data if isinstance(value, Tensor) else value


def _rows(data: Any, rows: Any) -> Any:
    return __getitem__(from_numpy(data), rows) if type(data) is DeviceArray else np.asarray(data)[rows]


def _map_arrays(batch: Any, function: Callable[[Any], Any]) -> Any:
    if isinstance(batch, Tensor | np.ndarray):
        return function(data if type(data := _elements(batch)) is DeviceArray else np.asarray(data))
    if isinstance(batch, Mapping):
        return {key: _map_arrays(value, function) for key, value in batch.items()}
    if isinstance(batch, Sequence) and not isinstance(batch, str | bytes):
        return [_map_arrays(item, function) for item in batch]
    return batch


def as_arrays(batch: Any) -> Any:
    return _map_arrays(batch, lambda array: np.asarray(array, order="C"))


def as_tensors(batch: Any, place: Any, *, copy: bool) -> Any:
    """Return the batch with tensors for its arrays. Those of strings or objects stay arrays.

    `place` is None for the CPU. A copy to a GPU goes through pinned memory, and is not waited for.
    """
    taken: set[int] = set()

    def convert(array: Any) -> Any:
        if type(array) is DeviceArray:
            data = data_in(place or "cpu", array, "DataLoader")
            return from_numpy(data.copy() if data is array else data)
        dtype = array.dtype.newbyteorder("=")
        if dtype not in dtypes.ALL:
            return array
        must_copy = place is None and (copy or id(array) in taken)
        taken.add(id(array))
        data = np.array(array, dtype, order="C") if must_copy else np.require(array, dtype, ["C", "A", "W"])
        data = data.view(dtypes.BFLOAT16) if dtype == dtypes.UINT16 else data
        return from_numpy(data if place is None else data_in(place, data, "DataLoader"))

    return _map_arrays(batch, convert)
