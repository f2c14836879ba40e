"""Seeding the random numbers, and saving how far they have got."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._engine.base.generator import State, default_generator
from .._engine.ir import Undecided
from .._engine.ir.schema import capturing
from ..device._places import find_place
from ._modes import static_recorder


class GeneratorState(NamedTuple):
    """A point in the sequence of random numbers."""

    seed: int
    offset: int

    def current_seed(self) -> int:
        return self.seed

    def __reduce__(self) -> tuple[Any, ...]:
        """A checkpoint then holds a plain pair, which loads without any class of ours."""
        return tuple, ([self.seed, self.offset],)


def _set_state(state: State) -> None:
    if tracer := capturing():
        tracer.effect(lambda: _set_state(state))
    else:
        default_generator.state = state


class Generator:
    """The source of every random number."""

    def manual_seed(self, seed: int) -> Generator:
        _set_state(State(int(seed)))
        return self

    def seed(self) -> int:
        """Start again from an unpredictable seed, and return it."""
        return self.manual_seed(secrets.randbits(63)).initial_seed()

    def initial_seed(self) -> int:
        return default_generator.state.seed

    def get_state(self) -> GeneratorState:
        if capturing() and not static_recorder():
            raise Undecided("the random generator's state is read")
        return GeneratorState(*default_generator.state)

    def set_state(self, state: Sequence[int]) -> None:
        if not isinstance(state, list | tuple) or [*map(type, state)] != [int, int] or state[1] < 0:
            raise ValueError(f"set_rng_state: {state!r} is not a state that get_rng_state gave.")
        _set_state(State(*state))


_generator = Generator()


def seed(seed: int) -> Generator:
    """Start the random numbers again from `seed`, and return their generator."""
    return _generator.manual_seed(seed)


def get_rng_state(device: Any = None) -> list[GeneratorState]:
    """Return what `set_rng_state` needs to repeat the random numbers from here on."""
    find_place(device or "cpu", "get_rng_state")
    return [_generator.get_state()]


def set_rng_state(state_list: Sequence[Any], device: Any = None) -> None:
    """Take the random numbers back to where `get_rng_state` found them."""
    find_place(device or "cpu", "set_rng_state")
    if len(state_list) != 1:
        raise ValueError(f"set_rng_state: the CPU has one generator, but got {len(state_list)} states.")
    _generator.set_state(state_list[0])


def get_cuda_rng_state() -> list[GeneratorState]:
    """Return a state for each GPU that holds tensors. There are none."""
    return []


def set_cuda_rng_state(state_list: Sequence[Any]) -> None:
    """Restore what `get_cuda_rng_state` gave."""
    if state_list:
        raise ValueError(f"set_cuda_rng_state: got {len(state_list)} states, but no GPU holds tensors.")
