"""Fingerprints of a model's files, by which a library knows its own. `c/identity.c` computes the same."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..._engine.formats import load_model
from ..._engine.formats.loading import parameter_names
from ..._engine.formats.locating import Replaced
from ..._engine.ir import Graph

_CHUNK = 1 << 20


class Fingerprint(NamedTuple):
    """It tells files apart that differ by accident. It is no defence against a forger."""

    size: int
    hash: int


class Identity(NamedTuple):
    name: str
    program: Fingerprint
    params: Fingerprint
    parameter_files: list[str]  # if each has its own. End to end, they are what a combined file would be.


def load_identified(model: Path, params: Path | None) -> tuple[Graph, Identity]:
    stamps = _stamps(model, params)
    graph = load_model(model, params)
    names = parameter_names(model.read_bytes()) if params is None else []
    files = [model.parent / name for name in names] if params is None else [params] * params.is_file()
    identity = Identity(model.name, fingerprint([model]), fingerprint(files), names)
    if _stamps(model, params) != stamps:
        raise Replaced(f"The model {model} was saved again while it was being read.")
    return graph, identity


def _stamps(*paths: Path | None) -> list[tuple[int, int]]:
    return [
        (status.st_ino, status.st_mtime_ns)
        for path in paths
        if path and path.is_file()
        for status in [path.stat()]
    ]


def fingerprint(files: Iterable[Path]) -> Fingerprint:
    """Mix each 64-bit word with its position, and add them up. Zeros fill the last word."""
    size, total, rest = 0, 0, b""
    for path in files:
        with path.open("rb") as stream:
            while chunk := stream.read(_CHUNK):
                data = rest + chunk
                whole = len(data) - len(data) % 8
                total += _mixed(data[:whole], size // 8)
                size, rest = size + len(chunk), data[whole:]
    if rest:
        total += _mixed(rest.ljust(8, b"\0"), size // 8)
    return Fingerprint(size, total % 2**64)


def _mixed(data: bytes, first: int) -> int:
    words = np.frombuffer(data, "<u8")
    words = words + np.arange(first + 1, first + 1 + words.size, dtype=np.uint64) * np.uint64(
        0x9E3779B97F4A7C15
    )
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words = (words ^ words >> np.uint64(shift)) * np.uint64(factor)
    return int((words ^ words >> np.uint64(31)).sum())
