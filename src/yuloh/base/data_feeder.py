"""Checks of a function's arguments."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from ..framework._dtypes import engine_dtype
from ..framework._modes import in_dynamic_mode
from ..static import Variable
from ..tensor._tensor import Tensor


def convert_dtype(dtype: Any) -> str:
    """Return a dtype's NumPy name, which for bfloat16 is "uint16"."""
    return engine_dtype(dtype).name.replace("bfloat16", "uint16")


def check_type(
    input: Any, input_name: str, expected_type: Any, op_name: str, extra_message: str = ""
) -> None:
    """While a program is built, raise TypeError unless `input` has one of the expected classes."""
    classes = expected_type if isinstance(expected_type, tuple) else (expected_type,)
    if not in_dynamic_mode() and not isinstance(
        input, (*classes, Tensor) if Variable in classes else classes
    ):
        names = " or ".join(item.__name__ for item in classes)
        raise TypeError(
            f"{op_name}: {input_name} must be {names}, not {type(input).__name__}. {extra_message}"
        )


def check_dtype(
    input_dtype: Any, input_name: str, expected_dtype: Collection[str], op_name: str, extra_message: str = ""
) -> None:
    """While a program is built, raise TypeError unless the dtype is one of those named."""
    if not in_dynamic_mode() and (name := convert_dtype(input_dtype)) not in expected_dtype:
        raise TypeError(
            f"{op_name}: {input_name} is {name}, but must be one of {expected_dtype}. {extra_message}"
        )


def check_variable_and_dtype(
    input: Any, input_name: str, expected_dtype: Collection[str], op_name: str, extra_message: str = ""
) -> None:
    """Make both checks of a tensor."""
    check_type(input, input_name, Variable, op_name, extra_message)
    if isinstance(input, Tensor):
        check_dtype(input.dtype, input_name, expected_dtype, op_name, extra_message)
