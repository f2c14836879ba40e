"""Compiled kernels and optimised graphs on disk. A damaged, missing or read-only cache costs only time."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import mmap
import os
import re
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, BinaryIO

import numpy as np

from ..base import folders

LIMITS = {"kernels": 256 << 20, "graphs": 2 << 30}  # bytes in each folder

_ENGINE = os.path.dirname(os.path.dirname(__file__))
_CHUNK = 1 << 18
_SEAL_BYTES = 36
_STALE_SECONDS = 24 * 3600
_written: dict[str, int] = {}  # bytes that this process has added to a folder since it last trimmed it


@functools.cache
def _source_digest(package: str) -> bytes | None:
    """Fingerprint a package's code. A frozen or zipped one has no files to tell its version by."""
    digest, suffix, count = hashlib.sha256(), os.path.splitext(__file__)[1], 0
    for folder, subfolders, files in os.walk(os.path.join(_ENGINE, package)):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        for name in sorted(files):
            if name.endswith(suffix):
                count += 1
                with contextlib.suppress(OSError), open(os.path.join(folder, name), "rb", 0) as stream:
                    digest.update(stream.read())
    return digest.digest() if count else None


class _MappedEntry(mmap.mmap):
    """Read-only, so its pages can be dropped at any time."""


def release(array: Any) -> None:
    """If an array is a view of a mapped entry, let that take no memory until it is next read."""
    while isinstance(array, np.ndarray):
        array = array.base
    if isinstance(array, _MappedEntry) and hasattr(mmap, "MADV_DONTNEED"):
        with contextlib.suppress(OSError):  # the process has locked its memory
            array.madvise(mmap.MADV_DONTNEED)


class Entry:
    """A file that is its payload and then a seal: what it was made from, and a checksum.

    `key` must hold everything that the payload depends on, apart from the code of the engine's `packages`.
    """

    def __init__(self, folder: str, name: str, key: bytes, packages: Iterable[str]) -> None:
        digests = [*map(_source_digest, packages)]
        root = folders.cache_dir()
        self._is_usable = root is not None and all(digests)
        self._identity = hashlib.sha256(b"".join(filter(None, digests)) + key).digest()
        self._folder, self._limit = os.path.join(root or "", folder), LIMITS[folder]
        self._path = os.path.join(self._folder, f"{name}-{self._identity.hex()[:24]}.bin")

    def read(self) -> bytes | None:
        with contextlib.suppress(OSError), self._open() as stream:
            stored = stream.read()
            if self._accepts(zlib.crc32(stored[:-_SEAL_BYTES]), stored[-_SEAL_BYTES:], stream):
                return stored[:-_SEAL_BYTES]
        return None

    def map(self) -> mmap.mmap | None:
        """Return the file as read-only memory, none of it resident. It starts with the payload."""
        with contextlib.suppress(OSError, ValueError), self._open() as stream:
            checksum = 0
            for left in range(os.fstat(stream.fileno()).st_size - _SEAL_BYTES, 0, -_CHUNK):
                checksum = zlib.crc32(stream.read(min(left, _CHUNK)), checksum)
            if self._accepts(checksum, stream.read(), stream):
                return _MappedEntry(stream.fileno(), 0, access=mmap.ACCESS_READ)
        return None

    def _open(self) -> BinaryIO:
        # A pipe or a device in the entry's place could be read for ever.
        if not (self._is_usable and os.path.isfile(self._path)):
            raise FileNotFoundError(self._path)
        return open(self._path, "rb")

    def _seal(self, checksum: int) -> bytes:
        return self._identity + checksum.to_bytes(4, "little")

    def _accepts(self, checksum: int, seal: bytes, stream: Any) -> bool:
        if seal != self._seal(checksum):
            return False
        with contextlib.suppress(OSError):  # The time of an entry says roughly when it was last used.
            if os.fstat(stream.fileno()).st_mtime < time.time() - _STALE_SECONDS:
                os.utime(self._path)
        return True

    def write(self, payload: Iterable[Any]) -> None:
        """Store the buffers in `payload`, one after another, if the cache can be written to."""
        if not self._is_usable:
            return
        draft = f"{self._path}.{os.getpid()}-{threading.get_ident()}.tmp"
        with contextlib.suppress(OSError):
            try:
                os.makedirs(self._folder, mode=0o700, exist_ok=True)
                with open(draft, "xb") as stream:
                    checksum = 0
                    for part in payload:
                        checksum = zlib.crc32(part, checksum)
                        stream.write(part)
                    stream.write(self._seal(checksum))
                    size = stream.tell()
                if os.path.isdir(self._path):
                    os.rmdir(self._path)
                os.replace(draft, self._path)
                self._note_growth(size)
            finally:
                os.unlink(draft)

    def _note_growth(self, size: int) -> None:
        """Listing a folder is slow, so it is trimmed on the first write and then once it has grown."""
        grown = _written.get(self._folder, self._limit) + size
        _written[self._folder] = grown if grown < self._limit // 16 else 0
        if not _written[self._folder]:
            _trim(self._folder, self._limit * 15 // 16)


def _trim(folder: str, limit: int) -> None:
    """Remove the entries that were used longest ago, and drafts that a killed process left."""
    total = 0
    for used, size, path in sorted(_listing(folder), reverse=True):
        total += size
        is_abandoned = path.endswith(".tmp") and used < time.time() - _STALE_SECONDS
        if total > limit or is_abandoned:
            with contextlib.suppress(OSError):
                os.unlink(path)


def _listing(folder: str) -> Iterator[tuple[float, int, str]]:
    with os.scandir(folder) as items:
        for item in items:
            if _is_ours(item.name):
                with contextlib.suppress(OSError):
                    yield item.stat().st_mtime, item.stat().st_size, item.path


def usage(folder: str) -> list[int]:
    """Return the size of each entry in one of the folders of LIMITS."""
    root = folders.cache_dir()
    try:
        return [size for _, size, _ in _listing(os.path.join(root, folder))] if root else []
    except OSError:
        return []


def _is_ours(name: str) -> bool:
    """The user may have pointed the cache at a folder that holds other things."""
    return re.fullmatch(r"\w+-[0-9a-f]{24}\.(bin|(bin\.)?\d+-\d+\.tmp)", name) is not None


def kernel_entry(name: str, key: str) -> Entry:
    return Entry("kernels", name, key.encode(), ("kernels", "ops"))


def fetch(name: str, key: str, build: Callable[[], bytes]) -> bytes:
    """Return what `build` gives. `key` must hold everything, apart from our source, that this depends on."""
    entry = kernel_entry(name, key)
    if (code := entry.read()) is None:
        entry.write([code := build()])
    return code
