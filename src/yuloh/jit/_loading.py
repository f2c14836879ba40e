"""`jit.load`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from .._checkpoints.loading import load_info
from .._engine.formats import load_model, locate
from .._engine.formats.locating import from_one_save, starts_like_pir
from ..nn import Layer
from ._translated_layer import TranslatedLayer


def load(path: Any, **configs: Any) -> TranslatedLayer:
    """Return an exported model as a layer. `path` is its prefix, its folder or its program file.

    `model_filename` and `params_filename` name the files in a folder. Methods that were saved beside
    `forward` become methods of the layer.
    """
    if unknown := [name for name in configs if name not in ("model_filename", "params_filename")]:
        raise ValueError(f"jit.load has no option {', '.join(unknown)}.")
    path, names = Path(path), (configs.get("model_filename"), configs.get("params_filename"))
    return from_one_save(path, lambda: _layer(_files(path, *names)))


def _layer(files: dict[str, tuple[Path, Path | None]]) -> TranslatedLayer:
    info = f"{next(iter(files.values()))[0].with_suffix('')}.pdiparams.info"
    described = load_info(info)
    buffers = {name for name, entry in described.items() if "trainable" not in entry}
    return TranslatedLayer({method: load_model(*pair) for method, pair in files.items()}, buffers)


def _files(
    path: Path, model_name: str | None, params_name: str | None
) -> dict[str, tuple[Path, Path | None]]:
    """Return the program and params files of each method."""
    if model_name or params_name:
        if not path.is_dir():
            raise ValueError(f"jit.load: model_filename and params_filename need a folder, not {path}.")
        model, params = locate(path / (model_name or ""))
        return {"forward": (model, path / params_name if params_name else params)}
    methods = {name: locate(file) for name, file in method_files(path).items()}
    if methods and not any(os.path.exists(f"{path}{suffix}") for suffix in ("", ".json", ".pdmodel")):
        return methods
    return {"forward": locate(path)} | methods


def method_files(prefix: Path) -> dict[str, Path]:
    """Find the programs that are named PREFIX.METHOD.json or PREFIX.METHOD.pdmodel."""
    # A model's folder may lie in one that can only be passed through, such as someone's home.
    found, can_list = {}, prefix.parent.is_dir() and os.access(prefix.parent, os.R_OK)
    for file in sorted(prefix.parent.iterdir(), reverse=True) if can_list else ():
        stem, _, name = file.stem.rpartition(".")
        is_named = stem == prefix.name and name.isidentifier() and not hasattr(Layer, name) and file.is_file()
        if is_named and (file.suffix == ".pdmodel" or (file.suffix == ".json" and starts_like_pir(file))):
            found[name] = file
    return found
