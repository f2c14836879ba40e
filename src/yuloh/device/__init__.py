"""Choosing a device, its streams and memory, and which back ends there are."""

import sys as _sys
from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import Any as _Any

from .._absent import explain_absent_names as _explain_absent_names
from . import _places, cuda
from . import xpu as xpu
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
    reset_peak_memory_stats,
)
from ._places import IPUPlace, XPUPlace
from ._random import get_rng_state, manual_seed, set_rng_state
from ._streams import Event, Stream, current_stream, device_guard, set_stream, stream_guard
from ._streams import device_guard as device

if _TYPE_CHECKING:
    _loaded_later: _Any = None  # importing their types would tie this package and all others in one cycle
    BFloat16Tensor = BoolTensor = ByteTensor = CharTensor = DoubleTensor = _loaded_later
    FloatTensor = HalfTensor = IntTensor = LongTensor = ShortTensor = _loaded_later
    get_default_device = get_device_module = set_default_device = _loaded_later

__all__ = [
    "BFloat16Tensor",
    "BoolTensor",
    "ByteTensor",
    "CharTensor",
    "DoubleTensor",
    "Event",
    "FloatTensor",
    "HalfTensor",
    "IPUPlace",
    "IntTensor",
    "LongTensor",
    "ShortTensor",
    "Stream",
    "StreamContext",
    "XPUPlace",
    "cuda",
    "current_device",
    "current_stream",
    "device",
    "device_count",
    "device_guard",
    "empty_cache",
    "get_all_custom_device_type",
    "get_all_device_type",
    "get_available_custom_device",
    "get_available_device",
    "get_cudnn_version",
    "get_default_device",
    "get_device",
    "get_device_capability",
    "get_device_module",
    "get_device_name",
    "get_device_properties",
    "get_rng_state",
    "ipc_collect",
    "is_available",
    "is_bf16_supported",
    "is_compiled_with_cinn",
    "is_compiled_with_cuda",
    "is_compiled_with_custom_device",
    "is_compiled_with_distribute",
    "is_compiled_with_ipu",
    "is_compiled_with_rocm",
    "is_compiled_with_xpu",
    "is_current_stream_capturing",
    "manual_seed",
    "manual_seed_all",
    "max_memory_allocated",
    "max_memory_reserved",
    "memory_allocated",
    "memory_reserved",
    "reset_max_memory_allocated",
    "reset_max_memory_reserved",
    "reset_peak_memory_stats",
    "set_default_device",
    "set_device",
    "set_rng_state",
    "set_stream",
    "stream",
    "stream_guard",
    "synchronize",
]

manual_seed_all = manual_seed
stream = StreamContext = stream_guard


def set_device(device: _Any) -> _places.CPUPlace | _places.CUDAPlace:
    """Select where new tensors are made, and return that place. Raises ValueError if it is not available."""
    from .._engine.eager import placement

    if _places.names_pinned(device):
        raise ValueError("set_device: pinned memory cannot be selected. Call pin_memory() on a tensor.")
    placement.set_default(gpu := _places.find_device(device, "set_device"))
    return _places.CPUPlace() if gpu is None else _places.CUDAPlace(gpu.index)


def _convert_to_place(device: _Any) -> _places.CPUPlace | _places.CUDAPlace:
    gpu = _places.find_device(device, "_convert_to_place")
    return _places.CPUPlace() if gpu is None else _places.CUDAPlace(gpu.index)


def synchronize(device: _Any = None) -> None:
    """Wait until a device, or the selected one, has done all its work, and raise any error in that."""
    if gpu := _places.device_or_current(device, "synchronize"):
        gpu.wait()


def get_device(input: _Any = None) -> _Any:
    """Return the name of the selected device. Given a tensor, return the number of its GPU, or -1."""
    if input is not None:
        return input.place.get_device_id() if isinstance(input.place, _places.CUDAPlace) else -1
    return _places.name_of(_places.device_or_current(None, "get_device"))


def current_device() -> int:
    """Return the number of the selected GPU, or 0."""
    return gpu.index if (gpu := _places.device_or_current(None, "current_device")) else 0


def is_available() -> bool:
    """Return whether there is a GPU that yuloh can use."""
    return cuda.device_count() > 0


def is_current_stream_capturing() -> bool:
    """Return False: a program's own code never runs while a CUDA graph is recorded."""
    return False


def device_count() -> int:
    """Return how many accelerators yuloh can use."""
    return cuda.device_count()


def get_all_device_type() -> list[str]:
    """Return the kinds of accelerator that yuloh can use. The CPU is not listed."""
    return ["gpu"] if cuda.device_count() else []


def get_available_device() -> list[str]:
    """Return the names of the accelerators that yuloh can use. The CPU is not listed."""
    return [f"gpu:{index}" for index in range(cuda.device_count())]


def get_all_custom_device_type() -> list[str]:
    """Return the kinds of plug-in device."""
    return []


def get_available_custom_device() -> list[str]:
    """Return the names of the plug-in devices."""
    return []


def get_cudnn_version() -> int | None:
    """Return None: yuloh is built against no cuDNN. `yuloh doctor` shows the one that a GPU would use."""
    return None


def is_compiled_with_cuda() -> bool:
    """Return whether there is a GPU to use here, NVIDIA's or AMD's."""
    return cuda.device_count() > 0


def is_compiled_with_rocm() -> bool:
    """Return whether there is an AMD GPU to use here."""
    from .._engine.runtime.gpu import discovery

    return is_compiled_with_cuda() and bool(discovery.find_cupy().cuda.runtime.is_hip)


def is_compiled_with_xpu() -> bool:
    """Return whether there is a back end for Kunlun XPUs."""
    return False


def is_compiled_with_ipu() -> bool:
    """Return whether there is a back end for Graphcore IPUs."""
    return False


def is_compiled_with_cinn() -> bool:
    """Return whether Paddle's CINN compiler is present."""
    return False


def is_compiled_with_distribute() -> bool:
    """Return whether `paddle.distributed` is present."""
    return True


def is_compiled_with_custom_device(device_type: str) -> bool:
    """Return whether there is a plug-in for `device_type`."""
    return device_type in get_all_custom_device_type()


def is_bf16_supported(including_emulation: bool = True) -> bool:
    """Return whether bfloat16 works on the selected device. A CPU emulates it in float32."""
    return including_emulation or _places.device_or_current(None, "is_bf16_supported") is not None


def ipc_collect() -> None:
    """Free GPU memory that was shared with other processes. yuloh shares none."""


def __getattr__(name: str) -> _Any:
    """The other names in `__all__` need the engine, which importing this package must not load."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_sys.modules[__name__.partition(".")[0]], name)


_explain_absent_names(globals())
