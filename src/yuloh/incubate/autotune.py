"""Paddle's switches for trying out kernels and layouts. yuloh chooses both when it plans."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

__all__ = ["set_config"]


def set_config(config: Any = None) -> None:
    """Check a dict of settings, or a JSON file of them. They concern only speed, and change nothing here."""
    settings = json.loads(Path(config).read_text()) if isinstance(config, str) else config
    if settings is not None and not isinstance(settings, dict):
        raise TypeError(
            f"set_config: config must be a dict or a JSON file's path, not {type(settings).__name__}."
        )
