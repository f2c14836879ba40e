"""Whether this process can run generated code. Where it cannot, the reference path runs instead.

The first check loads LLVM only if the processor's description is not cached. So a broken LLVM may come to
light later, when a kernel is missing, and so may a sandbox that the program entered meanwhile. Callers
therefore both ask `available` and catch `Unavailable`.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import mmap
import os
import re
import sys
import threading
import warnings
from collections.abc import Iterator
from typing import Any, NoReturn

from ...base import settings
from .target import host

_OLDEST_LLVMLITE = (0, 49)
_ARCHITECTURES = ("x86_64", "amd64", "aarch64", "arm64")  # LLVM's loader may abort on the others
_INSTALL = 'Install it with: pip install --only-binary :all: --force-reinstall "llvmlite>=0.49,<0.51"'
_EXECUTE_READ = 0x20
_NO_FIX = "Kernels are generated only for 64-bit Python on x86-64 and Arm."


class Unavailable(RuntimeError):
    """Generated code cannot run. `cause` is a clause, and `fix` a sentence."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause, fix)
        self.cause, self.fix = cause, fix

    def __str__(self) -> str:
        return f"Tuned CPU kernels are unavailable, because {self.cause}. {self.fix}"


_found: list[tuple[str, str]] = []
_announced = threading.Lock()


def obstacle() -> Unavailable | None:
    """Return what keeps generated code from running, if anything does. This prints nothing."""
    if not _found:
        _check()
    return Unavailable(*_found[0]) if _found else None


def available() -> bool:
    """Tell whether generated code can run. The first time that it cannot, warn."""
    problem = obstacle()
    if problem and _announced.acquire(blocking=False):
        message = f"yuloh runs on its slower reference kernels, because {problem.cause}. {problem.fix}"
        warnings.warn_explicit(message, RuntimeWarning, "yuloh", 0, module="yuloh")
    return problem is None


def is_in_use() -> bool:
    """Like `available`, but false, with no check and no warning, if the reference path was asked for."""
    return "reference" not in settings.debug_flags() and available()


def require() -> None:
    if not available():
        raise Unavailable(*_found[0])


def _give_up(cause: str, fix: str) -> NoReturn:
    _found.append((cause, fix))
    raise Unavailable(cause, fix) from None


@functools.cache
def _check() -> None:
    with contextlib.suppress(Unavailable):
        if sys.maxsize < 1 << 32:
            _give_up("this Python is 32-bit", _NO_FIX)
        if os.name == "posix" and os.uname().machine not in _ARCHITECTURES:
            _give_up(f"this processor is {os.uname().machine}", _NO_FIX)
        _check_version()
        require_executable_memory()
        with blaming_llvm():
            triple = host().triple
        # llvmlite's JIT asks for ELF on Windows, and LLVM aborts when it lays out an Arm frame for that.
        if "windows" in triple and not triple.startswith("x86"):
            _give_up("llvmlite cannot compile them for Windows on Arm", "An x86-64 Python is not affected.")


def _check_version() -> None:
    try:
        import llvmlite

        version = llvmlite.__version__
    except Exception as error:
        is_absent = isinstance(error, ModuleNotFoundError) and error.name == "llvmlite"
        _give_up("llvmlite is not installed" if is_absent else _load_failure(error), _INSTALL)
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_LLVMLITE:
        _give_up(f"llvmlite {version} is too old", _INSTALL)


@contextlib.contextmanager
def blaming_llvm() -> Iterator[None]:
    """Turn an error into `Unavailable` if LLVM's library turns out not to load."""
    try:
        yield
    except Unavailable:
        raise
    except Exception:
        _check_version()
        try:
            import llvmlite.binding  # noqa: F401
        except Exception as error:
            _give_up(_load_failure(error), _INSTALL)
        raise


def _load_failure(error: BaseException) -> str:
    # llvmlite hides the dynamic linker's message behind a general one.
    while isinstance(error, OSError) and isinstance(error.__context__, OSError):
        error = error.__context__
    return f"llvmlite fails to load ({type(error).__name__}: {error})"


def require_executable_memory() -> None:
    """LLVM's loader does not notice a refusal, and the process would crash in the first kernel."""
    if os.name == "posix":
        with mmap.mmap(-1, mmap.PAGESIZE, mmap.MAP_PRIVATE) as page:
            make_executable(ctypes.addressof(ctypes.c_char.from_buffer(page)), len(page))
        return
    with blaming_llvm():
        import llvmlite.binding as llvm

    try:
        llvm.check_jit_execution()
    except OSError as error:
        _forbidden(f"error {error.errno}")


def make_executable(address: int, size: int) -> None:
    if sys.platform == "win32":
        protect, old = windows_library("kernel32").VirtualProtect, ctypes.byref(ctypes.c_ulong())
        if not protect(ctypes.c_void_p(address), ctypes.c_size_t(size), _EXECUTE_READ, old):
            _forbidden(ctypes.FormatError(ctypes.get_last_error()).rstrip("."))
        return
    protection = mmap.PROT_READ | mmap.PROT_EXEC
    if c_library().mprotect(ctypes.c_void_p(address), ctypes.c_size_t(size), protection):
        _forbidden(os.strerror(ctypes.get_errno()))


def _forbidden(answer: str) -> NoReturn:
    _give_up(
        f"the system forbids executable memory ({answer})",
        "Lift that policy for this program (systemd's MemoryDenyWriteExecute, SELinux's execmem), "
        "or compile the model ahead of time with `yuloh export --to c`.",
    )


@functools.cache
def c_library() -> Any:
    return ctypes.CDLL(None, use_errno=True)


@functools.cache
def windows_library(name: str) -> Any:
    return ctypes.CDLL(name, use_last_error=True)
