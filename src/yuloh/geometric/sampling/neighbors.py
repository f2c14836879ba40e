"""Sampling neighbours. Those of node `i` are `row[colptr[i] : colptr[i + 1]]`."""

from __future__ import annotations

import numpy as np

from ..._engine.base import dtypes
from ..._engine.ops.indices import check_range
from ...tensor._arguments import converted
from ...tensor._conversions import to_tensor
from ...tensor._extracting import to_numpy
from ...tensor._ops import C
from ...tensor._tensor import Tensor
from .._ids import ids_of


def _sample(
    caller: str,
    row: Tensor,
    colptr: Tensor,
    weights: Tensor | None,
    input_nodes: Tensor,
    size: int,
    eids: Tensor | None,
    return_eids: bool,
) -> tuple[Tensor, ...]:
    bounds, nodes = ids_of(caller, "colptr", colptr), ids_of(caller, "input_nodes", input_nodes)
    if return_eids and eids is None:
        raise ValueError(f"{caller}: return_eids needs eids.")
    for name, per_edge in (("eids", eids), ("edge_weight", weights)):
        if per_edge is not None and per_edge._value.size < row._value.size:
            raise ValueError(
                f"{caller}: {name} has {per_edge._value.size} elements, but row has {row._value.size}."
            )
    if (outside := nodes[(nodes < 0) | (nodes >= len(bounds) - 1)]).size:
        raise ValueError(
            f"{caller}: input_nodes holds {outside[0]}, but colptr describes {len(bounds) - 1} nodes."
        )
    starts, ends = bounds[nodes], bounds[nodes + 1]
    check_range(caller, np.append(starts, ends), row._value.size + 1, from_end=False, what="colptr")
    if (ends < starts).any():
        raise ValueError(f"{caller}: colptr must rise from 0 to the length of row, {row._value.size}.")
    degrees = ends - starts
    owners = np.repeat(np.arange(len(nodes)), degrees)
    ranks = np.arange(len(owners)) - (np.cumsum(degrees) - degrees)[owners]
    edges = starts[owners] + ranks

    def at_edges(per_edge: Tensor) -> Tensor:
        return C.gather(C.reshape(per_edge, [-1]), to_tensor(edges, place=per_edge.place), 0)

    if size >= 0:
        # Each edge waits for an exponential time at the rate of its weight, and the earliest are drawn.
        waits = -np.log1p(-to_numpy(C.uniform([len(edges)], dtypes.FLOAT64, 0.0, 1.0, 0)))
        if weights is not None:
            rates = to_numpy(converted(at_edges(weights), dtypes.FLOAT64))
            if not (rates >= 0).all():
                raise ValueError(f"{caller}: edge_weight must not be negative or NaN.")
            waits = np.divide(waits, rates, out=np.full_like(waits, np.inf), where=rates > 0)
        edges, degrees = edges[np.sort(np.lexsort((waits, owners))[ranks < size])], np.minimum(degrees, size)
    results = at_edges(row), to_tensor(degrees, "int32", row.place)
    return (*results, at_edges(eids)) if return_eids and eids is not None else results


def sample_neighbors(
    row: Tensor,
    colptr: Tensor,
    input_nodes: Tensor,
    sample_size: int = -1,
    eids: Tensor | None = None,
    return_eids: bool = False,
    perm_buffer: Tensor | None = None,
    name: str | None = None,
) -> tuple[Tensor, ...]:
    """Draw up to `sample_size` different edges for each of `input_nodes`, or all of them if it is negative.

    Return the neighbours, how many belong to each node, and with `return_eids` the edges' elements of `eids`.
    `perm_buffer` is scratch memory for Paddle's GPU kernel, and is not needed.
    """
    return _sample("sample_neighbors", row, colptr, None, input_nodes, sample_size, eids, return_eids)


def weighted_sample_neighbors(
    row: Tensor,
    colptr: Tensor,
    edge_weight: Tensor,
    input_nodes: Tensor,
    sample_size: int = -1,
    eids: Tensor | None = None,
    return_eids: bool = False,
    name: str | None = None,
) -> tuple[Tensor, ...]:
    """As `sample_neighbors`, but each draw picks among the remaining edges in proportion to `edge_weight`."""
    return _sample(
        "weighted_sample_neighbors", row, colptr, edge_weight, input_nodes, sample_size, eids, return_eids
    )
