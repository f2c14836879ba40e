"""Constants without a name. Small ones are written into the program, and the rest join the parameters."""

from __future__ import annotations

from typing import Any

import numpy as np

from ....base import dtypes
from ....base.dtypes import DType
from ....ir import Value
from ...program_writer import Typed
from ...type_codes import code_of
from .forms import Step
from .version_1 import respell

_MOST_ELEMENTS = 64
_LISTS = {
    dtypes.FLOAT32: ("fp32_values", "float32s"),
    dtypes.INT32: ("int32_values", "int32s"),
    dtypes.INT64: ("int64_values", "int64s"),
}
_FILLED = (dtypes.BOOL, dtypes.INT32, dtypes.INT64, dtypes.FLOAT32, dtypes.FLOAT64)


def literal_step(value: Value, version: int) -> Step | None:
    data = value.data
    assert data is not None, f"{value} is read before it is written"
    shape = list(data.shape) or ([1] if version == 1 else [])
    first = data.ravel()[:1]
    is_uniform = data.tobytes() == first.tobytes() * data.size
    if not data.size or (data.dtype in _FILLED and is_uniform and fits_text(first.item())):
        attrs = fill_attributes(first.item() if data.size else 0, data.dtype)
        step = Step("fill_constant", {}, {"Out": [value]}, {"shape": Typed("int64s", shape), **attrs})
        return respell(step) if version == 1 else step
    if data.size > _MOST_ELEMENTS or data.dtype not in _LISTS:
        return None
    name, field = _LISTS[data.dtype]
    attrs = {"shape": shape, "dtype": code_of(data.dtype), name: Typed(field, data.ravel().tolist())}
    return Step("assign_value", {}, {"Out": [value]}, attrs)


def fits_text(number: Any) -> bool:
    """Paddle reads `str_value` as a float64, and fails on one that is not normal."""
    if isinstance(number, complex):
        return False
    return abs(number) <= 2**53 if isinstance(number, int) else not 0 < abs(number) < 1e-300


def fill_attributes(number: Any, dtype: DType) -> dict[str, Any]:
    number = bool(number) if dtype == dtypes.BOOL else number
    text = repr(float(number)) if dtype in dtypes.INEXACT else str(int(number))
    with np.errstate(over="ignore"):
        return {"dtype": code_of(dtype), "value": float(np.float32(number)), "str_value": text}
