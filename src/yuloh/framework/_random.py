"""Seeding the random numbers, and saving how far they have got. All devices share one sequence."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..device._generator import Generator, GeneratorState, generator
from ..device._places import find_device
from ..device.cuda import device_count


def seed(seed: int) -> Generator:
    """Start the random numbers again from `seed`, and return their generator."""
    return generator.manual_seed(seed)


def get_rng_state(device: Any = None) -> list[GeneratorState]:
    """Return what `set_rng_state` needs to repeat the random numbers from here on."""
    return get_cuda_rng_state() if find_device(device or "cpu", "get_rng_state") else [generator.get_state()]


def set_rng_state(state_list: Sequence[Any], device: Any = None) -> None:
    """Take the random numbers back to where `get_rng_state` found them."""
    find_device(device or "cpu", "set_rng_state")
    _restore("set_rng_state", state_list)


def get_cuda_rng_state() -> list[GeneratorState]:
    """Return the state once for each GPU."""
    return [generator.get_state()] * count if (count := device_count()) else []


def set_cuda_rng_state(state_list: Sequence[Any]) -> None:
    """Restore what `get_cuda_rng_state` gave."""
    if state_list and not device_count():
        raise ValueError(f"set_cuda_rng_state: got {len(state_list)} states, but there is no GPU.")
    if state_list:
        _restore("set_cuda_rng_state", state_list)


def _restore(caller: str, states: Sequence[Any]) -> None:
    if len(states) != 1 and (len(states) != device_count() or len({*map(repr, states)}) != 1):
        raise ValueError(f"{caller}: all devices share one generator, but got {len(states)} states.")
    generator.set_state(states[0])
