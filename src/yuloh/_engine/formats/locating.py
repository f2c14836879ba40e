"""Finding a model's files from the one path that a user gives."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ..base.errors import ModelError
from ..base.file_sets import finish_saving, read_set, unfinished
from .sources import local_path

Result = TypeVar("Result")

_SUFFIXES = (".json", ".pdmodel")  # Paddle 3 prefers the first when an export has both
_BARE_MODELS = ("__model__", "model")
_BARE_PARAMS = ("__params__", "params")
_ATTEMPTS = 100


class Replaced(ModelError):
    """A model was saved again while it was being read."""


def between_saves(folder: Path, read: Callable[[], Result]) -> Result:
    """Call `read` once any save in the folder is complete, and again if it fails because of another."""
    for _ in range(_ATTEMPTS - 1):
        stamp = _stamp(folder)
        _finish_saving(folder)
        try:
            return read()
        except ModelError as error:
            if not (isinstance(error, Replaced) or _finish_saving(folder) or _stamp(folder) != stamp):
                raise
    return read()


def from_one_save(prefix: Path, read: Callable[[], Result]) -> Result:
    """Call `read`, which finds and loads files of a prefix, and again if they were saved meanwhile."""

    def files() -> list[Path]:
        own = [Path(f"{prefix}{suffix}") for suffix in (*_SUFFIXES, ".pdiparams")]
        return [*own, *prefix.parent.glob(f"{glob.escape(prefix.name)}.*.pdiparams")]

    return read_set(files, read)


def _stamp(folder: Path) -> int | None:
    return folder.stat().st_mtime_ns if os.path.isdir(folder) else None


def _finish_saving(folder: Path) -> bool:
    try:
        return finish_saving(folder)
    except OSError as error:
        raise unfinished(folder, error) from None


def locate(path: str | os.PathLike[str]) -> tuple[Path, Path | None]:
    """Take a folder, prefix, model file, archive or hf:// address. Return the model and params files.

    The second is None when each variable has its own file beside the model. It may name a file that does
    not exist, which is an error only if the model turns out to have parameters.
    """
    given = local_path(path)
    _finish_saving(given.parent)
    return between_saves(given if given.is_dir() else given.parent, lambda: _locate(given))


def _locate(path: Path) -> tuple[Path, Path | None]:
    model = _model_file(path)
    candidates = [model.with_name(name) for name in _BARE_PARAMS]
    if model.suffix not in _SUFFIXES:
        return model, _first_file([model.with_name(f"{model.name}.pdiparams"), *candidates])
    usual = model.with_suffix(".pdiparams")
    # Some 1.x exports call their combined file `.pdparams`, which later became the name of a pickle.
    return model, _first_file([usual, *candidates, model.with_suffix(".pdparams")]) or usual


def _model_file(path: Path) -> Path:
    if path.is_file() and path.suffix != ".pdiparams":
        return path
    prefix = path.with_suffix("") if path.suffix == ".pdiparams" else path
    if not path.is_dir():
        if model := with_prefix(prefix):
            return model
        raise ModelError(f"There is no model at {path}: neither {prefix}.json nor {prefix}.pdmodel exists.")
    # macOS leaves a twin named ._NAME beside each file that it copies elsewhere.
    files = sorted(file for file in path.iterdir() if file.is_file() and not file.name.startswith("._"))
    models = {file.stem: file for file in files if file.suffix == ".pdmodel"}
    models.update({file.stem: file for file in files if file.suffix == ".json" and _is_program(file)})
    if len(models) > 1:
        names = ", ".join(file.name for file in models.values())
        raise ModelError(f"The folder {path} holds several models ({names}). Give the path of one of them.")
    if model := _first_file([*models.values(), *(path / name for name in _BARE_MODELS)]):
        return model
    if inner := with_prefix(prefix):
        return inner
    raise ModelError(f"The folder {path} holds no model: no .json program, .pdmodel or __model__ file.")


def with_prefix(prefix: Path) -> Path | None:
    """Return the model file. A .json beside a .pdmodel may be no program, but a toolkit's settings."""
    new, old = (Path(f"{prefix}{suffix}") for suffix in _SUFFIXES)
    if new.is_file() and old.is_file():
        return new if starts_like_pir(new) else old
    return _first_file([new, old])


def _is_program(file: Path) -> bool:
    """Tell a model from the other JSON files that toolkits leave beside it."""
    if file.with_suffix(".pdiparams").is_file() and not file.with_suffix(".pdmodel").is_file():
        return True
    return starts_like_pir(file)


def starts_like_pir(file: Path) -> bool:
    with file.open("rb") as stream:
        return b'"base_code"' in stream.read(256).replace(b"\0", b"")  # which UTF-16 has between letters


def _first_file(candidates: list[Path]) -> Path | None:
    return next((file for file in candidates if file.is_file()), None)
