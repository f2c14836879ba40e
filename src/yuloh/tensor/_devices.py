"""PyTorch's names for choosing a device, which Paddle 3.3 has too."""

from __future__ import annotations

import re
from types import ModuleType
from typing import Any

from .. import cuda
from .. import device as devices
from ._declare import public
from ._members import Device


@public(method=False)
def get_default_device() -> Device:
    """Return the name of the device that new tensors are made on, such as "cpu" or "cuda:0"."""
    return Device(devices.get_device().replace("gpu", "cuda"))


@public(method=False)
def set_default_device(device: Any) -> None:
    """Select where new tensors are made. None means the CPU."""
    devices.set_device("cpu" if device is None else device)


@public(method=False)
def get_device_module(device: Any = None) -> ModuleType:
    """Return the module with the streams and memory figures of a device, by default the selected one."""
    device = devices.get_device() if device is None else device
    kind = re.split(r"[:)]", str(device).removeprefix("Place("))[0]
    if kind not in ("cpu", "gpu", "cuda"):
        raise RuntimeError(f"get_device_module: {device!r} is neither the CPU nor a GPU.")
    return devices if kind == "cpu" else cuda
