"""What the readers of published datasets share: finding their files, and reading archives."""

from __future__ import annotations

import contextlib
import os
import tarfile
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from . import Dataset
from ._checks import require


class MissingFilesError(FileNotFoundError, AssertionError):
    """A dataset's files are not on disk. Paddle raises the second base when it may not download them."""


class Published(NamedTuple):
    """A file's address and MD5."""

    url: str
    checksum: str

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


class PublishedDataset(Dataset[tuple[Any, ...]]):
    def __init__(self, mode: str, modes: Collection[str]) -> None:
        require(mode.lower() in modes, f"mode must be one of {', '.join(modes)}, not {mode!r}.")
        self.mode = mode.lower()

    def _locate(self, folder: str, download: bool, *others: str, **files: tuple[Any, Published]) -> list[str]:
        """Return each argument's path: the one given, a file in the cache or `others`, or else a download."""
        folders = [Path(os.path.expanduser("~/.cache/paddle/dataset"), folder), *map(Path, others)]
        found = {}
        for argument, (given, file) in files.items():
            candidates = [place / file.name for place in folders] if given is None else [Path(given)]
            found[argument] = next(filter(Path.is_file, candidates), None)
            if given is not None and found[argument] is None:
                raise MissingFilesError(f"{type(self).__name__}: {argument} is {given}, which is not a file.")
        missing = {argument: files[argument][1] for argument, path in found.items() if path is None}
        cause = "download is False."
        if missing and download:
            from ..utils._fetching import DownloadError, fetch

            try:
                for argument, file in list(missing.items()):
                    found[argument] = fetch(file.url, folders[0] / file.name, file.checksum)
                    del missing[argument]
            except DownloadError as error:
                cause = f"the download failed. {error.reason}"
        if missing:
            raise MissingFilesError(
                f"{type(self).__name__} needs {' and '.join(file.name for file in missing.values())}, and "
                f"{cause} Put the files in {' or '.join(map(str, folders))}, or pass {' and '.join(missing)}."
            )
        return [*map(str, found.values())]


@contextlib.contextmanager
def reading(path: str, kind: str) -> Iterator[None]:
    """Turn whatever a wrong or cut-off file causes into one clear error."""
    try:
        yield
    except PermissionError:
        raise
    except Exception as error:
        raise ValueError(f"{path} is damaged, or is not {kind}: {error}") from error


def members(path: str, is_wanted: Callable[[str], bool]) -> dict[str, bytes]:
    """Read files from a tar archive into memory, in the archive's order. Nothing is unpacked to disk."""
    with tarfile.open(path) as archive:
        streams = (
            (entry.name, archive.extractfile(entry))
            for entry in archive
            if entry.isfile() and is_wanted(entry.name)
        )
        return {name.removeprefix("./"): stream.read() for name, stream in streams if stream}
