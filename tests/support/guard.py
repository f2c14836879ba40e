"""Arrays that end where memory ends, so that a kernel which reads too far faults at once."""

import ctypes
import mmap
import os

import numpy as np


def guarded(data):
    """Return a read-only copy of a dense array, in the same layout, with a forbidden page after it."""
    if not data.size:
        return data
    size = -(-data.nbytes // mmap.PAGESIZE) * mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, size + mmap.PAGESIZE), np.uint8)
    _forbid(ctypes.c_void_p(memory.ctypes.data + size), ctypes.c_size_t(mmap.PAGESIZE))
    copy = np.ndarray(data.shape, data.dtype, memory, size - data.nbytes, data.strides)
    copy[...] = data
    copy.flags.writeable = False
    return copy


def _forbid(address, size):
    if os.name == "nt":
        no_access = 1
        assert ctypes.windll.kernel32.VirtualProtect(address, size, no_access, ctypes.byref(ctypes.c_ulong()))
    else:
        assert ctypes.CDLL(None).mprotect(address, size, 0) == 0
