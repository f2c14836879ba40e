"""A job's settings, and how its ranks are laid out."""

from . import distributed_strategy, role_maker, topology

__all__ = ["distributed_strategy", "role_maker", "topology"]
