"""Fetching weights and datasets into a cache."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

from .._engine.base import archives
from ._fetching import fetch, matches, paddle_cache

__all__ = ["get_weights_path_from_url"]

WEIGHTS_HOME = str(paddle_cache("hapi", "weights"))


def is_url(path: str) -> bool:
    """Tell whether `path` is an http or https address."""
    return path.startswith(("http://", "https://"))


def get_weights_path_from_url(url: str, md5sum: str | None = None) -> str:
    """Return the local path of a weights file, which is downloaded unless the cache has it."""
    return get_path_from_url(url, WEIGHTS_HOME, md5sum)


def get_path_from_url(
    url: str,
    root_dir: str,
    md5sum: str | None = None,
    check_exist: bool = True,
    decompress: bool = True,
    method: str = "get",
) -> str:
    """Download into `root_dir`, unless the file is there. For an archive, return where it was unpacked."""
    if method not in ("get", "wget"):
        raise ValueError(f"get_path_from_url: method is {method!r}, but must be 'get' or 'wget'.")
    path = Path(_map_path(url, root_dir))
    is_new = not (check_exist and matches(path, md5sum))
    if is_new:
        fetch(url, path, md5sum)
    if not decompress or not archives.is_archive(path):
        return str(path)
    unpacked = _destination(path)[1]
    return _decompress(path) if is_new or not unpacked.exists() else str(unpacked)


def _map_path(url: str, root_dir: str) -> str:
    name = os.path.basename(urlsplit(url).path)
    if name in ("", ".", ".."):
        raise ValueError(f"The address {url!r} does not end in a file's name.")
    return os.path.join(root_dir, name)


def _md5check(fullname: str, md5sum: str | None = None) -> bool:
    return matches(Path(fullname), md5sum)


def _destination(archive: Path) -> tuple[Path, Path]:
    """Return the folder to unpack into, and what that gives: its one item, or a folder named after it."""
    if len(names := archives.top_names(archive)) == 1:
        return archive.parent, archive.with_name(names[0])
    folder = archive.with_suffix("" if archive.suffix else ".unpacked")
    return folder, folder


def _decompress(fname: str | os.PathLike[str]) -> str:
    if not archives.is_archive(Path(fname)):
        raise TypeError(f"{fname} is not a tar or zip file.")
    folder, unpacked = _destination(Path(fname))
    archives.unpack(Path(fname), folder)
    return str(unpacked)


def _get_unique_endpoints(trainer_endpoints: Iterable[str]) -> set[str]:
    """Return one endpoint for each machine: that of the rank which should download for it."""
    descending = sorted(trainer_endpoints, reverse=True)  # so that each host keeps its first
    return set({endpoint.rpartition(":")[0]: endpoint for endpoint in descending}.values())
