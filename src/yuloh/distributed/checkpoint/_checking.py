"""Checks what a manifest says, so that the reader may trust it. A checksum only rules out accidents."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from ..._engine.base import dtypes

_DTYPE_NAMES = frozenset(dtype.name for dtype in dtypes.ALL)
_MOST_AXES, _MOST_ELEMENTS = 32, 2**56


def check_entries(entries: Mapping[tuple[Any, ...], Any], ranks: Any) -> None:
    """Raise ValueError, or KeyError or TypeError for a field that is missing or of the wrong kind."""
    if not _are_counts([ranks]):
        raise ValueError("its number of ranks is not valid")
    for key, pieces in entries.items():
        is_leaf = not any(key[:length] in entries for length in range(len(key)))
        if not (key and is_leaf and all(isinstance(step, str | int) for step in key)):
            raise ValueError(f"the key {list(key)} is not valid")
        if not (type(pieces) is list and pieces and all(map(_is_piece, pieces))):
            raise ValueError(f"its entry for {list(key)} is not valid")


def _is_piece(piece: Any) -> bool:
    if not _are_counts(piece["ranks"]) or type(piece.get("place", "")) is not str:
        return False
    if "value" in piece:
        return _is_value(piece["value"]) and not piece.keys() & {"region", "dtype"}
    shape, corner, box, start, length = piece["region"]
    return (
        all(map(_are_counts, [shape, corner, box, [start, length, piece["writer"], piece["position"]]]))
        and len(shape) == len(corner) == len(box) <= _MOST_AXES
        and math.prod(filter(None, shape)) < _MOST_ELEMENTS
        and all(first + size <= whole for first, size, whole in zip(corner, box, shape, strict=True))
        and start + length <= math.prod(box)
        and piece["dtype"] in _DTYPE_NAMES
        and type(piece["sha256"]) is str
        and ("split_axis" not in piece or _is_axis(piece["split_axis"], len(shape)))
    )


def _are_counts(items: Any) -> bool:
    return type(items) is list and all(type(item) is int and item >= 0 for item in items)


def _is_axis(axis: Any, rank: int) -> bool:
    return type(axis) is int and -rank <= axis < rank


def _is_value(value: Any) -> bool:
    if type(value) is dict:
        return type(value["tuple"]) is list and _is_value(value["tuple"])
    return type(value) is not list or all(map(_is_value, value))
