"""Capture: running a Python function on tensors that have no data, to get its graph."""

from .control import branch, loop
from .program import Program
from .replay import replay
from .tracer import Tracer

__all__ = ["Program", "Tracer", "branch", "loop", "replay"]
