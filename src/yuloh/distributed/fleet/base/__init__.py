"""A job's settings, and how its ranks are laid out."""

from . import distributed_strategy, role_maker, topology, util_factory

__all__ = ["distributed_strategy", "role_maker", "topology", "util_factory"]
