"""Softmax over masked attention scores, and the older forms of `geometric`'s functions."""

from __future__ import annotations

from typing import Any

from .. import geometric
from ..tensor._ops import C
from ..tensor._tensor import Tensor


def softmax_mask_fuse(x: Tensor, mask: Tensor, name: str | None = None) -> Tensor:
    """Return the softmax of `x + mask` along the last axis."""
    return C.fused_softmax_mask(x, mask)


def softmax_mask_fuse_upper_triangle(x: Tensor) -> Tensor:
    """Return the softmax of scores [batch, heads, queries, keys], where query i sees the keys up to i."""
    return C.fused_softmax_mask_upper_triangle(x)


def graph_send_recv(
    x: Tensor,
    src_index: Tensor,
    dst_index: Tensor,
    pool_type: str = "sum",
    out_size: Any = None,
    name: str | None = None,
) -> Tensor:
    """The older form of `geometric.send_u_recv`."""
    return geometric.send_u_recv(x, src_index, dst_index, pool_type, out_size)


def graph_reindex(
    x: Tensor,
    neighbors: Tensor,
    count: Tensor,
    value_buffer: Tensor | None = None,
    index_buffer: Tensor | None = None,
    flag_buffer_hashtable: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """The older form of `geometric.reindex_graph`. Several kinds of edge may lie end to end."""
    kinds = count.shape[0] // max(x.shape[0], 1)
    if kinds <= 1:
        return geometric.reindex_graph(x, neighbors, count)
    counts = count.split(kinds)
    return geometric.reindex_heter_graph(x, neighbors.split([int(part.sum()) for part in counts]), counts)


def graph_sample_neighbors(
    row: Tensor,
    colptr: Tensor,
    input_nodes: Tensor,
    eids: Tensor | None = None,
    perm_buffer: Tensor | None = None,
    sample_size: int = -1,
    return_eids: bool = False,
    flag_perm_buffer: bool = False,
    name: str | None = None,
) -> tuple[Tensor, ...]:
    """The older form of `geometric.sample_neighbors`."""
    return geometric.sample_neighbors(row, colptr, input_nodes, sample_size, eids, return_eids)
