"""Groups, and the exchanges of tensor parallelism, under their older names."""

from ._collectives import ReduceOp, barrier
from ._groups import Group, get_group, is_initialized, new_group
from .communication.group import _get_global_group
from .fleet.layers.mpu.mp_ops import (
    _c_concat,
    _c_identity,
    _c_lookup_table,
    _c_softmax_with_cross_entropy,
    _c_split,
    _mp_allreduce,
)

_get_default_group = _get_global_group

__all__ = [
    "Group",
    "ReduceOp",
    "_c_concat",
    "_c_identity",
    "_c_lookup_table",
    "_c_softmax_with_cross_entropy",
    "_c_split",
    "_get_default_group",
    "_get_global_group",
    "_mp_allreduce",
    "barrier",
    "get_group",
    "is_initialized",
    "new_group",
]
