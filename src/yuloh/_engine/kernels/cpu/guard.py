"""`YULOH_DEBUG=guard`: calls a kernel on copies of its buffers, each against memory that cannot be touched.

A buffer seldom fills whole pages, so one placement cannot guard both of its ends. The kernel runs twice, on
copies that start where readable memory starts, and then on copies that end where it ends.
"""

from __future__ import annotations

import ctypes
import faulthandler
import mmap
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ...base import settings
from ...base.addresses import address_of, span_of
from ...base.dtypes import Array

Result = TypeVar("Result")

_MARGIN = 1 << 20  # so that an access which is out by a whole row is caught too
_LARGEST_KEPT = 16 << 20
_idle: dict[int, list[Array]] = defaultdict(list)  # fenced blocks, by size


class Pointer(NamedTuple):
    """An address that a kernel is given, and the bytes that it may reach from there."""

    address: int
    start: int
    end: int
    is_writable: bool = True


def is_on() -> bool:
    return "guard" in settings.debug_flags()


def pointer_to(array: Array, offset: int = 0, *, is_writable: bool = True) -> Pointer:
    address = address_of(array)
    start, end = span_of(array) if array.size else (address, address)
    return Pointer(address + offset, start, end, is_writable)


def poison(array: Array) -> Array:
    """Set every bit of a dense array, which makes a float NaN and an integer -1."""
    ctypes.memset(address_of(array), 255, array.nbytes)
    return array


def fenced(size: int) -> Array:
    """Return whole pages, of `size` bytes or more, with forbidden memory before and after them."""
    size += -size % mmap.PAGESIZE
    if sys.platform == "win32":
        mapping = mmap.mmap(-1, size + 2 * _MARGIN)
    else:
        mapping = mmap.mmap(-1, size + 2 * _MARGIN, mmap.MAP_PRIVATE)
    memory = np.frombuffer(mapping, np.uint8)
    for start in (0, _MARGIN + size):
        _forbid(ctypes.c_void_p(address_of(memory) + start), ctypes.c_size_t(_MARGIN))
    return memory[_MARGIN : _MARGIN + size]


def _forbid(address: ctypes.c_void_p, size: ctypes.c_size_t) -> None:
    if sys.platform == "win32":
        no_access = 1
        is_done = ctypes.windll.kernel32.VirtualProtect(
            address, size, no_access, ctypes.byref(ctypes.c_ulong())
        )
    else:
        is_done = ctypes.CDLL(None).mprotect(address, size, 0) == 0
    if not is_done:
        raise MemoryError("YULOH_DEBUG=guard: the system would not protect any more pages.")


def under_name(name: str, function: Callable[..., Result], *args: Any) -> Result:
    """Call a function from a frame of that name, which the traceback of a crash then shows."""
    if not faulthandler.is_enabled():
        faulthandler.enable(2)

    def frame() -> Result:
        return function(*args)

    frame.__code__ = frame.__code__.replace(co_name=name)
    return frame()


def run(kernel: str, pointers: Sequence[Pointer], call: Callable[[list[int]], Any]) -> None:
    """Have `call` run a kernel, given the addresses that stand for `pointers`, and keep what it writes."""
    areas, owners = _areas(pointers)
    blocks = [_take(area.end - area.start) for area in areas]
    for side in ("start", "end"):
        shifts = []
        for area, block in zip(areas, blocks, strict=True):
            size = area.end - area.start
            copy = address_of(block) + (0 if side == "start" else block.size - size)
            ctypes.memmove(copy, area.start, size)
            shifts.append(copy - area.start)
        moved = [pointer.address + shifts[owner] for pointer, owner in zip(pointers, owners, strict=True)]
        under_name(f"<{kernel}, guarded at each buffer's {side}>", call, moved)
    for (_, start, end, is_writable), shift in zip(areas, shifts, strict=True):
        if is_writable:
            ctypes.memmove(start, start + shift, end - start)
        elif ctypes.string_at(start, end - start) != ctypes.string_at(start + shift, end - start):
            raise RuntimeError(f"YULOH_DEBUG=guard: {kernel} wrote to an input or a constant.")
    for block in blocks:
        if block.size <= _LARGEST_KEPT:
            _idle[block.size].append(block)


def _areas(pointers: Sequence[Pointer]) -> tuple[list[Pointer], list[int]]:
    """Return the stretches of memory, those that overlap as one, and the number of each pointer's."""
    areas: list[Pointer] = []
    owners = [0] * len(pointers)
    for number, pointer in sorted(enumerate(pointers), key=lambda pair: pair[1].start):
        if areas and pointer.start < (last := areas[-1]).end:
            is_writable = last.is_writable or pointer.is_writable
            areas[-1] = last._replace(end=max(last.end, pointer.end), is_writable=is_writable)
        else:
            areas.append(pointer)
        owners[number] = len(areas) - 1
    return areas, owners


def _take(size: int) -> Array:
    size = max(1 << (size - 1).bit_length(), mmap.PAGESIZE)
    try:
        return _idle[size].pop()
    except IndexError:
        return fenced(size)
