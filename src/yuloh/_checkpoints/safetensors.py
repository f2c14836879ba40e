"""State dicts as safetensors files."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._engine.base import dtypes
from .._engine.base.dtypes import Array
from ..tensor._tensor import Tensor

_DTYPES = {
    "BOOL": dtypes.BOOL,
    "BF16": dtypes.BFLOAT16,
    "C64": dtypes.COMPLEX64,
    "F8_E4M3": dtypes.FLOAT8_E4M3FN,
    "F8_E5M2": dtypes.FLOAT8_E5M2,
    **{f"F{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    **{f"I{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"U{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)},
}


def is_safetensors(head: bytes) -> bool:
    """The file starts with the length of its JSON header, in 64 bits."""
    return head[4:9] == b"\0\0\0\0{" and any(head[:4])


def encode(state: Any) -> bytes:
    import safetensors.numpy

    if not isinstance(state, dict):
        raise ValueError(f"save: safetensors holds a dict of tensors, not a {type(state).__name__}.")
    arrays = {}
    for key, value in state.items():
        data = np.asarray(value._value.data) if isinstance(value, Tensor) else value
        if not isinstance(key, str) or not isinstance(data, np.ndarray):
            raise ValueError(
                f"save: safetensors holds only tensors under string keys, but {key!r} is of type "
                f"{type(value).__name__}."
            )
        if data.dtype not in _DTYPES.values():
            raise TypeError(f"save: safetensors cannot hold {key!r}, which is {data.dtype}.")
        arrays[key] = np.asarray(data, order="C")
    try:
        return safetensors.numpy.save(arrays)
    except safetensors.SafetensorError as error:  # Its older releases have fewer dtypes.
        raise TypeError(f"save: safetensors {safetensors.__version__} refuses this state: {error}.") from None


def decode(contents: bytes) -> dict[str, Array]:
    """Return the arrays, sorted by name."""
    import safetensors

    arrays = {}
    library: Any = safetensors
    for key, entry in sorted(library.deserialize(contents), key=lambda pair: pair[0]):
        if entry["dtype"] not in _DTYPES:
            raise ValueError(f"{key!r} is {entry['dtype']}, which is not a tensor dtype")
        array = np.frombuffer(entry["data"], _DTYPES[entry["dtype"]]).reshape(entry["shape"])
        arrays[key] = np.require(array, requirements=["A", "W"])
    return arrays
