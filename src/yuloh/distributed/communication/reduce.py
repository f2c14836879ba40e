"""Combining the ranks' tensors on one of them."""

from .._collectives import ReduceOp, reduce

__all__ = ["ReduceOp", "reduce"]


def _get_reduce_op(reduce_op: int, func_name: str = "reduce") -> int:
    """Return what a group's `process_group` takes for one of ReduceOp's, which is that itself."""
    if reduce_op not in range(ReduceOp.AVG + 1):
        raise ValueError(f"{func_name}: the op is {reduce_op!r}, but must be one of ReduceOp's.")
    return reduce_op
