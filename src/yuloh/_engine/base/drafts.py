"""Hidden folders in which files are written before they take their places.

A draft holds a lock for as long as its writer lives. That tells it from one that a killed writer left, which
the next process to write in the folder removes.
"""

from __future__ import annotations

import functools
import os
import re
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .files import move, remove, remove_folder
from .locks import held

_NAME = re.compile(r"\.yuloh-(?:([0-9a-f]{8})-)?[0-9a-f]{12}\.tmp")
_LOCK = "lock"
_DAY = 24 * 3600


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """Yield a free path on the file system of `folder`. Whatever is still there afterwards is removed."""
    _sweep(folder.absolute(), os.getpid())
    while True:
        draft = _new_name(folder)
        try:
            draft.mkdir()
            try:
                stream = (draft / _LOCK).open("ab")
            except FileNotFoundError:  # Until it is locked, another process may sweep it away.
                continue
            with stream, held(stream) as is_mine:
                if is_mine is not False and (draft / _LOCK).exists():
                    yield draft / "new"
                    return
        finally:
            with suppress(OSError):  # a full disk may refuse a new name
                draft = _set_aside(draft)
            with suppress(OSError):
                remove_folder(draft)


def _host() -> str:
    return f"{zlib.crc32(b'' if sys.platform == 'win32' else os.fsencode(os.uname().nodename)):08x}"


def _new_name(folder: Path) -> Path:
    return folder / f".yuloh-{_host()}-{os.urandom(6).hex()}.tmp"


def _set_aside(draft: Path) -> Path:
    """Rename a draft that is to be removed, so that nobody can commit a part of it."""
    move(draft, aside := _new_name(draft.parent))
    return aside


@functools.lru_cache(maxsize=1024)  # once in a process, or filling a folder would take quadratic time
def _sweep(folder: Path, process: int) -> None:
    with suppress(OSError):
        for name in filter(None, map(_NAME.fullmatch, os.listdir(folder))):
            with suppress(OSError):
                _remove_if_abandoned(folder / name[0], is_local=name[1] == _host())


def _remove_if_abandoned(draft: Path, *, is_local: bool) -> None:
    is_old = time.time() - draft.lstat().st_mtime > _DAY
    if draft.is_symlink() or not draft.is_dir():  # earlier releases drafted in files
        if is_old:
            remove(draft)
        return
    if sys.platform == "win32":  # which refuses to rename a folder that has an open file
        if is_old:
            remove_folder(_set_aside(draft))
    elif is_local or is_old:  # Another machine's locks may not be seen from here.
        descriptor = os.open(draft / _LOCK, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o666)
        with open(descriptor, "ab") as stream, held(stream) as is_free:
            if is_free is False or (is_free is None and not is_old):
                return
            draft = _set_aside(draft)
        remove_folder(draft)
