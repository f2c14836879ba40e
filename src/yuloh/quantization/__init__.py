"""Quantising a model, during its training (`QAT`) or afterwards (`PTQ`)."""

from . import observers as observers
from . import quanters as quanters
from .base_observer import BaseObserver
from .base_quanter import BaseQuanter
from .config import QuantConfig
from .factory import quanter
from .imperative.qat import ImperativeQuantAware as ImperativeQuantAware
from .ptq import PTQ
from .qat import QAT

__all__ = ["PTQ", "QAT", "BaseObserver", "BaseQuanter", "QuantConfig", "quanter"]
