"""Device code for the calls that have no tuned lowering. Most is planned with other ops."""

from . import (  # noqa: F401
    alignment,
    arithmetic,
    boxes,
    draws,
    products,
    recurrent,
    reducing,
    resizing,
    rows,
    scans,
    scattering,
    sorting,
    windows,
)
from .planner import CompletePlanner

__all__ = ["CompletePlanner"]
