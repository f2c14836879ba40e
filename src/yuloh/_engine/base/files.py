"""Moving and removing files alike on every system, and writing one so that it is never seen half written."""

from __future__ import annotations

import io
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


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a stream whose contents take the place of `path`, if the block ends without an error."""
    if path.is_dir():
        raise IsADirectoryError(f"cannot write {path}: it is a folder.")
    if path.exists() and not path.is_file():
        # A pipe or a device such as /dev/null must be written to, not replaced.
        contents = io.BytesIO()
        yield contents
        path.write_bytes(contents.getvalue())
        return
    target = path.resolve()
    # On Wine, `chmod` makes a dotted file hidden for good, and Python ignores a hidden .pth file.
    dot = "" if sys.platform == "win32" else "."
    draft = target.with_name(f"{dot}yuloh-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        move(draft, target)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror or error}.") from error
    finally:
        if draft.exists():
            remove(draft)


def sync_folder(folder: Path) -> None:
    # Windows and some network file systems cannot sync a folder.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
