"""A lock between processes: a file that is there only while it is wanted. A holder's death releases it."""

from __future__ import annotations

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .files import once_closed, still_names

if sys.platform == "win32":
    import msvcrt

    @contextmanager
    def locked(path: Path) -> Iterator[None]:
        try:
            with once_closed(lambda: path.open("ab")) as stream:
                stream.seek(0)
                while not _try_lock(stream.fileno()):  # the mode that waits gives up after ten seconds
                    time.sleep(0.005)
                try:
                    yield
                finally:
                    msvcrt.locking(stream.fileno(), msvcrt.LK_UNLCK, 1)
        finally:
            with suppress(OSError):  # Someone is waiting with it open, and will remove it in turn.
                path.unlink()

    @contextmanager
    def held(stream: BinaryIO) -> Iterator[bool | None]:
        yield None

    def _try_lock(descriptor: int) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

else:

    def _open_plain(path: str, flags: int) -> int:
        """The folder may have come from anywhere. A link would lead out of it, and a pipe would block."""
        return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o666)

    @contextmanager
    def locked(path: Path) -> Iterator[None]:
        while True:
            with open(path, "ab", opener=_open_plain) as stream, held(stream, wait=True):
                # The holder before may have removed the file that this one waited on.
                if still_names(path, stream):
                    try:
                        yield
                    finally:
                        with suppress(OSError):
                            path.unlink()
                    return

    @contextmanager
    def held(stream: BinaryIO, *, wait: bool = False) -> Iterator[bool | None]:
        """Lock an open file, and tell whether it was free. None means that its file system has no locks."""
        import fcntl

        is_free: bool | None = True
        try:
            fcntl.flock(stream, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            is_free = False
        except OSError as error:
            # Some cluster file systems have no locks. One holder at a time is still safe on them.
            if wait and error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP):
                raise
            is_free = None
        try:
            yield is_free
        finally:
            with suppress(OSError):  # closing is not enough, if a child was forked meanwhile
                fcntl.flock(stream, fcntl.LOCK_UN)
