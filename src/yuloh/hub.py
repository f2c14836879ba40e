"""Models that a repository offers through the functions of its `hubconf.py`. Using one runs its code."""

from __future__ import annotations

import builtins
import importlib.util
import os
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from ._checkpoints import load as _load_checkpoint
from ._engine.base.archives import is_archive as _is_archive
from .utils import _fetching, _nests, download

__all__ = ["help", "list", "load", "load_state_dict_from_url"]

HUB_DIR = str(_fetching.paddle_cache("hub"))
# The address of a branch's archive, and the usual branch.
_HOSTS = {
    "github": ("https://github.com/{}/archive/{}.zip", "main"),
    "gitee": ("https://gitee.com/{}/repository/archive/{}.zip", "master"),
}


def _folder(repo_dir: str, source: str, force_reload: bool) -> Path:
    if source == "local":
        return Path(repo_dir)
    if source not in _HOSTS:
        raise ValueError(f"hub: source is {source!r}, but must be 'github', 'gitee' or 'local'.")
    if not (match := re.fullmatch(r"([\w.-]+/[\w.-]+)(?::([\w./-]+))?", repo_dir)):
        raise ValueError(f"hub: {repo_dir!r} is not of the form OWNER/NAME[:BRANCH].")
    address, usual = _HOSTS[source]
    repository, branch = match[1], match[2] or usual
    home = os.path.join(HUB_DIR, "_".join([source, repository, branch]).replace("/", "_"))
    return Path(download.get_path_from_url(address.format(repository, branch), home, None, not force_reload))


def _configuration(repo_dir: str, source: str, force_reload: bool) -> ModuleType:
    file = _folder(os.fspath(repo_dir), source, force_reload) / "hubconf.py"
    spec = importlib.util.spec_from_file_location("hubconf", file)
    if not file.is_file() or spec is None or spec.loader is None:
        raise RuntimeError(f"hub: there is no {file}.")
    module = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(file.parent))
    try:
        spec.loader.exec_module(module)
    finally:
        sys.path.remove(str(file.parent))
    if missing := [
        name for name in getattr(module, "dependencies", ()) if not importlib.util.find_spec(name)
    ]:
        raise RuntimeError(f"hub: {repo_dir} needs packages that are not installed: {', '.join(missing)}.")
    return module


def _entry(module: ModuleType, name: str) -> Any:
    if not isinstance(name, str):
        raise ValueError(f"hub: model must be the name of a function, not {name!r}.")
    if not callable(entry := getattr(module, name, None)):
        raise RuntimeError(f"hub: {module.__file__} has no function {name}.")
    return entry


def list(repo_dir: str, source: str = "github", force_reload: bool = False) -> builtins.list[str]:
    """Return the names of a repository's models. `repo_dir` is OWNER/NAME[:BRANCH], or a local folder."""
    found = vars(_configuration(repo_dir, source, force_reload))
    return sorted(name for name, item in found.items() if callable(item) and not name.startswith("_"))


def help(repo_dir: str, model: str, source: str = "github", force_reload: bool = False) -> str | None:
    """Return the docstring of one of a repository's models."""
    return _entry(_configuration(repo_dir, source, force_reload), model).__doc__


def load(repo_dir: str, model: str, source: str = "github", force_reload: bool = False, **kwargs: Any) -> Any:
    """Make one of a repository's models, passing `kwargs` to its function."""
    return _entry(_configuration(repo_dir, source, force_reload), model)(**kwargs)


def load_state_dict_from_url(
    url: str,
    model_dir: str | None = None,
    check_hash: bool = False,
    file_name: str | None = None,
    map_location: str | None = None,
) -> Any:
    """Load a checkpoint, which is downloaded unless `model_dir` has it. It may be alone in an archive.

    With `check_hash`, a file called NAME-HASH.EXT must have a SHA-256 that begins with HASH. `map_location`
    is a device, or "numpy" for arrays.
    """
    folder = model_dir or os.path.join(HUB_DIR, "checkpoints")
    path = Path(folder, file_name) if file_name else Path(download._map_path(url, folder))
    match = re.search(r"-([0-9a-f]+)\.", path.name) if check_hash else None
    if check_hash and not match:
        raise ValueError(
            f"load_state_dict_from_url: check_hash needs a name like NAME-HASH.EXT, not {path.name}."
        )
    if not _fetching.matches(path, match[1] if match else None, "sha256"):
        _fetching.fetch(url, path, match[1] if match else None, "sha256")
    as_arrays = map_location in ("numpy", "np")
    state = _load_checkpoint(
        download._decompress(path) if _is_archive(path) else path, return_numpy=as_arrays
    )
    if as_arrays or map_location is None:
        return state
    return _nests.map_structure(lambda item: item.to(map_location) if hasattr(item, "to") else item, state)
