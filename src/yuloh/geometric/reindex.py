"""Numbering the nodes of a sampled graph from 0."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .._engine.ops.indices import check_range
from ..tensor._conversions import to_tensor
from ..tensor._tensor import Tensor
from ._ids import ids_of


def _reindex(
    caller: str, x: Tensor, neighbors: Sequence[Tensor], counts: Sequence[Tensor]
) -> tuple[Tensor, Tensor, Tensor]:
    centres = ids_of(caller, "x", x)
    if len(neighbors) != len(counts) or not counts:
        raise ValueError(
            f"{caller}: there are {len(neighbors)} lists of neighbours, and {len(counts)} of counts."
        )
    if len(np.unique(centres)) != len(centres):
        raise ValueError(f"{caller}: x names a node more than once.")
    named, targets = [centres], []
    for found, count in zip(neighbors, counts, strict=True):
        named.append(ids_of(caller, "neighbors", found))
        sizes = ids_of(caller, "count", count)
        check_range(caller, sizes, len(named[-1]) + 1, from_end=False, what="count")
        if len(sizes) != len(centres) or sizes.sum() != len(named[-1]):
            raise ValueError(
                f"{caller}: count must share {len(named[-1])} neighbours among {len(centres)} nodes, "
                f"but it has {len(sizes)} elements that add up to {sizes.sum()}."
            )
        targets.append(np.repeat(np.arange(len(centres)), sizes))
    nodes, first, inverse = np.unique(np.concatenate(named), return_index=True, return_inverse=True)
    order = np.argsort(first)
    results = np.argsort(order)[inverse[len(centres) :]], np.concatenate(targets), nodes[order]
    sources, destinations, out_nodes = (to_tensor(one, x.dtype, x.place) for one in results)
    return sources, destinations, out_nodes


def reindex_graph(
    x: Tensor,
    neighbors: Tensor,
    count: Tensor,
    value_buffer: Tensor | None = None,
    index_buffer: Tensor | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Number the nodes of `x`, and then their new neighbours as they appear. Node `i` has `count[i]`.

    Return each edge's source and destination by the new numbers, and the old id for each number. The two
    buffers are scratch memory for Paddle's GPU kernel, and are not needed.
    """
    return _reindex("reindex_graph", x, [neighbors], [count])


def reindex_heter_graph(
    x: Tensor,
    neighbors: Sequence[Tensor],
    count: Sequence[Tensor],
    value_buffer: Tensor | None = None,
    index_buffer: Tensor | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """As `reindex_graph`, with neighbours and counts for each kind of edge. All kinds share one numbering."""
    return _reindex("reindex_heter_graph", x, neighbors, count)
