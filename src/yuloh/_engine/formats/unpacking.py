"""Keeps unpacked archives in the disk cache, under a hash of their contents."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from ..base import archives, folders
from ..base.errors import ModelError
from .content import refuse_placeholder

_SEAL = ".yuloh-checksums"


def unpacked(archive: Path) -> Path:
    """Return the folder that has an archive's files. Without a usable cache it ends with the process."""
    digest = hashlib.sha256()
    for piece in _pieces(archive):
        digest.update(piece)
    # With the archive's name in it, an error about a file inside says where that came from.
    name = f"{digest.hexdigest()[:32]}-{archive.name[-50:]}"
    folder = None
    if cache := folders.cache_dir():
        with contextlib.suppress(OSError):
            folder = _whole(archive, cache / "models" / name)
    try:
        folder = folder or _whole(archive, Path(_temporary(os.getpid()).name, name))
    except OSError as error:
        raise ModelError(f"Cannot unpack {archive} into the cache or a temporary folder: {error}.") from None
    while len(items := [*filter(_is_visible, folder.iterdir())]) == 1 and items[0].is_dir():
        folder = items[0]
    return folder


@functools.cache
def _temporary(process: int) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="yuloh-models-", ignore_cleanup_errors=True)


def _whole(archive: Path, folder: Path) -> Path:
    """Unpack into `folder`, unless it already holds what was unpacked there."""
    if _is_intact(folder):
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
        new = Path(draft, "whole")
        try:
            archives.unpack(archive, new)
        except ValueError as error:
            refuse_placeholder(archive, f"The archive {archive}")
            raise ModelError(str(error)) from None
        (new / _SEAL).unlink(missing_ok=True)
        (new / _SEAL).write_bytes(_checksums(new))
        try:
            if os.path.lexists(folder) and not _is_intact(folder):
                os.rename(folder, Path(draft, "damaged"))
            os.rename(new, folder)
        except OSError:
            if not _is_intact(folder):  # or else another process was quicker
                raise
    return folder


def _is_intact(folder: Path) -> bool:
    try:
        return (folder / _SEAL).is_file() and (folder / _SEAL).read_bytes() == _checksums(folder)
    except OSError:
        return False


def _checksums(folder: Path) -> bytes:
    lines = []
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.name[0] != ".":
            checksum = functools.reduce(lambda total, piece: zlib.crc32(piece, total), _pieces(path), 0)
            lines.append(b"%08x %s\n" % (checksum, os.fsencode(path.relative_to(folder))))
    return b"".join(lines)


def _pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            yield piece


def _is_visible(item: Path) -> bool:
    """Archives made on macOS hold a twin of each file, hidden beside it or in a folder of their own."""
    return item.name[0] != "." and item.name != "__MACOSX"
