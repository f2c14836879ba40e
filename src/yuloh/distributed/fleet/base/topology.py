"""Ranks laid out on a grid, with an axis for each kind of parallelism, and the groups along those axes."""

from __future__ import annotations

import collections
import itertools
import math
from collections.abc import Sequence
from typing import Any

from ..._alone import LoneGroup
from ..._groups import Group, get_rank, get_world_size, is_initialized, new_group

__all__ = ["CommunicateTopology", "HybridCommunicateGroup"]

_HYBRID_PARALLEL_GROUP: HybridCommunicateGroup | None = None  # the one made last
_AXES = {"dp": "data", "pp": "pipe", "sharding": "sharding", "sep": "sep", "cp": "context", "mp": "model"}


class ParallelMode:
    """Which wrapper `fleet.distributed_model` chooses."""

    DATA_PARALLEL, TENSOR_PARALLEL, PIPELINE_PARALLEL, SHARDING_PARALLEL, SEGMENT_PARALLEL = range(5)


class CommunicateTopology:
    """A grid of ranks with named axes, numbered in row-major order."""

    def __init__(
        self, hybrid_group_names: Sequence[str] = (*_AXES.values(),), dims: Sequence[int] = (1,) * len(_AXES)
    ) -> None:
        if len(hybrid_group_names) != len(dims) or min(dims) < 1:
            raise ValueError(f"The axes {hybrid_group_names} need a positive size each, but have {dims}.")
        self._parallel_names, self._dims = list(hybrid_group_names), list(dims)
        self.coordinate: Any = collections.namedtuple("Coordinate", self._parallel_names)  # type: ignore[misc]
        self._world_size = math.prod(dims)
        self._rank2coord: dict[int, Any] = dict(
            enumerate(itertools.starmap(self.coordinate, itertools.product(*map(range, dims))))
        )
        self._coord2rank = {place: rank for rank, place in self._rank2coord.items()}

    def get_hybrid_group_names(self) -> list[str]:
        """Return the axes' names, from the slowest to the fastest."""
        return self._parallel_names

    def get_dim(self, axis_name: str) -> int:
        """Return the size of an axis."""
        return self._dims[self._parallel_names.index(axis_name)]

    get_dim_size = get_dim

    def world_size(self) -> int:
        """Return how many ranks the grid has."""
        return self._world_size

    def get_rank(self, **args: int) -> int:
        """Return the rank at a place, given by an index for each axis."""
        if (place := self.coordinate(**args)) not in self._coord2rank:
            raise AssertionError(f"{place} is outside a grid of sizes {self._dims}.")
        return self._coord2rank[place]

    def get_coord(self, rank: int) -> Any:
        """Return a rank's place, as a named tuple."""
        if rank not in self._rank2coord:
            raise AssertionError(f"A grid of {self._world_size} ranks has no rank {rank}.")
        return self._rank2coord[rank]

    def get_axis_list(self, axis_name: str, index: int) -> list[int]:
        """Return the ranks that have this index on an axis."""
        return [rank for rank, place in self._rank2coord.items() if getattr(place, axis_name) == index]

    def get_fused_ranks(self, fused_axis: Sequence[str]) -> list[list[int]]:
        """Return the sets of ranks whose places differ only on these axes."""
        sets: dict[Any, list[int]] = {}
        for rank, place in self._rank2coord.items():
            sets.setdefault(place._replace(**dict.fromkeys(fused_axis, 0)), []).append(rank)
        return list(sets.values())

    def get_comm_list(self, axis_name: str) -> list[list[int]]:
        """Return the lines of ranks along an axis."""
        return self.get_fused_ranks([axis_name])

    def get_rank_from_stage(self, global_rank: int, **kwargs: int) -> int:
        """Return the rank whose place is that of `global_rank`, but for the indices given."""
        return self.get_rank(**self.get_coord(global_rank)._replace(**kwargs)._asdict())


class HybridCommunicateGroup:
    """This rank's groups on a grid. Every rank makes it at once, and parallel layers use the latest."""

    def __init__(self, topology: CommunicateTopology, hybrid_configs: Any = None) -> None:
        global _HYBRID_PARALLEL_GROUP
        self.nranks, self.global_rank, self._topo = get_world_size(), get_rank(), topology
        if topology.world_size() != self.nranks:
            sizes = dict(zip(topology._parallel_names, topology._dims, strict=True))
            raise AssertionError(
                f"The degrees {sizes} need {topology.world_size()} ranks, but the job has {self.nranks}."
            )
        self._groups: dict[Any, Group] = {}
        self._dp_comm_group, self._pp_comm_group = self._group("data"), self._group("pipe")
        self._mp_comm_group, self._sharding_comm_group = self._group("model"), self._group("sharding")
        self._sep_comm_group = self._group("sep")
        self._check_comm_group = self._group("pipe", "sharding", "model")
        self._pp_mp_comm_group = self._group("pipe", "model")
        self._dp_degree, self._pp_degree = self._dp_comm_group.nranks, self._pp_comm_group.nranks
        self._mp_degree, self._sharding_degree = self._mp_comm_group.nranks, self._sharding_comm_group.nranks
        self._sep_degree, self.stage_id = self._sep_comm_group.nranks, self._pp_comm_group.rank
        if self._dp_degree * self._check_comm_group.nranks != self.nranks:
            raise NotImplementedError("Only the axes data, pipe, sharding and model may have a size above 1.")
        self.is_first_stage, self.is_last_stage = self.stage_id == 0, self.stage_id == self._pp_degree - 1
        _HYBRID_PARALLEL_GROUP = self

    def _group(self, *axes: str) -> Group:
        grid = self._topo
        wide = tuple(axis for axis in axes if axis in grid._parallel_names and grid.get_dim(axis) > 1)
        if wide not in self._groups:
            if self.nranks == 1 and not is_initialized():
                self._groups[wide] = LoneGroup()
            else:
                groups = [new_group(ranks) for ranks in grid.get_fused_ranks(wide)]
                self._groups[wide] = next(group for group in groups if group.is_member())
        return self._groups[wide]

    def __deepcopy__(self, memo: Any) -> HybridCommunicateGroup:
        return self

    def get_parallel_mode(self) -> int | None:
        """Return the first of pipeline, tensor, sharding and data parallelism that has a degree above 1."""
        degrees = {
            ParallelMode.PIPELINE_PARALLEL: self._pp_degree,
            ParallelMode.TENSOR_PARALLEL: self._mp_degree,
            ParallelMode.SHARDING_PARALLEL: self._sharding_degree,
            ParallelMode.DATA_PARALLEL: self._dp_degree,
        }
        return next((mode for mode, degree in degrees.items() if degree > 1), None)

    def topology(self) -> CommunicateTopology:
        """Return the grid."""
        return self._topo

    def get_global_rank(self) -> int:
        """Return this rank's number in the job."""
        return self.global_rank

    def get_rank_from_stage(self, stage_id: int, **kwargs: int) -> int:
        """Return the rank that has this one's place in another stage of the pipeline."""
        return self._topo.get_rank_from_stage(self.global_rank, pipe=stage_id, **kwargs)

    def get_check_parallel_group(self, sharding: bool = False) -> Group:
        """Return the ranks that make up one replica or, with `sharding`, one shard of it."""
        return self._pp_mp_comm_group if sharding else self._check_comm_group

    def get_pp_mp_parallel_group(self) -> Group:
        """Return the ranks that hold one copy of the model between them."""
        return self._pp_mp_comm_group

    def get_stage_id(self) -> int:
        """Return this rank's stage of the pipeline."""
        return self.stage_id

    def get_pipe_parallel_world_size(self) -> int:
        """Return the number of stages."""
        return self._pp_degree

    def get_pipe_parallel_group(self) -> Group:
        """Return the stages of this rank's pipeline."""
        return self._pp_comm_group

    def get_data_parallel_group(self) -> Group:
        """Return the ranks that have the same weights as this one, and other data."""
        return self._dp_comm_group

    def get_dp_sep_parallel_group(self) -> Group:
        """Return the data group, since the sep group is this rank alone."""
        return self._dp_comm_group

    def get_data_parallel_rank(self) -> int:
        """Return this rank's place in its data group."""
        return self._dp_comm_group.rank

    def get_data_parallel_world_size(self) -> int:
        """Return the size of this rank's data group."""
        return self._dp_degree

    def get_data_parallel_group_src_rank(self) -> int:
        """Return the job's number for the first of this rank's data group."""
        return self._dp_comm_group.ranks[0]

    def get_model_parallel_group(self) -> Group:
        """Return the ranks that share out the weights of this one's layers."""
        return self._mp_comm_group

    def get_model_parallel_rank(self) -> int:
        """Return this rank's place in its model group."""
        return self._mp_comm_group.rank

    def get_model_parallel_world_size(self) -> int:
        """Return the size of this rank's model group."""
        return self._mp_degree

    def get_model_parallel_group_src_rank(self) -> int:
        """Return the job's number for the first of this rank's model group."""
        return self._mp_comm_group.ranks[0]

    def get_sharding_parallel_group(self) -> Group:
        """Return the ranks that share out this one's optimizer state."""
        return self._sharding_comm_group

    def get_sharding_parallel_rank(self) -> int:
        """Return this rank's place in its sharding group."""
        return self._sharding_comm_group.rank

    def get_sharding_parallel_world_size(self) -> int:
        """Return the size of this rank's sharding group."""
        return self._sharding_degree

    def get_sharding_parallel_group_src_rank(self) -> int:
        """Return the job's number for the first of this rank's sharding group."""
        return self._sharding_comm_group.ranks[0]

    def get_sep_parallel_group(self) -> Group:
        """Return the ranks that share out a sequence, which is this one alone."""
        return self._sep_comm_group

    def get_sep_parallel_rank(self) -> int:
        """Return this rank's place in its sep group."""
        return self._sep_comm_group.rank

    def get_sep_parallel_world_size(self) -> int:
        """Return the size of this rank's sep group."""
        return self._sep_degree

    def get_sep_parallel_group_src_rank(self) -> int:
        """Return the job's number for the first of this rank's sep group."""
        return self._sep_comm_group.ranks[0]


def current(caller: str) -> HybridCommunicateGroup:
    if _HYBRID_PARALLEL_GROUP is None:
        # Paddle raises this class, and toolkits catch it.
        raise AttributeError(f"{caller}: there are no hybrid groups yet. Call fleet.init first.")
    return _HYBRID_PARALLEL_GROUP
