"""Loss scaling for sharded gradients."""

from ....sharding._stages import GroupShardedScaler

__all__ = ["GroupShardedScaler"]
