"""The caps that Linux's control groups, and so containers, put on this process."""

from __future__ import annotations

import math
from pathlib import Path

_ROOT, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def core_quotas() -> list[int]:
    pairs = [_numbers(folder / "cpu.max") for folder in _folders("")]
    for folder in _folders("cpu"):
        pairs.append(_numbers(folder / "cpu.cfs_quota_us") + _numbers(folder / "cpu.cfs_period_us"))
    return [math.ceil(pair[0] / pair[1]) for pair in pairs if len(pair) == 2]


def memory_caps() -> list[int]:
    files = [folder / "memory.max" for folder in _folders("")]
    files += [folder / "memory.limit_in_bytes" for folder in _folders("memory")]
    return [cap for file in files for cap in _numbers(file)]


def _folders(controller: str) -> list[Path]:
    """Return the folders of our group and those above it. Version 2 has one tree, whose controller is ""."""
    groups = [Path()]
    for line in _text(_MEMBERSHIP).splitlines():
        controllers, _, group = line.partition(":")[2].partition(":/")
        if controller in controllers.split(","):
            groups = [Path(group), *Path(group).parents]
    return [_ROOT / controller / group for group in groups]


def _numbers(file: Path) -> list[int]:
    """Leave out "max" and -1, which stand for no cap."""
    return [int(word) for word in _text(file).split() if word.isdecimal() and int(word) > 0]


def _text(file: Path) -> str:
    try:
        return file.read_text(errors="replace")
    except OSError:
        return ""
