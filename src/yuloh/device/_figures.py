"""What a GPU is, and how much of its memory is in use.

`device` is a place, a name or a number. None stands for the selected GPU, or else the first.
"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from ._places import gpu_meant

if TYPE_CHECKING:
    from .._engine.runtime.gpu.device import Properties


def opened_gpus() -> list[Any]:
    """Return the GPUs that tensors have used, without loading the engine to find that there are none."""
    placement = sys.modules.get("yuloh._engine.eager.placement")
    return list(getattr(placement, "opened", ()))


def get_device_properties(device: Any = None) -> Properties:
    """Return a GPU's `name`, `major`, `minor`, `total_memory` in bytes and `multi_processor_count`."""
    return gpu_meant(device, "get_device_properties").device.properties


def get_device_name(device: Any = None) -> str:
    """Return the name that the driver gives a GPU."""
    return gpu_meant(device, "get_device_name").device.properties.name


def get_device_capability(device: Any = None) -> tuple[int, int]:
    """Return the major and minor numbers of a GPU's compute capability."""
    properties = gpu_meant(device, "get_device_capability").device.properties
    return properties.major, properties.minor


def memory_allocated(device: Any = None) -> int:
    """Return how many bytes tensors hold, and the plans that work on them."""
    return gpu_meant(device, "memory_allocated").ledger.allocated


def max_memory_allocated(device: Any = None) -> int:
    """Return the peak of `memory_allocated` since the last reset. Ops' working memory counts too."""
    return gpu_meant(device, "max_memory_allocated").ledger.most_allocated


def memory_reserved(device: Any = None) -> int:
    """Return how many bytes yuloh has from the driver, for tensors and predictors, in use or not."""
    with (gpu := gpu_meant(device, "memory_reserved")).locked():
        return gpu.device.reserved()


def max_memory_reserved(device: Any = None) -> int:
    """Return the peak of `memory_reserved` since the last reset."""
    with (gpu := gpu_meant(device, "max_memory_reserved")).locked():
        return gpu.ledger.most_reserved()


def reset_max_memory_allocated(device: Any = None) -> None:
    """Start the peak again from what is allocated now."""
    ledger = gpu_meant(device, "reset_max_memory_allocated").ledger
    ledger.most_allocated = ledger.allocated


def reset_max_memory_reserved(device: Any = None) -> None:
    """Start the peak again from what is reserved now."""
    with (gpu := gpu_meant(device, "reset_max_memory_reserved")).locked():
        gpu.ledger.most_reserved(reset=True)


def reset_peak_memory_stats(device: Any = None) -> None:
    """Reset both peaks."""
    reset_max_memory_allocated(device)
    reset_max_memory_reserved(device)


def mem_get_info(device: Any = None) -> tuple[int, int]:
    """Return how many bytes of a GPU no process has, and how many it has in all."""
    with (gpu := gpu_meant(device, "mem_get_info")).locked():
        return gpu.device.free_memory(), gpu.device.properties.total_memory


def empty_cache() -> None:
    """Wait for each GPU that tensors have used, and hand its idle memory back to the driver."""
    for gpu in opened_gpus():
        with gpu.locked():
            gpu.ledger.trim()
