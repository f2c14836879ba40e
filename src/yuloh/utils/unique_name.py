"""The automatic names of layers and tensors, such as `linear_0.w_0`. Checkpoints depend on them."""

from __future__ import annotations

import collections as _collections
import contextlib as _contextlib
import typing as _typing

__all__ = ["generate", "guard", "switch"]


class UniqueNameGenerator:
    """Numbers each key from 0."""

    def __init__(self, prefix: str | None = None) -> None:
        self.prefix = prefix or ""
        self.ids: dict[str, int] = _collections.defaultdict(int)

    def __call__(self, key: str) -> str:
        self.ids[key] += 1
        return f"{self.prefix}{key}_{self.ids[key] - 1}"


generator = UniqueNameGenerator()


def generate(key: str) -> str:
    """Return `key` with the next unused number."""
    return generator(key)


def switch(
    new_generator: UniqueNameGenerator | None = None, new_para_name_checker: object = None
) -> UniqueNameGenerator:
    """Use another generator, or a new one, and return the one that was in use. Names are not checked."""
    global generator
    previous, generator = generator, new_generator or UniqueNameGenerator()
    return previous


@_contextlib.contextmanager
def guard(new_generator: UniqueNameGenerator | str | bytes | None = None) -> _typing.Iterator[None]:
    """Number names afresh inside the block. A string becomes a prefix of every name."""
    if isinstance(new_generator, str | bytes):
        new_generator = UniqueNameGenerator(
            new_generator if isinstance(new_generator, str) else new_generator.decode()
        )
    previous = switch(new_generator)
    try:
        yield
    finally:
        switch(previous)
