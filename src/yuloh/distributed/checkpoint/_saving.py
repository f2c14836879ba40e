"""Writing a distributed checkpoint."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..._engine.base.files import creating, remove, writing_to
from ..._engine.base.locks import locked
from ..._engine.eager import EagerTensor
from ..._engine.ranks.arrays import bytes_of
from ...tensor._parameter import EagerParamBase
from ...tensor._tensor import Tensor
from .._groups import Group
from .._together import together
from . import _manifest
from ._entries import (
    DTYPES,
    Held,
    Ranks,
    encoded,
    held_by,
    name_of,
    place_of,
    region_of,
    split_axis_of,
    stored_key,
    walk,
)
from ._manifest import Key, Manifest, Piece, Region


def save_state_dict(
    state_dict: Mapping[str, Any],
    path: str | os.PathLike[str],
    process_group: Group | None = None,
    coordinator_rank: int = 0,
    unique_id: int | None = None,
    async_save: bool = False,
    safetensors: bool = False,
    save_replicas: bool = False,
) -> None:
    """Write what each rank holds into the folder `path`, which they all must see. Every rank must call it.

    The checkpoint takes the next free number there, or replaces the one numbered `unique_id`. Until it is
    complete, the folder loads as it did before. What several ranks hold alike is written once, unless
    `save_replicas` is set. It is complete when the call returns, even with `async_save`.
    """
    if safetensors:
        raise NotImplementedError("save_state_dict: safetensors is not supported. paddle.save writes them.")
    ranks, folder = Ranks("save_state_dict", process_group, coordinator_rank, unique_id), Path(path)
    with together(ranks.channel, "save_state_dict"):
        pieces, values = _describe(state_dict)
        folder.mkdir(parents=True, exist_ok=True)
        if ranks.coordinates and unique_id is None:
            unique_id = max(_manifest.numbers_in(folder), default=-1) + 1
    everyones, orders = ranks.gather(pieces), []
    if ranks.coordinates:
        entries, shares, sizes = _share_out(everyones, save_replicas)
        manifest = Manifest(unique_id or 0, os.urandom(6).hex(), ranks.size, entries)
        orders = [(manifest.number, manifest.token, share) for share in shares]
    number, token, share = ranks.scatter(orders)
    with together(ranks.channel, "save_state_dict"):
        if share:
            _write(_manifest.data_file(folder, number, token, ranks.rank), [values[key] for key in share])
    with together(ranks.channel, "save_state_dict"):
        if ranks.coordinates:
            _commit(folder, manifest, sizes)


def _commit(folder: Path, manifest: Manifest, sizes: list[int]) -> None:
    # Two jobs that committed one number at once would each remove the other's data.
    with writing_to(folder), locked(folder / ".yuloh-commit"):
        for rank, size in enumerate(sizes):
            file = _manifest.data_file(folder, manifest.number, manifest.token, rank)
            if size and not file.is_file():
                raise FileNotFoundError(
                    f"Rank {rank} wrote {file}, but the ranks do not share that folder, or another job has "
                    "saved there meanwhile."
                )
        _manifest.commit(folder, manifest)


def _describe(state_dict: Mapping[str, Any]) -> tuple[dict[Key, Piece], dict[Key, EagerTensor]]:
    pieces, values = dict[Key, Piece](), {}
    for given, home in walk(state_dict):
        item, marks = home[given[-1]], dict[str, Any]()
        key = stored_key(given, item)
        if isinstance(item, np.ndarray):
            if DTYPES.get(item.dtype.name) != item.dtype:
                raise TypeError(f"{name_of(key)} is an array of {item.dtype}, which no tensor can be.")
            held, marks["is_array"] = Held(region_of(item.shape), EagerTensor(item)), True
        elif not isinstance(item, Tensor):
            pieces[key] = {"value": encoded(key, item)}
            continue
        elif found := held_by(item):
            held = found
            if "_is_shared_out" in vars(item):
                marks["is_shared_out"] = True
            if (axis := split_axis_of(item)) is not None:
                marks["split_axis"] = axis
            if isinstance(item, EagerParamBase):
                marks["is_parameter"] = True
            if owner := place_of(item):
                marks["place"] = owner[1]
        else:
            continue
        values[key], digest = held.value, _manifest.digest(_bytes(held.value))
        pieces[key] = {"region": held.region, "dtype": held.value.dtype.name, "sha256": digest, **marks}
    return pieces, values


def _bytes(value: EagerTensor) -> Any:
    return bytes_of(np.ascontiguousarray(value.data))


def _share_out(
    everyones: list[dict[Key, Piece]], keeps_replicas: bool
) -> tuple[dict[Key, list[Piece]], list[list[Key]], list[int]]:
    """Return the manifest's entries, and for each rank the keys that it writes and its file's size."""
    distinct: dict[Any, Piece] = {}
    for rank, pieces in enumerate(everyones):
        for key, piece in pieces.items():
            identity = key, json.dumps(piece), rank if keeps_replicas else 0
            distinct.setdefault(identity, piece | {"ranks": []})["ranks"].append(rank)
    entries: dict[Key, list[Piece]] = {}
    shares, sizes = [list[Key]() for _ in everyones], [0] * len(everyones)
    for (key, _, _), piece in distinct.items():
        entries.setdefault(key, []).append(piece)
        if "region" in piece:
            writer = min(piece["ranks"], key=sizes.__getitem__)
            piece |= {"writer": writer, "position": sizes[writer]}
            shares[writer].append(key)
            sizes[writer] += Region.of(piece).length * DTYPES[piece["dtype"]].itemsize
    return entries, shares, sizes


def _write(file: Path, values: list[EagerTensor]) -> None:
    try:
        with writing_to(file), creating(file) as stream:
            for value in values:
                stream.write(_bytes(value))
    except OSError:
        remove(file)
        raise
