"""Puts object code into executable memory.

LLVM's library takes 50 MB and a tenth of a second to load, and a kernel needs next to none of a linker: on
x86-64 Linux, just its constants' and C functions' addresses filled in. So that case is done here. So is
x86-64 Windows, where llvmlite also writes ELF, and LLVM would take `sin` from whichever C library was loaded
first. LLVM gets every other case.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import mmap
import struct
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import codegen, native
from .target import host

_HEADER = struct.Struct("<6s12xH20xQ12xH")  # magic, machine, where the sections are listed, and how many
_SECTION = struct.Struct("<4xIQ8xQQIIQ8x")
_SYMBOL = struct.Struct("<I2xHQ8x")  # name, section, offset
_RELOCATION = struct.Struct("<QIIq")  # offset, kind, symbol, addend
_ELF_64_LITTLE, _X86_64 = b"\x7fELF\x02\x01", 62
_PROGRAM, _SYMBOLS, _RELOCATIONS = 1, 2, 4  # kinds of section
_WRITABLE, _ALLOCATED = 1, 2
_ABSOLUTE_64 = 1
_CACHE_LINE = 64
_RESERVE_AND_COMMIT, _READ_WRITE = 0x3000, 0x04
_WINDOWS_LIBRARIES = ("ucrtbase", "kernel32", "ntdll")  # mathematics, threads, and the stack probe


class _NeedsLlvm(Exception):
    """The code or the system needs something that is not done here."""


class _Section(NamedTuple):
    kind: int
    flags: int
    start: int
    size: int
    link: int
    info: int
    alignment: int


def load(objects: Mapping[str, bytes]) -> dict[str, int]:
    """Take object files by the name of their function, and return the functions' addresses."""
    try:
        return _load_directly(objects)
    except _NeedsLlvm:
        return _load_with_llvm(objects)


def _load_directly(objects: Mapping[str, bytes]) -> dict[str, int]:
    if sys.platform not in ("linux", "win32"):
        raise _NeedsLlvm
    image = bytearray()
    own_addresses: list[int] = []
    starts = {name: _append(image, own_addresses, name, code) for name, code in objects.items()}
    base = _new_pages(len(image))
    for position in own_addresses:
        struct.pack_into("<q", image, position, base + struct.unpack_from("<q", image, position)[0])
    ctypes.memmove(base, bytes(image), len(image))
    native.make_executable(base, len(image))
    return {name: base + start for name, start in starts.items()}


def _new_pages(size: int) -> int:
    """Return the address of writable memory that is never freed."""
    if sys.platform == "win32":
        allocate = native.windows_library("kernel32").VirtualAlloc
        allocate.restype = ctypes.c_void_p
        if not (address := allocate(None, ctypes.c_size_t(size), _RESERVE_AND_COMMIT, _READ_WRITE)):
            raise MemoryError(f"There is no memory for {size} bytes of kernels.")
        return address
    memory = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    _keep_for_ever(memory)
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


def _append(image: bytearray, own_addresses: list[int], function: str, code: bytes) -> int:
    """Add an object to the image, and return where its function starts.

    Addresses within the image are left counting from its start, and their positions join `own_addresses`.
    """
    magic, machine, table, count = _HEADER.unpack_from(code)
    if (magic, machine) != (_ELF_64_LITTLE, _X86_64):
        raise _NeedsLlvm
    sections = [_Section(*_SECTION.unpack_from(code, table + _SECTION.size * i)) for i in range(count)]

    def contents(section: _Section) -> bytes:
        return code[section.start : section.start + section.size]

    placed = {}
    for number, section in enumerate(sections):
        if section.flags & _ALLOCATED:
            if section.kind != _PROGRAM or section.flags & _WRITABLE:
                raise _NeedsLlvm
            image += bytes(-len(image) % max(section.alignment, _CACHE_LINE))
            placed[number] = len(image)
            image += contents(section)
    symbol_table = next(section for section in sections if section.kind == _SYMBOLS)
    names = contents(sections[symbol_table.link])
    symbols = [
        (names[name : names.index(0, name)].decode(), placed[number] + offset if number in placed else None)
        for name, number, offset in _SYMBOL.iter_unpack(contents(symbol_table))
    ]
    for section in sections:
        if section.kind == _RELOCATIONS and section.info in placed:
            for offset, kind, symbol, addend in _RELOCATION.iter_unpack(contents(section)):
                if kind != _ABSOLUTE_64:
                    raise _NeedsLlvm
                position, (name, address) = placed[section.info] + offset, symbols[symbol]
                if address is None:
                    address = _c_function(name)
                else:
                    own_addresses.append(position)
                struct.pack_into("<q", image, position, address + addend)
    return next(start for name, start in symbols if name == function and start is not None)


def _c_function(name: str) -> int:
    on_windows = sys.platform == "win32"
    for library in map(native.windows_library, _WINDOWS_LIBRARIES) if on_windows else [native.c_library()]:
        with contextlib.suppress(AttributeError):
            return ctypes.cast(library[name], ctypes.c_void_p).value or 0
    raise _NeedsLlvm


def _load_with_llvm(objects: Mapping[str, bytes]) -> dict[str, int]:
    import llvmlite.binding as llvm

    native.require_executable_memory()
    engine = _engine()
    for code in objects.values():
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return {name: engine.get_function_address(name) for name in objects}


@functools.cache
def _engine() -> Any:
    import llvmlite.binding as llvm

    machine = codegen.new_machine(host().processor)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    _keep_for_ever(engine)
    return engine


def _keep_for_ever(owner: object) -> None:
    """Worker threads may still be in generated code while the interpreter shuts down."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(owner))
