"""Optimizers that average parameters over steps."""

from ..._absent import explain_absent_names as _explain_absent_names
from ...optimizer import LBFGS
from ._averaging import LookAhead as LookAhead
from ._averaging import ModelAverage as ModelAverage

__all__ = ["LBFGS"]


_explain_absent_names(globals())
