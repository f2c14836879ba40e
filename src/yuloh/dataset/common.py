"""Helpers for code that keeps datasets on disk."""

from __future__ import annotations

import hashlib
import os


def md5file(fname: str | os.PathLike[str]) -> str:
    """Return a file's MD5 digest, in hexadecimal."""
    digest = hashlib.md5(usedforsecurity=False)
    with open(fname, "rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
