"""The base class of observers."""

from __future__ import annotations

import abc

from .base_quanter import BaseQuanter


class BaseObserver(BaseQuanter):
    """A quanter that only gathers statistics, and passes its input on unchanged."""

    @abc.abstractmethod
    def cal_thresholds(self) -> None:
        """Work out the scales from what has been seen."""
