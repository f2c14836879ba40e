"""The random generator that every device draws from."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._engine.base.generator import State, default_generator
from .._engine.ir import Undecided
from .._engine.ir.schema import capturing
from ._places import find_device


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
    """The source of every random number. All of these, for any device, stand for the one sequence."""

    def __init__(self, device: Any = None) -> None:
        if device is not None:
            find_device(device, "Generator")

    def manual_seed(self, seed: int) -> Generator:
        """Start again from `seed`, and return this generator."""
        _set_state(State(int(seed)))
        return self

    def seed(self) -> int:
        """Start again from an unpredictable seed, and return it."""
        return self.manual_seed(secrets.randbits(63)).initial_seed()

    def initial_seed(self) -> int:
        """Return the seed that the sequence started from."""
        return default_generator.state.seed

    def get_state(self) -> GeneratorState:
        """Return what `set_state` needs to repeat the numbers from here on."""
        if (tracer := capturing()) and not getattr(tracer, "is_static", False):
            raise Undecided("the random generator's state is read")
        return GeneratorState(*default_generator.state)

    def set_state(self, state: Sequence[int]) -> None:
        """Take the sequence back to where `get_state` found it."""
        if not isinstance(state, list | tuple) or [*map(type, state)] != [int, int] or state[1] < 0:
            raise ValueError(f"set_rng_state: {state!r} is not a state that get_rng_state gave.")
        _set_state(State(*state))


generator = Generator()
