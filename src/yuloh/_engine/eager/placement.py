"""Which device an op runs on. None stands for the CPU.

An op runs on the GPU that holds any of its inputs, and the others are copied there. One with no inputs, or
a range with its bounds on the host, runs on the current device.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any

import numpy as np

from ..base.contexts import holding
from .device_array import Accelerator, DeviceArray

opened: list[Accelerator] = []  # while it is empty, nobody need look at where data is
_default: list[Accelerator | None] = [None]
_chosen: ContextVar[list[Accelerator | None]] = ContextVar("device", default=_default)


def set_default(device: Accelerator | None) -> None:
    _default[0] = device


def _select_cpu() -> None:
    set_default(None)
    _chosen.set(_default)


if hasattr(os, "register_at_fork"):  # a child cannot use its parent's GPU
    os.register_at_fork(after_in_child=_select_cpu)


def current() -> Accelerator | None:
    return _chosen.get()[0]


def on(device: Accelerator | None) -> AbstractContextManager[None]:
    """Make a device current for this thread."""
    return holding(_chosen, [device])


def device_of(data: Any) -> Accelerator | None:
    return data.base.device if type(data) is DeviceArray else None


def device_among(arrays: Iterable[Any]) -> Accelerator | None:
    return next((data.base.device for data in arrays if type(data) is DeviceArray), None)


def placed(data: Any, device: Accelerator | None) -> Any:
    """Return `data` if it is on the device, and otherwise a dense copy there that nothing else has."""
    if device_of(data) is device or not isinstance(data, np.ndarray | DeviceArray):
        return data
    if device is None:
        return np.array(data, order="C")
    copy = device.upload(np.asarray(data))
    return copy if copy.is_writeable and copy.flags.c_contiguous else copy.copy()
