"""`device`'s functions for GPUs, under PyTorch's names."""

from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import Any as _Any

from . import device as _device
from ._absent import explain_absent_names as _explain_absent_names
from .device import (
    Event,
    Stream,
    StreamContext,
    _figures,
    current_device,
    current_stream,
    device_count,
    empty_cache,
    get_device_capability,
    get_device_name,
    get_device_properties,
    get_rng_state,
    ipc_collect,
    is_available,
    is_bf16_supported,
    is_current_stream_capturing,
    manual_seed,
    manual_seed_all,
    max_memory_allocated,
    max_memory_reserved,
    memory_allocated,
    memory_reserved,
    reset_max_memory_allocated,
    reset_max_memory_reserved,
    reset_peak_memory_stats,
    set_rng_state,
    set_stream,
    stream,
)
from .device._figures import mem_get_info
from .device._streams import device_guard as device
from .device.cuda import synchronize

if _TYPE_CHECKING:
    _loaded_later: _Any = None
    BFloat16Tensor = BoolTensor = ByteTensor = CharTensor = DoubleTensor = _loaded_later
    FloatTensor = HalfTensor = IntTensor = LongTensor = ShortTensor = _loaded_later

__all__ = [
    "BFloat16Tensor",
    "BoolTensor",
    "ByteTensor",
    "CharTensor",
    "DoubleTensor",
    "Event",
    "FloatTensor",
    "HalfTensor",
    "IntTensor",
    "LongTensor",
    "ShortTensor",
    "Stream",
    "StreamContext",
    "current_device",
    "current_stream",
    "device",
    "device_count",
    "empty_cache",
    "get_device_capability",
    "get_device_name",
    "get_device_properties",
    "get_rng_state",
    "ipc_collect",
    "is_available",
    "is_bf16_supported",
    "is_current_stream_capturing",
    "is_initialized",
    "manual_seed",
    "manual_seed_all",
    "max_memory_allocated",
    "max_memory_reserved",
    "mem_get_info",
    "memory_allocated",
    "memory_reserved",
    "reset_max_memory_allocated",
    "reset_max_memory_reserved",
    "reset_peak_memory_stats",
    "set_device",
    "set_rng_state",
    "set_stream",
    "stream",
    "synchronize",
]


def is_initialized() -> bool:
    """Return whether a GPU has been opened for tensors."""
    return bool(_figures.opened_gpus())


def set_device(device: _Any) -> None:
    """Select where new tensors are made."""
    _device.set_device(device)


def __getattr__(name: str) -> _Any:
    """`FloatTensor` and its like need the engine, which importing this module must not load."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_device, name)


_explain_absent_names(globals())
