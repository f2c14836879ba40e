"""How tensors are laid out among the plain values of a checkpoint's pickle.

A flat state dict holds bare arrays, with their tensors' names in a table. A tensor anywhere else is the pair
(name, array).
"""

from __future__ import annotations

import collections
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .._engine.base import dtypes
from .._engine.base.dtypes import Array
from ..tensor._placing import on_selected_device
from ..tensor._tensor import Tensor

NAME_TABLE = "StructuredToParameterName@@"
PIECE_TABLE = "UnpackBigParamInfor@@"
PIECE_BYTES = 2**30 - 1
_SEQUENCES = (list, tuple, collections.deque)


def stored_array(data: Array) -> Array:
    """Return an array in a dtype that NumPy knows by itself."""
    if data.dtype in (dtypes.FLOAT8_E4M3FN, dtypes.FLOAT8_E5M2):
        raise TypeError(f"save: a pickled checkpoint cannot hold {data.dtype}. Pass safetensors=True.")
    return data.view(dtypes.UINT16) if data.dtype == dtypes.BFLOAT16 else data


def elements(tensor: Tensor) -> Array:
    if tensor._value.dtype == dtypes.UINT16:
        raise TypeError("save: a uint16 tensor would load as bfloat16. Cast it, or pass safetensors=True.")
    return stored_array(np.asarray(tensor._value.data, order="C"))


def pack(obj: Any, protocol: int) -> Any:
    """Return a flat state dict as it is stored, and anything else as it is."""
    if not isinstance(obj, dict) or not all(map(_fits_state_dict, obj.values())):
        return obj
    names = {key: value.name for key, value in obj.items() if isinstance(value, Tensor)}
    packed = {key: elements(value) if key in names else value for key, value in obj.items()}
    packed[NAME_TABLE] = names
    if protocol < 4:  # whose byte strings are limited in length
        for key in names:
            _cut(packed, key)
    return packed


def _fits_state_dict(value: Any) -> bool:
    if isinstance(value, dict):
        return not any(isinstance(item, Tensor) for item in _walk(value, set()))
    return isinstance(value, Tensor)


def _cut(packed: dict[Any, Any], key: Any) -> None:
    step = PIECE_BYTES // packed[key].itemsize
    if packed[key].size > step:
        array = packed.pop(key)
        flat = array.reshape(-1)
        pieces = {f"{key}@@.{n}": flat[at : at + step] for n, at in enumerate(range(0, flat.size, step))}
        packed.update(pieces)
        packed.setdefault(PIECE_TABLE, {})[key] = {"OriginShape": array.shape, "slices": list(pieces)}


def unpack(obj: Any, *, return_numpy: bool, keep_name_table: bool) -> Any:
    """Return what was saved, given what the pickle holds."""
    restore = _Restorer(return_numpy)
    if isinstance(obj, dict):
        for key, entry in obj.pop(PIECE_TABLE, {}).items():
            if not all(map(_is_array, pieces := [obj.pop(piece) for piece in entry["slices"]])):
                raise ValueError("a piece of a large tensor is not an array")
            obj[key] = np.concatenate(pieces).reshape(entry["OriginShape"])
        if NAME_TABLE in obj:
            for key, name in obj[NAME_TABLE].items():
                if _is_array(obj.get(key)):
                    obj[key] = restore(name, obj[key])
            if not keep_name_table:
                del obj[NAME_TABLE]
            return obj
    if any(map(_is_pair, _walk(obj, set()))):
        return _replace(obj, _is_pair, lambda pair: restore(*pair), set())
    # Files older than the pairs hold nothing but arrays, so these are all taken for tensors.
    return _replace(obj, _is_array, lambda array: restore(None, array), set())


class _Restorer:
    """Makes tensors that take over the loaded arrays. An array that occurs twice is copied."""

    def __init__(self, return_numpy: bool) -> None:
        self._return_numpy = return_numpy
        self._taken: dict[int, Array] = {}

    def __call__(self, name: str | None, array: Array) -> Any:
        dtype = array.dtype.newbyteorder("=")
        if self._return_numpy or dtype not in dtypes.ALL:
            return array
        data = np.require(array.copy() if id(array) in self._taken else array, dtype, ["C", "A", "W"])
        self._taken[id(array)] = array
        tensor = on_selected_device(data.view(dtypes.BFLOAT16) if dtype == dtypes.UINT16 else data)
        if name:
            tensor.name = name
        return tensor


def _is_array(value: Any) -> bool:
    return type(value) is np.ndarray


def _is_pair(value: Any) -> bool:
    return type(value) is tuple and len(value) == 2 and isinstance(value[0], str) and _is_array(value[1])


def _walk(value: Any, seen: set[int]) -> Iterator[Any]:
    yield value
    if isinstance(value, (dict, *_SEQUENCES)) and id(value) not in seen:
        seen.add(id(value))
        for item in value.values() if isinstance(value, dict) else value:
            yield from _walk(item, seen)


def _replace(value: Any, matches: Callable[[Any], bool], make: Callable[[Any], Any], seen: set[int]) -> Any:
    if matches(value):
        return make(value)
    if isinstance(value, tuple):
        items = [_replace(item, matches, make, seen) for item in value]
        if all(new is old for new, old in zip(items, value, strict=True)):
            return value
        return tuple.__new__(type(value), items)
    if isinstance(value, dict | list | collections.deque) and id(value) not in seen:
        seen.add(id(value))
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            value[key] = _replace(value[key], matches, make, seen)
    return value
