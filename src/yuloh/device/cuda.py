"""GPUs, NVIDIA's and AMD's alike."""

from typing import Any as _Any

from .._absent import explain_absent_names as _explain_absent_names
from . import _places
from ._figures import (
    empty_cache,
    get_device_capability,
    get_device_name,
    get_device_properties,
    max_memory_allocated,
    max_memory_reserved,
    memory_allocated,
    memory_reserved,
    reset_max_memory_allocated,
    reset_max_memory_reserved,
)
from ._random import get_rng_state, manual_seed, set_rng_state
from ._streams import Event, Stream, current_stream, stream_guard

__all__ = [
    "Event",
    "Stream",
    "current_stream",
    "device_count",
    "empty_cache",
    "get_device_capability",
    "get_device_name",
    "get_device_properties",
    "get_rng_state",
    "manual_seed",
    "max_memory_allocated",
    "max_memory_reserved",
    "memory_allocated",
    "memory_reserved",
    "reset_max_memory_allocated",
    "reset_max_memory_reserved",
    "set_rng_state",
    "stream_guard",
    "synchronize",
]


def device_count() -> int:
    """Return how many GPUs yuloh can use."""
    from .._engine.runtime.gpu import discovery

    return discovery.device_count()


def synchronize(device: _Any = None) -> None:
    """Wait until a GPU has done all its work, and raise any error in that."""
    _places.gpu_meant(device, "synchronize").wait()


_explain_absent_names(globals())
