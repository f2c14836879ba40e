"""Unpacking tar and zip files that may have come from anywhere."""

from __future__ import annotations

import gzip
import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import IO, Any

Member = tuple[str, IO[bytes] | None]  # a folder has no stream


def is_archive(path: Path) -> bool:
    return path.is_file() and (tarfile.is_tarfile(path) or zipfile.is_zipfile(path))


def unpack(archive: Path, folder: Path) -> list[str]:
    """Unpack into `folder`, and return the names of the files and folders that this put directly in it.

    Nothing arrives unless the whole archive is sound. Members must be plain files and folders within it.
    A folder that is new appears whole, so several processes may unpack the same archive at once.
    """
    beside = folder if folder.is_dir() else folder.parent
    beside.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unpacking-", dir=beside) as temporary:
        (draft := Path(temporary, "whole")).mkdir()
        with _reading(archive):
            for name, stream in _members(archive):
                target = Path(draft, *_parts(archive, name))
                (target if stream is None else target.parent).mkdir(parents=True, exist_ok=True)
                if stream is not None:
                    with target.open("wb") as file:
                        shutil.copyfileobj(stream, file)
        names = sorted(os.listdir(draft))
        _move(draft, folder)
    return names


def top_names(archive: Path) -> list[str]:
    """Return what `unpack` would."""
    with _reading(archive):
        return sorted({part for name, _ in _members(archive) for part in _parts(archive, name)[:1]})


@contextmanager
def _reading(archive: Path) -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise ValueError(f"The archive {archive} is damaged: {error}.") from None
    except RuntimeError as error:  # a zip file that is encrypted, or compressed in an unknown way
        raise ValueError(f"The archive {archive} cannot be unpacked: {error}.") from None


def _members(archive: Path) -> Iterator[Member]:
    if not tarfile.is_tarfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                yield entry.filename, None if entry.is_dir() else zipped.open(entry)
        return
    with tarfile.open(archive) as tarred:
        for member in tarred:
            if not (member.isfile() or member.isdir()):
                raise ValueError(f"The archive {archive} holds {member.name!r}, which is a link or a device.")
            yield member.name, tarred.extractfile(member)
        _read_checksum(tarred)


def _read_checksum(tarred: Any) -> None:
    """That of a compressed tar file comes after its padding, and is checked only if that is read."""
    try:
        tarred.fileobj.read(1 << 22)
    except gzip.BadGzipFile as error:
        if not str(error).startswith("Not a gzipped file"):  # Bytes after a sound stream do no harm.
            raise


def _parts(archive: Path, name: str) -> tuple[str, ...]:
    path = PureWindowsPath(name)  # which knows both separators, and drives
    if path.anchor or ".." in path.parts or any(PureWindowsPath(part).drive for part in path.parts):
        raise ValueError(f"The archive {archive} holds {name!r}, which would land outside its folder.")
    return path.parts


def _move(source: Path, target: Path) -> None:
    """Put a file or folder in its place. A folder that is there, or gets there first, takes in the items."""
    if not (source.is_dir() and target.is_dir()):
        try:
            os.replace(source, target)
            return
        except OSError:
            if not (source.is_dir() and target.is_dir()):
                raise
    for name in os.listdir(source):
        _move(source / name, target / name)
