"""Reading a distributed checkpoint, each rank the parts that it holds."""

from __future__ import annotations

import functools
import math
import os
import warnings
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from pathlib import Path
from typing import Any

import numpy as np

from ..._engine import eager
from ..._engine.base import limits
from ..._engine.base.dtypes import Array
from ..._engine.base.errors import ModelError
from ..._engine.formats.content import refuse_placeholder
from ..._engine.ranks.arrays import bytes_of
from ...tensor._ops import from_numpy
from ...tensor._parameter import EagerParamBase
from ...tensor._tensor import Tensor
from .._groups import Group
from .._model_parts import placed, tensor_group
from .._together import together
from . import _manifest
from ._entries import DTYPES, Ranks, decoded, held_by, name_of, region_of, renamed, stored_key, walk
from ._manifest import Key, Manifest, Piece, Region


def load_state_dict(
    state_dict: MutableMapping[str, Any],
    path: str | os.PathLike[str],
    process_group: Group | None = None,
    coordinator_rank: int = 0,
    unique_id: int | None = None,
    offload: bool = False,
    mw_name_compatibility: bool = True,
    aoa_config: Any = None,
    safetensors: bool = False,
    worker_groups: Any = None,
    comm_method: str = "broadcast",
) -> None:
    """Fill `state_dict` from the newest checkpoint in `path`, or that numbered `unique_id`.

    Every rank must call it. Tensors are written in place, and other values are replaced. The dict of an
    optimizer that has no state yet is given the saved entries. If any rank fails, none changes anything.
    `offload`, `mw_name_compatibility`, `worker_groups` and `comm_method` have no effect.
    """
    if safetensors or aoa_config:
        raise NotImplementedError("load_state_dict: safetensors and aoa_config are not supported.")
    ranks, folder = Ranks("load_state_dict", process_group, coordinator_rank, unique_id), Path(path)
    with together(ranks.channel, "load_state_dict"):
        if ranks.coordinates and unique_id is None:
            unique_id = _manifest.newest(folder)
    number = ranks.scatter([unique_id] * ranks.size)
    with together(ranks.channel, "load_state_dict"):
        manifest = _manifest.read(folder, number)
        reader = _Reader(folder, manifest, ranks.rank if ranks.size == manifest.ranks else None)
        changes = [reader.change(key, home) for key, home in walk(state_dict)]
        changes += [change for key, home in _unstarted(state_dict) for change in reader.additions(key, home)]
    reader.warn("load_state_dict")
    for change in changes:
        change()


def load_merged_state_dict(
    path: str | os.PathLike[str],
    prefix: str | None = None,
    unique_id: int | None = None,
    offload: bool = False,
    aoa_config: Any = None,
    safetensors: bool = False,
) -> dict[str, Any]:
    """Return a checkpoint's whole tensors and other values, with the steps of nested keys joined by dots.

    With `prefix`, return only what is under that key. No other rank takes part.
    """
    if safetensors or aoa_config:
        raise NotImplementedError("load_merged_state_dict: safetensors and aoa_config are not supported.")
    folder = Path(path)
    manifest = _manifest.read(folder, _manifest.newest(folder) if unique_id is None else unique_id)
    reader = _Reader(folder, manifest, None)
    names = {key: ".".join(map(str, key)) for key in manifest.entries}
    merged = {
        name[len(prefix) + 1 :] if prefix else name: reader.new_value(key, is_whole=True)
        for key, name in names.items()
        if not prefix or f"{name}.".startswith(f"{prefix}.")
    }
    reader.warn("load_merged_state_dict")
    return merged


def _unstarted(state: Any, prefix: Key = ()) -> Iterator[tuple[Key, Any]]:
    """Yield the key and the dict of each optimizer that has no state yet. Any empty dict counts as one."""
    if {*state} <= {"LR_Scheduler"}:
        yield prefix, state
        return
    for step, item in state.items():
        if isinstance(item, Mapping):
            yield from _unstarted(item, (*prefix, step))


def _put(home: Any, steps: Key, value: Any) -> None:
    for step in steps[:-1]:
        home = home.setdefault(step, {})
    home[steps[-1]] = value


class _Reader:
    """Reads everything first. It returns the changes as functions, which cannot fail."""

    def __init__(self, folder: Path, manifest: Manifest, rank: int | None) -> None:
        self._folder, self.manifest = folder, manifest
        self._rank = rank  # which of those that saved it this is, if there are as many
        self._guessed: list[Key] = []
        stored = folder.glob(f"{manifest.number}-{manifest.token}-*.data")
        self._allowance = limits.Allowance(sum(file.stat().st_size for file in stored))

    def warn(self, caller: str) -> None:
        if self._guessed:
            warnings.warn(
                f"{caller}: the {self.manifest.ranks} ranks that saved had different values for "
                f"some keys, such as {name_of(self._guessed[0])}. The lowest rank's are used.",
                stacklevel=3,
            )

    def change(self, key: Key, home: Any) -> Callable[[], None]:
        item = home[key[-1]]
        key = stored_key(key, item)
        if key not in self.manifest.entries:
            some = ", ".join(map(name_of, [*self.manifest.entries][:3]))
            raise KeyError(
                f"The checkpoint in {self._folder} lacks {name_of(key)}. Its keys are like {some}."
            )
        if not isinstance(item, Tensor):
            return functools.partial(_put, home, key[-1:], self.new_value(key))
        if (held := held_by(item)) is None:
            return lambda: None
        data = self._elements(key, held.region, held.value.dtype.name, isinstance(item, EagerParamBase))

        def write() -> None:
            eager.overwrite(held.value, data.reshape(held.value.shape))
            vars(item).pop("_init_func", None)  # a parameter from LazyGuard has its values now

        return write

    def additions(self, prefix: Key, home: Any) -> Iterator[Callable[[], None]]:
        for key, pieces in self.manifest.entries.items():
            rest = key[len(prefix) :]
            is_ours = self._rank is None or any(
                self._rank in piece["ranks"] or "is_shared_out" in piece for piece in pieces
            )
            if rest and placed and (place := pieces[0].get("place")):
                is_ours = place in placed
                rest = renamed(rest, f"<{place}>", placed[place].name) if is_ours else rest
            if key[: len(prefix)] == prefix and rest and rest[0] not in home and is_ours:
                yield functools.partial(_put, home, rest, self.new_value(key))

    def _choose(self, key: Key, copies: list[Piece], must_be_sure: bool = False) -> Piece:
        """Ranks may have held different things in the same place, such as their batch norms' statistics."""
        if own := next((piece for piece in copies if self._rank in piece["ranks"]), None):
            return own
        if len({str(piece.get("sha256", piece.get("value"))) for piece in copies}) > 1:
            if must_be_sure:
                raise ValueError(
                    f"The {self.manifest.ranks} ranks that saved had different parameters under "
                    f"{name_of(key)}. Load it on as many ranks, or give each parameter a key of its own."
                )
            self._guessed.append(key)
        return copies[0]

    def new_value(self, key: Key, is_whole: bool = False) -> Any:
        pieces = self.manifest.entries[key]
        piece = next((piece for piece in pieces if self._rank in piece["ranks"]), pieces[0])
        if "value" in piece:
            return decoded(self._choose(key, [piece for piece in pieces if "value" in piece])["value"])
        shape, axis = [*Region.of(piece).shape], None if is_whole else piece.get("split_axis")
        if axis is not None and (group := tensor_group()):
            shape[axis] //= group.nranks
        data = self._elements(
            key, region_of(tuple(shape), axis), piece["dtype"], "is_parameter" in piece
        ).reshape(shape)
        return data if "is_array" in piece else from_numpy(data)

    def _elements(self, key: Key, wanted: Region, dtype: str, must_be_sure: bool) -> Array:
        places: dict[Region, list[Piece]] = {}
        for piece in (pieces := self.manifest.entries[key]):
            if piece.get("dtype") == dtype and (region := Region.of(piece)).shape == wanted.shape:
                places.setdefault(region, []).append(piece)
        if not places:
            first = pieces[0]
            found = f"{first['dtype']}{first['region'][0]}" if "region" in first else "no tensor"
            raise ValueError(
                f"{name_of(key)} is {dtype}{[*wanted.shape]}, but the checkpoint has {found}. "
                f"It is in {self._folder}."
            )
        if wanted in places:
            return self._read(key, self._choose(key, places[wanted], must_be_sure))
        incomplete = ValueError(
            f"The checkpoint in {self._folder} has only a part of {name_of(key)}. Did every rank save it?"
        )
        if sum(region.length for region in places) < wanted.length:
            raise incomplete
        for copies in places.values():  # A false length must not be allocated.
            self._file_of(key, copies[0])
        out, is_filled = np.empty(wanted.length, DTYPES[dtype]), np.zeros(wanted.length, bool)
        for region, copies in places.items():
            if overlap := _overlap(region, wanted):
                source, target = overlap
                out[target] = self._read(key, self._choose(key, copies, must_be_sure))[source]
                is_filled[target] = True
        if not is_filled.all():
            raise incomplete
        return out

    def _file_of(self, key: Key, piece: Piece) -> Path:
        manifest, dtype = self.manifest, DTYPES[piece["dtype"]]
        file = _manifest.data_file(self._folder, manifest.number, manifest.token, piece["writer"])
        if not file.is_file():
            raise FileNotFoundError(f"{file} is missing. It holds {name_of(key)}.")
        if file.stat().st_size < piece["position"] + Region.of(piece).length * dtype.itemsize:
            refuse_placeholder(file, str(file))
            raise ValueError(f"{file} is damaged: it ends before {name_of(key)} does.")
        return file

    def _read(self, key: Key, piece: Piece) -> Array:
        file, dtype, length = self._file_of(key, piece), DTYPES[piece["dtype"]], Region.of(piece).length
        try:
            self._allowance.spend(length * dtype.itemsize)
        except ModelError as error:
            raise ModelError(f"The checkpoint in {self._folder} cannot be loaded. {error}") from None
        data = np.fromfile(file, dtype, length, offset=piece["position"])
        if _manifest.digest(bytes_of(data)) != piece["sha256"]:
            refuse_placeholder(file, str(file))
            raise ValueError(f"{file} is damaged: the checksum of {name_of(key)} is wrong.")
        return data


def _overlap(source: Region, target: Region) -> tuple[Any, Any] | None:
    """Return the indices, in each one's run, of the elements that two regions share."""
    if source[:3] == target[:3]:
        start = max(source.start, target.start)
        end = min(source.start + source.length, target.start + target.length)
        runs = [slice(start - own.start, end - own.start) for own in (source, target)]
        return (runs[0], runs[1]) if start < end else None
    sides = [
        range(max(first, second), min(first + size, second + other))
        for first, size, second, other in zip(
            source.corner, source.box, target.corner, target.box, strict=True
        )
    ]
    if not math.prod(map(len, sides)):
        return None
    here, there = (_indices(own, sides) for own in (source, target))
    is_shared = (here >= 0) & (here < source.length) & (there >= 0) & (there < target.length)
    return (here[is_shared], there[is_shared]) if is_shared.any() else None


def _indices(region: Region, sides: list[range]) -> Array:
    indices = np.zeros((), np.int64)
    for side, corner, size in zip(sides, region.corner, region.box, strict=True):
        indices = indices[..., None] * size + np.arange(side.start - corner, side.stop - corner)
    return indices.reshape(-1) - region.start
