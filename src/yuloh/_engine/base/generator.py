"""The source of every random number: Philox4x64-10, keyed by a seed and counted by an offset."""

from __future__ import annotations

import secrets
from typing import NamedTuple

import numpy as np

from .dtypes import Array
from .forking import fork_safe_lock

_WORDS_PER_BLOCK = 4


class State(NamedTuple):
    """All that later draws depend on. `offset` counts the blocks of four words that were drawn."""

    seed: int
    offset: int = 0


class Generator:
    """A stream of random words. Assigning to `state` seeds it, or takes it back to where it was."""

    def __init__(self, seed: int) -> None:
        self.state = State(seed)
        self._lock = fork_safe_lock()

    def reserve(self, count: int) -> State:
        """Move past `count` words, and return the state that they follow from."""
        with self._lock:
            start = self.state
            self.state = State(start.seed, start.offset + -(-count // _WORDS_PER_BLOCK))
        return start


def words(state: State, count: int) -> Array:
    """Return the `count` 64-bit words that follow `state`. NumPy promises never to change this stream."""
    return np.random.Philox(key=state.seed % 2**64, counter=state.offset).random_raw(count)


default_generator = Generator(secrets.randbits(63))
