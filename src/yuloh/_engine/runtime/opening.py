"""Opens a model's files for the CPU, by way of the optimised graph that the disk cache may hold.

The key is the contents of both files, the engine's code and the processor. The weights of a cached graph are
mapped from its file, so those that kernels have packed take no memory.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import stat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..base import settings
from ..formats import load_model, snapshot
from ..formats.locating import between_saves
from ..ir import Graph, registry
from ..kernels import cache
from ..kernels.cpu import native
from ..kernels.cpu.target import host
from .cpu import CpuBackend
from .session import Session, optimised

_CHUNK = 1 << 18
_PACKAGES = ("base", "ir", "kernels", "eager", "ops", "passes", "formats", "runtime")


class _Fingerprint(NamedTuple):
    contents: bytes
    stamps: list[tuple[int, int, int]]


def open_model(model: Path, params: Path | None, threads: int) -> tuple[Session, Graph]:
    """Return a session, and a graph that has the model's ports."""
    # A custom op may be folded into a graph's constants, and its code is not part of the key.
    if params is None or settings.debug_flags() or registry.has_custom_ops or not native.available():
        graph = load_model(model, params)
        return Session(graph, threads), graph
    backend = CpuBackend(threads)
    graph = _optimised_graph(model, params, backend)
    return Session(graph, threads, backend=backend, is_optimised=True), graph


def _optimised_graph(model: Path, params: Path, backend: CpuBackend) -> Graph:
    def build() -> Graph:
        graph = load_model(model, params)
        return Graph(optimised(graph.body, backend), graph.inputs, graph.outputs)

    if (before := between_saves(model.parent, lambda: _fingerprint(model, params))) is None:
        return build()
    key = before.contents + repr((host(), np.__version__)).encode()
    entry = cache.Entry("graphs", "graph", key, _PACKAGES)
    if (graph := _read(entry)) is not None:
        return graph
    graph = build()
    if _fingerprint(model, params) == before:  # Otherwise the graph may not be that of the key.
        with contextlib.suppress(snapshot.Unsupported):
            entry.write(snapshot.write(graph))
            return _read(entry) or graph
    return graph


def _read(entry: cache.Entry) -> Graph | None:
    memory = entry.map()
    return None if memory is None else snapshot.read(memory)


def _fingerprint(*paths: Path) -> _Fingerprint | None:
    """Return None for files that cannot be read, which is for the loader to report, or are too large."""
    contents, stamps = b"", []
    try:
        for path in paths:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode) or status.st_size > cache.LIMITS["graphs"] // 2:
                return None
            digest = hashlib.sha256()
            with open(path, "rb", 0) as stream:
                while chunk := stream.read(_CHUNK):
                    digest.update(chunk)
            contents += digest.digest()
            stamps.append((status.st_ino, status.st_mtime_ns, status.st_ctime_ns))
    except (OSError, ValueError):
        return None
    return _Fingerprint(contents, stamps)
