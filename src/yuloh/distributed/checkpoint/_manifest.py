"""A checkpoint's files.

`ID.json` is the manifest, and putting it in place commits the checkpoint. It lists, for each key, the pieces
that the ranks held. A piece is a plain value, or a `Region` whose raw elements are in `ID-TOKEN-RANK.data`.
The token is new for each save, so no file that a manifest names is ever written to.
"""

from __future__ import annotations

import hashlib
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from ..._engine.base import files
from ..._engine.base.replacing import replacing
from ..._engine.formats.content import refuse_placeholder
from ._checking import check_entries

FORMAT, VERSION = "yuloh distributed checkpoint", 1
_DATA = re.compile(r"(\d+)-([0-9a-f]{12})-\d+\.data")

Key = tuple[str | int, ...]  # the way to an entry through nested dicts
Piece = dict[str, Any]  # "ranks", and either "value" or "region", "dtype", "sha256", "writer" and "position"


class Region(NamedTuple):
    """Of a tensor of `shape`, the box at `corner`, and of its elements in row-major order, a run."""

    shape: tuple[int, ...]
    corner: tuple[int, ...]
    box: tuple[int, ...]
    start: int
    length: int

    @classmethod
    def of(cls, piece: Piece) -> Region:
        shape, corner, box, start, count = piece["region"]
        return cls(tuple(shape), tuple(corner), tuple(box), start, count)


class Manifest(NamedTuple):
    number: int
    token: str
    ranks: int
    entries: dict[Key, list[Piece]]


def digest(data: Any) -> str:
    return hashlib.sha256(data).hexdigest()


def data_file(folder: Path, number: int, token: str, rank: int) -> Path:
    return folder / f"{number}-{token}-{rank:d}.data"


def numbers_in(folder: Path) -> list[int]:
    return sorted(
        int(path.stem) for path in folder.glob("*.json") if re.fullmatch("0|[1-9][0-9]*", path.stem)
    )


def commit(folder: Path, manifest: Manifest) -> None:
    """Put the manifest in place, and then remove what earlier saves under its number have left."""
    contents = {"token": manifest.token, "ranks": manifest.ranks, "entries": [*manifest.entries.items()]}
    head = {"format": FORMAT, "version": VERSION, "sha256": digest(json.dumps(contents).encode())}
    files.sync_folder(folder)
    with replacing(folder / f"{manifest.number}.json") as stream:
        stream.write(json.dumps(head | {"contents": contents}).encode())
    for path in [*folder.iterdir()]:
        if (
            (name := _DATA.fullmatch(path.name))
            and int(name[1]) == manifest.number
            and name[2] != manifest.token
        ):
            files.remove(path)


def newest(folder: Path) -> int:
    if numbers := numbers_in(folder):
        return numbers[-1]
    if any(folder.glob("*.metadata")):
        raise ValueError(
            f"{folder} holds a distributed checkpoint of Paddle's, which yuloh does not read. Load it with "
            "Paddle, and write it with paddle.save."
        )
    raise FileNotFoundError(f"{folder} holds no complete checkpoint.")


def read(folder: Path, number: int) -> Manifest:
    if not (path := folder / f"{number}.json").is_file():
        raise FileNotFoundError(
            f"{folder} has no checkpoint with the unique_id {number}, only {numbers_in(folder)}."
        )
    try:
        head = json.loads(path.read_bytes())
        kind, version = head["format"], head["version"]
        if kind == FORMAT and version == VERSION:
            contents = head["contents"]
            if digest(json.dumps(contents).encode()) != head["sha256"]:
                raise ValueError("its checksum is wrong")
            if not re.fullmatch("[0-9a-f]{12}", contents["token"]):
                raise ValueError("it names files outside its folder")
            entries = {tuple(key): pieces for key, pieces in contents["entries"]}
            check_entries(entries, contents["ranks"])
            return Manifest(number, contents["token"], contents["ranks"], entries)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        refuse_placeholder(path, str(path))
        raise ValueError(f"{path} is damaged, or is no checkpoint's manifest: {error}.") from error
    raise ValueError(
        f"{path} has the format {kind!r}, version {version}, but this yuloh reads only version {VERSION}."
    )
