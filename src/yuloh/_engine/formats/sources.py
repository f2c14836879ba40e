"""Models that are not yet plain files: archives, and repositories on the Hugging Face Hub."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..base import settings
from ..base.errors import ModelError
from .content import refuse_placeholder

_ARCHIVES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".zip")
# A Path has only one of the two slashes.
_HUB_ADDRESS = re.compile(r"hf:[/\\]+([^/\\@]+)[/\\]([^/\\@]+)(?:@([^/\\]+))?(?:[/\\](.*))?")
_MODEL_FILES = ["*.json", "*.pdmodel", "*.pdiparams", "*.pdiparams.info", "*__model__", "*__params__"]


def local_path(path: str | os.PathLike[str]) -> Path:
    """Return where a model's files lie, once they have been fetched or unpacked if they needed that."""
    text = os.fspath(path)
    if text.startswith(("hf:/", "hf:\\")):
        return _from_hub(text)
    return _unpacked(Path(text)) if text.lower().endswith(_ARCHIVES) and os.path.isfile(text) else Path(text)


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


def _unpacked(archive: Path) -> Path:
    """Unpack into the cache, under a hash of the contents. Return the folder that has the files."""
    import hashlib
    import tempfile

    from ..base import archives

    digest = hashlib.sha256()
    with archive.open("rb") as file:
        while piece := file.read(1 << 20):
            digest.update(piece)
    # With the archive's name in it, an error about a file inside says where that came from.
    folder = settings.cache_dir() / "models" / f"{digest.hexdigest()[:32]}-{archive.name[-50:]}"
    if not folder.is_dir():
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
                archives.unpack(archive, Path(draft, "whole"))
                os.rename(Path(draft, "whole"), folder)
        except ValueError as error:
            refuse_placeholder(archive, f"The archive {archive}")
            raise ModelError(str(error)) from None
        except OSError as error:
            if not folder.is_dir():  # or else another process was quicker
                raise ModelError(f"Cannot unpack {archive} into {folder.parent}: {error}.") from None
    while len(items := [*filter(_is_visible, folder.iterdir())]) == 1 and items[0].is_dir():
        folder = items[0]
    return folder


def _is_visible(item: Path) -> bool:
    """Archives made on macOS hold a twin of each file, hidden beside it or in a folder of their own."""
    return item.name[0] != "." and item.name != "__MACOSX"
