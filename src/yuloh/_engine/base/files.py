"""Creating, moving and removing files alike on every system."""

from __future__ import annotations

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

Result = TypeVar("Result")

_PATIENCE = 5.0  # seconds


def once_closed(action: Callable[[], Result]) -> Result:
    """Call `action`, and on Windows again for a while if it is refused.

    There a file cannot be moved or removed while it is open, and virus scanners open every new one.
    """
    deadline = time.monotonic() + _PATIENCE
    while sys.platform == "win32" and time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(0.005)
    return action()


def _unprotect(path: Path) -> None:
    """Windows will not remove a read-only file. Other systems ask only the folder."""
    if sys.platform == "win32" and path.is_file():
        path.chmod(stat.S_IWRITE)


def remove(path: Path) -> None:
    """Remove a file, if there is one."""
    _unprotect(path)
    once_closed(lambda: path.unlink(missing_ok=True))


def remove_folder(folder: Path) -> None:
    import shutil  # slow to import, and every load needs this module

    def on_error(function: Any, path: str, details: Any) -> None:
        if sys.platform != "win32" or function is not os.unlink:
            raise details[1]
        remove(Path(path))

    once_closed(lambda: shutil.rmtree(folder, onerror=on_error))


def move(source: Path, target: Path) -> None:
    """Move a file or a folder in one step, in place of any file that is there."""
    _unprotect(target)
    once_closed(lambda: source.replace(target))


def still_names(path: Path, stream: BinaryIO) -> bool:
    """Tell whether a file has been neither removed nor replaced since it was opened."""
    try:
        return os.path.samestat(path.stat(), os.fstat(stream.fileno()))
    except FileNotFoundError:
        return False


def real_path(path: Path) -> Path:
    """Follow links as far as they go. `Path.resolve` raises a RuntimeError if they form a loop."""
    return Path(os.path.realpath(path))


def refuse_folder(path: Path) -> None:
    if path.is_dir():
        raise IsADirectoryError(f"cannot write {path}: it is a folder.")


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Make the system's errors name `path` in place of a draft. They keep their class and their `errno`."""
    try:
        yield
    except OSError as error:
        if not error.strerror:
            raise
        named = type(OSError(error.errno, ""))(f"cannot write {path}: {error.strerror}.")
        named.errno = error.errno
        raise named from error


@contextmanager
def creating(path: Path, like: Path | None = None) -> Iterator[BinaryIO]:
    """Open a new file with the owner and permissions of `like`, if that exists, and flush it to disk."""
    with path.open("xb") as stream:
        with suppress(FileNotFoundError):
            if like is not None:
                _inherit(path, like.stat())
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


def _inherit(path: Path, old: os.stat_result) -> None:
    if sys.platform != "win32":
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):  # Only root may give a file away.
                os.chown(path, owner, group)
    with suppress(PermissionError):  # FAT and some network file systems have no permissions.
        path.chmod(stat.S_IMODE(old.st_mode))


def sync_folder(folder: Path) -> None:
    # Windows and some network file systems cannot sync a folder.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
