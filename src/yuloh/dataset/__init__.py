"""Paddle's first data API: functions that return readers. `vision.datasets` and `text` have the files."""

from .._absent import explain_absent_names as _explain_absent_names
from . import cifar, common, mnist, uci_housing

__all__ = ["cifar", "common", "mnist", "uci_housing"]


_explain_absent_names(globals())
