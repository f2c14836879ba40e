"""Which devices there are. `set_device` and `inference.Config` both ask here."""

from __future__ import annotations

import operator
import re
from typing import TYPE_CHECKING, Any, NoReturn, cast

if TYPE_CHECKING:
    from .._engine.eager.device_array import Accelerator
    from .._engine.runtime.gpu.accelerator import Gpu


class DeviceError(RuntimeError, ValueError):
    """A device is not available. Paddle raises ValueError from `set_device`, RuntimeError from `Config`."""


class _Place:
    def is_cpu_place(self) -> bool:
        """Tell whether this is the host processor."""
        return isinstance(self, CPUPlace)

    def is_gpu_place(self) -> bool:
        """Tell whether this is a GPU."""
        return isinstance(self, CUDAPlace)

    def is_cuda_pinned_place(self) -> bool:
        """Tell whether this is pinned host memory."""
        return isinstance(self, CUDAPinnedPlace)

    def is_xpu_place(self) -> bool:
        """Return False: there is no back end for such devices."""
        return False

    is_xpu_pinned_place = is_ipu_place = is_custom_place = is_xpu_place

    def gpu_device_id(self) -> int:
        """Return the device's number, which is 0 for the host."""
        return self.get_device_id() if isinstance(self, CUDAPlace) else 0

    xpu_device_id = ipu_device_id = custom_device_id = gpu_device_id

    def custom_device_type(self) -> str:
        """Return an empty name, as this is no plug-in device."""
        return ""


class CPUPlace(_Place):
    """The host processor."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CPUPlace)

    def __hash__(self) -> int:
        return hash(CPUPlace)

    def __repr__(self) -> str:
        return "Place(cpu)"


class CUDAPlace(_Place):
    """One GPU, NVIDIA's or AMD's."""

    def __init__(self, device_id: int) -> None:
        self._index = operator.index(device_id)

    def get_device_id(self) -> int:
        """Return the GPU's number."""
        return self._index

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CUDAPlace) and self._index == other._index

    def __hash__(self) -> int:
        return hash((CUDAPlace, self._index))

    def __repr__(self) -> str:
        return f"Place(gpu:{self._index})"


class CUDAPinnedPlace(_Place):
    """Host memory that is never paged out. Ops treat a tensor there as on the CPU."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CUDAPinnedPlace)

    def __hash__(self) -> int:
        return hash(CUDAPinnedPlace)

    def __repr__(self) -> str:
        return "Place(gpu_pinned)"


def _refuse(place: object) -> NoReturn:
    raise DeviceError(f"{type(place).__name__}: yuloh has no back end for such devices. Use a CPU or a GPU.")


class _MissingPlace:
    def __init__(self, *args: Any) -> None:
        _refuse(self)


class XPUPlace:
    """A Kunlun XPU. Making one is an error, so this serves only to test a place's kind."""

    def __init__(self, dev_id: int = 0) -> None:
        _refuse(self)


class XPUPinnedPlace(_MissingPlace):
    """Host memory pinned for an XPU. Making one is an error."""


class IPUPlace(_MissingPlace):
    """A Graphcore IPU. Making one is an error."""


class CustomPlace(_MissingPlace):
    """A plug-in device. Making one is an error."""


def names_pinned(device: Any) -> bool:
    return isinstance(device, CUDAPinnedPlace) or (isinstance(device, str) and device == "gpu_pinned")


def find_gpu(device_id: int, caller: str) -> CUDAPlace:
    """Return the place of a GPU that can be used, or say why it cannot. `caller` is named in the error."""
    from .._engine.runtime.gpu import discovery

    place = CUDAPlace(device_id)
    try:
        discovery.require_device(place.get_device_id())
    except discovery.GpuUnavailable as error:
        raise DeviceError(f"{caller}: the device 'gpu:{device_id}' is not available. {error}") from error
    return place


def find_device(device: Any, caller: str) -> Accelerator | None:
    """Return the GPU that a place, a number or a name such as "gpu:0" stands for, or None for the CPU."""
    if names_pinned(device):
        return None
    if type(device) is int:
        device = CUDAPlace(device)
    if isinstance(device, str) and (match := re.fullmatch(r"(?:gpu|cuda|dcu)(?::(\d+))?", device.lower())):
        device = CUDAPlace(int(match[1] or 0))
    if not isinstance(device, CUDAPlace):
        find_place(device, caller)
        return None
    from .._engine.runtime.gpu import accelerator

    return accelerator.open_gpu(find_gpu(device.get_device_id(), caller).get_device_id())


def device_or_current(device: Any, caller: str) -> Accelerator | None:
    from .._engine.eager import placement

    return placement.current() if device is None else find_device(device, caller)


def gpu_meant(device: Any, caller: str) -> Gpu:
    """Return the GPU that `device` names. None stands for the selected one, or else the first."""
    gpu = device_or_current(device, caller) or (find_device(0, caller) if device is None else None)
    if gpu is None:
        raise DeviceError(f"{caller}: the device must be a GPU, not {device!r}.")
    return cast("Gpu", gpu)


def name_of(device: Accelerator | None) -> str:
    return "cpu" if device is None else f"gpu:{device.index}"


def find_place(device: Any, caller: str) -> CPUPlace:
    """Return the CPU's place, or refuse a device that has no back end. GPUs go through `find_device`."""
    if isinstance(device, CPUPlace):
        return device
    if not isinstance(device, str):
        raise TypeError(f"{caller}: the device must be a name such as 'cpu', not {type(device).__name__}.")
    if device.lower() != "cpu":
        raise DeviceError(
            f"{caller}: the device {device!r} is not available. The devices are 'cpu' and 'gpu:N'."
        )
    return CPUPlace()
