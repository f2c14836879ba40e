"""Saving a graph in any of Paddle's formats. Each format's writer is imported only when it is asked for."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

from ..base.dtypes import Array
from ..base.file_sets import replace_files
from ..ir import Graph
from .locating import starts_like_pir
from .tensor_stream import encode_tensor
from .weights import encode_params


def encode_model(graph: Graph, version: int) -> tuple[bytes, bytes]:
    """Return the program and the combined params file, in the format of Paddle 1, 2 or 3."""
    program, parameters, _ = _write(graph, version)
    return program, encode_params(parameters)


def save_model(
    graph: Graph, prefix: Path, version: int, extra: Mapping[str, bytes | None] = {}, *, combined: bool = True
) -> list[Path]:
    """Write a model's files, all or none, and return their paths with the program's first.

    In version 1, `prefix` is the model's folder, and unless `combined` each parameter has a file of its own.
    `extra` maps further suffixes to contents, or to None for a file that must not outlive the old model.
    """
    if not combined and version != 1:
        raise ValueError("Only the 1.x format can have a file per parameter.")
    program, parameters, info = _write(graph, version)
    if version == 1:
        folder, stem = prefix, "__model__"
        files = {stem: program, **_version_1_params(folder, parameters, combined)}
    else:
        folder, stem = prefix.parent, prefix.name
        # Paddle 3 fails on an empty params file, and needs none.
        weights = {".pdiparams": encode_params(parameters) or None, ".pdiparams.info": info}
        files = {
            stem + suffix: data for suffix, data in (_programs(prefix, version, program) | weights).items()
        }
    files |= {stem + suffix: data for suffix, data in extra.items()}
    replace_files(folder, files)
    return [folder / name for name, data in files.items() if data is not None]


def _write(graph: Graph, version: int) -> tuple[bytes, Mapping[str, Array], bytes | None]:
    """Return the program, the parameters, and the file that tells Paddle 2 which of those to train."""
    if version == 3:
        from .pir.writing import write_graph

        return *write_graph(graph), None
    if version not in (1, 2):
        raise ValueError(f"The version of a model format is 1, 2 or 3, not {version!r}.")
    from .legacy.writing import write_program

    return write_program(graph, version)


def _programs(prefix: Path, version: int, program: bytes) -> dict[str, bytes | None]:
    """Both formats use `.pdiparams`, so a program of the other one goes with the weights that it had."""
    if version == 3:
        return {".json": program, ".pdmodel": None}
    other = Path(f"{prefix}.json")
    return {".pdmodel": program} | ({".json": None} if other.is_file() and starts_like_pir(other) else {})


def _version_1_params(
    folder: Path, parameters: Mapping[str, Array], combined: bool
) -> Mapping[str, bytes | None]:
    rivals = ["__model__.pdiparams"] if combined else ["__model__.pdiparams", "params"]
    if found := [
        name for name in rivals if (folder / name).is_file() or (not combined and name in parameters)
    ]:
        raise ValueError(f"{folder / found[0]} would be read as the model's params. Choose another folder.")
    if combined:
        return {"__params__": encode_params(parameters)}
    for name in parameters:
        is_plain = name.isprintable() and PureWindowsPath(name).name == name  # which knows both separators
        if not is_plain or name.startswith((".", "__model__", "__params__")):
            raise ValueError(f"The parameter {name!r} cannot name a file. Save the parameters combined.")
    return {"__params__": None} | {name: encode_tensor(data) for name, data in parameters.items()}
