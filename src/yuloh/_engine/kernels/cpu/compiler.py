"""Gives the addresses of kernel-language functions: from memory, from the disk cache, or by compiling."""

from __future__ import annotations

import atexit
import functools
import hashlib
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ...base import settings
from ...base.forking import llvm_lock
from .. import cache, lang
from . import codegen, loader, native
from .target import Target

_addresses: dict[str, int] = {}

_exiting: list[int] = []  # the thread that is ending the process, once one is


@atexit.register
def _leave_llvm() -> None:
    """Wait for a daemon thread that is compiling. Exit destroys LLVM's globals, and it would crash on them.

    Such threads then do new work on reference kernels. Blocking them could hang a handler that joins one.
    """
    _exiting.append(threading.get_ident())
    with llvm_lock:
        pass


class Request(NamedTuple):
    """The function that `build` describes. `variant`'s repr tells namesakes apart."""

    name: str
    variant: object
    types: Sequence[lang.Type]
    build: Callable[..., Any]


def function_address(
    name: str, variant: object, target: Target, types: Sequence[lang.Type], build: Callable[..., Any]
) -> int:
    return function_addresses([Request(name, variant, types, build)], target)[0]


def function_addresses(requests: Iterable[Request], target: Target) -> list[int]:
    """Return each function's address. Those that must be compiled are compiled side by side."""
    named = [(_symbol(request, target), request) for request in requests]
    with llvm_lock:
        if missing := {symbol: request for symbol, request in named if symbol not in _addresses}:
            if _exiting and threading.get_ident() not in _exiting:
                raise native.Unavailable("Python is exiting", "Join this thread sooner.")
            with native.blaming_llvm():
                _addresses.update(loader.load(_objects(missing, target)))
        return [_addresses[symbol] for symbol, _ in named]


def linkable_objects(requests: Iterable[Request], target: Target) -> list[tuple[str, bytes]]:
    """Return each function's symbol, and a position-independent object file that defines it."""
    named = [(f"linked_{_symbol(request, target)}", request) for request in requests]
    with llvm_lock:
        objects = _objects(dict(named), target, codegen.LINKED)
    return [(symbol, objects[symbol]) for symbol, _ in named]


def _symbol(request: Request, target: Target) -> str:
    import llvmlite

    key = repr((request.variant, target, llvmlite.__version__))
    return f"{request.name}_{hashlib.sha256(key.encode()).hexdigest()[:32]}"


def _objects(requests: dict[str, Request], target: Target, *purpose: str) -> dict[str, bytes]:
    processor = (*target.processor, *purpose)

    def source(symbol: str) -> str:
        return _source(lang.define(symbol, requests[symbol].types, requests[symbol].build), target)

    if "asm" in settings.debug_flags():
        for symbol, request in requests.items():
            text = codegen.assembly(source(symbol), processor)
            print(f"# {request.name} {request.variant}\n{text}", file=sys.stderr)
    entries = {symbol: cache.kernel_entry(request.name, symbol) for symbol, request in requests.items()}
    objects = {symbol: code for symbol, entry in entries.items() if (code := entry.read())}
    if absent := [symbol for symbol in requests if symbol not in objects]:
        from .workers import compile_all

        codes = compile_all([functools.partial(source, symbol) for symbol in absent], processor)
        for symbol, code in zip(absent, codes, strict=True):
            entries[symbol].write([code])
            objects[symbol] = code
    return objects


def assembly(function: lang.Function, target: Target) -> str:
    return codegen.assembly(_source(function, target), target.processor)


def _source(function: lang.Function, target: Target) -> str:
    from .render import render

    return render(function, target.triple, target.can_round)
