"""Joining a job, and groups of its ranks."""

from __future__ import annotations

import datetime
import itertools
import os
from collections.abc import Sequence
from typing import Any

from .. import device
from .._engine.ranks import environment, summing
from .._engine.ranks.channel import Channel
from .._engine.ranks.world import world

_groups: dict[int, Group] = {}
_numbers = itertools.count(1)
_BACKENDS = (None, "auto", "gloo", "nccl", "mpi")
_JOB_TIMEOUT = datetime.timedelta(seconds=1800)  # this very object stands for whatever the job's is


class Group:
    """Some of a job's ranks. `rank` is this process's place among them, or -1."""

    def __init__(self, id: int, ranks: Sequence[int], timeout: float, *, uses_gpus: bool = True) -> None:
        self.id, self.ranks, self.name = id, list(ranks), f"_default_pg{id or ''}"
        self.rank = self.get_group_rank(world().rank)
        self.nranks = self.world_size = len(self.ranks) if self.rank >= 0 else -1
        self._channel = Channel(id, self.ranks, timeout, uses_gpus=uses_gpus) if self.rank >= 0 else None

    @property
    def backend(self) -> str:
        """It is "NCCL" once that has carried some of the group's tensors, and until then "MPI"."""
        return "NCCL" if self._channel and self._channel.on_gpu else "MPI"

    def is_member(self) -> bool:
        return self.rank >= 0

    def get_group_rank(self, rank: int) -> int:
        """Return the place of one of the job's ranks in this group, or -1."""
        return self.ranks.index(rank) if rank in self.ranks else -1

    def get_global_rank(self, rank: int) -> int:
        return self.ranks[rank] if self.is_member() else -1

    @property
    def process_group(self) -> Any:
        """Some of this group's collectives, as methods."""
        from .communication._process_group import ProcessGroup

        return ProcessGroup(self)

    def __deepcopy__(self, memo: Any) -> Group:
        return self

    def __repr__(self) -> str:
        return (
            f"rank: {self.rank}, nranks: {self.nranks}, id: {self.id}, ranks: {self.ranks}; name: {self.name}"
        )


class ParallelEnv:
    """This process's place in its job, as its launcher described it."""

    nrings = 1

    def __init__(self) -> None:
        self.rank = self.local_rank = get_rank()  # Paddle's older name means the same
        self.world_size = self.nranks = get_world_size()
        self.device_id = self.dev_id = int(os.environ.get("FLAGS_selected_gpus", "0").split(",")[0])  # noqa: SIM112
        self.device_type = ""
        self.current_endpoint = os.environ.get("PADDLE_CURRENT_ENDPOINT", "")
        self.trainer_endpoints = os.environ.get("PADDLE_TRAINER_ENDPOINTS", "").split(",")
        self.pg_timeout = round(1000 * environment.timeout_seconds())


def init_parallel_env(nccl_config: Any = None) -> Group | None:
    """Join the job's other ranks, and return the group of all. A process that is alone has none."""
    if nccl_config is not None:
        raise NotImplementedError("init_parallel_env: nccl_config is not supported.")
    if 0 not in _groups and environment.size() > 1:
        if "FLAGS_selected_gpus" in os.environ and device.cuda.device_count():
            device.set_device(f"gpu:{ParallelEnv().device_id}")
        _groups[0] = Group(0, range(world().size), environment.timeout_seconds())
        summing.everyone[:] = filter(None, [_groups[0]._channel])
    return _groups.get(0)


def is_available() -> bool:
    """Return whether `paddle.distributed` is present."""
    return True


def is_initialized() -> bool:
    """Return whether this process has joined a job."""
    return 0 in _groups


def get_rank(group: Group | None = None) -> int:
    """Return this process's number in the job, or in a group."""
    return environment.rank() if group is None else group.rank


def get_world_size(group: Group | None = None) -> int:
    """Return how many ranks the job or a group has."""
    return environment.size() if group is None else group.world_size


def get_group(id: int = 0) -> Group | None:
    """Return the group with this number, if there is one."""
    return _groups.get(id)


def group_or_all(group: Group | None, caller: str) -> Group:
    if group is None and 0 not in _groups:
        raise RuntimeError(
            f"{caller}: this process is in no job. Launch several ranks, and call init_parallel_env."
        )
    return _groups[0] if group is None else group


def get_backend(group: Group | None = None) -> str:
    """Return the name of the library that carries a group's tensors."""
    return group_or_all(group, "get_backend").backend


def new_group(
    ranks: Sequence[int] | None = None,
    backend: str | None = None,
    timeout: datetime.timedelta = _JOB_TIMEOUT,
    nccl_comm_init_option: int = 0,
    nccl_config: Any = None,
) -> Group:
    """Make a group of some ranks, in rising order. All ranks make their groups in the same order."""
    everyone = group_or_all(None, "new_group").ranks
    members = everyone if ranks is None else sorted(ranks)
    if not members or len(set(members)) < len(members) or not set(everyone).issuperset(members):
        raise ValueError(
            f"new_group: the ranks {members} must be distinct, and from 0 to {len(everyone) - 1}."
        )
    if backend not in _BACKENDS or nccl_config is not None:
        raise ValueError(f"new_group: the backend must be one of {_BACKENDS}, with no nccl_config.")
    number = next(_numbers)
    seconds = environment.timeout_seconds() if timeout is _JOB_TIMEOUT else timeout.total_seconds()
    _groups[number] = Group(number, members, seconds, uses_gpus=backend not in ("gloo", "mpi"))
    return _groups[number]


def destroy_process_group(group: Group | None = None) -> None:
    """Forget a group, or all of them."""
    if group is None or group.id == 0:
        _groups.clear()
        summing.everyone.clear()
    elif _groups.pop(group.id, None) is None:
        raise ValueError(f"destroy_process_group: the group {group.id} no longer exists.")
