"""Seeding and saving the random numbers by device. All devices share one sequence."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._places import device_or_current

if TYPE_CHECKING:
    from ._generator import Generator, GeneratorState


def _generator_of(device: Any, caller: str) -> Generator:
    from ._generator import generator

    device_or_current(device, caller)
    return generator


def manual_seed(seed: int) -> None:
    """Start the random numbers again from `seed`, on every device."""
    _generator_of(None, "manual_seed").manual_seed(seed)


def get_rng_state(device: Any = None) -> GeneratorState:
    """Return what `set_rng_state` needs to repeat the random numbers from here on."""
    return _generator_of(device, "get_rng_state").get_state()


def set_rng_state(new_state: Any, device: Any = None) -> None:
    """Take the random numbers back to where `get_rng_state` found them."""
    _generator_of(device, "set_rng_state").set_state(new_state)
