"""How a tensor would lie along an axis of a mesh. Toolkits make these on import; nothing here takes one."""

from __future__ import annotations

import enum
from dataclasses import dataclass

ReduceType = enum.IntEnum("ReduceType", "kRedSum kRedMax kRedMin kRedProd kRedAvg kRedAny kRedAll", start=0)


class Placement:
    """The base of `Shard`, `Replicate` and `Partial`."""


@dataclass(frozen=True)
class Shard(Placement):
    """Each rank has a slice along `dim`."""

    dim: int


@dataclass(frozen=True)
class Replicate(Placement):
    """Each rank has all of the tensor."""


@dataclass(frozen=True)
class Partial(Placement):
    """The tensor is the combination of what the ranks have."""

    reduce_type: ReduceType = ReduceType.kRedSum
