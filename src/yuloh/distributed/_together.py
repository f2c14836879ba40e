"""Steps that every rank takes alone, but that must fail on all of them or on none."""

from __future__ import annotations

import builtins
import contextlib
from collections.abc import Iterator

from .._engine.ranks.channel import Channel
from .._engine.ranks.world import world


@contextlib.contextmanager
def together(channel: Channel | None, caller: str) -> Iterator[None]:
    """Wait for every rank to leave the block. If one has raised an error in it, all do."""
    try:
        yield
    except Exception as error:
        if channel:
            kind = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
            message = str(error.args[0]) if kind is KeyError and error.args else str(error)
            channel.exchange_objects([(world().rank, kind.__name__, message)] * channel.size)
        raise
    failures = channel.exchange_objects([None] * channel.size) if channel else []
    for rank, name, message in filter(None, failures):
        kind = ValueError if name.startswith("Unicode") else getattr(builtins, name)
        raise kind(f"{caller} failed on rank {rank}: {message}")
