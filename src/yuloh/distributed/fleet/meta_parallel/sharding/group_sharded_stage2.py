"""Sharding gradients."""

from ....sharding._stages import GroupShardedStage2

__all__ = ["GroupShardedStage2"]
