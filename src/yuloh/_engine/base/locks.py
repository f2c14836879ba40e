"""A lock between processes: a file that is there only while it is wanted. A holder's death releases it."""

from __future__ import annotations

import errno
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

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

    def _try_lock(descriptor: int) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

else:

    @contextmanager
    def locked(path: Path) -> Iterator[None]:
        while True:
            with path.open("ab") as stream, _holding(stream.fileno()):
                # The holder before may have removed the file that this one waited on.
                if still_names(path, stream):
                    try:
                        yield
                    finally:
                        with suppress(OSError):
                            path.unlink()
                    return

    @contextmanager
    def _holding(descriptor: int) -> Iterator[None]:
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        except OSError as error:
            # Some cluster file systems have no locks. One holder at a time is still safe on them.
            if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP):
                raise
        try:
            yield
        finally:
            with suppress(OSError):  # closing is not enough, if a child was forked meanwhile
                fcntl.flock(descriptor, fcntl.LOCK_UN)
