"""Paddle's first data API: functions that return readers. `vision.datasets` and `text` have the files."""

from . import cifar, common, mnist, uci_housing

__all__ = ["cifar", "common", "mnist", "uci_housing"]
