"""Optimizers that stand in for another on several ranks."""

from . import dygraph_optimizer
from .dygraph_optimizer import HybridParallelOptimizer

__all__ = ["HybridParallelOptimizer", "dygraph_optimizer"]
