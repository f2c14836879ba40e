"""Sharding parameters."""

from ....sharding._stages import GroupShardedStage3

__all__ = ["GroupShardedStage3"]
