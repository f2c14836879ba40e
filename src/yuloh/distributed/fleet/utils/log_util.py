"""Fleet's logger."""

from __future__ import annotations

import logging
from typing import Any

logger = logging.getLogger("yuloh.distributed.fleet")
logger.setLevel(logging.INFO)
logger.propagate = False
logger.addHandler(_handler := logging.StreamHandler())
_handler.setFormatter(logging.Formatter("[%(asctime)s] [%(levelname)8s] %(message)s"))


def set_log_level(level: int | str) -> None:
    """Set the least level that is shown, by its number or its name."""
    logger.setLevel(level.upper() if isinstance(level, str) else level)


def get_log_level_code() -> int:
    """Return the least level that is shown."""
    return logger.getEffectiveLevel()


def get_log_level_name() -> str:
    """Return the name of the least level that is shown."""
    return logging.getLevelName(get_log_level_code())


def layer_to_str(base: str, *args: Any, **kwargs: Any) -> str:
    """Return the text of a call of `base` with these arguments."""
    return f"{base}({', '.join([*map(str, args), *(f'{key}={value}' for key, value in kwargs.items())])})"
