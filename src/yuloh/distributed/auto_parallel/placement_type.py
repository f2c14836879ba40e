"""How a tensor would lie along an axis of a mesh. Toolkits make these on import; nothing here takes one."""

from __future__ import annotations

import enum
from dataclasses import dataclass


class ReduceType(enum.IntEnum):
    """How the parts of a `Partial` are combined."""

    kRedSum, kRedMax, kRedMin, kRedProd, kRedAvg, kRedAny, kRedAll = range(7)


class Placement:
    """The base of `Shard`, `Replicate` and `Partial`."""

    def is_shard(self, dim: int | None = None) -> bool:
        """Return whether this is a `Shard` and, if `dim` is given, along that."""
        return isinstance(self, Shard) and dim in (None, self.dim)

    def is_replicated(self) -> bool:
        """Return whether this is a `Replicate`."""
        return isinstance(self, Replicate)

    def is_partial(self) -> bool:
        """Return whether this is a `Partial`."""
        return isinstance(self, Partial)


@dataclass(frozen=True)
class Shard(Placement):
    """Each rank has a slice along `dim`."""

    dim: int

    def get_dim(self) -> int:
        """Return `dim`."""
        return self.dim


@dataclass(frozen=True)
class Replicate(Placement):
    """Each rank has all of the tensor."""


@dataclass(frozen=True)
class Partial(Placement):
    """The tensor is the combination of what the ranks have."""

    reduce_type: ReduceType = ReduceType.kRedSum
