"""Optimizers that average parameters over steps."""

from ...optimizer import LBFGS
from ._averaging import LookAhead as LookAhead
from ._averaging import ModelAverage as ModelAverage

__all__ = ["LBFGS"]
