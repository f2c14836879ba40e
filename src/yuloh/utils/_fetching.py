"""Downloading one file: with a progress bar, checked, and under its name only once it is whole."""

from __future__ import annotations

import hashlib
import http.client
import os
import secrets
import urllib.error
import urllib.request
from pathlib import Path

from tqdm import tqdm

_ATTEMPTS = 3
_SECONDS = 30  # without a byte
_PIECE = 1 << 20


class DownloadError(RuntimeError, OSError):
    """A file could not be fetched whole. Paddle raises the first base."""

    reason = ""  # the message, without its advice


def paddle_cache(*parts: str) -> Path:
    """Return a place in Paddle's own cache, so that what either has fetched serves both."""
    return Path(os.path.expanduser("~/.cache/paddle"), *parts)


def matches(path: Path, checksum: str | None, algorithm: str = "md5") -> bool:
    """Tell whether a file exists, and its hash begins with `checksum`."""
    if not path.is_file() or checksum is None:
        return path.is_file()
    digest = hashlib.new(algorithm, usedforsecurity=False)
    with path.open("rb") as file:
        while piece := file.read(_PIECE):
            digest.update(piece)
    return digest.hexdigest().startswith(checksum.lower())


def fetch(url: str, path: Path, checksum: str | None = None, algorithm: str = "md5") -> Path:
    """Download `url` to `path`. If that fails, whatever was there stays."""
    if not url.startswith(("http://", "https://")):
        raise ValueError(f"{url!r} is not an http or https address.")
    if os.path.expanduser(path).startswith(f"~{os.sep}"):
        failure = DownloadError(f"Cannot download {url}: there is no home folder to keep it in. Set HOME.")
        failure.reason = str(failure)
        raise failure
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        for _ in range(_ATTEMPTS):
            try:
                _copy(url, draft, path.name)
            except (urllib.error.URLError, http.client.HTTPException, ConnectionError, TimeoutError) as error:
                cause = str(error if hasattr(error, "code") else getattr(error, "reason", error))
                if getattr(error, "code", 500) < 500:
                    break
                continue
            if matches(draft, checksum, algorithm):
                os.replace(draft, path)
                return path
            cause = f"its {algorithm} checksum is not {checksum}"
    finally:
        draft.unlink(missing_ok=True)
    reason = f"Cannot download {url}: {cause}."
    failure = DownloadError(f"{reason} If you have the file, put it at {path}.")
    failure.reason = reason
    raise failure


def _copy(url: str, draft: Path, label: str) -> None:
    with urllib.request.urlopen(url, timeout=_SECONDS) as response, draft.open("wb") as file:
        size = response.length
        with tqdm(desc=label, total=size, unit="B", unit_scale=True) as progress:
            while piece := response.read1(_PIECE):
                progress.update(file.write(piece))
        if size is not None and file.tell() != size:
            raise ConnectionError(f"it ended after {file.tell()} of {size} bytes")
        file.flush()
        os.fsync(file.fileno())
