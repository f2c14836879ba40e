"""Models that are not yet plain files: archives, and repositories on the Hugging Face Hub."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..base.errors import ModelError

_ARCHIVES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".zip")
# A Path has only one of the two slashes.
_HUB_ADDRESS = re.compile(r"hf:[/\\]+([^/\\@]+)[/\\]([^/\\@]+)(?:@([^/\\]+))?(?:[/\\](.*))?")
_MODEL_FILES = ["*.json", "*.pdmodel", "*.pdiparams", "*.pdiparams.info", "*__model__", "*__params__"]


def local_path(path: str | os.PathLike[str]) -> Path:
    """Return where a model's files lie, once they have been fetched or unpacked if they needed that."""
    text = os.fspath(path)
    if text.startswith(("hf:/", "hf:\\")):
        return _from_hub(text)
    if text.lower().endswith(_ARCHIVES) and os.path.isfile(text):
        from .unpacking import unpacked

        return unpacked(Path(text))
    return Path(text)


def _from_hub(address: str) -> Path:
    if not (match := _HUB_ADDRESS.fullmatch(address)) or ".." in re.split(r"[/\\]", address):
        raise ModelError(f"{address} is not of the form hf://OWNER/NAME[@REVISION][/PATH].")
    owner, name, revision, inner = match.groups()
    try:
        from huggingface_hub import snapshot_download
    except ImportError:
        raise ModelError(f"Loading {address} needs another package: pip install huggingface_hub") from None
    try:
        folder = snapshot_download(f"{owner}/{name}", revision=revision, allow_patterns=_MODEL_FILES)
    except Exception as error:  # its errors derive from those of whichever HTTP library it uses
        raise ModelError(f"Cannot fetch {address}: {error}") from error
    return Path(folder, inner or "")
