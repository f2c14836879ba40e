"""Tensors that give up their data between uses, and fetch it again when it is next read."""

from __future__ import annotations

from typing import Any

from .tensor import EagerTensor, Lender

_DATA = vars(EagerTensor)["data"]


def has_data(tensor: EagerTensor) -> bool:
    try:
        _DATA.__get__(tensor)
    except AttributeError:
        return False
    return True


def lender_of(tensor: EagerTensor) -> Lender | None:
    lender = tensor.storage.lender
    return lender if lender is not None and lender.value is tensor else None


def peek(tensor: EagerTensor) -> Any:
    """Return the data or, rather than fetch it, the part of it that is kept in the same place."""
    return tensor.data if has_data(tensor) or (lender := lender_of(tensor)) is None else lender.kept


def withdraw(lender: Lender) -> None:
    # Set only now, since it slows down every attribute of every tensor a little.
    if "__getattr__" not in vars(EagerTensor):
        setattr(EagerTensor, "__getattr__", _fetch)  # noqa: B010
    lender.value.storage.lender = lender
    _DATA.__delete__(lender.value)


def _fetch(tensor: EagerTensor, name: str) -> Any:
    if name != "data" or not hasattr(tensor, "_storage") or (lender := lender_of(tensor)) is None:
        raise AttributeError(f"'EagerTensor' object has no attribute {name!r}")
    lender.fetch()
    return _DATA.__get__(tensor)
