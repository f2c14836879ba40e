"""Checkpoint files that belong together, such as weights and their optimizer's state."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .._engine.base.file_sets import read_set
from .._engine.base.replacing import replace_together
from .loading import load
from .saving import check_protocol, write_pickle


def save_set(prefix: Any, states: Mapping[str, Any], protocol: int = 4) -> None:
    """Save each state under its suffix, all or none. For None, remove the file."""
    check_protocol(protocol)
    files = {
        Path(f"{prefix}{suffix}"): None if state is None else functools.partial(write_pickle, state, protocol)
        for suffix, state in states.items()
    }
    replace_together(files)


def load_set(prefix: str, suffixes: Sequence[str], **options: Any) -> dict[str, Any]:
    """Load those of the files that exist, all from one save."""
    paths = {suffix: Path(prefix + suffix) for suffix in suffixes}
    return read_set(
        paths.values,
        lambda: {suffix: load(path, **options) for suffix, path in paths.items() if os.path.isfile(path)},
    )
