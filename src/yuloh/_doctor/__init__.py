"""Checks an installation, for `yuloh doctor` and `paddle.utils.run_check`."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from .._engine.base import settings
from .findings import Finding
from .isolation import Check, run_apart

CHECKS = (
    Check("versions", f"{__name__}.environment:versions", is_optional=False),
    Check("cpu", f"{__name__}.cpu:back_ends", is_optional=False),
    Check("gpu", f"{__name__}.gpu:back_end"),
    Check("nvrtc", f"{__name__}.gpu:compilers"),
    Check("tensorrt", f"{__name__}.tensorrt:engine"),
    Check("mpi", f"{__name__}.mpi:library", seconds=20),
    Check("c compiler", f"{__name__}.environment:c_compiler"),
    Check("alias", f"{__name__}.environment:paddle_alias"),
    Check("cache", f"{__name__}.environment:disk_cache"),
)


def examine() -> Iterator[Finding]:
    """Run every check, several at a time, and give the findings in order."""
    with ThreadPoolExecutor(min(settings.usable_cores(), 4)) as pool:
        for findings in pool.map(run_apart, CHECKS):
            yield from findings
