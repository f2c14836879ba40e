"""Named sequences of random numbers, so that some draws agree across ranks and others differ."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

from .....device._generator import generator
from .....framework import _random
from .....nn import functional
from .....tensor import Tensor
from ...base import topology

MODEL_PARALLEL_RNG = "model_parallel_rng"


class RNGStatesTracker:
    """Keeps how far each named sequence has got."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Forget every sequence."""
        self.states_: dict[str, Any] = {}
        self.seeds_: set[int] = set()

    def add(self, name: str, seed: int) -> None:
        """Start a sequence. Its name and its seed must both be new."""
        if seed in self.seeds_ or name in self.states_:
            raise ValueError(f"There is already a random sequence named {name!r} or with the seed {seed}.")
        outer = _random.get_rng_state()
        _random.seed(seed)
        self.states_[name] = _random.get_rng_state()
        self.seeds_.add(seed)
        _random.set_rng_state(outer)

    def get_states_tracker(self) -> dict[str, Any]:
        """Return the state of each sequence."""
        return dict(self.states_)

    def set_states_tracker(self, states: Mapping[str, Any]) -> None:
        """Restore what `get_states_tracker` gave."""
        self.states_ = dict(states)

    @contextlib.contextmanager
    def rng_state(self, name: str = MODEL_PARALLEL_RNG) -> Iterator[None]:
        """Draws in here come from the named sequence, and leave the usual one where it was."""
        if name not in self.states_:
            raise ValueError(f"There is no random sequence named {name!r}. Add it to the tracker first.")
        outer = _random.get_rng_state()
        _random.set_rng_state(self.states_[name])
        try:
            yield
        finally:
            self.states_[name] = _random.get_rng_state()
            _random.set_rng_state(outer)


_TRACKER = RNGStatesTracker()


def get_rng_state_tracker() -> RNGStatesTracker:
    """Return the process's tracker."""
    return _TRACKER


def model_parallel_random_seed(seed: int | None = None) -> None:
    """Seed the usual sequence, and leave the tracker with one that differs in each part of the model.

    Without `seed`, the usual sequence goes on, and its seed is used.
    """
    groups = topology.current("model_parallel_random_seed")
    if seed is None:
        seed = generator.initial_seed()
    else:
        _random.seed(seed)
    part = groups.get_model_parallel_rank() * groups.get_pipe_parallel_world_size() + groups.get_stage_id()
    _TRACKER.reset()
    _TRACKER.add(MODEL_PARALLEL_RNG, seed + 1 + part)


def dropout(
    x: Tensor,
    p: float = 0.5,
    axis: Any = None,
    rng_name: str | None = None,
    training: bool = True,
    mode: str = "upscale_in_train",
    name: str | None = None,
) -> Tensor:
    """As `nn.functional.dropout`, with its mask from the tracker's sequence `rng_name`."""
    with contextlib.nullcontext() if rng_name is None else _TRACKER.rng_state(rng_name):
        return functional.dropout(x, p, axis, training, mode=mode)
