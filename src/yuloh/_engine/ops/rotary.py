"""Rotary position embedding."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..base.dtypes import FLOATS, at_least_float32
from .declare import Op, Tensor, TensorType, composite, ops
from .rules import differ, known, require_rank
from .sampling import Make, Sample, Samples


def _rule(op: Op, q: TensorType, k: TensorType | None, v: TensorType | None, **args: Any) -> tuple[Any, ...]:
    require_rank(op, "q", q, 4)
    if differ(q.shape[3] % 2, 0):
        raise ValueError(f"{op.name}: q has shape {list(q.shape)}, but its last size must be even.")
    if (args["sin"] is None) != (args["cos"] is None):
        raise ValueError(f"{op.name}: give both sin and cos, or neither.")
    if args["sin"] is None and (args["position_ids"] is not None or not args["use_neox_rotary_style"]):
        raise ValueError(f"{op.name}: position_ids, and rotating halves, need sin and cos.")
    for name in ("sin", "cos") if args["sin"] is not None else ():
        require_rank(op, name, args[name], 2, 4)
    return q, k, v


def _spread(table: Any, position_ids: Tensor | None, time_major: bool) -> Tensor:
    """Shape sines or cosines as [batch or 1, length, 1, size], the first two swapped if `time_major`."""
    if position_ids is not None:
        rows, name = ops.flatten(table, 0, -2), "fused_rotary_position_embedding"
        ids = ops.wrap_index(ops.flatten(position_ids, 0, -1), rows.shape[0], name, False, "position")
        rows = ops.gather(rows, ids, 0)
        table = ops.reshape(rows, (*position_ids.shape, 1, table.shape[-1]))
    elif table.ndim == 2:
        table = ops.unsqueeze(table, [0, 2])
    return ops.transpose(table, (1, 0, 2, 3)) if time_major else table


@composite(infer=_rule, dtypes=FLOATS, outputs=["out_q", "out_k", "out_v"])
def fused_rotary_position_embedding(
    q: Tensor,
    k: Tensor | None = None,
    v: Tensor | None = None,
    sin: Tensor | None = None,
    cos: Tensor | None = None,
    position_ids: Tensor | None = None,
    use_neox_rotary_style: bool = True,
    time_major: bool = False,
    rotary_emb_base: float = 10000.0,
) -> tuple[Tensor | None, ...]:
    """Rotate pairs of features of each [batch, length, heads, size] input.

    In Paddle, the "neox" style pairs neighbours, and the other pairs the two halves.
    """
    size, wide = int(q.shape[3]), at_least_float32(q.dtype)
    features = np.arange(size, dtype=np.int64)
    tables: tuple[Any, Any] = sin, cos
    if sin is None:
        length, rates = q.shape[0 if time_major else 1], rotary_emb_base ** -(features // 2 * 2 / size)
        if known(length):
            angles = np.outer(np.arange(length), rates)
            tables = np.sin(angles), np.cos(angles)
        else:
            turns = ops.unsqueeze(ops.arange(0, length, 1, np.int64), 1) * rates
            tables = ops.sin(turns), ops.cos(turns)
    sines, cosines = (_spread(ops.cast(table, wide), position_ids, time_major) for table in tables)
    partners = features ^ 1 if use_neox_rotary_style else (features + size // 2) % size
    sines = ops.multiply(sines, np.sign(features - partners).astype(wide))
    return tuple(
        None if x is None else ops.cast(x * cosines + ops.gather(x, partners, 3) * sines, x.dtype)
        for x in (q, k, v)
    )


@fused_rotary_position_embedding.samples
def rotary_samples(make: Make) -> Samples:
    q, k, tables = make([2, 3, 2, 4]), make([2, 3, 1, 4]), {"sin": make([3, 4]), "cos": make([3, 4])}
    yield Sample("own_angles", q, k, k, rotary_emb_base=50.0)
    yield Sample("neighbours", q, k, **tables)
    yield Sample("halves", q, use_neox_rotary_style=False, **tables)
    yield Sample("time_major", make([3, 2, 2, 4]), time_major=True, **tables)
    yield Sample("positions", q, k, None, make([1, 6, 1, 4]), make([1, 6, 1, 4]), make.integers([2, 3], 0, 6))
    yield Sample("odd", make([1, 2, 1, 3])).raises(ValueError, "must be even")
    yield Sample("no_tables", q, use_neox_rotary_style=False).raises(ValueError, "need sin and cos")
