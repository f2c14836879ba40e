"""Writing pickles that Paddle can read, under NumPy 1 and NumPy 2."""

from __future__ import annotations

import pickle
import types
from typing import Any, BinaryIO

import numpy as np

from ..device._generator import GeneratorState
from ..tensor._tensor import Tensor
from . import random_states
from .layout import elements, stored_array

# NumPy 2 pickles these under `numpy._core`, which NumPy 1 lacks. Both read the older module name.
_NUMPY_MAKERS = (np.empty(0).__reduce__()[0], np.float32().__reduce__()[0])
_PACKAGE = __name__.partition(".")[0]


def dump(obj: Any, stream: BinaryIO, protocol: int) -> None:
    _Pickler(stream, protocol).dump(obj)


class _Pickler(pickle._Pickler):
    """The pickler that is written in Python, since only that one lets a global be renamed."""

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Tensor):
            return tuple, ((obj.name, elements(obj)),)
        if type(obj) is np.ndarray:
            return stored_array(obj).__reduce__()
        owner = obj if isinstance(obj, type | types.FunctionType) else type(obj)
        if not any(map(_is_ours, getattr(owner, "__mro__", [owner]))):
            return NotImplemented
        if isinstance(obj, list):  # a shape
            return list, (list(obj),)
        advice = "Save its state_dict()." if hasattr(obj, "state_dict") else "Save plain values instead."
        raise ValueError(f"save: a checkpoint cannot hold {owner.__qualname__}. {advice}")

    def save(self, obj: Any, save_persistent_id: bool = True) -> None:
        if type(obj) is not GeneratorState:
            return super().save(obj, save_persistent_id)  # type: ignore[misc]
        name = f"{random_states.MODULE}\n{random_states.NAME}\n".encode()
        self.write(pickle.GLOBAL + name + pickle.EMPTY_TUPLE + pickle.NEWOBJ)  # type: ignore[attr-defined]
        self.save(random_states.fields_of(obj))
        self.write(pickle.BUILD)  # type: ignore[attr-defined]

    def save_global(self, obj: Any, name: str | None = None) -> None:
        if not any(obj is maker for maker in _NUMPY_MAKERS):
            return super().save_global(obj, name)  # type: ignore[misc]
        self.write(pickle.GLOBAL + f"numpy.core.multiarray\n{obj.__name__}\n".encode())  # type: ignore[attr-defined]
        self.memoize(obj)  # type: ignore[attr-defined]


def _is_ours(owner: Any) -> bool:
    return (owner.__module__ or "").partition(".")[0] == _PACKAGE
