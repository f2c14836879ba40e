"""Giving a context variable a value for the length of a block, wherever Ctrl-C may fall."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")


@functools.cache
def _blocks_of(variable: ContextVar[Any]) -> ContextVar[tuple[object, ...]]:
    return ContextVar(f"open blocks of {variable.name}", default=())


@contextmanager
def holding(variable: ContextVar[Item], value: Item) -> Iterator[None]:
    """`variable` needs a default. A token would not do: Ctrl-C can come before it is stored."""
    blocks = _blocks_of(variable)
    outer, before, block = blocks.get(), variable.get(), object()
    try:
        blocks.set((*outer, block))
        variable.set(value)
        yield
    finally:
        # Ctrl-C at a block's edge leaves it for the collector to end, after those around it. It must not then
        # bring their values back.
        if block in blocks.get():
            variable.set(before)
            blocks.set(outer)
