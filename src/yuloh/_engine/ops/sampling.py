"""Samples: the calls, declared beside each op, that it is tested on."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from ..base import dtypes
from ..base.dtypes import Array


class Sample:
    """A named call. Arguments are as for the op, with NumPy arrays for tensors."""

    def __init__(self, label: str, /, *positional: Any, **named: Any) -> None:
        self.label = label
        self.positional = positional
        self.named = named
        self.error: tuple[type[Exception], str] | None = None
        self.tolerance: float | None = None
        self.expected: Any = None
        self.checks_gradient = True
        self.checks_values = True
        self.trusts_paddles_gradient = True

    def raises(self, error: type[Exception], match: str) -> Sample:
        """The call is invalid, and fails with a message that matches the pattern."""
        self.error = (error, match)
        return self

    def loosened(self, tolerance: float, reason: str) -> Sample:
        self.tolerance, self.reason = tolerance, reason
        return self

    def without_gradient(self, reason: str) -> Sample:
        self.checks_gradient, self.reason = False, reason
        return self

    def without_paddles_gradient(self, reason: str) -> Sample:
        """Only finite differences can judge the gradient."""
        self.trusts_paddles_gradient, self.reason = False, reason
        return self

    def without_values(self, reason: str) -> Sample:
        """Only the results' dtypes and shapes can be compared."""
        self.checks_values, self.reason = False, reason
        return self

    def expecting(self, expected: Any, reason: str) -> Sample:
        """Paddle cannot judge this call, so state what the op returns."""
        self.expected, self.reason = expected, reason
        return self


Samples: TypeAlias = Iterator[Sample]


class Make:
    """Makes the arrays of an op's samples, the same on every machine."""

    def __init__(self, seed: str) -> None:
        # NumPy promises never to change RandomState's stream, which recorded results depend on.
        self.random = np.random.RandomState(zlib.crc32(seed.encode()))

    def __call__(
        self, shape: Sequence[int], low: float = -2.0, high: float = 2.0, dtype: Any = "float32"
    ) -> Array:
        """Return floats in [low, high)."""
        return np.asarray(self.random.uniform(low, high, tuple(shape))).astype(dtypes.as_dtype(dtype))

    def integers(self, shape: Sequence[int], low: int, high: int, dtype: Any = "int64") -> Array:
        """Return integers in [low, high)."""
        return np.asarray(self.random.randint(low, high, tuple(shape), dtype=np.int64)).astype(dtype)

    def bools(self, shape: Sequence[int]) -> Array:
        return self.integers(shape, 0, 2, bool)

    def values(self, values: Any, dtype: Any = "float32") -> Array:
        return np.array(values, dtypes.as_dtype(dtype))
