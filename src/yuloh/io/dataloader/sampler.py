"""The orders in which a dataset's samples are visited."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from ...tensor._tensor import Tensor
from .._checks import count, flag, require
from .dataset import _permutation

_T = TypeVar("_T")


class Sampler(Generic[_T]):
    """An order of indices. A subclass defines `__iter__`, and `__len__` if it can."""

    def __init__(self, data_source: Any = None) -> None:
        self.data_source = data_source

    def __iter__(self) -> Iterator[_T]:
        raise NotImplementedError(f"{type(self).__name__} must define __iter__.")


class SequenceSampler(Sampler[int]):
    """Every index, in order."""

    def __init__(self, data_source: Any) -> None:
        self.data_source = data_source

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self.data_source)))

    def __len__(self) -> int:
        return len(self.data_source)


class RandomSampler(Sampler[int]):
    """Indices drawn from `np.random`, or taken from the iterator `generator` if there is one."""

    def __init__(
        self,
        data_source: Any,
        replacement: bool = False,
        num_samples: int | None = None,
        generator: Iterable[int] | None = None,
    ) -> None:
        self.data_source = data_source
        self.replacement = flag("replacement", replacement, TypeError)
        self._num_samples = num_samples
        self.generator = generator
        count("The number of samples", self.num_samples, error=ValueError)
        if not replacement and self.num_samples > len(data_source):
            raise ValueError(f"Cannot draw {num_samples} of {len(data_source)} samples without replacement.")

    @property
    def num_samples(self) -> int:
        """How many indices one pass draws."""
        return len(self.data_source) if self._num_samples is None else self._num_samples

    def __iter__(self) -> Iterator[int]:
        if self.generator is not None:
            yield from itertools.islice(self.generator, self.num_samples)
        else:
            yield from np.random.choice(len(self.data_source), self.num_samples, self.replacement).tolist()

    def __len__(self) -> int:
        return self.num_samples


class WeightedRandomSampler(Sampler[int]):
    """Indices drawn from `np.random`, with chances in proportion to `weights`."""

    def __init__(self, weights: Any, num_samples: int, replacement: bool = True) -> None:
        self.weights = weights
        self.num_samples = count("num_samples", num_samples, error=ValueError)
        self.replacement = flag("replacement", replacement, ValueError)

    def _rows(self) -> Any:
        weights = np.asarray(self.weights._value.data if isinstance(self.weights, Tensor) else self.weights)
        require(weights.ndim <= 2, f"weights must have one or two axes, not shape {list(weights.shape)}.")
        return np.atleast_2d(weights)

    def __iter__(self) -> Iterator[int]:
        drawn = []
        for row in self._rows():
            require(np.all(np.isfinite(row) & (row >= 0)), "weights must be finite and not negative.")
            needed, found = 1 if self.replacement else self.num_samples, np.count_nonzero(row)
            require(found >= needed, f"At least {needed} weights must be positive, but {found} are.")
            drawn += np.random.choice(len(row), self.num_samples, self.replacement, row / row.sum()).tolist()
        return iter(drawn)

    def __len__(self) -> int:
        return self.num_samples * len(self._rows())


class SubsetRandomSampler(Sampler[int]):
    """The given indices, shuffled by the stream that `paddle.seed` sets."""

    def __init__(self, indices: Sequence[int]) -> None:
        require(len(indices), "SubsetRandomSampler needs at least one index.", ValueError)
        self.indices = indices

    def __iter__(self) -> Iterator[int]:
        for position in _permutation(len(self.indices)):
            yield self.indices[position]

    def __len__(self) -> int:
        return len(self.indices)
