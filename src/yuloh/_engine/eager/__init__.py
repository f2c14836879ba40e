"""Running ops at once, on tensors that hold data, and recording them for backward."""

from .backward import backward, backward_watchers, clear, gradients
from .dispatch import EAGER, evaluate, overwrite
from .tape import Record, is_recording, recording
from .tensor import EagerTensor, Storage

__all__ = [
    "EAGER",
    "EagerTensor",
    "Record",
    "Storage",
    "backward",
    "backward_watchers",
    "clear",
    "evaluate",
    "gradients",
    "is_recording",
    "overwrite",
    "recording",
]
