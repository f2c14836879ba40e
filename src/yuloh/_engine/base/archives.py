"""Unpacking tar and zip files that may have come from anywhere."""

from __future__ import annotations

import gzip
import os
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import IO, Any

from . import limits
from .errors import ModelError

Member = tuple[str, IO[bytes] | None]  # a folder has no stream


def is_archive(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        tarred = _open_tar(path, limits.Allowance(path.stat().st_size))
    except ValueError:  # A first header asks for too much, as `unpack` will say.
        return True
    if tarred is None:
        return zipfile.is_zipfile(path)
    tarred.close()
    return True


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


class _Refused(ValueError):
    """Its message names the archive."""


@contextmanager
def _reading(archive: Path) -> Iterator[None]:
    try:
        yield
    except (ModelError, RuntimeError) as error:  # a limit, encryption, or an unknown way to compress
        raise ValueError(f"The archive {archive} cannot be unpacked: {str(error).rstrip('.')}.") from None
    except Exception as error:  # The libraries fail in many ways on fields that are false.
        if isinstance(error, _Refused) or (isinstance(error, OSError) and error.errno is not None):
            raise
        raise ValueError(f"The archive {archive} is damaged: {error}.") from None


def _members(archive: Path) -> Iterator[Member]:
    allowance = limits.Allowance(archive.stat().st_size)
    if (tarred := _open_tar(archive, allowance)) is None:
        if not zipfile.is_zipfile(archive):
            raise ValueError("it is cut short, or is neither a tar nor a zip file")
        with zipfile.ZipFile(archive) as zipped:
            allowance.spend(sum(entry.file_size for entry in zipped.infolist()))
            for entry in zipped.infolist():
                yield entry.filename, None if entry.is_dir() else zipped.open(entry)
        return
    with tarred:
        for member in tarred:
            if not (member.isfile() or member.isdir()):
                raise _Refused(f"The archive {archive} holds {member.name!r}, which is a link or a device.")
            _spend(allowance, member)
            yield member.name, tarred.extractfile(member)
        _read_checksum(tarred)


def _open_tar(archive: Path, allowance: limits.Allowance) -> tarfile.TarFile | None:
    class Header(tarfile.TarInfo):
        def _proc_member(self, tarred: tarfile.TarFile) -> Any:
            """The one hook that every release of tarfile calls for each header. Some pass `frombuf` by."""
            if self.size < 0 or not self.isfile():  # Long names and attributes are read into memory.
                _spend(allowance, self)
            return super()._proc_member(tarred)  # type: ignore[misc]

    try:
        return tarfile.open(archive, tarinfo=Header)
    except tarfile.TarError:
        return None


def _spend(allowance: limits.Allowance, member: tarfile.TarInfo) -> None:
    if member.size < 0:  # tarfile would step back, and go round for ever
        raise ValueError(f"{member.name!r} has a negative size")
    allowance.spend(tarfile.BLOCKSIZE + member.size)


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
        raise _Refused(f"The archive {archive} holds {name!r}, which would land outside its folder.")
    limits.check_nesting(len(path.parts) - 1, "Its folders are")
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
