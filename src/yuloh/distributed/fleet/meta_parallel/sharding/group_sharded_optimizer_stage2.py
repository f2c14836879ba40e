"""Sharding an optimizer's state."""

from ....sharding._stages import GroupShardedOptimizerStage2

__all__ = ["GroupShardedOptimizerStage2"]
