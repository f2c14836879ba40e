"""The JSON records of types and attributes, as `document.py` reads them."""

from __future__ import annotations

import math
from typing import Any, TypeAlias

import numpy as np

from ...base.dtypes import DType
from ...ir import TensorType, known
from .document import ELEMENTS

Record: TypeAlias = dict[str, Any]

ELEMENT_TAGS = {dtype: tag for tag, dtype in ELEMENTS.items()}
_PLACES = {"any": [0, 0, ""], "cpu": [1, 0, ""]}


def declared_shape(shape: tuple[int, ...]) -> list[int]:
    return [int(size) if known(size) else -1 for size in shape]


def tensor_type(type: TensorType) -> Record:
    return {
        "#": "0.t_dtensor",
        "D": [{"#": ELEMENT_TAGS[type.dtype]}, declared_shape(type.shape), "NCHW", [], 0],
    }


def array_type(element: TensorType) -> Record:
    return {"#": "1.t_dense_tensor_array", "D": tensor_type(element)["D"][:3]}


def list_type(members: list[Record]) -> Record:
    return {"#": "0.t_vec", "D": members}


def attribute(name: str, kind: str, value: Any) -> Record:
    return {"N": name, "AT": _value(kind, value)}


def _value(kind: str, value: Any) -> Record:
    """`kind` is a tag without its prefix, such as i32, or one in brackets for an array."""
    if kind.startswith("["):
        return {"#": "0.a_array", "D": [_value(kind[1:-1], item) for item in value]}
    if kind in ("f32", "f64"):
        return _float(kind, value)
    if kind == "intarray":
        return {"#": "1.a_intarray", "D": [*map(int, value)]}
    if kind == "dtype":
        return {"#": "1.a_dtype", "D": _dtype_name(value)}
    if kind == "place":
        return {"#": "1.a_place", "D": _PLACES[value]}
    if kind == "i32":  # the larger numbers that callers give all stand for "no limit"
        return {"#": "0.a_i32", "D": min(max(int(value), -(2**31)), 2**31 - 1)}
    return {"#": f"0.a_{kind}", "D": {"bool": bool, "i64": int, "str": str}[kind](value)}


def _float(kind: str, value: Any) -> Record:
    with np.errstate(over="ignore"):
        number = float(np.float32(value) if kind == "f32" else value)
    if math.isfinite(number):
        return {"#": f"0.a_{kind}", "D": number}
    return {"#": f"0.a_{kind}", "VD": "NaN" if math.isnan(number) else "INF" if number > 0 else "-INF"}


def _dtype_name(dtype: DType | None) -> str:
    return "Undefined(ALL_DTYPE)" if dtype is None else dtype.name
