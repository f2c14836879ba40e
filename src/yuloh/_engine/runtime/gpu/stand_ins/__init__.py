"""Device code for the calls that have no tuned lowering. Most is planned with other ops."""

from . import alignment, arithmetic, boxes, draws, recurrent, reducing, scattering, sorting, windows  # noqa: F401
from .planner import CompletePlanner

__all__ = ["CompletePlanner"]
