"""Replacing several files in one folder, all of them or none.

A save writes its steps into a draft folder, a file each: `00000-NAME` removes NAME, and `00001+NAME` becomes
it. Renaming that folder commits the save. A step disappears as it is carried out, so whoever comes next can
finish an interrupted save. Every old file goes before any new one arrives, so that not even a program that
knows nothing of this finds the two mixed.
"""

from __future__ import annotations

import errno
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_DRAFT, _COMMITTED, _LOCK = ".yuloh-draft", ".yuloh-save", ".yuloh-lock"
_STEP = re.compile(r"\d+([-+])(.+)")


def replace_files(folder: Path, contents: Mapping[str, bytes | None]) -> None:
    """Give the named files these contents, or remove them for None.

    The first file is the first to go and the last to arrive. So while it is there, the set is whole.
    """
    import shutil  # slow to import, and every load needs this module

    for name in contents:
        if (folder / name).is_dir():
            raise IsADirectoryError(f"cannot write {folder / name}: it is a folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder):
            _resume(folder)
            try:
                _write_draft(folder, contents)
                (folder / _DRAFT).rename(folder / _COMMITTED)
            finally:
                shutil.rmtree(folder / _DRAFT, ignore_errors=True)
            _carry_out(folder)
    except OSError as error:
        raise OSError(f"cannot write {folder / next(iter(contents))}: {error.strerror or error}.") from error


def finish_saving(folder: Path) -> bool:
    """Wait for a save that is moving its files into a folder, or finish it. Tell whether there was one."""
    if not os.path.lexists(folder / _COMMITTED):
        return False
    with _locked(folder):
        _resume(folder)
    return True


def still_names(path: Path, stream: BinaryIO) -> bool:
    """Tell whether a file has been neither removed nor replaced since it was opened."""
    try:
        return os.path.samestat(path.stat(), os.fstat(stream.fileno()))
    except FileNotFoundError:
        return False


def _write_draft(folder: Path, contents: Mapping[str, bytes | None]) -> None:
    import shutil

    draft = folder / _DRAFT
    draft.mkdir()
    steps = [("-", name, b"") for name in contents if os.path.lexists(folder / name)]
    steps += [("+", name, data) for name, data in reversed([*contents.items()]) if data is not None]
    for number, (sign, name, data) in enumerate(steps):
        step = draft / f"{number:07}{sign}{name}"
        with step.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if sign == "+" and (folder / name).is_file():
            shutil.copymode(folder / name, step)
    _sync(draft)


def _steps(folder: Path) -> list[tuple[Path, str, Path]]:
    matches = filter(None, map(_STEP.fullmatch, sorted(os.listdir(folder / _COMMITTED))))
    return [(folder / _COMMITTED / match[0], match[1], folder / match[2]) for match in matches]


def _resume(folder: Path) -> None:
    import shutil

    committed = folder / _COMMITTED
    shutil.rmtree(folder / _DRAFT, ignore_errors=True)  # left by a saver that was killed
    if committed.is_symlink() or committed.is_file():
        committed.unlink()
    if not committed.is_dir():
        return
    steps = _steps(folder)
    if steps and steps[0][1] == "+" and os.path.lexists(steps[-1][2]):
        # Another program has saved here since, and the rest of these files would spoil its set.
        committed.rename(folder / _DRAFT)
        shutil.rmtree(folder / _DRAFT)
    else:
        _carry_out(folder)


def _carry_out(folder: Path) -> None:
    import shutil

    previous = None
    for step, sign, target in _steps(folder):
        if sign != previous:
            # After a power cut, no removal may be found undone or be done again once a new file is in place.
            _sync(folder)
            _sync(step.parent)
        if sign == "+":
            step.replace(target)
        else:
            target.unlink(missing_ok=True)
            step.unlink()
        previous = sign
    _sync(folder)
    shutil.rmtree(folder / _COMMITTED)


def _sync(folder: Path) -> None:
    # Windows and some network file systems cannot sync a folder.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep other savers out. The system releases the lock when its holder dies."""
    path = folder / _LOCK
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
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_LOCK, 1)
        yield
        return
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    except OSError as error:
        # Some cluster file systems have no locks. One saver at a time is still safe on them.
        if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
            raise
    try:
        yield
    finally:
        with suppress(OSError):  # closing is not enough, if a child was forked meanwhile
            fcntl.flock(descriptor, fcntl.LOCK_UN)
