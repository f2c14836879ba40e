"""Running part of a model again during backward, instead of keeping what it saved."""

from .recompute import recompute, recompute_hybrid, recompute_sequential

__all__ = ["recompute", "recompute_hybrid", "recompute_sequential"]
