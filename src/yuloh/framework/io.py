"""Checkpoints, under the module name that programs import, and the helpers of programs that unpickle one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .._checkpoints import load, save
from ..tensor import Tensor, to_tensor  # type: ignore[attr-defined]
from ..tensor._parameter import EagerParamBase
from ..utils._nests import rebuilt

__all__ = ["EagerParamBase", "load", "save"]


def _parse_every_object(
    obj: Any, condition_func: Callable[[Any], bool], convert_func: Callable[[Any], Any]
) -> Any:
    """Return `obj` with each item that meets the condition converted, at any depth."""
    if condition_func(obj):
        return convert_func(obj)
    if isinstance(obj, dict):
        return type(obj)(
            (key, _parse_every_object(item, condition_func, convert_func)) for key, item in obj.items()
        )
    if isinstance(obj, list | tuple):
        return rebuilt(obj, [_parse_every_object(item, condition_func, convert_func) for item in obj])
    return obj


def _transformed_from_lodtensor(obj: Any) -> bool:
    """Tell whether an unpickled item stands for a tensor without a name."""
    return isinstance(obj, np.ndarray)


def _to_LodTensor(ndarray: Any) -> Tensor:
    return to_tensor(ndarray)
