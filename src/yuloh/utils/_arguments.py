"""Helpers with which libraries read their own arguments."""

from __future__ import annotations

from typing import Any

_TRUE, _FALSE = ("y", "yes", "t", "true", "on", "1"), ("n", "no", "f", "false", "off", "0")


def strtobool(val: str) -> bool:
    """Read a word such as "yes", "off" or "1", in any case."""
    if val.lower() not in _TRUE + _FALSE:
        raise ValueError(f"strtobool: {val!r} is none of {', '.join(_TRUE + _FALSE)}.")
    return val.lower() in _TRUE


def convert_to_list(value: Any, n: int, name: str, dtype: Any = int) -> list[Any]:
    """Return `n` numbers as a list, or one repeated `n` times. `name` is for the error."""
    if isinstance(value, dtype):
        return [value] * n
    try:
        items = list(value)
        converted = [dtype(item) for item in items]
    except (TypeError, ValueError):
        converted = None
    if converted is None or len(converted) != n:
        raise ValueError(f"{name} must be one {dtype.__name__} or {n} of them, not {value!r}.")
    return items


def convert_shape_to_list(shape: Any) -> list[Any]:
    """Return a shape as a list of numbers. It may be a tensor, or hold tensors."""
    if isinstance(shape, list | tuple):
        return [size.item() if hasattr(size, "item") else size for size in shape]
    return [int(size) for size in shape.tolist()]
