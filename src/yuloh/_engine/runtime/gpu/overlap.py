"""Launches that start up while the kernel before them finishes. NVIDIA GPUs allow it from sm_90 on.

CuPy cannot ask for this, so the driver is called directly. Each kernel begins by waiting for the one before.
"""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Sequence

import numpy as np

from .device import Command
from .discovery import cuda_driver

MIN_DRIVER = 12030  # the first whose graphs can hold such launches

# A CUlaunchAttribute: the id of PROGRAMMATIC_STREAM_SERIALIZATION, padding, and a value of 64 bytes.
_ATTRIBUTE = (ctypes.c_int * 18)(6, 0, 1)


class _LaunchConfig(ctypes.Structure):
    _fields_ = (
        ("grid", ctypes.c_uint * 3),
        ("block", ctypes.c_uint * 3),
        ("shared_bytes", ctypes.c_uint),
        ("stream", ctypes.c_void_p),
        ("attributes", ctypes.c_void_p),
        ("attribute_count", ctypes.c_uint),
    )


@functools.cache
def _driver() -> ctypes.CDLL:
    driver = cuda_driver()
    assert driver is not None
    driver.cuLaunchKernelEx.argtypes = [ctypes.POINTER(_LaunchConfig), *[ctypes.c_void_p] * 3]
    return driver


def launch(stream: int, commands: Sequence[Command]) -> None:
    driver = _driver()
    for position, (function, blocks, threads, arguments) in enumerate(commands):
        # The first follows a copy, a library's work or nothing, so it is an ordinary launch.
        attributes = ctypes.addressof(_ATTRIBUTE), min(position, 1)
        config = _LaunchConfig((blocks, 1, 1), (threads, 1, 1), 0, stream, *attributes)
        words = np.array(arguments, np.int64)  # a 32-bit argument is read from the low half
        pointers = words.ctypes.data + 8 * np.arange(len(words), dtype=np.int64)
        if status := driver.cuLaunchKernelEx(config, function.ptr, pointers.ctypes.data, None):
            raise RuntimeError(f"The NVIDIA driver refused to launch a kernel, with error {status}.")
